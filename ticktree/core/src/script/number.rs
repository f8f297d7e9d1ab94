//! The types of number that ports and entries can have.

use core::ops::RangeInclusive;

use crate::script::{Fault, Type, Value};

/// The Rust type of a number in a port or an entry. Scripts compute in the wider [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[expect(missing_docs, reason = "each is the Rust type of its name")]
pub enum NumberType {
    Bool,
    U8,
    I8,
    U16,
    I16,
    U32,
    I32,
    U64,
    I64,
    F32,
    F64,
}

impl NumberType {
    /// Every type. None holds all the values of a later one.
    pub const ALL: [Self; 11] = {
        use NumberType::*;
        [Bool, U8, I8, U16, I16, U32, I32, U64, I64, F32, F64]
    };

    /// The widest type that scripts see as `stored`, if that is a number.
    pub const fn widest(stored: Type) -> Option<Self> {
        match stored {
            Type::Bool => Some(Self::Bool),
            Type::Int => Some(Self::I32),
            Type::Long => Some(Self::I64),
            Type::Real => Some(Self::F64),
            Type::Text | Type::Opaque => None,
        }
    }

    /// What it is to a script.
    pub const fn stored(self) -> Type {
        match self {
            Self::Bool => Type::Bool,
            Self::U8 | Self::I8 | Self::U16 | Self::I16 | Self::I32 => Type::Int,
            Self::U32 | Self::U64 | Self::I64 => Type::Long,
            Self::F32 | Self::F64 => Type::Real,
        }
    }

    /// Its name in Rust.
    pub const fn name(self) -> &'static str {
        const NAMES: [&str; 11] = [
            "bool", "u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64", "f32", "f64",
        ];
        NAMES[self as usize]
    }

    /// Its size.
    pub const fn bytes(self) -> usize {
        match self {
            Self::Bool | Self::U8 | Self::I8 => 1,
            Self::U16 | Self::I16 => 2,
            Self::U32 | Self::I32 | Self::F32 => 4,
            Self::U64 | Self::I64 | Self::F64 => 8,
        }
    }

    /// The whole numbers that it holds exactly. Scripts have none above `i64::MAX`.
    pub const fn range(self) -> RangeInclusive<i64> {
        let bits = 8 * self.bytes() as u32;
        match self {
            Self::Bool => 0..=1,
            Self::U8 | Self::U16 | Self::U32 => 0..=(1 << bits) - 1,
            Self::U64 => 0..=i64::MAX,
            Self::I8 | Self::I16 | Self::I32 | Self::I64 => {
                i64::MIN >> (64 - bits)..=i64::MAX >> (64 - bits)
            }
            Self::F32 => -(1 << f32::MANTISSA_DIGITS)..=1 << f32::MANTISSA_DIGITS,
            Self::F64 => -(1 << f64::MANTISSA_DIGITS)..=1 << f64::MANTISSA_DIGITS,
        }
    }

    /// Whether it holds every value of `other`.
    pub fn holds(self, other: Self) -> bool {
        let (ours, theirs) = (self.range(), other.range());
        (self.stored() == Type::Real || other.stored() != Type::Real)
            && ours.contains(theirs.start())
            && ours.contains(theirs.end())
    }

    /// The smallest type that holds both, or else the one that loses least.
    pub fn join(self, other: Self) -> Self {
        let mut all = Self::ALL.into_iter();
        all.find(|both| both.holds(self) && both.holds(other))
            .unwrap_or(Self::F64)
    }

    /// The value as this type would hold it. An `f32` is rounded, and no other number may change.
    pub fn fit(self, value: Value<'_>) -> Result<Value<'static>, Fault> {
        let whole = || {
            let whole = value.to_long()?;
            let fits = self.range().contains(&whole);
            fits.then_some(whole).ok_or(Fault::Overflow)
        };
        Ok(match (self, self.stored()) {
            (Self::F32, _) => Value::Single(value.to_single()?),
            (Self::F64, _) => Value::Real(value.to_real()?),
            (Self::Bool, _) => Value::Bool(whole()? != 0),
            (_, Type::Int) => Value::Int(whole()? as i32),
            _ => Value::Long(whole()?),
        })
    }
}
