//! Writes a script's steps as instructions, from the last to the first.
//!
//! Steps keep every truth in a temp: `t0 = n < 3; t1 = !t0; result t1`. Here each truth that is only
//! tested becomes a branch, so that is one instruction, with its successors exchanged. The steps that
//! made the temps are then left out, because nothing *live* reads them.
//!
//! In the same way, a result that each arm of a last `If` sets to a constant leads straight to its
//! successor. That is how a `Switch` reaches its child.

use std::collections::BTreeSet;

use ticktree_codegen::ScriptUse;
use ticktree_core::script::EntryId;
use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::table::interface::EntryKind;
use ticktree_core::table::{InstructionSink, Opcode};

use super::DataLayout;
use crate::blackboard::step::{BranchTest, ScriptStep, StepOperand, TypedScript, walk};
use crate::blackboard::{Constant, WriteTracking, symbols};

/// The most words in one `SetBits`.
const MOST_SET: usize = 16;

/// Where a script's value leads.
#[derive(Clone, Copy)]
enum Ways<'a> {
    /// By its truth, after it has been kept in any word.
    Truth {
        keep: Option<u32>,
        yes: u32,
        no: u32,
    },
    Cases(&'a [u32]),
}

pub(super) struct ScriptWriter<'a> {
    layout: &'a DataLayout<'a>,
    script: &'a TypedScript,
    used: ScriptUse,
    temps: Vec<u32>,
    /// The temps that instructions further on read.
    live: BTreeSet<usize>,
    /// The instruction that records a fault, once one is needed.
    fault: Option<u32>,
    out: &'a mut dyn InstructionSink,
}

impl<'a> ScriptWriter<'a> {
    /// Returns the script's first instruction. With `cases`, its value chooses one of those.
    pub fn write(
        layout: &'a DataLayout<'a>,
        used: ScriptUse,
        cases: Option<&[u32]>,
        out: &'a mut dyn InstructionSink,
    ) -> u32 {
        let script = &layout.program.scripts[used.script.index()];
        let (keep, yes, no) = (
            used.into.map(|slot| (slot.cell / 2).into()),
            used.yes,
            used.no,
        );
        let ways = cases.map_or(Ways::Truth { keep, yes, no }, Ways::Cases);
        let (temps, live, fault) = (layout.temps(script), BTreeSet::new(), None);
        let mut writer = Self {
            layout,
            script,
            used,
            temps,
            live,
            fault,
            out,
        };
        writer.ending_block(&script.steps, None, ways)
    }

    /// Steps after which the script ends. `known` is its result if they do not write that.
    fn ending_block(
        &mut self,
        steps: &[ScriptStep],
        known: Option<&Constant>,
        ways: Ways<'_>,
    ) -> u32 {
        let result = &self.script.result;
        let known_after = |steps| match definition(result, steps) {
            Some(ScriptStep::Copy {
                from: StepOperand::Constant(constant),
                ..
            }) => Some(constant),
            _ => known.filter(|_| !writes(steps, result)),
        };
        if let (
            StepOperand::Temp(_),
            [
                before @ ..,
                ScriptStep::If {
                    test,
                    then,
                    otherwise,
                },
            ],
        ) = (result, steps)
        {
            let known = known_after(before);
            let next = self.branch(test, [then, otherwise], before, |this, arm| {
                this.ending_block(arm, known, ways)
            });
            return self.block(before, next);
        }
        let result =
            known_after(steps).map_or(result.clone(), |it| StepOperand::Constant(it.clone()));
        let next = match ways {
            Ways::Truth {
                keep: None,
                yes,
                no,
            } => self.test(&result, yes, no, steps),
            Ways::Truth {
                keep: Some(word),
                yes,
                no,
            } => {
                let tested = self.test(&result, yes, no, &[]);
                self.copy(word, 1, &result, tested)
            }
            Ways::Cases(cases) => {
                let (&last, others) = cases.split_last().expect("a choice has cases");
                let others = others.iter().zip(0..others.len() as i32).rev();
                others.fold(last, |next, (&case, value)| {
                    self.equal(&result, &StepOperand::Constant(value.into()), case, next)
                })
            }
        };
        self.block(steps, next)
    }

    fn block(&mut self, steps: &[ScriptStep], next: u32) -> u32 {
        let steps_and_before = (0..steps.len())
            .rev()
            .map(|index| (&steps[index], &steps[..index]));
        steps_and_before.fold(next, |next, (step, before)| self.step(step, before, next))
    }

