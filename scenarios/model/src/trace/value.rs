//! Blackboard values as traces hold them.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use ticktree::script::EntryId;
use ticktree_xml::blackboard::{Constant, Program};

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

/// The name by which a step sets an entry. One that a subtree owns is `name#id`.
pub fn entry_name(program: &Program, id: EntryId) -> String {
    let entry = &program.entries()[id.index()];
    if entry.root {
        entry.name.clone()
    } else {
        format!("{}#{}", entry.name, id.0)
    }
}

/// The entry that has this [`entry_name`].
pub fn find_entry(program: &Program, name: &str) -> Option<EntryId> {
    let in_subtree = || {
        let (name, id) = name.rsplit_once('#')?;
        let entry = program.entries().get(id.parse::<usize>().ok()?)?;
        (entry.name == name).then_some(entry)
    };
    program.find(name).or_else(in_subtree).map(|entry| entry.id)
}

impl From<ticktree::script::Value<'_>> for Value {
    fn from(value: ticktree::script::Value) -> Self {
        match value {
            ticktree::script::Value::Bool(value) => Self::Bool(value),
            ticktree::script::Value::Int(value) => Self::Int(value.into()),
            ticktree::script::Value::Real(value) => Self::Real(value),
            ticktree::script::Value::Text(value) => Self::Text(value.into()),
        }
    }
}

impl Value {
    /// As a blackboard holds it. A whole number beyond 32 bits becomes a real.
    pub fn to_constant(&self) -> Constant {
        match *self {
            Self::Bool(value) => Constant::Bool(value),
            Self::Int(value) => value
                .try_into()
                .map_or(Constant::Real(value as f64), Constant::Int),
            Self::Real(value) => Constant::Real(value),
            Self::Text(ref value) => Constant::Text(value.clone()),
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
