//! The rule of every Ticktree node, stated once as a jump graph.
#![no_std]

mod node;
mod status;

pub use node::{Arity, ControlId, Hooks, LeafId, Node, NodeId, Number, ScriptId};
pub use status::{Answer, Status};
