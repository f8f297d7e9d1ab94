//! Collects the steps of one script, and works out at once those that have only constants.

use std::collections::BTreeSet;

use ticktree_core::script::ops::{Operands, ScriptNumber, ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, Fault, NumberType, Type, text};

use super::layout::{TypedEntry, too_long};
use crate::Result;
use crate::blackboard::Constant;
use crate::blackboard::step::{BranchTest, ScriptStep, StepOperand, StorageType, TypedScript};
use crate::blackboard::untyped::UntypedProgram;
use crate::diagnostic::Diagnostic;
use crate::text::{LazySpan, SpannedText};

/// A value that earlier steps have made ready.
#[derive(Clone, Debug)]
pub(super) struct TypedValue {
    pub operand: StepOperand,
    pub storage: StorageType,
    /// Whether BehaviorTree.CPP would hold a real, however it is stored here.
    pub real: bool,
    /// The entry that it was read from, for messages.
    pub from: Option<EntryId>,
    /// Set while the operand is still an `f32` or a `u64`, which [`StepEmitter::load`] makes usable.
    pub unloaded: Option<NumberType>,
}

impl TypedValue {
    pub fn stored(&self) -> Type {
        self.storage.stored
    }

    pub fn constant(&self) -> Option<&Constant> {
        match &self.operand {
            StepOperand::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    /// The place itself, as steps see it.
    pub fn as_kept(&self) -> Self {
        Self {
            storage: self.storage.kept_as(self.unloaded),
            unloaded: None,
            ..self.clone()
        }
    }

    /// Its value, if it is a constant number.
    pub fn number(&self) -> Option<f64> {
        self.constant()?.as_value().to_real().ok()
    }
}

impl From<Constant> for TypedValue {
    fn from(constant: Constant) -> Self {
        Self {
            storage: StorageType {
                stored: constant.stored(),
                bytes: constant.bytes(),
            },
            real: matches!(constant, Constant::Bool(_) | Constant::Real(_)),
            operand: StepOperand::Constant(constant),
            from: None,
            unloaded: None,
        }
    }
}

pub(super) fn int(value: i32) -> TypedValue {
    Constant::Int(value).into()
}

pub(super) fn long(value: i64) -> TypedValue {
    Constant::Long(value).into()
}

pub(super) fn flag(value: bool) -> TypedValue {
    Constant::Bool(value).into()
}

pub(super) fn literal_text(text: &str) -> TypedValue {
    Constant::Text(text.into()).into()
}

pub(super) struct StepEmitter<'a> {
    pub untyped: &'a UntypedProgram,
    pub layouts: &'a mut [TypedEntry],
    /// What is being lowered, for messages.
    pub site: LazySpan,
    /// Whether the number being computed will be printed, so that the sign of a zero counts.
    pub printing: bool,
    pub steps: Vec<ScriptStep>,
    temps: Vec<StorageType>,
    /// The entries whose layouts the steps depend on.
    pub used: BTreeSet<EntryId>,
    /// The entries whose layouts had to change.
    pub changed: BTreeSet<EntryId>,
}

impl<'a> StepEmitter<'a> {
    pub fn new(
        untyped: &'a UntypedProgram,
        layouts: &'a mut [TypedEntry],
        origin: &SpannedText,
    ) -> Self {
        Self {
            untyped,
            layouts,
            site: origin.into(),
            printing: false,
            steps: Vec::new(),
            temps: Vec::new(),
            used: BTreeSet::new(),
            changed: BTreeSet::new(),
        }
    }

    pub fn finish(self, result: TypedValue) -> TypedScript {
        TypedScript {
            temps: self.temps,
            steps: self.steps,
            result: result.operand,
        }
    }

    /// An error here, which also shows why each of the entries has its type.
    pub fn error(&self, message: impl Into<String>, about: &[Option<EntryId>]) -> Diagnostic {
        let error = Diagnostic::error(&self.site.span(), message);
        about.iter().flatten().fold(error, |error, entry| {
            self.layouts[entry.index()].explain(&self.untyped.entries[entry.index()], error)
        })
    }

    pub fn temp(&mut self, storage: StorageType) -> TypedValue {
        self.temps.push(storage);
        TypedValue {
            operand: StepOperand::Temp(self.temps.len() - 1),
            storage,
            real: true,
            from: None,
            unloaded: None,
        }
    }

