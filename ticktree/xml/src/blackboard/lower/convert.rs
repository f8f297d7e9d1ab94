//! Conversions between types, and stores.

use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, NumberType, Type, text};

use super::emit::{StepEmitter, TypedValue, int, literal_text, long};
use crate::Result;
use crate::blackboard::Constant;
use crate::blackboard::constant::describe;
use crate::blackboard::step::ScriptStep;
use crate::diagnostic::{Diagnostic, quoted};

/// `-2147483648`
const INT_BYTES: usize = 11;
/// `-9223372036854775808`
const LONG_BYTES: usize = 20;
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
            Type::Long => {
                let is_zero = self.apply(ScriptOp::LongEqual, &[&value, &long(0)])?;
                self.apply(ScriptOp::Not, &[&is_zero])
            }
            // All but the sign of an `f32`.
            Type::Real if value.unloaded.is_some() => {
                let size = self.apply(ScriptOp::BitAnd, &[&value.as_kept(), &int(i32::MAX)])?;
                self.truth(size)
            }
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
            (Type::Int, Type::Long) => ScriptOp::IntToLong,
            (Type::Int, _) => return self.truth(value),
            (Type::Long, Type::Real) => ScriptOp::LongToReal,
            (Type::Long, _) => ScriptOp::LongToInt,
            (Type::Real, _) => ScriptOp::RealToLong,
            (Type::Text, _) if to == Type::Real || value.constant().is_some() => {
                ScriptOp::TextToReal
            }
            (Type::Text, _) => ScriptOp::TextToLong,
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
                let whole = match value.stored() {
                    Type::Long => (TextEdit::PushLong, value, LONG_BYTES),
                    _ => (
                        TextEdit::PushInt,
                        self.convert(value, Type::Int)?,
                        INT_BYTES,
                    ),
                };
                [whole].into_iter().chain(decimals).collect()
            }
        })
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
        self.copy(&place.as_kept(), &fitted)?;
        self.steps.push(ScriptStep::Wrote(entry));
        Ok(place)
    }

    fn fit(&mut self, entry: EntryId, value: TypedValue) -> Result<TypedValue> {
        let layout = &self.layouts[entry.index()];
        let (stored, real, declared) = (
            layout.storage.stored,
            layout.kind.is_real(),
            layout.declared,
        );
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
        if let Some(number) = declared {
            return self.fit_number(value, number);
        }
        let widest = match value.stored() {
            _ if real => Type::Real,
            Type::Long => Type::Long,
            _ => Type::Int,
        };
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

    /// The value as an entry of this type keeps it. It faults if it does not fit.
    fn fit_number(&mut self, value: TypedValue, number: NumberType) -> Result<TypedValue> {
        use NumberType::*;
        if value.unloaded == Some(number) {
            return Ok(value.as_kept());
        }
        let is_sure = value.stored() == Type::Bool;
        let value = self.convert(value, number.stored().max(Type::Int))?;
        let most = *number.range().end();
        let fitted = match number {
            F32 => return self.apply(ScriptOp::RealToSingle, &[&value]),
            Bool | U8 | U16 if !is_sure => {
                self.apply(ScriptOp::IntFit, &[&value, &int(most as i32)])?
            }
            I8 | I16 if !is_sure => {
                self.apply(ScriptOp::IntFitSigned, &[&value, &int(most as i32)])?
            }
            U32 | U64 if !is_sure => self.apply(ScriptOp::LongFit, &[&value, &long(most)])?,
            _ => value,
        };
        self.convert(fitted, number.stored())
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