    fn branch(
        &mut self,
        test: &BranchTest,
        arms: [&[ScriptStep]; 2],
        before: &[ScriptStep],
        mut write_arm: impl FnMut(&mut Self, &[ScriptStep]) -> u32,
    ) -> u32 {
        let after = self.live.clone();
        let no = write_arm(self, arms[1]);
        let mut otherwise = std::mem::replace(&mut self.live, after);
        let yes = write_arm(self, arms[0]);
        self.live.append(&mut otherwise);
        match *test {
            BranchTest::True(ref truth) => self.test(truth, yes, no, before),
            BranchTest::IsSet(entry) => {
                self.out.add(Opcode::Equal, &[yes, no, self.mark(entry), 0])
            }
        }
    }

    fn step(&mut self, step: &ScriptStep, before: &[ScriptStep], next: u32) -> u32 {
        if let Some(StepOperand::Temp(temp)) = step.writes() {
            // An edit adds to what the temp held.
            let is_live = match step {
                ScriptStep::Edit { edit, .. } if *edit != TextEdit::Assign => {
                    !self.live.insert(*temp)
                }
                _ => self.live.remove(temp),
            };
            if !is_live && !step.can_fault() {
                return next;
            }
        }
        match step {
            ScriptStep::Apply { to, op, operands } => {
                self.apply(step, self.place(to), *op, operands, before, next)
            }
            ScriptStep::Copy { to, from } => match *to {
                StepOperand::Entry(entry)
                    if matches!(self.layout.entry(entry).kind, EntryKind::Own { .. }) =>
                {
                    self.out
                        .add(Opcode::CopyOwn, &[next, self.place(to), self.place(from)])
                }
                _ => self.copy(self.place(to), self.words(to), from, next),
            },
            ScriptStep::Edit { to, .. } if let Some(position) = self.symbol(step) => {
                self.out.set_word(self.place(to), position, next)
            }
            ScriptStep::Edit {
                to,
                edit: TextEdit::Assign,
                from: from @ StepOperand::Constant(_),
            } if !step.can_fault() => {
                let words = self.words(if self.layout.wipes_texts { to } else { from });
                self.copy(self.place(to), words, from, next)
            }
            ScriptStep::Edit { to, edit, from } => {
                let fault = if step.can_fault() { self.fault() } else { next };
                let (to, words) = (self.place(to), self.words(to) as u32);
                self.with_operands(from, from, |out, [from, _]| {
                    out.add(Opcode::Edit, &[next, fault, *edit as u32, to, from, words])
                })
            }
            &(ScriptStep::Wrote(entry) | ScriptStep::StandInWrote(entry)) => {
                match (self.layout.entry(entry).mark, self.mark(entry)) {
                    (WriteTracking::None, _) => next,
                    (WriteTracking::Flag, mark) => self.out.set_word(mark, 1, next),
                    (WriteTracking::Count, mark) => self.out.add(
                        Opcode::Apply,
                        &[next, next, ScriptOp::CountWrite as u32, mark, mark, mark],
                    ),
                }
            }
            &ScriptStep::Unset(entry) if self.layout.entry(entry).mark == WriteTracking::None => {
                next
            }
            &ScriptStep::Unset(entry) => self.out.set_word(self.mark(entry), 0, next),
            &ScriptStep::Require(entry) => {
                let fault = self.fault();
                self.out
                    .add(Opcode::Equal, &[next, fault, self.mark(entry), 0])
            }
            ScriptStep::If {
                test,
                then,
                otherwise,
            } => self.branch(test, [then, otherwise], before, |this, arm| {
                this.block(arm, next)
            }),
        }
    }

    fn apply(
        &mut self,
        step: &ScriptStep,
        to: u32,
        op: ScriptOp,
        operands: &[StepOperand],
        before: &[ScriptStep],
        next: u32,
    ) -> u32 {
        if self.is_branch(step) {
            let [yes, no] = [1, 0].map(|truth| self.out.set_word(to, truth, next));
            return self.branch_on(step, yes, no, before);
        }
        let (a, b) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
        let fault = if step.can_fault() { self.fault() } else { next };
        let small = |change: Option<i32>| {
            i8::try_from(change?)
                .ok()
                .map(|change| u32::from(change as u8))
        };
        let change = match op {
            ScriptOp::BoolToInt => return self.copy(to, 1, a, next),
            ScriptOp::IntAdd => small(int(b)),
            ScriptOp::IntSubtract => small(int(b).and_then(i32::checked_neg)),
            _ => None,
        };
        if let Some(change) = change {
            let a = self.read(a);
            return self
                .out
                .add(Opcode::AddSmall, &[next, fault, to, a, change]);
        }
        let opcode = if op.is_on_words() {
            Opcode::Apply
        } else {
            Opcode::ApplyLarge
        };
        self.with_operands(a, b, |out, [a, b]| {
            out.add(opcode, &[next, fault, op as u32, to, a, b])
        })
    }

