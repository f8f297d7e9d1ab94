//! The operators of the script language.

use std::mem::replace;

use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, Type};

use super::convert::narrow;
use super::emit::{StepEmitter, TypedValue, flag, int};
use crate::Result;
use crate::blackboard::constant::describe;
use crate::blackboard::infer::ValueKind;
use crate::blackboard::step::{BranchTest, ScriptStep, StorageType};
use crate::blackboard::syntax::{Assignment, Binary, ComparisonOp, Expr, ExprKind, Unary};

/// What will be done with a value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ValueUse {
    Nothing,
    Value,
    /// It is stored in a whole number, so a division need not go through reals.
    Whole,
    /// It is printed. The branches of `?` may print differently: `4` and `4.000000`.
    Printed,
}

impl StepEmitter<'_> {
    pub fn expression(&mut self, expr: &Expr, want: ValueUse) -> Result<TypedValue> {
        let outer = self.site.range.replace(expr.range.clone());
        let value = match &expr.term {
            ExprKind::Literal(constant) => Ok(constant.clone().into()),
            &ExprKind::Entry(entry) => {
                self.steps.push(ScriptStep::Require(entry));
                Ok(self.entry(entry))
            }
            ExprKind::Unary(unary, operand) => self.unary(*unary, operand),
            ExprKind::Binary(Binary::Join, operands) => self.join(operands),
            ExprKind::Binary(binary, operands) => {
                let (a, b) = self.pair(operands, ValueUse::Value)?;
                self.binary(*binary, a, b, want)
            }
            ExprKind::Chain(comparisons, operands) => self.with_printing(false, |this| {
                if let (&[how], [a, b]) = (&comparisons[..], &operands[..])
                    && !expr.writes
                    && let Some(compared) = this.quotient_comparison(how, a, b)?
                {
                    return Ok(compared);
                }
                let first = this.expression(&operands[0], ValueUse::Value)?;
                this.chain(first, comparisons, &operands[1..])
            }),
            ExprKind::Choose(operands) => self.choose(operands, want),
            ExprKind::Assign(entry, how, value) => self.assign(*entry, *how, value),
        };
        self.site.range = outer;
        value
    }

    pub fn condition(&mut self, expr: &Expr) -> Result<TypedValue> {
        let value = self.with_printing(false, |this| this.expression(expr, ValueUse::Value))?;
        let outer = self.site.range.replace(expr.range.clone());
        let truth = self.truth(value);
        self.site.range = outer;
        truth
    }

    fn with_printing<T>(&mut self, printing: bool, emit: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.printing, printing);
        let value = emit(self);
        self.printing = outer;
        value
    }

    /// Both operands, left first. The left keeps its value if the right assigns to it.
    fn pair(&mut self, [a, b]: &[Expr; 2], want: ValueUse) -> Result<(TypedValue, TypedValue)> {
        let mut left = self.expression(a, want)?;
        if b.writes {
            left = self.pin(left)?;
        }
        Ok((left, self.expression(b, want)?))
    }

    fn unary(&mut self, unary: Unary, operand: &Expr) -> Result<TypedValue> {
        if unary == Unary::Not {
            let truth = self.condition(operand)?;
            return self.apply(ScriptOp::Not, &[&truth]);
        }
        let value = self.expression(operand, ValueUse::Value)?;
        self.expect_number(&value, "this operator")?;
        let may_be_zero = value.number().is_none_or(|number| number == 0.0);
        match (unary, value.stored()) {
            (Unary::Complement, stored) => {
                let whole = match stored {
                    Type::Real => self.apply(ScriptOp::RealTruncate, &[&value])?,
                    _ => value,
                };
                self.binary(Binary::BitXor, whole, int(-1), ValueUse::Value)
            }
            (_, stored) if stored == Type::Real || self.printing && may_be_zero => {
                let real = self.convert(value, Type::Real)?;
                self.apply(ScriptOp::RealNegate, &[&real])
            }
            _ => self.binary(Binary::Subtract, int(0), value, ValueUse::Value),
        }
    }

    fn join(&mut self, operands: &[Expr; 2]) -> Result<TypedValue> {
        let (a, b) = self.with_printing(true, |this| this.pair(operands, ValueUse::Printed))?;
        if a.stored() != Type::Text && b.stored() != Type::Text {
            let error = self.error("`..` needs a text on one side", &[a.from, b.from]);
            return Err(error.help("to join two numbers, start with `'' ..`"));
        }
        self.concatenate(a, b)
    }

    fn concatenate(&mut self, a: TypedValue, b: TypedValue) -> Result<TypedValue> {
        let parts = [self.print(a)?, self.print(b)?].concat();
        self.build_text(&parts)
    }

    fn binary(
        &mut self,
        binary: Binary,
        a: TypedValue,
        b: TypedValue,
        want: ValueUse,
    ) -> Result<TypedValue> {
        if binary == Binary::Add && a.stored() == Type::Text && b.stored() == Type::Text {
            return self.concatenate(a, b);
        }
        self.expect_number(&a, "this operator")?;
        self.expect_number(&b, "this operator")?;
        use ScriptOp::*;
        let (int_op, long_op, real_op) = match binary {
            Binary::And | Binary::Or => {
                let (a, b) = (self.truth(a)?, self.truth(b)?);
                let op = if binary == Binary::And { And } else { Or };
                return self.apply(op, &[&a, &b]);
            }
            Binary::BitAnd => (BitAnd, LongAnd, None),
            Binary::BitOr => (BitOr, LongOr, None),
            Binary::BitXor => (BitXor, LongXor, None),
            Binary::Add | Binary::Join => (IntAdd, LongAdd, Some(RealAdd)),
            Binary::Subtract => (IntSubtract, LongSubtract, Some(RealSubtract)),
            Binary::Multiply => (IntMultiply, LongMultiply, Some(RealMultiply)),
            Binary::Divide => (IntDivide, LongDivide, Some(RealDivide)),
            Binary::Remainder => (IntRemainder, LongRemainder, Some(RealRemainder)),
        };
        let positive = |side: &TypedValue| side.number().is_some_and(|number| number > 0.0);
        let needs_reals = a.stored() == Type::Real
            || b.stored() == Type::Real
            || match binary {
                Binary::Divide => want != ValueUse::Whole,
                Binary::Multiply => self.printing && !positive(&a) && !positive(&b),
                Binary::Remainder => self.printing,
                _ => false,
            };
        let (op, stored) = match real_op {
            Some(op) if needs_reals => (op, Type::Real),
            _ if a.stored().max(b.stored()) > Type::Int => (long_op, Type::Long),
            _ => (int_op, Type::Int),
        };
        let (a, b) = (self.convert(a, stored)?, self.convert(b, stored)?);
        self.apply(op, &[&a, &b])
    }

    /// Compares two operands that assign nothing, if one of them is a division.
    fn quotient_comparison(
        &mut self,
        how: ComparisonOp,
        a: &Expr,
        b: &Expr,
    ) -> Result<Option<TypedValue>> {
        let (how, (dividend, divisor), other) = match (&a.term, &b.term) {
            (ExprKind::Binary(Binary::Divide, parts), _) => (
                how,
                self.pair(parts, ValueUse::Value)?,
                self.expression(b, ValueUse::Value)?,
            ),
            (_, ExprKind::Binary(Binary::Divide, parts)) => {
                let other = self.expression(a, ValueUse::Value)?;
                (how.mirrored(), self.pair(parts, ValueUse::Value)?, other)
            }
            _ => return Ok(None),
        };
        if let Some(compared) = self.compare_quotient(how, [&dividend, &divisor], &other)? {
            return Ok(Some(compared));
        }
        let quotient = self.binary(Binary::Divide, dividend, divisor, ValueUse::Value)?;
        self.compare(how, quotient, other).map(Some)
    }

    /// Compares `left` with the first operand and, only if that holds, goes on to the next.
    fn chain(
        &mut self,
        mut left: TypedValue,
        comparisons: &[ComparisonOp],
        operands: &[Expr],
    ) -> Result<TypedValue> {
        if operands[0].writes {
            left = self.pin(left)?;
        }
        let right = self.expression(&operands[0], ValueUse::Value)?;
        let holds = self.compare(comparisons[0], left, right.clone())?;
        if comparisons.len() == 1 {
            return Ok(holds);
        }
        let all = self.temp(StorageType::of(Type::Bool));
        self.steps.push(ScriptStep::Copy {
            to: all.operand.clone(),
            from: flag(false).operand,
        });
        self.when(BranchTest::True(holds.operand), |this| {
            let rest = this.chain(right, &comparisons[1..], &operands[1..])?;
            this.copy(&all, &rest)
        })?;
        Ok(all)
    }

    fn choose(&mut self, operands: &[Expr; 3], want: ValueUse) -> Result<TypedValue> {
        let [test, then, otherwise] = operands;
        let test = BranchTest::True(self.condition(test)?.operand);
        let (then, a) = self.block(Vec::new(), |this| this.expression(then, want))?;
        let (otherwise, b) = self.block(Vec::new(), |this| this.expression(otherwise, want))?;
        if want == ValueUse::Nothing {
            self.branch(test, then, otherwise);
            return Ok(int(0));
        }
        let is_text = |value: &TypedValue| value.stored() == Type::Text;
        let mut branches = [(then, a), (otherwise, b)];
        let [(_, a), (_, b)] = &branches;
        if want == ValueUse::Printed && (a.real != b.real || is_text(a) != is_text(b)) {
            for branch in &mut branches {
                *branch = self.block(std::mem::take(&mut branch.0), |this| {
                    let parts = this.print(branch.1.clone())?;
                    this.build_text(&parts)
                })?;
            }
        }
        let [(then, a), (otherwise, b)] = branches;
        let stored = a.stored().max(b.stored());
        if is_text(&a) != is_text(&b) || stored == Type::Opaque {
            let (one, other) = (describe(a.stored()), describe(b.stored()));
            let message = format!("one branch gives {one} and the other {other}");
            let error = self.error(message, &[a.from, b.from]);
            return Err(error.help("make both branches numbers, or both texts"));
        }
        let bytes = a.storage.bytes.max(b.storage.bytes);
        let chosen = TypedValue {
            real: a.real || b.real,
            ..self.temp(StorageType { stored, bytes })
        };
        let mut finish = |steps, value| {
            self.block(steps, |this| {
                let value = this.convert(value, stored)?;
                this.copy(&chosen, &value)
            })
        };
        let ((then, ()), (otherwise, ())) = (finish(then, a)?, finish(otherwise, b)?);
        self.branch(test, then, otherwise);
        Ok(chosen)
    }

    fn assign(&mut self, entry: EntryId, how: Assignment, value: &Expr) -> Result<TypedValue> {
        // If the assignment's own value is printed, this marks the entry as printed.
        self.entry(entry);
        let layout = &self.layouts[entry.index()];
        let want = match layout.kind {
            ValueKind::Bool | ValueKind::Int | ValueKind::Long => ValueUse::Whole,
            _ => ValueUse::Value,
        };
        self.with_printing(layout.printed, |this| {
            let Assignment::Update(binary) = how else {
                let value = this.expression(value, want)?;
                if how == Assignment::Replace {
                    this.steps.push(ScriptStep::Require(entry));
                }
                return this.store(entry, value);
            };
            let change = this.expression(value, ValueUse::Value)?;
            this.steps.push(ScriptStep::Require(entry));
            let old = this.entry(entry);
            let both_texts = old.stored() == Type::Text && change.stored() == Type::Text;
            if binary == Binary::Add && both_texts && old.operand != change.operand {
                this.make_room(entry, old.storage.bytes + change.storage.bytes);
                this.edit(&old, TextEdit::PushText, &change)?;
                this.steps.push(ScriptStep::Wrote(entry));
                return Ok(this.entry(entry));
            }
            // `count += 1.0` on a whole number needs no reals.
            let change = if want == ValueUse::Whole {
                narrow(change)
            } else {
                change
            };
            let new = this.binary(binary, old, change, want)?;
            this.store(entry, new)
        })
    }
}
