//! The `table` form of a tree: its ops as data, and the interpreter that runs them.
//!
//! The interpreter checks no bound while it runs, because that would double the cost of a tick. It
//! is safe all the same, because each check is made once, and a type remembers that it was:
//!
//! | Step | Checks | Gives |
//! |---|---|---|
//! | [`build`], or words from anywhere | Nothing that is trusted | [`Word`]s |
//! | [`Table::validate`] | Every opcode, jump and slot | A [`Table`], which borrows the words so that they cannot change |
//! | [`TableTree::new`] | The number of cells, and every leaf id | A [`TableTree`], which can be ticked |
//!
//! The fields of those types are private to this module, so there is no other way to make one.
//!
//! `format` has the encoding and the validator. `fast_loop` and `full_loop` are the interpreter, and
//! `op_pointer` makes its unchecked reads.

mod bindings;
mod cells;
mod fast_loop;
mod format;
mod full_loop;
mod in_flash;
mod leaf_calls;
mod leaves;
mod op_pointer;
mod tree;

pub use bindings::{Bindings, Need};
pub use cells::Cells;
pub use format::{Table, TableError, Word, build, encode};
pub use in_flash::StaticTable;
pub use leaves::{Leaf, Leaves};
pub use tree::{BindError, TableTree};
