//! A tree's entries, as the code around the tree sees them.

use crate::script::{Fault, Incident, ops};

/// An entry of one tree, after all remapping.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct EntryId(pub u16);

impl EntryId {
    /// The id as an index.
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// What a value is to a script. The numbers come first, from the narrowest to the widest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Type {
    /// `bool`, which scripts see as 0 or 1.
    Bool,
    /// `i32`
    Int,
    /// `i64`
    Long,
    /// `f64`
    Real,
    /// A [`Text`](crate::script::Text).
    Text,
    /// A type of the user's own, which scripts can only copy.
    Opaque,
}

/// What is kept of an entry's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WriteTracking {
    /// Nothing: the entry reads as if it always had a value.
    None,
    /// Whether it has a value.
    Flag,
    /// How often it was written since it had no value.
    Count,
}

/// The value of an entry.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Value<'a> {
    /// True or false.
    Bool(bool),
    /// A whole number.
    Int(i32),
    /// A whole number of an entry that can exceed an `i32`.
    Long(i64),
    /// The number in an `f32` entry.
    Single(f32),
    /// Any other number.
    Real(f64),
    /// A text.
    Text(&'a str),
}

impl<'a> Value<'a> {
    /// The value, if it is a number that is exactly 0 or 1.
    pub fn to_bool(self) -> Result<bool, Fault> {
        match self.to_int()? {
            0 => Ok(false),
            1 => Ok(true),
            _ => Err(Fault::Overflow),
        }
    }

    /// The value, if it is a whole number of 32 bits.
    pub fn to_int(self) -> Result<i32, Fault> {
        ops::long_to_int(self.to_long()?)
    }

    /// The value, if it is a whole number.
    pub fn to_long(self) -> Result<i64, Fault> {
        match self {
            Self::Bool(flag) => Ok(flag.into()),
            Self::Int(int) => Ok(int.into()),
            Self::Long(long) => Ok(long),
            Self::Single(real) => ops::real_to_long(real.into()),
            Self::Real(real) => ops::real_to_long(real),
            Self::Text(_) => Err(Fault::WrongType),
        }
    }

    /// The value, if it is a number.
    pub fn to_real(self) -> Result<f64, Fault> {
        match self {
            Self::Single(real) => Ok(real.into()),
            Self::Real(real) => Ok(real),
            _ => self.to_long().map(ops::long_to_real),
        }
    }

    /// The nearest `f32`, if the value is a number within that type's range.
    pub fn to_single(self) -> Result<f32, Fault> {
        match self {
            Self::Single(real) => Ok(real),
            _ => ops::real_to_single(self.to_real()?).map(|bits| f32::from_bits(bits as u32)),
        }
    }

    /// Accepts `true`, by which the outside says that it has written an opaque entry.
    #[doc(hidden)]
    pub fn to_written(self) -> Result<(), Fault> {
        match self {
            Self::Bool(true) => Ok(()),
            _ => Err(Fault::WrongType),
        }
    }

    /// The value, if it is a text.
    pub fn to_text(self) -> Result<&'a str, Fault> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(Fault::WrongType),
        }
    }
}

/// The entries of a tree in either form.
pub trait Blackboard {
    /// An entry's value. `None` if it has none, is opaque or does not exist.
    fn get(&self, entry: EntryId) -> Option<Value<'_>>;

    /// Writes an entry. A number is converted if nothing is lost, or rounded for an `f32`. A refusal
    /// changes nothing.
    ///
    /// An opaque entry takes only `true`. It keeps its value, and counts as written.
    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault>;

    /// The first fault since the last call.
    fn take_fault(&mut self) -> Option<Incident>;
}
