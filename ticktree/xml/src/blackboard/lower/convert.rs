//! Conversions between types, comparisons, and stores.

use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, Type, text};

use super::emit::{StepEmitter, TypedValue, flag, int, literal_text};
use crate::Result;
use crate::blackboard::Constant;
use crate::blackboard::constant::describe;
use crate::blackboard::step::ScriptStep;
use crate::blackboard::syntax::ComparisonOp;
use crate::diagnostic::{Diagnostic, quoted};

/// `-2147483648`
const INT_BYTES: usize = 11;
/// A sign, 19 digits, a point and six decimals.
const REAL_BYTES: usize = 27;

/// One part of a text: how it is added, its value, and the most bytes that it takes.
pub(super) type PrintedPart = (TextEdit, TypedValue, usize);

impl StepEmitter<'_> {
    /// Refuses what is not a number.
    pub fn expect_number(&self, value: &TypedValue, what: &str) -> Result<()> {
        if value.stored() <= Type::Real {
            return Ok(());
        }
        let message = format!("{what} needs a number, not {}", describe(value.stored()));
        let error = self.error(message, &[value.from]);
        Err(error.help("a text can be compared, as in `state == 'idle'`, or joined with `..`"))
    }

    /// Whether a number is not zero.
    pub fn truth(&mut self, value: TypedValue) -> Result<TypedValue> {
        self.expect_number(&value, "a condition")?;
        match value.stored() {
            Type::Int => self.apply(ScriptOp::IntDiffers, &[&value, &int(0)]),
            Type::Real => self.apply(ScriptOp::RealTruth, &[&value]),
            _ => Ok(TypedValue {
                real: true,
                ..value
            }),
        }
    }

    /// The same number in another type. A text is read as a number.
    pub fn convert(&mut self, value: TypedValue, to: Type) -> Result<TypedValue> {
        let op = match (value.stored(), to) {
            (from, to) if from == to => return Ok(value),
            (Type::Bool, _) => ScriptOp::BoolToInt,
            (Type::Int, Type::Real) => ScriptOp::IntToReal,
            (Type::Int, _) => return self.truth(value),
            (Type::Real, _) => ScriptOp::RealToInt,
            (Type::Text, _) => ScriptOp::TextToReal,
            (Type::Opaque, _) => return self.expect_number(&value, "this").map(|()| value),
        };
        let mut nearer = self.apply(op, &[&value]).map_err(|error| {
            let Some(constant) = value.constant() else {
                return error;
            };
            let message = format!("{} is not {}", quoted(&constant.to_string()), describe(to));
            self.error(message, &[value.from])
        })?;
        nearer.real = value.real;
        if op == ScriptOp::TextToReal {
            nearer = narrow(nearer);
        }
        self.convert(nearer, to)
    }

    /// The parts that print a value.
    pub fn print(&mut self, value: TypedValue) -> Result<Vec<PrintedPart>> {
        Ok(match value.stored() {
            Type::Text => vec![(TextEdit::PushText, value.clone(), value.storage.bytes)],
            Type::Real => vec![(TextEdit::PushReal, value, REAL_BYTES)],
            _ => {
                let decimals = value.real.then_some(".000000");
                let decimals = decimals.map(|it| (TextEdit::PushText, literal_text(it), it.len()));
                let whole = (
                    TextEdit::PushInt,
                    self.convert(value, Type::Int)?,
                    INT_BYTES,
                );
                [whole].into_iter().chain(decimals).collect()
            }
        })
    }

    pub fn compare(
        &mut self,
        how: ComparisonOp,
        a: TypedValue,
        b: TypedValue,
    ) -> Result<TypedValue> {
        let about = [a.from, b.from];
        let compared = match how {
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

    /// Brings both sides to one type: a text, an `i32` or an `f64`.
    fn align(&mut self, a: TypedValue, b: TypedValue) -> Result<(Type, TypedValue, TypedValue)> {
        let common = match (a.stored(), b.stored()) {
            (Type::Text, Type::Text) => Type::Text,
            (a, b) => a.max(b).clamp(Type::Int, Type::Real),
        };
        Ok((common, self.convert(a, common)?, self.convert(b, common)?))
    }

    pub fn equal(&mut self, a: TypedValue, b: TypedValue) -> Result<TypedValue> {
        // A constant on the right tells `text::equal` how many words to look at.
        let (a, b) = match a.constant() {
            Some(_) => (b, a),
            None => (a, b),
        };
        let b = match a.stored() {
            Type::Bool | Type::Int => narrow(b),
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
            _ => ScriptOp::IntEqual,
        };
        self.apply(op, &[&a, &b])
    }

    /// `a < b` if `strict`, or else `a <= b`.
    fn order(&mut self, strict: bool, a: TypedValue, b: TypedValue) -> Result<TypedValue> {
        // Against a whole number, a constant can be rounded: `n < 2.5` is `n < 3`.
        let round = |constant: &TypedValue, other: &TypedValue, up: bool| match constant.number() {
            Some(real) if other.stored() <= Type::Int => {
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
            (_, true) => self.apply(ScriptOp::IntLess, &[&a, &b]),
            (_, false) => self.apply(ScriptOp::IntAtMost, &[&a, &b]),
        }
    }

    /// Writes an entry, widening it if need be, and gives the stored value.
    pub fn store(&mut self, entry: EntryId, value: TypedValue) -> Result<TypedValue> {
        let from = value.from;
        let fitted = self.fit(entry, value).map_err(|error| {
            let name = quoted(&self.untyped.entries[entry.index()].name);
            let message = format!("{name} cannot hold this value: {}", error.message);
            self.error(message, &[Some(entry), from])
                .help("an entry keeps one type: use two entries, or write `0.0` to start a real")
        })?;
        let place = self.entry(entry);
        self.copy(&place, &fitted)?;
        self.steps.push(ScriptStep::Wrote(entry));
        Ok(place)
    }

    fn fit(&mut self, entry: EntryId, value: TypedValue) -> Result<TypedValue> {
        let layout = &self.layouts[entry.index()];
        let (stored, real) = (layout.storage.stored, layout.kind.is_real());
        if stored > Type::Real || value.stored() == Type::Opaque {
            if stored != value.stored() {
                return Err(Diagnostic::without_span(format!(
                    "it is {}",
                    describe(value.stored())
                )));
            }
            self.make_room(entry, value.storage.bytes);
            return Ok(value);
        }
        let value = match value.constant() {
            Some(Constant::Text(_)) => narrow(self.convert(value, Type::Real)?),
            _ => value,
        };
        let widest = if real { Type::Real } else { Type::Int };
        let needs = match value.number() {
            Some(0.0 | 1.0) if value.stored() != Type::Real || !real => Type::Bool,
            _ => value.stored().min(widest),
        };
        if needs > stored {
            let layout = &mut self.layouts[entry.index()];
            layout.storage.stored = needs;
            layout.start = layout.start.as_ref().and_then(|it| it.convert(needs));
            self.changed.insert(entry);
        }
        self.convert(value, needs.max(stored))
    }

    /// Makes a text entry large enough for so many bytes, as far as the limit allows.
    pub fn make_room(&mut self, entry: EntryId, bytes: usize) {
        let storage = &mut self.layouts[entry.index()].storage;
        let bytes = bytes.min(text::MAX_BYTES);
        if bytes > storage.bytes {
            storage.bytes = text::capacity(text::words_for(bytes));
            self.changed.insert(entry);
        }
    }
}

/// A constant real as an `i32`, if that is the same number.
pub(super) fn narrow(value: TypedValue) -> TypedValue {
    match value.constant().and_then(|it| it.convert(Type::Int)) {
        Some(whole) if value.stored() == Type::Real => TypedValue {
            real: true,
            ..whole.into()
        },
        _ => value,
    }
}
