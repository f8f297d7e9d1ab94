//! Values that the host sets and the board reports.

use serde::{Deserialize, Serialize};

/// A blackboard entry or a context value. `S` is `&str` or `String`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Value<S> {
    /// No value.
    #[default]
    Unset,
    /// A truth value.
    Bool(bool),
    /// A whole number.
    Int(i64),
    /// A real number.
    Real(f64),
    /// A text.
    Text(S),
    /// A real number that is kept in 32 bits, and so holds 0.1 only as nearly as it can.
    Single(f32),
}

/// Where a value lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key<'a> {
    /// A blackboard entry, by its index in the tree's program.
    Entry(u16),
    /// A value of the subject's context, by name.
    Named(&'a str),
}
