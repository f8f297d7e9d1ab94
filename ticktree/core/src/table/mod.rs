//! The `table` form of a tree: its ops as bytecode, and the interpreter that runs that in place.
//!
//! The interpreter checks no bound while it runs, because that would double the cost of a tick. It
//! is safe all the same, because each check is made once, and a type remembers that it was:
//!
//! | Step | Checks | Gives |
//! |---|---|---|
//! | [`build`], or bytes from anywhere | Nothing that is trusted | Bytes, or [`Word`]s |
//! | [`Table::validate`] | The checksum, and every instruction | A [`Table`], which borrows the bytes so that they cannot change |
//! | [`TableTree::new`] | The number of cells, and every leaf id | A [`TableTree`], whose leaves are bound by id |
//! | or [`LoadedTree::load`] | The same, and every name, type and port | A [`LoadedTree`], whose leaves are bound by name |
//!
//! The fields of those types are private to this module, so there is no other way to make one.
//!
//! `format` has the encoding, the assembler and the validator. `interpreter` runs the code, and
//! `op_pointer` makes its unchecked reads. `interface` is the part of a table that names its entries,
//! leaves and ports, and `link` holds that to what a [`Firmware`] offers.

mod bindings;
mod cells;
mod firmware;
mod format;
mod in_flash;
pub mod interface;
mod interpreter;
mod leaves;
mod lender;
mod link;
mod loaded;
mod op_pointer;
mod ports;
mod state;
mod tree;

pub use bindings::{Bindings, Need, ScriptSupport};
pub use cells::Cells;
pub use firmware::{AppEntry, Firmware, Lent, Method, OwnType, PortKind, PortSpec};
#[cfg(feature = "alloc")]
pub use format::OwnedTable;
pub use format::{
    Assembler, InstructionSink, NO_ACTION, Opcode, Table, TableError, TablePlan, Word, build,
    digest, seal, translate,
};
pub use in_flash::StaticTable;
pub use leaves::{Leaf, Leaves};
pub use lender::Lender;
pub use link::{LoadError, Name};
pub use loaded::{Link, Links, LoadedTree, TreeUser};
pub use ports::{OwnPort, PortOutput, PortValue, Ports};
pub use tree::{BindError, TableTree, run_scripts};
