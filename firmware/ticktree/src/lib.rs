#![cfg_attr(feature = "macros", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "macros"), doc = "A `no_std` behavior tree engine.")]
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod control;
mod description;
pub mod nav2;
#[doc(hidden)]
pub mod support;
pub mod table;
mod time;
mod tree;

pub use control::{Children, Control};
pub use description::DescriptionId;
#[cfg(feature = "macros")]
pub use ticktree_macros::{table, tree};
pub use ticktree_rules::{
    Answer, Arity, BuildError, Builder, ControlId, Entry, Hooks, LeafId, MAX_DEPTH, MAX_NODES,
    Node, NodeId, Number, ScriptId, Status,
};
pub use ticktree_script as script;
pub use time::{Instant, Millis};
pub use tree::{Inspect, Tree};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct FrontPage;
