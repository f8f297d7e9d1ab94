//! The rule of every Ticktree node, stated once as a jump graph.
//!
//! A [`Builder`] collects nodes. [`lower`] turns them into [`Op`]s over a few state [`Slot`]s, and
//! hands those to a [`Sink`]: the [`table`] encoder here, or the Rust printer on the host. Nothing
//! needs a heap, so the same code runs in a macro and on the chip.
//!
//! Firmware uses these types through the `ticktree` crate.
#![no_std]

#[cfg(feature = "alloc")]
extern crate alloc;

mod builder;
mod control;
mod description;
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

pub use builder::{BuildError, Builder, Entry, MAX_DEPTH, MAX_NODES};
pub use control::{Children, Control};
pub use description::DescriptionId;
pub use lower::lower;
pub use node::{Arity, ControlId, Hooks, LeafId, NodeId, Number, ScriptId};
pub use node_table::Node;
pub use op::{Change, Label, Lifetime, Mark, NO_WAKE, Op, Outline, Point, Sink, Slot, Value};
pub use status::{Answer, Status, stored};
pub use time::{Instant, Millis};
pub use tree::{Inspect, Tree};
