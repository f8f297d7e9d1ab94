//! Eight actions in a row, by hand. A sequence goes on after Success, and a fallback after Failure.

use tickbench_agent::leaves::Tape;
use ticktree::Answer;

use crate::benchmarks::HandWritten;
use crate::benchmarks::leaves::*;

/// Starts from the first action on every tick.
#[derive(Default)]
pub struct Reactive<const IS_SEQUENCE: bool> {
    /// Counted from 1. Zero stands for none.
    running: u8,
}

/// Goes on at the running action.
#[derive(Default)]
pub struct Resuming<const IS_SEQUENCE: bool> {
    /// Counted from 1. Zero stands for none.
    running: u8,
}

const fn go_on(is_sequence: bool) -> Answer {
    if is_sequence {
        Answer::Success
    } else {
        Answer::Failure
    }
}

/// Calls actions in turn, and leaves the block at the first that ends the tick.
macro_rules! steps {
    ($tape:ident, $block:lifetime, $($number:literal $action:ident),*) => {$(
        let answer = $action($tape);
        if answer != go_on(IS_SEQUENCE) {
            break $block ($number, answer);
        }
    )*};
}

impl<const IS_SEQUENCE: bool> Reactive<IS_SEQUENCE> {
    #[inline(always)]
    fn end(&mut self, reached: u8, answer: Answer, tape: &mut Tape) -> Answer {
        if self.running > reached {
            return self.halt_and_end(tape, reached, answer);
        }
        self.running = if answer == Answer::Running {
            reached
        } else {
            0
        };
        answer
    }

    /// Out of line, so that the tick keeps nothing in a register across the halt.
    #[cold]
    #[inline(never)]
    fn halt_and_end(&mut self, tape: &mut Tape, reached: u8, answer: Answer) -> Answer {
        let running = if answer == Answer::Running {
            reached
        } else {
            0
        };
        let before = core::mem::replace(&mut self.running, running);
        halt_one_of_eight(if before > reached { before } else { 0 }, tape);
        core::hint::black_box(answer)
    }
}

impl<const IS_SEQUENCE: bool> HandWritten for Reactive<IS_SEQUENCE> {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape) -> Answer {
        let (reached, answer) = 'steps: {
            match a0(tape) {
                Answer::Success if IS_SEQUENCE => {}
                // A fallback's usual tick.
                Answer::Success if self.running == 0 => return Answer::Success,
                Answer::Success => return self.halt_and_end(tape, 1, Answer::Success),
                answer => {
                    core::hint::cold_path();
                    if answer != go_on(IS_SEQUENCE) {
                        break 'steps (1, answer);
                    }
                }
            }
            steps!(tape, 'steps, 2 a1, 3 a2, 4 a3, 5 a4, 6 a5, 7 a6, 8 a7);
            self.running = 0;
            return go_on(IS_SEQUENCE);
        };
        self.end(reached, answer, tape)
    }

    #[inline(always)]
    fn halt(&mut self, tape: &mut Tape) {
        halt_one_of_eight(core::mem::take(&mut self.running), tape);
    }
}

impl<const IS_SEQUENCE: bool> HandWritten for Resuming<IS_SEQUENCE> {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape) -> Answer {
        // A `switch` whose cases fall through, as C would spell it.
        let (reached, answer) = 'steps: {
            's8: {
                's7: {
                    's6: {
                        's5: {
                            's4: {
                                's3: {
                                    's2: {
                                        match self.running {
                                            2 => break 's2,
                                            3 => break 's3,
                                            4 => break 's4,
                                            5 => break 's5,
                                            6 => break 's6,
                                            7 => break 's7,
                                            8 => break 's8,
                                            _ => {}
                                        }
                                        steps!(tape, 'steps, 1 a0);
                                    }
                                    steps!(tape, 'steps, 2 a1);
                                }
                                steps!(tape, 'steps, 3 a2);
                            }
                            steps!(tape, 'steps, 4 a3);
                        }
                        steps!(tape, 'steps, 5 a4);
                    }
                    steps!(tape, 'steps, 6 a5);
                }
                steps!(tape, 'steps, 7 a6);
            }
            steps!(tape, 'steps, 8 a7);
            (0, go_on(IS_SEQUENCE))
        };
        self.running = if matches!(answer, Answer::Running) {
            reached
        } else {
            0
        };
        answer
    }

    #[inline(always)]
    fn halt(&mut self, tape: &mut Tape) {
        halt_one_of_eight(core::mem::take(&mut self.running), tape);
    }
}

/// Halts action `number`, counted from 1. Zero stands for none.
#[cold]
fn halt_one_of_eight(number: u8, tape: &mut Tape) {
    match number {
        1 => h0(tape),
        2 => h1(tape),
        3 => h2(tape),
        4 => h3(tape),
        5 => h4(tape),
        6 => h5(tape),
        7 => h6(tape),
        8 => h7(tape),
        _ => {}
    }
}
