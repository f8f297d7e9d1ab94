//! A script as typed steps, which both back ends spell out one for one.

use std::collections::BTreeSet;

use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, NumberType, Type, text};

use crate::blackboard::Constant;

/// How a value is stored.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StorageType {
    pub stored: Type,
    /// The longest text that it has to hold.
    pub bytes: usize,
}

impl StorageType {
    pub fn of(stored: Type) -> Self {
        Self { stored, bytes: 0 }
    }

    /// The same in an entry of this type. Steps see an `f32` as the `i32` of its bits.
    pub fn kept_as(self, number: Option<NumberType>) -> Self {
        match number {
            Some(NumberType::F32) => Self::of(Type::Int),
            _ => self,
        }
    }

    /// Its size in an interpreter's memory.
    pub fn words(self) -> usize {
        match self.stored {
            Type::Opaque => 0,
            Type::Bool | Type::Int => 1,
            Type::Long | Type::Real => 2,
            Type::Text => text::words_for(self.bytes),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum StepOperand {
    Constant(Constant),
    Entry(EntryId),
    /// A value that lasts while its script runs.
    Temp(usize),
    /// The write count of a watched entry.
    Writes(EntryId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ScriptStep {
    Apply {
        to: StepOperand,
        op: ScriptOp,
        operands: Vec<StepOperand>,
    },
    /// Copies a number or an opaque value to a place of the same type.
    Copy { to: StepOperand, from: StepOperand },
    /// Changes a text. `from` is never `to`.
    Edit {
        to: StepOperand,
        edit: TextEdit,
        from: StepOperand,
    },
    /// Notes that the entry was written.
    Wrote(EntryId),
    /// The same for a stand-in's output. A real leaf might not write, so `flow` learns nothing.
    StandInWrote(EntryId),
    /// Notes that the entry has no value.
    Unset(EntryId),
    /// Faults if the entry has no value. `flow` removes it where the entry is sure to have one.
    Require(EntryId),
    If {
        test: BranchTest,
        then: Vec<ScriptStep>,
        otherwise: Vec<ScriptStep>,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum BranchTest {
    True(StepOperand),
    /// Whether the entry has a value. `flow` takes it for true where it is sure to be.
    IsSet(EntryId),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct TypedScript {
    pub temps: Vec<StorageType>,
    pub steps: Vec<ScriptStep>,
    /// A `bool` or an `i32`.
    pub result: StepOperand,
}

/// Visits every step, those in branches too.
pub(crate) fn walk<'a>(steps: &'a [ScriptStep], visit: &mut impl FnMut(&'a ScriptStep)) {
    for step in steps {
        visit(step);
        if let ScriptStep::If {
            then, otherwise, ..
        } = step
        {
            walk(then, visit);
            walk(otherwise, visit);
        }
    }
}

impl ScriptStep {
    /// The operands that this step itself reads.
    pub fn reads(&self) -> &[StepOperand] {
        match self {
            Self::Apply { operands, .. } => operands,
            Self::Copy { from, .. }
            | Self::Edit { from, .. }
            | Self::If {
                test: BranchTest::True(from),
                ..
            } => std::slice::from_ref(from),
            _ => &[],
        }
    }

    /// The place that this step itself writes.
    pub fn writes(&self) -> Option<&StepOperand> {
        match self {
            Self::Apply { to, .. } | Self::Copy { to, .. } | Self::Edit { to, .. } => Some(to),
            _ => None,
        }
    }

    /// The entry whose mark this step itself tests.
    pub fn checks(&self) -> Option<EntryId> {
        match *self {
            Self::Require(entry)
            | Self::If {
                test: BranchTest::IsSet(entry),
                ..
            } => Some(entry),
            _ => None,
        }
    }

    pub fn can_fault(&self) -> bool {
        match self {
            Self::Apply { op, .. } => op.signature().can_fault,
            // A place is always made as large as the texts that are assigned to it.
            Self::Edit { edit, .. } => *edit != TextEdit::Assign,
            Self::Require(_) => true,
            _ => false,
        }
    }
}

impl TypedScript {
    /// The entries whose values or marks it reads.
    pub fn reads(&self) -> BTreeSet<EntryId> {
        let entry = |operand: &StepOperand| match *operand {
            StepOperand::Entry(entry) | StepOperand::Writes(entry) => Some(entry),
            _ => None,
        };
        let mut reads: BTreeSet<_> = entry(&self.result).into_iter().collect();
        walk(&self.steps, &mut |step| {
            reads.extend(step.reads().iter().filter_map(entry).chain(step.checks()));
        });
        reads
    }

    /// For each temp, whether a step writes it. Those whose result went straight on are not used.
    pub fn used_temps(&self) -> Vec<bool> {
        let mut used = vec![false; self.temps.len()];
        walk(&self.steps, &mut |step| {
            if let Some(StepOperand::Temp(temp)) = step.writes() {
                used[*temp] = true;
            }
        });
        used
    }
}
