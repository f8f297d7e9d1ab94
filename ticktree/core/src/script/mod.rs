//! What a tree's blackboard and scripts need on the chip: no heap, and no panic.
//!
//! A script such as `charge := charge - 5` is parsed on the host, where each entry also gets one
//! type. So the chip never sees a name or asks for a type. It only runs typed operations, here
//! [`ops::int_subtract`]. A compiled tree calls those functions from generated Rust. A table runs
//! [`Bytecode`] in an [`Interpreter`], which calls the same functions, so the two forms cannot differ.
//!
//! An operation that cannot give a right result, as in an overflow, gives a [`Fault`]. That stops the
//! script, and is kept as an [`Incident`] until the application asks for it. The application reads
//! and writes the entries of either form as a [`Blackboard`].

mod blackboard;
pub mod bytecode;
mod decimal;
mod fault;
mod interpreter;
mod number;
pub mod ops;
mod output;
pub mod text;

pub use blackboard::{Blackboard, EntryId, Type, Value};
pub use bytecode::{Bytecode, BytecodeError};
pub use fault::{Fault, Incident};
pub use interpreter::Interpreter;
pub use number::NumberType;
pub use output::Output;
pub use text::Text;