    /// An entry's value, with no check that it has one.
    pub fn entry(&mut self, entry: EntryId) -> TypedValue {
        self.used.insert(entry);
        let layout = &mut self.layouts[entry.index()];
        if self.printing && layout.kind.is_real() && !layout.printed {
            layout.printed = true;
            self.changed.insert(entry);
        }
        TypedValue {
            operand: match &layout.start {
                Some(start) if layout.constant => StepOperand::Constant(start.clone()),
                _ => StepOperand::Entry(entry),
            },
            storage: layout.storage,
            real: layout.kind.is_real(),
            from: Some(entry),
            unloaded: (layout.declared)
                .filter(|it| matches!(it, NumberType::F32 | NumberType::U64) && !layout.constant),
        }
    }

    /// The value in the type that scripts compute in.
    fn load(&mut self, value: &TypedValue) -> Result<TypedValue> {
        match value.unloaded {
            None => Ok(value.clone()),
            Some(NumberType::F32) => self.apply(ScriptOp::SingleToReal, &[&value.as_kept()]),
            Some(_) => self.apply(ScriptOp::LongFit, &[&value.as_kept(), &long(i64::MAX)]),
        }
    }

    /// Carries out an operation whose operands have its types already.
    pub fn apply(&mut self, op: ScriptOp, operands: &[&TypedValue]) -> Result<TypedValue> {
        let loaded = operands.iter().map(|operand| self.load(operand));
        let loaded = loaded.collect::<Result<Vec<_>>>()?;
        let operands = &Vec::from_iter(&loaded)[..];
        let result = op.signature().result;
        let constants = self.constants(operands)?;
        let zero_divisor = matches!(
            op,
            ScriptOp::IntDivide
                | ScriptOp::IntRemainder
                | ScriptOp::LongDivide
                | ScriptOp::LongRemainder
                | ScriptOp::RealDivide
                | ScriptOp::RealRemainder
        ) && operands[1].number() == Some(0.0);
        let folded = match constants {
            _ if zero_divisor => Err(Fault::DivideByZero),
            Some(constants) => op.apply(&constants),
            None => {
                let value = self.temp(StorageType::of(result));
                self.steps.push(ScriptStep::Apply {
                    to: value.operand.clone(),
                    op,
                    operands: operands.iter().map(|it| it.operand.clone()).collect(),
                });
                return Ok(value);
            }
        };
        let constant = match folded.map_err(|fault| self.always_faults(fault))? {
            ScriptNumber::Int(int) if result == Type::Bool => Constant::Bool(int != 0),
            ScriptNumber::Int(int) => Constant::Int(int),
            ScriptNumber::Long(long) => Constant::Long(long),
            ScriptNumber::Real(real) => Constant::Real(real),
        };
        Ok(TypedValue {
            real: true,
            ..constant.into()
        })
    }

    fn always_faults(&self, fault: Fault) -> Diagnostic {
        let error = self.error(format!("this always fails: {fault}"), &[]);
        match fault {
            Fault::Overflow => error.help("the number does not fit its type. Sums and products of 32 bits stay within 32 bits: write `2.0` for a real"),
            _ => error,
        }
    }

    /// The operands, if all are constants. A constant text that fits no cell is an error.
    fn constants(&self, operands: &[&TypedValue]) -> Result<Option<ConstantOperands>> {
        let mut constants = Vec::new();
        for constant in operands.iter().filter_map(|operand| operand.constant()) {
            let cell = constant.cell();
            let cell = cell.ok_or_else(|| too_long(constant.bytes(), Some(&self.site)))?;
            constants.push((constant.clone(), cell));
        }
        Ok((constants.len() == operands.len()).then_some(ConstantOperands(constants)))
    }

    pub fn edit(&mut self, to: &TypedValue, edit: TextEdit, from: &TypedValue) -> Result<()> {
        self.constants(&[from])?;
        let from = self.load(from)?;
        self.steps.push(ScriptStep::Edit {
            to: to.operand.clone(),
            edit,
            from: from.operand.clone(),
        });
        Ok(())
    }

    /// A new text made of parts, each with the most bytes that it can add.
    pub fn build_text(&mut self, parts: &[(TextEdit, TypedValue, usize)]) -> Result<TypedValue> {
        let mut cell = [0; text::words_for(text::MAX_BYTES)];
        let mut all_constant = true;
        for (edit, part, _) in parts {
            match self.constants(&[part])? {
                Some(constants) => {
                    let edited = edit.apply(&mut cell, &constants);
                    edited.map_err(|fault| self.always_faults(fault))?;
                }
                None => all_constant = false,
            }
        }
        if all_constant {
            return Ok(literal_text(text::as_str(&cell)));
        }
        let bytes: usize = parts.iter().map(|&(_, _, bytes)| bytes).sum();
        let built = self.temp(StorageType {
            stored: Type::Text,
            bytes: bytes.min(text::MAX_BYTES),
        });
        let (first, rest) = match parts {
            [(TextEdit::PushText, first, _), rest @ ..] => (first.clone(), rest),
            _ => (literal_text(""), parts),
        };
        self.edit(&built, TextEdit::Assign, &first)?;
        for (edit, part, _) in rest {
            self.edit(&built, *edit, part)?;
        }
        Ok(built)
    }

