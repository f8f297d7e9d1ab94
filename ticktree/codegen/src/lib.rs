//! Prints a Ticktree jump graph as Rust: the `compiled` form of a tree.
//!
//! [`Graph::lower`] takes the tree from a builder. [`Graph::print`] joins it with the [`GlueCode`],
//! which says how to call the user's leaves and scripts, and gives the text of a struct that
//! implements `ticktree::Tree`. The `tree!` macro and the generator for tree files both work that
//! way. This crate knows no node's rule, only the ops that rules are written in.
//!
//! | Module | Job |
//! |---|---|
//! | `graph` | Holds the ops |
//! | `table` | Writes them as a table instead, in as few instructions as it can |
//! | `patterns` | Finds runs of ops that print better as one statement |
//! | `routine` | Finds the ops of each function, and cuts long functions into pieces |
//! | `state` | Makes each slot a field or a local variable, or drops it |
//! | `body` | Prints the ops of one function |
//! | `items` | Prints the struct and its `impl`s around those |
//!
//! A [`Description`] travels beside the code, and tells tools the names behind its numbers.

#![warn(missing_debug_implementations, unnameable_types)]

mod body;
mod description;
mod glue;
mod graph;
mod items;
mod patterns;
mod routine;
mod state;
mod table;

pub use description::{Description, EntryInfo, NodeCategory, NodeInfo, ScriptInfo};
pub use glue::{ControlCode, GlueCode, LeafCode, StructField};
pub use graph::{Graph, SlotUse};
pub use items::QUIET;
pub use table::{ScriptUse, TableScripts};
pub use ticktree_core::{
    AssignOperator, GraphSummary, Label, Op, RunningRange, SlotLifetime, SlotOperand, StateSlot,
};
