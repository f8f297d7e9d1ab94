//! Four actions side by side, all of which must succeed.

use tickbench_agent::leaves::Tape;
use ticktree::Answer;

use crate::benchmarks::if_else::{HandWritten, Last};
use crate::benchmarks::leaves::*;

both_forms! {
    ReactiveParallel(threshold = 4) {
        action(a0, halt = h0),
        action(a1, halt = h1),
        action(a2, halt = h2),
        action(a3, halt = h3),
    }
}

/// The if-else.
#[derive(Default)]
pub struct ByHand {
    last: [Last; 4],
}

impl HandWritten for ByHand {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape) -> Answer {
        let mut answers = self.last[0].keep(a0(tape)) as u32;
        answers |= self.last[1].keep(a1(tape)) as u32;
        answers |= self.last[2].keep(a2(tape)) as u32;
        answers |= self.last[3].keep(a3(tape)) as u32;
        if answers == Answer::Success as u32 {
            Answer::Success
        } else if answers & Answer::Failure as u32 != 0 {
            self.halt(tape);
            Answer::Failure
        } else {
            Answer::Running
        }
    }

    #[cold]
    fn halt(&mut self, tape: &mut Tape) {
        for (last, halt) in self.last.iter_mut().zip([h0, h1, h2, h3]) {
            last.halt(halt, tape);
        }
    }
}

/// The twin that resumes.
pub mod resume {
    use super::*;

    both_forms! {
        Parallel {
            action(a0, halt = h0),
            action(a1, halt = h1),
            action(a2, halt = h2),
            action(a3, halt = h3),
        }
    }

    /// The state machine.
    #[derive(Default)]
    pub struct ByHand(super::ByHand);

    impl HandWritten for ByHand {
        #[inline(always)]
        fn tick(&mut self, tape: &mut Tape) -> Answer {
            let mut waiting = false;
            macro_rules! poll {
                ($($index:literal $action:ident),*) => {$(
                    if !self.0.last[$index].was(Answer::Success) {
                        match self.0.last[$index].keep($action(tape)) {
                            Answer::Success => {}
                            Answer::Running => waiting = true,
                            Answer::Failure => {
                                self.halt(tape);
                                return Answer::Failure;
                            }
                        }
                    }
                )*};
            }
            poll!(0 a0, 1 a1, 2 a2, 3 a3);
            if waiting {
                return Answer::Running;
            }
            *self = Self::default();
            Answer::Success
        }

        #[inline(always)]
        fn halt(&mut self, tape: &mut Tape) {
            self.0.halt(tape);
        }
    }
}
