//! Prints a Ticktree jump graph as Rust: the `compiled` form of a tree.
//!
//! [`Graph::lower`] takes the tree from a builder, and [`Graph::print`] takes the user's side of
//! it as [`Glue`]. This crate knows no node's rule, only the ops that rules are written in.

mod body;
mod description;
mod glue;
mod graph;
mod items;
mod routine;
mod shapes;
mod spelling;
mod state;

pub use description::{Category, Description, EntryInfo, NodeInfo, ScriptInfo};
pub use glue::{Field, Glue, LeafCode};
pub use graph::{Graph, SlotUse};
pub use ticktree_core::{Change, Label, Lifetime, Mark, Op, Outline, Slot, Value};
