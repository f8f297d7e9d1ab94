//! The control nodes of Nav2, the ROS 2 navigation stack, written on the public [`Control`] trait.
//!
//! They serve trees that are written in Rust. A tree file gets built-in rules, which follow Nav2
//! more closely: `docs/nodes.md` lists the differences.

mod pipeline_sequence;
mod rate_controller;
mod recovery_node;
mod round_robin;

pub use pipeline_sequence::PipelineSequence;
pub use rate_controller::RateController;
pub use recovery_node::RecoveryNode;
pub use round_robin::RoundRobin;

use crate::{Children, Control, Status};

/// Any of the four, for a table, whose control nodes share one type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Nav2 {
    /// See [`PipelineSequence`].
    PipelineSequence(PipelineSequence),
    /// See [`RecoveryNode`].
    RecoveryNode(RecoveryNode),
    /// See [`RoundRobin`].
    RoundRobin(RoundRobin),
    /// See [`RateController`].
    RateController(RateController),
}

/// Makes one call on whichever node is inside.
macro_rules! each {
    ($any:expr, $node:ident => $call:expr) => {
        match $any {
            Nav2::PipelineSequence($node) => $call,
            Nav2::RecoveryNode($node) => $call,
            Nav2::RoundRobin($node) => $call,
            Nav2::RateController($node) => $call,
        }
    };
}

impl<C> Control<C> for Nav2 {
    fn tick(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status {
        each!(self, node => node.tick(context, children))
    }

    fn halt(&mut self) {
        each!(self, node => Control::<C>::halt(node))
    }
}
