//! Lets the harness drive hand-written code as it drives a tree.

use tickbench_agent::Plain;
use tickbench_agent::leaves::Tape;
use ticktree::{Answer, Instant, Status};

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

/// Hand-written code as a tree, by the same means as a user's own if-else.
pub type IfElse<T> = Plain<Untimed<T>>;

/// Fits [`HandWritten`] to the agent's trait, which also passes the time.
#[derive(Default)]
pub struct Untimed<T>(pub(crate) T);

impl<T: HandWritten> tickbench_agent::IfElse<Tape> for Untimed<T> {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape, _: Instant) -> Status {
        self.0.tick(tape).into()
    }

    #[inline(always)]
    fn halt(&mut self, tape: &mut Tape) {
        self.0.halt(tape);
    }
}
