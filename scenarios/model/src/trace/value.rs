//! Blackboard values as traces hold them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// Root entries by name.
pub type Entries = BTreeMap<String, Value>;

/// The value of an entry. In JSON `3` is an int and `3.0` a real.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(
    untagged,
    expecting = "an entry's value must be a number, a string, true or false"
)]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// Any other number.
    Real(f64),
    /// A string.
    Text(String),
}

impl Value {
    /// The value as a number, with `true` as 1. A string has none.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(f64::from(value)),
            Self::Int(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            Self::Text(_) => None,
        }
    }

    /// Whether the two are the same string, or the same number of whatever type.
    pub fn matches(&self, other: &Self) -> bool {
        match (self.as_number(), other.as_number()) {
            // JSON's decimals may come back a last bit away from the number that was written.
            (Some(a), Some(b)) => a == b || a.next_up() == b || a.next_down() == b,
            _ => self == other,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(out, "{value}"),
            Self::Int(value) => write!(out, "{value}"),
            Self::Real(value) => write!(out, "{value:?}"),
            Self::Text(value) => write!(out, "{value:?}"),
        }
    }
}
