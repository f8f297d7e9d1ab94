//! The inside of Ticktree: what each node does, and how a tree becomes something that can run.
//!
//! Firmware uses the `ticktree` crate, which exports the public part of this one. The rest is for
//! Ticktree's own compiler, and may change in any release.
//!
//! Most behavior tree engines keep an object for each node, and walk down from the root on every
//! tick. Ticktree works out beforehand where each answer of each leaf leads. What is left is a
//! *jump graph*: a flat list of small steps, called [`Op`]s, that jump to each other and share a few
//! variables, called [slots](StateSlot). Nesting leaves no trace in it.
//!
//! ```text
//! Builder ──► facts ──► lowering ──► ops ─┬─► table encoder ──► validator ──► interpreter
//!                       with the rules    └─► Rust printer (ticktree-codegen) ──► rustc
//! ```
//!
//! Read the source in that order:
//!
//! | Module | Answers |
//! |---|---|
//! | `node`, `builder` | Which nodes are there, and is this a tree? |
//! | `facts` | What state does each node need? |
//! | `op`, `lower` | What is an op, and how are ops made? |
//! | `rules` | Which ops does each kind of node make? |
//! | [`table`] | How are ops stored, checked and run as data? |
//! | [`script`] | How do a tree file's scripts run? |
//!
//! Nothing here needs a heap, so the same code builds a tree in a macro, in a build script and on
//! the chip.
#![no_std]
#![warn(missing_debug_implementations, unnameable_types)]

#[cfg(feature = "alloc")]
extern crate alloc;

mod builder;
mod control;
mod description;
mod entry;
mod facts;
mod lower;
pub mod nav2;
mod node;
pub mod node_table;
mod op;
mod rules;
pub mod script;
mod status;
#[doc(hidden)]
pub mod support;
pub mod table;
mod time;
mod tree;

pub use builder::{BuildError, Builder, MAX_DEPTH, MAX_NODES};
pub use control::{Children, Control};
pub use description::DescriptionId;
pub use entry::Entry;
pub use lower::lower;
pub use node::{Arity, ControlId, Hooks, LeafId, NodeId, Number, ScriptId};
pub use node_table::Node;
pub use op::{
    AssignOperator, GraphSummary, Label, NO_WAKE, Op, OpSink, ResumePoint, RoutineKind,
    RunningRange, SlotLifetime, SlotOperand, StateSlot,
};
pub use status::{Answer, Status, stored};
pub use time::{Instant, Millis};
pub use tree::{Inspect, Tree};
