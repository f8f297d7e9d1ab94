//! What both forms of a tree can do.

use crate::script::Blackboard;
use crate::table::{LoadError, TreeUser};
use crate::{DescriptionId, Instant, Millis, NodeId, Status};

/// A behavior tree whose leaves work on a context of type `C`.
pub trait Tree<C>: Inspect {
    /// Ticks the root once. The work is bounded: a node that wants another round yields.
    fn tick(&mut self, context: &mut C, now: Instant) -> Status;

    /// Halts every running action, and makes the tree idle.
    ///
    /// `SequenceWithMemory`, `RunOnce`, `Precondition`, the entry-update nodes and the blackboard
    /// keep their memory. A halt takes the time because a `TryCatch` may tick its last child.
    fn halt(&mut self, context: &mut C, now: Instant);

    /// Halts the tree, then returns it to its built state.
    fn reset(&mut self, context: &mut C, now: Instant);

    /// Its entries and its scripts' faults, if it has any.
    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        None
    }

    /// Loads a table onto the same leaves, with the entries that have been written to this tree, and
    /// lends it to `user`. `None` if the tree is not from a file.
    #[doc(hidden)]
    fn lend_update(
        &mut self,
        _table: &[u8],
        _user: impl TreeUser<C>,
    ) -> Option<Result<(), LoadError>>
    where
        Self: Sized,
    {
        None
    }
}

/// What can be read from a tree between ticks.
pub trait Inspect {
    /// The last tick's answer, or `Idle` if the tree is new or was halted since.
    fn status(&self) -> Status;

    /// How long after the last tick the tree wants another: zero if a node yielded, or else the
    /// time to the nearest deadline. `None` if it waits only for its actions, or is not running.
    fn wake_after(&self) -> Option<Millis>;

    /// How many nodes the tree has.
    fn node_count(&self) -> u16;

    /// Whether this node answered Running, and has neither finished nor been halted since.
    fn is_running(&self, node: NodeId) -> bool;

    /// Which description in the firmware's file is this tree's. One that was built at run time has
    /// none.
    fn description(&self) -> Option<DescriptionId> {
        None
    }

    /// Every running node, in the order of their ids.
    fn active_nodes(&self) -> impl Iterator<Item = NodeId>
    where
        Self: Sized,
    {
        (0..self.node_count())
            .map(NodeId)
            .filter(|&node| self.is_running(node))
    }
}