    /// Copies a value to a place of its type.
    pub fn copy(&mut self, to: &TypedValue, from: &TypedValue) -> Result<()> {
        if to.operand == from.operand {
            return Ok(());
        }
        let from = &self.load(from)?;
        // A temp that was made for this copy need not exist: its value can go straight to `to`.
        if matches!(from.operand, StepOperand::Temp(_)) && ends_in_write(&self.steps, from, to) {
            redirect(&mut self.steps, &to.operand);
        } else if to.stored() == Type::Text {
            self.edit(to, TextEdit::Assign, from)?;
        } else {
            self.steps.push(ScriptStep::Copy {
                to: to.operand.clone(),
                from: from.operand.clone(),
            });
        }
        Ok(())
    }

    /// Keeps an entry's present value, for use after something that may write the entry.
    pub fn pin(&mut self, value: TypedValue) -> Result<TypedValue> {
        if !matches!(value.operand, StepOperand::Entry(_)) || value.stored() == Type::Opaque {
            return Ok(value);
        }
        let kept = self.temp(value.storage);
        self.copy(&kept, &value)?;
        Ok(TypedValue {
            operand: kept.operand,
            unloaded: None,
            ..value
        })
    }

    /// Runs `emit` with `steps` in place of the script's, and returns them.
    pub fn block<T>(
        &mut self,
        steps: Vec<ScriptStep>,
        emit: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<(Vec<ScriptStep>, T)> {
        let outer = std::mem::replace(&mut self.steps, steps);
        let value = emit(self)?;
        Ok((std::mem::replace(&mut self.steps, outer), value))
    }

    pub fn branch(&mut self, test: BranchTest, then: Vec<ScriptStep>, otherwise: Vec<ScriptStep>) {
        match test {
            BranchTest::True(StepOperand::Constant(Constant::Bool(truth))) => {
                self.steps.extend(if truth { then } else { otherwise });
            }
            test => self.steps.push(ScriptStep::If {
                test,
                then,
                otherwise,
            }),
        }
    }

    /// Emits steps that run only if `test` holds.
    pub fn when(
        &mut self,
        test: BranchTest,
        emit: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let (then, ()) = self.block(Vec::new(), emit)?;
        self.branch(test, then, Vec::new());
        Ok(())
    }
}

/// Whether every way through the steps ends by writing all of `temp`, and could write `place`.
fn ends_in_write(steps: &[ScriptStep], temp: &TypedValue, place: &TypedValue) -> bool {
    match steps.last() {
        Some(ScriptStep::Apply { to, .. } | ScriptStep::Copy { to, .. }) => *to == temp.operand,
        Some(ScriptStep::Edit { to, edit, from }) => {
            *to == temp.operand && *edit == TextEdit::Assign && *from != place.operand
        }
        Some(ScriptStep::If {
            then, otherwise, ..
        }) => ends_in_write(then, temp, place) && ends_in_write(otherwise, temp, place),
        _ => false,
    }
}

/// Makes the writes that [`ends_in_write`] found go to `place`.
fn redirect(steps: &mut [ScriptStep], place: &StepOperand) {
    match steps.last_mut() {
        Some(
            ScriptStep::Apply { to, .. }
            | ScriptStep::Copy { to, .. }
            | ScriptStep::Edit { to, .. },
        ) => {
            *to = place.clone();
        }
        Some(ScriptStep::If {
            then, otherwise, ..
        }) => {
            redirect(then, place);
            redirect(otherwise, place);
        }
        _ => {}
    }
}

/// Constant operands, each with its words.
struct ConstantOperands(Vec<(Constant, Vec<u32>)>);

impl Operands for ConstantOperands {
    fn int(&self, position: usize) -> Result<i32, Fault> {
        self.0[position].0.as_value().to_int()
    }

    fn long(&self, position: usize) -> Result<i64, Fault> {
        self.0[position].0.as_value().to_long()
    }

    fn real(&self, position: usize) -> Result<f64, Fault> {
        self.0[position].0.as_value().to_real()
    }

    fn cell(&self, position: usize) -> Result<&[u32], Fault> {
        Ok(&self.0[position].1)
    }
}
