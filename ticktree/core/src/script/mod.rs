//! What a tree's blackboard and scripts need on the chip: no heap, and no panic.
//!
//! Scripts are parsed and typed on the host. A compiled tree calls [`ops`] and [`text`] from
//! generated Rust. A table runs [`Bytecode`] in an [`Interpreter`], which calls the same functions.
//! Both are read and written from outside as a [`Blackboard`].

mod blackboard;
pub mod bytecode;
mod decimal;
mod fault;
mod interpreter;
pub mod ops;
mod output;
pub mod text;

pub use blackboard::{Blackboard, EntryId, Type, Value};
pub use bytecode::{Bytecode, BytecodeError};
pub use fault::{Fault, Incident};
pub use interpreter::Interpreter;
pub use output::Output;
pub use text::Text;
