//! Control nodes and decorators of the user's own.

use crate::{Instant, Millis, Status};

/// A control node or decorator that works in both forms of a tree.
///
/// The engine keeps the halt contract for it: when the node answers anything but Running, or is
/// halted, its running children are halted from left to right. The engine works on a clone while
/// the node ticks, so keep its state small.
pub trait Control<C>: Clone {
    /// Ticks the node. An answer of `Idle` counts as `Failure`.
    fn tick(&mut self, context: &mut C, children: &mut dyn Children<C>) -> Status;

    /// Forgets the run that was cut short. The children have been halted already.
    fn halt(&mut self) {}

    /// Returns the node to its built state, when the whole tree is reset.
    fn reset(&mut self) {
        self.halt();
    }
}

/// What a [`Control`] can do with its children, which are counted from 0.
pub trait Children<C> {
    /// How many there are: at least one.
    fn count(&self) -> usize;

    /// Ticks one. A child that has finished starts again. One that does not exist fails.
    fn tick(&mut self, child: usize, context: &mut C) -> Status;

    /// Halts one if it is running, and makes it idle.
    fn halt(&mut self, child: usize, context: &mut C);

    /// Whether the node itself was idle when this tick began. One that has finished is idle again
    /// once its parent resets it; a parent that is a [`Control`] does so when it finishes or halts it.
    fn was_idle(&self) -> bool;

    /// The time of this tick.
    fn now(&self) -> Instant;

    /// Asks for another tick within this time. Zero yields.
    fn wake_after(&mut self, time: Millis);
}

/// The control type of a tree that has none.
impl<C> Control<C> for core::convert::Infallible {
    fn tick(&mut self, _: &mut C, _: &mut dyn Children<C>) -> Status {
        match *self {}
    }
}
