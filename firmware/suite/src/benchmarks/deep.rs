//! Five nested sequences round one action.

use tickbench_agent::leaves::Tape;
use ticktree::Answer;

use crate::benchmarks::if_else::{HandWritten, Last};
use crate::benchmarks::leaves::*;

both_forms! {
    ReactiveSequence { ReactiveSequence { ReactiveSequence { ReactiveSequence { ReactiveSequence {
        action(a0, halt = h0)
    } } } } }
}

/// The if-else.
#[derive(Default)]
pub struct ByHand {
    last: Last,
}

impl HandWritten for ByHand {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape) -> Answer {
        self.last.keep(a0(tape))
    }

    #[inline(always)]
    fn halt(&mut self, tape: &mut Tape) {
        self.last.halt(h0, tape);
    }
}

/// The twin that resumes.
pub mod resume {
    use crate::benchmarks::leaves::*;

    both_forms! {
        Sequence { Sequence { Sequence { Sequence { Sequence { action(a0, halt = h0) } } } } }
    }

    /// With one action there is nothing to resume but that action.
    pub type ByHand = super::ByHand;
}
