//! A `no_std` behavior tree engine that costs what if-else costs.
#![no_std]

mod control;
pub mod nav2;
mod time;
mod tree;

pub use control::{Children, Control};
pub use ticktree_rules::{
    Answer, Arity, ControlId, Hooks, LeafId, Node, NodeId, Number, ScriptId, Status,
};
pub use time::{Instant, Millis};
pub use tree::{Inspect, Tree};