    /// Leads to `yes` if a number is not zero. `before` are the steps that have just run.
    fn test(&mut self, value: &StepOperand, yes: u32, no: u32, before: &[ScriptStep]) -> u32 {
        match definition(value, before) {
            _ if yes == no => yes,
            Some(ScriptStep::Copy { from, .. }) => self.test(from, yes, no, before),
            Some(step) if self.is_branch(step) => self.branch_on(step, yes, no, before),
            _ => self.equal(value, &StepOperand::Constant(0.into()), no, yes),
        }
    }

    /// Whether a step works out a truth that instructions can branch on.
    fn is_branch(&self, step: &ScriptStep) -> bool {
        use ScriptOp::*;
        match step {
            ScriptStep::Apply {
                op: Not | And | Or | IntEqual | IntDiffers | IntLess | IntAtMost,
                ..
            } => true,
            ScriptStep::Apply {
                op: TextEqual,
                operands,
                ..
            } => matches!(operands[1], StepOperand::Constant(_)),
            _ => false,
        }
    }

    fn branch_on(&mut self, step: &ScriptStep, yes: u32, no: u32, before: &[ScriptStep]) -> u32 {
        let ScriptStep::Apply { op, operands, .. } = step else {
            unreachable!("`is_branch` has been asked")
        };
        let (a, b) = (&operands[0], operands.get(1).unwrap_or(&operands[0]));
        match op {
            _ if let Some(position) = self.symbol(step) => {
                self.equal(a, &StepOperand::Constant(position.into()), yes, no)
            }
            // The first word holds the length, and zeros fill the last.
            ScriptOp::TextEqual if let StepOperand::Constant(text) = b => {
                let cell = text.cell().unwrap_or_default();
                if cell.len() > self.words(a) {
                    return no;
                }
                let (first, words) = (self.read(a), cell.into_iter().enumerate().rev());
                words.fold(yes, |next, (word, bits)| {
                    self.equal_bits(first + word as u32, bits, next, no)
                })
            }
            ScriptOp::Not => self.test(a, no, yes, before),
            // Both sides have run, so only the tests are cut short.
            ScriptOp::And => {
                let second = self.test(b, yes, no, before);
                self.test(a, second, no, before)
            }
            ScriptOp::Or => {
                let second = self.test(b, yes, no, before);
                self.test(a, yes, second, before)
            }
            ScriptOp::IntEqual => self.equal(a, b, yes, no),
            ScriptOp::IntDiffers => self.equal(a, b, no, yes),
            ScriptOp::IntLess => self.less(a, b, yes, no),
            _ => self.less(b, a, no, yes),
        }
    }

    fn equal(&mut self, a: &StepOperand, b: &StepOperand, yes: u32, no: u32) -> u32 {
        match (int(a), int(b)) {
            (Some(a), Some(b)) => {
                if a == b {
                    yes
                } else {
                    no
                }
            }
            (None, Some(bits)) => {
                let a = self.read(a);
                self.equal_bits(a, bits as u32, yes, no)
            }
            _ => self.with_operands(a, b, |out, [a, b]| {
                out.add(Opcode::EqualWords, &[no, yes, a, b])
            }),
        }
    }

    fn equal_bits(&mut self, word: u32, bits: u32, yes: u32, no: u32) -> u32 {
        let opcode = if bits <= u8::MAX.into() {
            Opcode::Equal
        } else {
            Opcode::EqualBits
        };
        self.out.add(opcode, &[no, yes, word, bits])
    }

    fn less(&mut self, a: &StepOperand, b: &StepOperand, yes: u32, no: u32) -> u32 {
        let (word, bound, yes, no) = match (int(a), int(b)) {
            (Some(i32::MAX), _) => return no,
            (Some(a), _) => (self.read(b), a + 1, no, yes),
            (None, Some(b)) => (self.read(a), b, yes, no),
            (None, None) => {
                return self.with_operands(a, b, |out, [a, b]| {
                    out.add(Opcode::LessWords, &[no, yes, a, b])
                });
            }
        };
        self.out.if_less(word, bound, yes, no)
    }

