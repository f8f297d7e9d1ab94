//! What the agent asks of a tree's context.

use crate::leaves::Tape;
use tickbench_wire::{Answer, LeafSource, Refusal, Value};

use crate::trace;

/// The context of a tree, as scenarios see it. [`context!`](crate::context) implements it.
pub trait Context {
    /// Whether its leaves report their calls through [`trace`]. Such ticks are not counted.
    const TRACED: bool = false;
    /// The names of the leaves that report their calls, in the order of their numbers.
    const LEAF_NAMES: &'static [&'static str] = &[];
    #[doc(hidden)]
    const LEAVES: LeafSource = if Self::TRACED {
        LeafSource::OwnTraced
    } else {
        LeafSource::Own
    };

    /// Writes the value of this name.
    fn set(&mut self, _name: &str, _value: Value<&str>) -> Result<(), Refusal> {
        Err(Refusal::Unknown)
    }

    /// Gives every named value to `each`.
    fn values(&self, _each: &mut dyn FnMut(&str, Value<&str>)) {}

    #[doc(hidden)]
    fn tape(&mut self) -> Option<&mut Tape> {
        None
    }
}

impl Context for () {}

impl Context for Tape {
    const LEAVES: LeafSource = LeafSource::Tape;

    fn tape(&mut self) -> Option<&mut Tape> {
        Some(self)
    }
}

/// The context of leaves that answer from the host's scripts and report their calls.
#[derive(Clone, Copy, Debug, Default)]
pub struct StandIns;

impl StandIns {
    /// Calls the action with this `LeafId`.
    #[inline(always)]
    pub fn action(&mut self, leaf: u16) -> Answer {
        trace::stand_in(leaf)
    }

    /// Calls the condition with this `LeafId`.
    #[inline(always)]
    pub fn condition(&mut self, leaf: u16) -> bool {
        self.action(leaf) == Answer::Success
    }

    /// Halts the action with this `LeafId`.
    #[inline(always)]
    pub fn halt(&mut self, leaf: u16) {
        trace::halt_stand_in(leaf);
    }
}

impl Context for StandIns {
    const TRACED: bool = true;
    const LEAVES: LeafSource = LeafSource::StandIns;
}

/// A type that a scenario can set and expect.
pub trait Field: Sized {
    /// The field as a value.
    fn to_value(&self) -> Value<&str>;

    /// The value as a field, if it is one exactly.
    fn from_value(value: Value<&str>) -> Option<Self>;
}

impl Field for bool {
    fn to_value(&self) -> Value<&str> {
        Value::Bool(*self)
    }

    fn from_value(value: Value<&str>) -> Option<Self> {
        match value {
            Value::Bool(value) => Some(value),
            _ => None,
        }
    }
}

macro_rules! whole_fields {
    ($($type:ty),*) => {$(
        impl Field for $type {
            fn to_value(&self) -> Value<&str> {
                Value::Int((*self).into())
            }

            fn from_value(value: Value<&str>) -> Option<Self> {
                match value {
                    Value::Int(value) => value.try_into().ok(),
                    _ => None,
                }
            }
        }
    )*};
}
whole_fields!(u8, u16, u32, i8, i16, i32, i64);

impl Field for f64 {
    fn to_value(&self) -> Value<&str> {
        Value::Real(*self)
    }

    fn from_value(value: Value<&str>) -> Option<Self> {
        match value {
            Value::Int(value) => Some(value as Self),
            Value::Real(value) => Some(value),
            _ => None,
        }
    }
}

impl Field for f32 {
    fn to_value(&self) -> Value<&str> {
        Value::Single(*self)
    }

    fn from_value(value: Value<&str>) -> Option<Self> {
        let wide = f64::from_value(value)?;
        Some(wide as Self).filter(|narrow| narrow.is_finite() == wide.is_finite())
    }
}

/// Implements [`Context`] for a struct, with the fields that scenarios may set and expect.
///
/// ```
/// struct Robot { battery: u8, blocked: bool }
/// tickbench_agent::context!(Robot { battery, blocked });
/// ```
#[macro_export]
macro_rules! context {
    ($type:ty { $($field:ident),* $(,)? }) => {
        impl $crate::Context for $type {
            #[allow(unused_variables, unreachable_code)]
            fn set(
                &mut self,
                name: &str,
                value: $crate::Value<&str>,
            ) -> ::core::result::Result<(), $crate::Refusal> {
                match name {
                    $(stringify!($field) => {
                        self.$field =
                            $crate::Field::from_value(value).ok_or($crate::Refusal::BadValue)?;
                    })*
                    _ => return Err($crate::Refusal::Unknown),
                }
                Ok(())
            }

            #[allow(unused_variables)]
            fn values(&self, each: &mut dyn FnMut(&str, $crate::Value<&str>)) {
                $(each(stringify!($field), $crate::Field::to_value(&self.$field));)*
            }
        }
    };
}
