//! Trees as data: built at run time, kept in flash, or sent over a link.
//!
//! ```
//! use ticktree::table::{self, Leaf, Leaves, TableTree, Word};
//! use ticktree::{Answer, Builder, Entry, Instant, LeafId, Node, Status, Tree};
//!
//! struct Door { locked: bool, open: bool }
//!
//! static LEAVES: Leaves<Door, 2> = Leaves::new([
//!     Leaf::condition(|door| !door.locked),
//!     Leaf::action(|door| { door.open = true; Answer::Success }),
//! ]);
//!
//! let mut storage = [Entry::EMPTY; 3];
//! let mut builder = Builder::new(&mut storage);
//! let root = builder.add(None, Node::Sequence)?;
//! builder.add(Some(root), Node::Condition(LeafId(0)))?;
//! builder.add(Some(root), Node::Action(LeafId(1)))?;
//! builder.set_root(root)?;
//!
//! let mut words = [Word::default(); 32];
//! let mut tree = TableTree::new(table::build(&mut builder, &mut words)?, &LEAVES, [0; 1])?;
//! let mut door = Door { locked: false, open: false };
//! assert_eq!(tree.tick(&mut door, Instant::ZERO), Status::Success);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bindings;
mod cells;
mod in_flash;
mod interpreter;
mod leaves;
mod place;
mod run;
mod tree;

pub use bindings::{Bindings, Need};
pub use cells::Cells;
pub use in_flash::StaticTable;
pub use leaves::{Leaf, Leaves};
pub use ticktree_rules::table::{Table, TableError, Word, build};
pub use tree::{BindError, TableTree};
