//! What one script reads, writes and computes.

use std::collections::BTreeSet;

use ticktree_core::script::EntryId;
use ticktree_core::script::ops::{ScriptOp, TextEdit};

use crate::blackboard::Constant;
use crate::blackboard::step::{ScriptStep, StepOperand, TypedScript};

/// What one script reads, writes and computes, over all of its branches.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ScriptFootprint {
    /// The entries whose earlier value, or lack of one, it may see: it reads them before it is
    /// sure to have written them.
    pub reads_first: BTreeSet<EntryId>,
    /// The entries that it may write.
    pub writes: BTreeSet<EntryId>,
    /// The entries that it is sure to have written, unless it faults.
    pub overwrites: BTreeSet<EntryId>,
    /// The steps on its longest path.
    pub steps: usize,
    /// Its operations on reals and texts, which can cost far more than a step.
    pub wide_ops: Vec<ScriptOp>,
    /// Its additions to texts, likewise.
    pub appends: Vec<TextEdit>,
    /// Its constants.
    pub constants: Vec<Constant>,
}

impl ScriptFootprint {
    pub(crate) fn of(script: &TypedScript) -> Self {
        let mut footprint = Self::default();
        footprint.steps = footprint.follow(&script.steps);
        footprint.read(&script.result);
        footprint
    }

    /// Gives the length of the longest path.
    fn follow(&mut self, steps: &[ScriptStep]) -> usize {
        let mut longest = steps.len();
        for step in steps {
            step.reads().iter().for_each(|operand| self.read(operand));
            if let Some(entry) = step.checks() {
                self.read(&StepOperand::Entry(entry));
            }
            match step {
                ScriptStep::Apply { op, .. } if !op.is_on_words() => self.wide_ops.push(*op),
                ScriptStep::Edit { to, edit, .. } if *edit != TextEdit::Assign => {
                    self.read(to);
                    self.appends.push(*edit);
                }
                ScriptStep::Wrote(entry) | ScriptStep::Unset(entry) => {
                    self.writes.insert(*entry);
                    self.overwrites.insert(*entry);
                }
                ScriptStep::StandInWrote(entry) => _ = self.writes.insert(*entry),
                ScriptStep::If {
                    then, otherwise, ..
                } => {
                    let before = self.overwrites.clone();
                    let then_steps = self.follow(then);
                    let after_then = std::mem::replace(&mut self.overwrites, before);
                    longest += then_steps.max(self.follow(otherwise));
                    self.overwrites.retain(|entry| after_then.contains(entry));
                }
                _ => {}
            }
        }
        longest
    }

    fn read(&mut self, operand: &StepOperand) {
        match operand {
            StepOperand::Entry(entry) | StepOperand::Writes(entry)
                if !self.overwrites.contains(entry) =>
            {
                self.reads_first.insert(*entry);
            }
            StepOperand::Constant(constant) => self.constants.push(constant.clone()),
            _ => {}
        }
    }
}
