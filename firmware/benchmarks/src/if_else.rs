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

/// An action's last answer, in one byte.
#[derive(Clone, Copy, Default)]
pub(crate) struct Last(u8);

impl Last {
    /// Keeps an answer and passes it on.
    #[inline(always)]
    pub fn keep(&mut self, answer: Answer) -> Answer {
        self.0 = answer as u8;
        answer
    }

    #[inline(always)]
    pub fn was(self, answer: Answer) -> bool {
        self.0 == answer as u8
    }

    /// Halts the action if it is running, and forgets its answer.
    #[inline(always)]
    pub fn halt(&mut self, halt: fn(&mut Tape), tape: &mut Tape) {
        if core::mem::take(self).was(Answer::Running) {
            halt(tape);
        }
    }
}

/// Hand-written code as a [`Tree`]. It has no nodes, and keeps no status.
#[derive(Default)]
pub struct IfElse<T>(pub(crate) T);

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
        self.0 = T::default();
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
