//! A guard, two actions side by side, and a fallback.

use tickbench_agent::leaves::Tape;
use ticktree::Answer;

use crate::benchmarks::if_else::{HandWritten, Last};
use crate::benchmarks::leaves::*;

both_forms! {
    ReactiveSequence {
        condition(holds),
        ReactiveParallel(threshold = 2) { action(a0, halt = h0), action(a1, halt = h1) },
        ReactiveFallback { condition(fails), action(a2, halt = h2) },
    }
}

/// The if-else.
#[derive(Default)]
pub struct ByHand {
    last: [Last; 3],
}

impl ByHand {
    #[inline(always)]
    fn halt_third(&mut self, tape: &mut Tape) {
        self.last[2].halt(h2, tape);
    }

    #[inline(always)]
    fn fail(&mut self, tape: &mut Tape) -> Answer {
        self.halt(tape);
        Answer::Failure
    }
}

impl HandWritten for ByHand {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape) -> Answer {
        if !holds(tape) {
            return self.fail(tape);
        }
        match (self.last[0].keep(a0(tape)), self.last[1].keep(a1(tape))) {
            (Answer::Success, Answer::Success) => {}
            (Answer::Failure, _) | (_, Answer::Failure) => return self.fail(tape),
            _ => {
                self.halt_third(tape);
                return Answer::Running;
            }
        }
        if fails(tape) {
            self.halt_third(tape);
            return Answer::Success;
        }
        self.last[2].keep(a2(tape))
    }

    #[cold]
    fn halt(&mut self, tape: &mut Tape) {
        for (last, halt) in self.last.iter_mut().zip([h0, h1, h2]) {
            last.halt(halt, tape);
        }
    }
}

/// The twin that resumes.
pub mod resume {
    use super::*;

    both_forms! {
        Sequence {
            condition(holds),
            Parallel { action(a0, halt = h0), action(a1, halt = h1) },
            Fallback { condition(fails), action(a2, halt = h2) },
        }
    }

    /// The state machine: which actions are running.
    #[derive(Clone, Copy, Default)]
    pub enum ByHand {
        /// None.
        #[default]
        Idle,
        /// The two side by side.
        Both,
        /// The first of the two.
        First,
        /// The second of the two.
        Second,
        /// The fallback's.
        Third,
    }

    impl ByHand {
        #[inline(always)]
        fn go(&mut self, state: Self, answer: Answer) -> Answer {
            *self = state;
            answer
        }
    }

    impl HandWritten for ByHand {
        #[inline(always)]
        fn tick(&mut self, tape: &mut Tape) -> Answer {
            use Answer::{Failure, Running, Success};
            let state = *self;
            if !matches!(state, Self::Third) {
                if matches!(state, Self::Idle) && !holds(tape) {
                    return Failure;
                }
                let first = if matches!(state, Self::Second) {
                    Success
                } else {
                    a0(tape)
                };
                if matches!(first, Failure) {
                    if matches!(state, Self::Both) {
                        h1(tape);
                    }
                    return self.go(Self::Idle, Failure);
                }
                let second = if matches!(state, Self::First) {
                    Success
                } else {
                    a1(tape)
                };
                match (first, second) {
                    (Running, Failure) => {
                        h0(tape);
                        return self.go(Self::Idle, Failure);
                    }
                    (_, Failure) => return self.go(Self::Idle, Failure),
                    (Running, Running) => return self.go(Self::Both, Running),
                    (Running, _) => return self.go(Self::First, Running),
                    (_, Running) => return self.go(Self::Second, Running),
                    _ if fails(tape) => return self.go(Self::Idle, Success),
                    _ => {}
                }
            }
            match a2(tape) {
                Running => self.go(Self::Third, Running),
                finished => self.go(Self::Idle, finished),
            }
        }

        fn halt(&mut self, tape: &mut Tape) {
            let state = core::mem::take(self);
            if matches!(state, Self::Both | Self::First) {
                h0(tape);
            }
            if matches!(state, Self::Both | Self::Second) {
                h1(tape);
            }
            if matches!(state, Self::Third) {
                h2(tape);
            }
        }
    }
}
