//! Comparisons, which avoid floating point wherever the answer is the same without it.
//!
//! Most compare one value with a constant. The values for which `mv / 1000 > 3.3` holds lie in one
//! range, whose ends a binary search finds while the tree is loaded. The chip then tests
//! `3301 <= mv`. The same goes for a real, because the bits of reals, read as whole numbers, are in the
//! order of their values. That number is its *rank*.

use std::cmp::Ordering;
use std::ops::RangeInclusive;

use ticktree_core::script::Type;
use ticktree_core::script::ops::{self, ScriptOp};

use super::convert::narrow;
use super::emit::{StepEmitter, TypedValue, flag, int, long};
use crate::Result;
use crate::blackboard::Constant;
use crate::blackboard::syntax::ComparisonOp;

impl StepEmitter<'_> {
    pub fn compare(
        &mut self,
        how: ComparisonOp,
        a: TypedValue,
        b: TypedValue,
    ) -> Result<TypedValue> {
        let about = [a.from, b.from];
        let compared = match how {
            _ if let Some(compared) = self.compare_by_rank(how, &a, &b)? => Ok(compared),
            ComparisonOp::Greater => self.order(true, b, a),
            ComparisonOp::AtLeast => self.order(false, b, a),
            ComparisonOp::Less => self.order(true, a, b),
            ComparisonOp::AtMost => self.order(false, a, b),
            ComparisonOp::Equal => self.equal(a, b),
            ComparisonOp::Differs => {
                let equal = self.equal(a, b);
                equal.and_then(|equal| self.apply(ScriptOp::Not, &[&equal]))
            }
        };
        compared.map_err(|error| self.error(error.message, &about))
    }

    /// Brings both sides to one type: a text or a number.
    fn align(&mut self, a: TypedValue, b: TypedValue) -> Result<(Type, TypedValue, TypedValue)> {
        let common = match (a.stored(), b.stored()) {
            (Type::Text, Type::Text) => Type::Text,
            (a, b) => a.max(b).clamp(Type::Int, Type::Real),
        };
        Ok((common, self.convert(a, common)?, self.convert(b, common)?))
    }

    pub fn equal(&mut self, a: TypedValue, b: TypedValue) -> Result<TypedValue> {
        if let Some(equal) = self.compare_by_rank(ComparisonOp::Equal, &a, &b)? {
            return Ok(equal);
        }
        // A constant on the right tells `text::equal` how many words to look at.
        let (a, b) = match a.constant() {
            Some(_) => (b, a),
            None => (a, b),
        };
        let b = match a.stored() {
            Type::Bool | Type::Int | Type::Long => narrow(b),
            _ => b,
        };
        match (a.stored(), b.number()) {
            (Type::Bool, Some(1.0)) => return self.truth(a),
            (Type::Bool, Some(0.0)) => return self.apply(ScriptOp::Not, &[&a]),
            (Type::Bool | Type::Int, Some(real)) if (real - real.round()).abs() > 1e-6 => {
                return Ok(flag(false));
            }
            _ => {}
        }
        let (common, a, b) = self.align(a, b)?;
        let op = match common {
            Type::Text => ScriptOp::TextEqual,
            Type::Real => ScriptOp::RealEqual,
            Type::Long => ScriptOp::LongEqual,
            _ => ScriptOp::IntEqual,
        };
        self.apply(op, &[&a, &b])
    }

    /// `a < b` if `strict`, or else `a <= b`.
    fn order(&mut self, strict: bool, a: TypedValue, b: TypedValue) -> Result<TypedValue> {
        // Against a whole number, a constant can be rounded: `n < 2.5` is `n < 3`.
        let round = |constant: &TypedValue, other: &TypedValue, up: bool| match constant.number() {
            Some(real) if other.stored() <= Type::Long && constant.stored() == Type::Real => {
                narrow(Constant::Real(if up { real.ceil() } else { real.floor() }).into())
            }
            _ => constant.clone(),
        };
        let (common, a, b) = self.align(round(&a, &b, !strict), round(&b, &a, strict))?;
        match (common, strict) {
            (Type::Text, true) => self.apply(ScriptOp::TextLess, &[&a, &b]),
            (Type::Text, false) => {
                let greater = self.apply(ScriptOp::TextLess, &[&b, &a])?;
                self.apply(ScriptOp::Not, &[&greater])
            }
            (Type::Real, true) => self.apply(ScriptOp::RealLess, &[&a, &b]),
            (Type::Real, false) => self.apply(ScriptOp::RealAtMost, &[&a, &b]),
            (Type::Long, true) => self.apply(ScriptOp::LongLess, &[&a, &b]),
            (Type::Long, false) => self.apply(ScriptOp::LongAtMost, &[&a, &b]),
            (_, true) => self.apply(ScriptOp::IntLess, &[&a, &b]),
            (_, false) => self.apply(ScriptOp::IntAtMost, &[&a, &b]),
        }
    }

    /// Compares a real with a constant. `None` for any other pair.
    fn compare_by_rank(
        &mut self,
        how: ComparisonOp,
        a: &TypedValue,
        b: &TypedValue,
    ) -> Result<Option<TypedValue>> {
        let (how, real, constant) = match (a.number(), b.number()) {
            (None, Some(constant)) if a.stored() == Type::Real => (how, a, constant),
            (Some(constant), None) if b.stored() == Type::Real => (how.mirrored(), b, constant),
            _ => return Ok(None),
        };
        // A rank is its own inverse. A NaN's lies beyond those of the infinities.
        let compared = if real.unloaded.is_some() {
            let rank = self.apply(ScriptOp::SingleRank, &[&real.as_kept()])?;
            let last = i64::from(f32::INFINITY.to_bits());
            let value = |rank| ops::single_to_real(ops::single_rank(rank as i32));
            self.compare_in_range(how, rank, !last..=last, value, constant)
        } else {
            let rank = self.apply(ScriptOp::RealRank, &[real])?;
            let last = f64::INFINITY.to_bits() as i64;
            let real = |bits| f64::from_bits(bits as u64);
            let value = |rank| real(ops::real_rank(real(rank)));
            self.compare_in_range(how, rank, !last..=last, value, constant)
        };
        compared.map(Some)
    }

    /// Compares `dividend / divisor`, both of 32 bits, with `other`. `None` if that takes reals.
    pub fn compare_quotient(
        &mut self,
        how: ComparisonOp,
        [dividend, divisor]: [&TypedValue; 2],
        other: &TypedValue,
    ) -> Result<Option<TypedValue>> {
        if dividend.stored().max(divisor.stored()) > Type::Int || divisor.number() == Some(0.0) {
            return Ok(None);
        }
        if let (Some(divisor @ 1.0..), Some(constant)) = (divisor.number(), other.number()) {
            let dividend = self.convert(dividend.clone(), Type::Int)?;
            let (all, value) = (i32::MIN.into()..=i32::MAX.into(), |it| it as f64 / divisor);
            return self
                .compare_in_range(how, dividend, all, value, constant)
                .map(Some);
        }
        // A huge divisor could bring the quotient within epsilon of a whole number that it is not.
        let is_order = !matches!(how, ComparisonOp::Equal | ComparisonOp::Differs);
        let is_exact = is_order
            || divisor
                .number()
                .is_some_and(|it| it.abs() * ops::EPSILON < 0.5);
        let other = narrow(other.clone());
        if other.stored() > Type::Int || !is_exact {
            return Ok(None);
        }
        let [a, b, c] = [dividend, divisor, &other].map(|it| self.convert(it.clone(), Type::Long));
        let product = self.apply(ScriptOp::LongMultiply, &[&b?, &c?])?;
        let excess = self.apply(ScriptOp::LongSubtract, &[&a?, &product])?;
        let divisor = self.convert(divisor.clone(), Type::Int)?;
        let sign = self.apply(ScriptOp::QuotientSign, &[&excess, &divisor])?;
        self.compare(how, sign, int(0)).map(Some)
    }

    /// Compares `value(whole)` with a constant. `value` must not fall anywhere in `all`, and a
    /// `whole` outside `all` compares as a NaN does.
    fn compare_in_range(
        &mut self,
        how: ComparisonOp,
        whole: TypedValue,
        all: RangeInclusive<i64>,
        value: impl Fn(i64) -> f64,
        constant: f64,
    ) -> Result<TypedValue> {
        let side = |whole| how.side_of(value(whole), constant);
        let first = first_where(&all, |whole| side(whole) >= Ordering::Equal);
        let last = first_where(&all, |whole| side(whole) == Ordering::Greater) - 1;
        let bound = |bound: i64| match whole.stored() {
            Type::Long => long(bound),
            _ => int(bound as i32),
        };
        let is_int = whole.stored() == Type::Int;
        let mut within = flag(first <= last);
        if first <= last && !(is_int && first == i64::from(i32::MIN)) {
            within = self.order(false, bound(first), whole.clone())?;
        }
        if first <= last && !(is_int && last == i64::from(i32::MAX)) {
            let below = self.order(false, whole.clone(), bound(last))?;
            within = match within.constant() {
                Some(Constant::Bool(true)) => below,
                _ => self.apply(ScriptOp::And, &[&within, &below])?,
            };
        }
        match how {
            ComparisonOp::Differs => self.apply(ScriptOp::Not, &[&within]),
            _ => Ok(within),
        }
    }
}

impl ComparisonOp {
    /// The comparison that says the same of the operands exchanged.
    pub(super) fn mirrored(self) -> Self {
        match self {
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
            Self::Equal | Self::Differs => self,
        }
    }

    /// Where `a` lies beside the values that compare so with `b`. `!=` is taken as `==`.
    fn side_of(self, a: f64, b: f64) -> Ordering {
        match self {
            Self::Less if a >= b => Ordering::Greater,
            Self::AtMost if a > b => Ordering::Greater,
            Self::Greater if a <= b => Ordering::Less,
            Self::AtLeast if a < b => Ordering::Less,
            Self::Equal | Self::Differs if !ops::real_equal(a, b) => a.total_cmp(&b),
            _ => Ordering::Equal,
        }
    }
}

/// The first of the numbers from which on `holds` is true, or else the one after the last.
fn first_where(all: &RangeInclusive<i64>, holds: impl Fn(i64) -> bool) -> i64 {
    let (mut low, mut high) = (*all.start(), all.end() + 1);
    while low < high {
        // Rounded down, and with no overflow.
        let middle = (low & high) + ((low ^ high) >> 1);
        match holds(middle) {
            true => high = middle,
            false => low = middle + 1,
        }
    }
    low
}