    /// Adds an instruction that needs its operands in words. At most one constant is among them.
    fn with_operands(
        &mut self,
        a: &StepOperand,
        b: &StepOperand,
        add: impl FnOnce(&mut dyn InstructionSink, [u32; 2]) -> u32,
    ) -> u32 {
        let words = [a, b].map(|operand| self.read(operand));
        let next = add(self.out, words);
        match [a, b]
            .into_iter()
            .find(|it| matches!(it, StepOperand::Constant(_)))
        {
            Some(constant) => self.copy(self.place(constant), self.words(constant), constant, next),
            None => next,
        }
    }

    fn copy(&mut self, to: u32, words: usize, from: &StepOperand, mut next: u32) -> u32 {
        let StepOperand::Constant(constant) = from else {
            let from = self.read(from);
            let words = 0..words as u32;
            return words.fold(next, |next, word| {
                self.out.add(Opcode::Copy, &[next, to + word, from + word])
            });
        };
        let mut cell = constant.cell().unwrap_or_default();
        cell.resize(words, 0);
        for (first, bits) in (to..).step_by(MOST_SET).zip(cell.chunks(MOST_SET)) {
            next = match *bits {
                [bits] => self.out.set_word(first, bits as i32, next),
                _ => self
                    .out
                    .add_with(Opcode::SetBits, &[next, first, bits.len() as u32], &|it| {
                        bits[it]
                    }),
            };
        }
        next
    }

    fn fault(&mut self) -> u32 {
        let fields = [
            self.used.fault,
            self.used.script.0.into(),
            self.layout.incident.into(),
        ];
        *self
            .fault
            .get_or_insert_with(|| self.out.add(Opcode::Fault, &fields))
    }

    /// The position of the text, if the step is on an entry that is kept as one.
    fn symbol(&self, step: &ScriptStep) -> Option<i32> {
        let (entry, text) = symbols::use_as_symbol(step)?;
        let texts = self.layout.symbols[entry.index()].as_ref()?;
        Some(texts.iter().position(|&known| known == text)? as i32)
    }

    fn mark(&self, entry: EntryId) -> u32 {
        self.layout.entry(entry).mark_word() as u32
    }

    /// The place of an operand that an instruction reads.
    fn read(&mut self, operand: &StepOperand) -> u32 {
        if let StepOperand::Temp(temp) = *operand {
            self.live.insert(temp);
        }
        self.place(operand)
    }

    fn place(&self, operand: &StepOperand) -> u32 {
        match *operand {
            StepOperand::Constant(_) => self.layout.constant(self.words(operand)),
            StepOperand::Entry(entry) => self.layout.entry(entry).word.into(),
            StepOperand::Writes(entry) => self.mark(entry),
            StepOperand::Temp(temp) => self.temps[temp],
        }
    }

    fn words(&self, operand: &StepOperand) -> usize {
        match *operand {
            StepOperand::Constant(ref constant) => constant.cell().map_or(0, |cell| cell.len()),
            StepOperand::Entry(entry) => self.layout.entry(entry).kind.words(),
            StepOperand::Writes(_) => 1,
            StepOperand::Temp(temp) => self.script.temps[temp].words(),
        }
    }
}

fn int(operand: &StepOperand) -> Option<i32> {
    match operand {
        StepOperand::Constant(constant) => constant.as_value().to_int().ok(),
        _ => None,
    }
}

fn writes(steps: &[ScriptStep], place: &StepOperand) -> bool {
    let mut writes = false;
    walk(steps, &mut |step| writes |= step.writes() == Some(place));
    writes
}

/// The step that last wrote a temp, if running it again after `steps` would give the same.
fn definition<'s>(temp: &StepOperand, steps: &'s [ScriptStep]) -> Option<&'s ScriptStep> {
    /// Looking no further keeps the time in proportion to the script.
    const MOST_STEPS: usize = 64;
    let mut written = Vec::new();
    for step in steps
        .iter()
        .rev()
        .take(MOST_STEPS)
        .filter(|_| matches!(temp, StepOperand::Temp(_)))
    {
        match step {
            ScriptStep::Require(_) => {}
            _ if step.writes() == Some(temp) => {
                return step
                    .reads()
                    .iter()
                    .all(|read| !written.contains(&read) && read != temp)
                    .then_some(step);
            }
            _ if let Some(place @ StepOperand::Temp(_)) = step.writes() => written.push(place),
            _ => return None,
        }
    }
    None
}
