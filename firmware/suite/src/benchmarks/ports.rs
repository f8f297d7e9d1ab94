//! The if-else of the tree with ports and scripts. Its other forms are made from `ports.xml`.

use tickbench_agent::leaves::{PortArgument, Tape};
use ticktree::Answer;
use ticktree::script::{Blackboard, EntryId, Fault, Incident, Value};

use crate::benchmarks::leaves::*;
use crate::benchmarks::{HandWritten, Untimed};

/// The tree's input `charge`.
pub const CHARGE: EntryId = EntryId(0);
/// The tree's input `docks`.
pub const DOCKS: EntryId = EntryId(1);

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Running {
    #[default]
    Nothing,
    Drive,
    Dock,
    Report,
}

/// The if-else. It stores neither the mode nor the speed, and checks no overflow.
#[derive(Default)]
pub struct ByHand {
    running: Running,
    charge: i32,
    docks: i32,
}

impl ByHand {
    /// Halts whatever else was running, and notes whether `action` runs.
    #[inline(always)]
    fn settle(&mut self, tape: &mut Tape, action: Running, answer: Answer) {
        if self.running != Running::Nothing && self.running != action {
            self.halt(tape);
        }
        self.running = match answer {
            Answer::Running => action,
            _ => Running::Nothing,
        };
    }

    /// Drives or docks.
    #[inline(always)]
    fn travel(&mut self, tape: &mut Tape) -> (Running, Answer) {
        if self.charge > 20 {
            i32::pass(if self.charge > 60 { 3 } else { 1 });
            match a0(tape) {
                Answer::Failure if self.running == Running::Drive => {
                    self.running = Running::Nothing
                }
                Answer::Failure => {}
                answer => return (Running::Drive, answer),
            }
        } else if self.running == Running::Drive {
            self.halt(tape);
        }
        i32::pass(self.charge);
        let answer = a1(tape);
        if answer == Answer::Success {
            self.docks = self.docks.wrapping_add(1);
        }
        (Running::Dock, answer)
    }
}

impl HandWritten for ByHand {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape) -> Answer {
        self.charge = if self.charge > 0 {
            self.charge - 1
        } else {
            100
        };
        if !holds(tape) {
            self.halt(tape);
            return Answer::Failure;
        }
        let (action, answer) = self.travel(tape);
        if answer != Answer::Success {
            self.settle(tape, action, answer);
            return answer;
        }
        if self.running != Running::Report {
            if self.running != Running::Nothing {
                self.settle(tape, action, answer);
            }
            if self.charge > 50 {
                return Answer::Success;
            }
        }
        i32::pass(self.docks);
        let answer = a2(tape);
        self.running = match answer {
            Answer::Running => Running::Report,
            _ => Running::Nothing,
        };
        answer
    }

    #[cold]
    fn halt(&mut self, tape: &mut Tape) {
        match core::mem::take(&mut self.running) {
            Running::Nothing => {}
            Running::Drive => h0(tape),
            Running::Dock => h1(tape),
            Running::Report => h2(tape),
        }
    }
}

/// Lets the worst-tick search give it the inputs that it gives the tree.
impl Blackboard for Untimed<ByHand> {
    fn get(&self, entry: EntryId) -> Option<Value<'_>> {
        match entry {
            CHARGE => Some(Value::Int(self.0.charge)),
            DOCKS => Some(Value::Int(self.0.docks)),
            _ => None,
        }
    }

    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        match entry {
            CHARGE => self.0.charge = value.to_int()?,
            DOCKS => self.0.docks = value.to_int()?,
            _ => return Err(Fault::NoSuchEntry),
        }
        Ok(())
    }

    fn take_fault(&mut self) -> Option<Incident> {
        None
    }
}
