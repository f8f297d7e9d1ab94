//! Lets the harness drive hand-written code as it drives a tree.

use tickbench_leaves::Tape;
use ticktree::{Answer, Inspect, Instant, Millis, NodeId, Status, Tree};

/// What an engineer would write instead of a tree.
pub trait HandWritten: Default {
    /// One pass of the main loop.
    fn tick(&mut self, tape: &mut Tape) -> Answer;

    /// Stops whatever is running.
    fn halt(&mut self, tape: &mut Tape);
}

/// Hand-written code as a [`Tree`]. It has no nodes, and keeps no status.
#[derive(Default)]
pub struct IfElse<T>(T);

impl<T: HandWritten> Tree<Tape> for IfElse<T> {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape, _: Instant) -> Status {
        self.0.tick(tape).into()
    }

    #[inline(always)]
    fn halt(&mut self, tape: &mut Tape, _: Instant) {
        self.0.halt(tape);
    }

    fn reset(&mut self, tape: &mut Tape, _: Instant) {
        self.0.halt(tape);
    }
}

impl<T> Inspect for IfElse<T> {
    fn status(&self) -> Status {
        Status::Idle
    }

    fn wake_after(&self) -> Option<Millis> {
        None
    }

    fn node_count(&self) -> u16 {
        0
    }

    fn is_running(&self, _: NodeId) -> bool {
        false
    }
}
