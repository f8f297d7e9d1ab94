//! What a tree's blackboard and scripts need on the chip: no heap, and no panic.
//!
//! A script such as `charge := charge - 5` is parsed on the host, where each entry also gets one
//! type. So the chip never sees a name or asks for a type. It only runs typed operations, here
//! [`ops::int_subtract`]. A compiled tree calls those functions from generated Rust. A table's
//! interpreter calls the same functions, so the two forms cannot differ.
//!
//! An operation that cannot give a right result, as in an overflow, gives a [`Fault`]. That stops the
//! script, and is kept as an [`Incident`] until the application asks for it. The application reads
//! and writes the entries of either form as a [`Blackboard`].

mod blackboard;
mod decimal;
mod fault;
pub(crate) mod memory;
mod number;
pub mod ops;
mod output;
pub mod text;

pub use blackboard::{Blackboard, EntryId, Type, Value, WriteTracking};
pub use fault::{Fault, Incident};
pub use number::NumberType;
pub use output::Output;
pub use text::Text;
