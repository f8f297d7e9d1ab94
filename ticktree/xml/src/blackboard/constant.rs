//! Values on the host.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use ticktree_core::script::ops::EPSILON;
use ticktree_core::script::{NumberType, Type, Value, text};

/// A [`Value`] that owns its text.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Constant {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// A whole number that is stored in 64 bits.
    Long(i64),
    /// Any other number.
    Real(#[serde(serialize_with = "to_bits", deserialize_with = "from_bits")] f64),
    /// A text.
    Text(String),
}

/// JSON has no infinity, and a build script may start an entry with one.
fn to_bits<S: Serializer>(real: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    real.to_bits().serialize(serializer)
}

fn from_bits<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    u64::deserialize(deserializer).map(f64::from_bits)
}

impl Constant {
    /// What a literal port spells: a whole number, or else a real, or else a text.
    pub fn from_literal(text: &str) -> Self {
        (text.trim().parse().ok().map(Self::Int))
            .or_else(|| text.trim().parse().ok().map(Self::Long))
            .or_else(|| text.trim().parse().ok().and_then(finite))
            .unwrap_or_else(|| Self::Text(text.into()))
    }

    /// The narrowest type that can hold what a literal spells.
    pub(crate) fn type_spelt_by(text: &str) -> Type {
        match Self::from_literal(text).stored() {
            Type::Text if Self::parse(text, Type::Bool).is_some() => Type::Bool,
            stored => stored,
        }
    }

    /// Reads a text as a value of the given type. `true` and `false` spell 1 and 0.
    pub fn parse(text: &str, to: Type) -> Option<Self> {
        let number = match text.trim() {
            _ if to == Type::Text => return Some(Self::Text(text.into())),
            "true" | "True" | "TRUE" => Self::Bool(true),
            "false" | "False" | "FALSE" => Self::Bool(false),
            digits => match digits.split_at_checked(2) {
                Some(("0x" | "0X", hex)) => Self::Long(i64::from_str_radix(hex, 16).ok()?),
                _ if to != Type::Real
                    && let Ok(whole) = digits.parse() =>
                {
                    Self::Long(whole)
                }
                _ => finite(digits.parse().ok()?)?,
            },
        };
        number.convert(to)
    }

    /// The same value in another type, if nothing is lost.
    pub fn convert(&self, to: Type) -> Option<Self> {
        let value = self.as_value();
        match to {
            Type::Bool => value.to_bool().map(Self::Bool).ok(),
            Type::Int => value.to_int().map(Self::Int).ok(),
            Type::Long => value.to_long().map(Self::Long).ok(),
            Type::Real => value.to_real().map(Self::Real).ok(),
            Type::Text => value.to_text().map(|text| Self::Text(text.into())).ok(),
            Type::Opaque => None,
        }
    }

    /// The value as a number of this type would hold it, if it can.
    pub fn fit(&self, number: NumberType) -> Option<Self> {
        number.fit(self.as_value()).ok().map(Self::from)
    }

    /// The same as steps keep it in an entry of this type, where an `f32` is its bits.
    pub(crate) fn as_kept_in(&self, number: Option<NumberType>) -> Self {
        match (number, self) {
            (Some(NumberType::F32), &Self::Real(real)) => Self::Int((real as f32).to_bits() as i32),
            _ => self.clone(),
        }
    }

    /// False, zero or the empty text.
    pub fn default_of(of: Type) -> Option<Self> {
        match of {
            Type::Text => Some(Self::Text(String::new())),
            _ => Self::Int(0).convert(of),
        }
    }

    /// The type that stores it.
    pub fn stored(&self) -> Type {
        match self {
            Self::Bool(_) => Type::Bool,
            Self::Int(_) => Type::Int,
            Self::Long(_) => Type::Long,
            Self::Real(_) => Type::Real,
            Self::Text(_) => Type::Text,
        }
    }

    /// The value, to give to a blackboard.
    pub fn as_value(&self) -> Value<'_> {
        match *self {
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(int) => Value::Int(int),
            Self::Long(long) => Value::Long(long),
            Self::Real(real) => Value::Real(real),
            Self::Text(ref text) => Value::Text(text),
        }
    }

    /// Whether two texts are the same, or two numbers of any types are equal as scripts see it.
    pub fn matches(&self, other: &Self) -> bool {
        match (self.as_value().to_real(), other.as_value().to_real()) {
            (Ok(a), Ok(b)) => a == b || (a - b).abs() <= EPSILON,
            _ => self == other,
        }
    }

    /// Its words in an interpreter's memory. `None` for a text that is too long.
    pub(crate) fn cell(&self) -> Option<Vec<u32>> {
        Some(match *self {
            Self::Bool(flag) => vec![flag.into()],
            Self::Int(int) => vec![int as u32],
            Self::Long(long) => vec![long as u32, (long >> 32) as u32],
            Self::Real(real) => return Self::Long(real.to_bits() as i64).cell(),
            Self::Text(ref value) => {
                let mut cell = vec![0; text::words_for(value.len())];
                text::set(&mut cell, value).ok()?;
                cell
            }
        })
    }

    /// The length of a text, and 0 for a number.
    pub(crate) fn bytes(&self) -> usize {
        self.as_value().to_text().map_or(0, str::len)
    }
}

fn finite(real: f64) -> Option<Constant> {
    real.is_finite().then_some(Constant::Real(real))
}

impl From<Value<'_>> for Constant {
    fn from(value: Value<'_>) -> Self {
        match value {
            Value::Bool(flag) => Self::Bool(flag),
            Value::Int(int) => Self::Int(int),
            Value::Long(long) => Self::Long(long),
            Value::Single(real) => Self::Real(real.into()),
            Value::Real(real) => Self::Real(real),
            Value::Text(text) => Self::Text(text.into()),
        }
    }
}

macro_rules! from {
    ($($rust:ty => $variant:ident),*) => {$(
        impl From<$rust> for Constant {
            fn from(value: $rust) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

from!(bool => Bool, i32 => Int, i64 => Long, f64 => Real, &str => Text);

impl fmt::Display for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Int(int) => write!(f, "{int}"),
            Self::Long(long) => write!(f, "{long}"),
            Self::Real(real) => write!(f, "{real:?}"),
            Self::Text(text) => write!(f, "{text:?}"),
        }
    }
}

/// A type as messages name it.
pub(crate) fn describe(stored: Type) -> &'static str {
    match stored {
        Type::Bool => "true or false",
        Type::Int | Type::Long => "a whole number",
        Type::Real => "a real number",
        Type::Text => "a text",
        Type::Opaque => "a value of your own type",
    }
}
