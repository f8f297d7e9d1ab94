//! The control nodes of Nav2, the ROS 2 navigation stack, written on the public [`Control`] trait.

mod pipeline_sequence;
mod rate_controller;
mod recovery_node;
mod round_robin;

pub use pipeline_sequence::PipelineSequence;
pub use rate_controller::RateController;
pub use recovery_node::RecoveryNode;
pub use round_robin::RoundRobin;

use crate::{Children, Control, Millis, Status};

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

impl Nav2 {
    /// Its kind and its setting, to send beside a table.
    pub const fn encode(&self) -> (u8, u32) {
        match self {
            Self::PipelineSequence(_) => (0, 0),
            Self::RecoveryNode(node) => (1, node.number_of_retries),
            Self::RoundRobin(node) => (2, node.wrap_around as u32),
            Self::RateController(node) => (3, node.period.0),
        }
    }

    /// A fresh node from what [`Nav2::encode`] gave, or `None` if no node gives that.
    pub const fn decode(kind: u8, setting: u32) -> Option<Self> {
        Some(match (kind, setting) {
            (0, 0) => Self::PipelineSequence(PipelineSequence::new()),
            (1, _) => Self::RecoveryNode(RecoveryNode::new(setting)),
            (2, 0 | 1) => Self::RoundRobin(RoundRobin::new(setting == 1)),
            (3, _) => Self::RateController(RateController::new(Millis(setting))),
            _ => return None,
        })
    }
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
