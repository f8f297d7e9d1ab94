//! The `table` form of a tree: its format, its validator and its interpreter.

mod bindings;
mod cells;
pub(crate) mod format;
mod in_flash;
mod interpreter;
mod leaves;
mod place;
mod run;
mod tree;

pub use bindings::{Bindings, Need};
pub use cells::Cells;
pub use format::{Table, TableError, Word, build};
pub use in_flash::StaticTable;
pub use leaves::{Leaf, Leaves};
pub use tree::{BindError, TableTree};
