//! The one type for a value on the host.
//!
//! Scenarios, traces and the search all hold a [`Value`]. It does not say how wide a number is: the
//! entry or the field that takes it does.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ticktree::script;
use ticktree_xml::blackboard::Constant;

/// The value of a blackboard entry or of a field of the context.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a number or a string")]
pub enum Value {
    /// `true` or `false`.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A real number.
    Real(f64),
    /// A string.
    Text(String),
}

impl From<script::Value<'_>> for Value {
    fn from(value: script::Value) -> Self {
        match value {
            script::Value::Bool(value) => Self::Bool(value),
            script::Value::Int(value) => Self::Int(value.into()),
            script::Value::Long(value) => Self::Int(value),
            script::Value::Single(value) => Self::Real(value.into()),
            script::Value::Real(value) => Self::Real(value),
            script::Value::Text(value) => Self::Text(value.into()),
        }
    }
}

impl From<Constant> for Value {
    fn from(constant: Constant) -> Self {
        constant.as_value().into()
    }
}

impl Value {
    /// As a blackboard takes it.
    pub fn as_script(&self) -> script::Value<'_> {
        match *self {
            Self::Bool(value) => script::Value::Bool(value),
            Self::Int(value) => {
                i32::try_from(value).map_or(script::Value::Long(value), script::Value::Int)
            }
            Self::Real(value) => script::Value::Real(value),
            Self::Text(ref value) => script::Value::Text(value),
        }
    }

    /// The value as a number, with `true` as 1. A string has none.
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(f64::from(value)),
            Self::Int(value) => Some(value as f64),
            Self::Real(value) => Some(value),
            Self::Text(_) => None,
        }
    }

    /// Whether the two are the same string, or exactly the same number of whatever type.
    pub fn matches(&self, other: &Self) -> bool {
        match (self, other) {
            // Beyond 2^53 a real cannot tell neighbouring whole numbers apart.
            (&Self::Int(whole), &Self::Real(real)) | (&Self::Real(real), &Self::Int(whole)) => {
                real.fract() == 0.0 && real as i128 == i128::from(whole)
            }
            (Self::Bool(_), _) | (_, Self::Bool(_)) => self.as_number() == other.as_number(),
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
