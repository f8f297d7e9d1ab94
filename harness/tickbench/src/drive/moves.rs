//! One thing done to a tree, with the time and the writes that go before it.

use tickbench_model::trace::{self, Act};
use tickbench_wire::{Key, Step, Value};
use ticktree::Instant;

/// Where a value is written or read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Slot {
    /// A blackboard entry.
    Entry(u16),
    /// A value of the firmware's own context.
    Context(String),
}

impl Slot {
    /// As the protocol names it.
    pub fn key(&self) -> Key<'_> {
        match self {
            Self::Entry(index) => Key::Entry(*index),
            Self::Context(name) => Key::Named(name),
        }
    }
}

/// A tick, halt or reset.
#[derive(Clone, Debug, PartialEq)]
pub struct Move {
    /// The tree's clock.
    pub at: Instant,
    /// What is written first.
    pub sets: Vec<(Slot, trace::Value)>,
    /// What is done.
    pub act: Act,
}

impl Move {
    /// One that writes nothing.
    pub fn new(at: Instant, act: Act) -> Self {
        let sets = Vec::new();
        Self { at, sets, act }
    }

    /// As the protocol spells it.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        let act = match self.act {
            Act::Tick => Step::Tick,
            Act::Halt => Step::Halt,
            Act::Reset => Step::Reset,
        };
        let sets = self.sets.iter();
        sets.map(|(slot, value)| Step::Set(slot.key(), to_wire(value)))
            .chain([Step::At(self.at.0), act])
    }
}

/// A value as it travels.
pub fn to_wire(value: &trace::Value) -> Value<&str> {
    match value {
        trace::Value::Bool(flag) => Value::Bool(*flag),
        trace::Value::Int(number) => Value::Int(*number),
        trace::Value::Real(number) => Value::Real(*number),
        trace::Value::Text(text) => Value::Text(text),
    }
}

/// A value that has arrived, if it is one.
pub fn from_wire(value: Value<String>) -> Option<trace::Value> {
    match value {
        Value::Unset => None,
        Value::Bool(flag) => Some(trace::Value::Bool(flag)),
        Value::Int(number) => Some(trace::Value::Int(number)),
        Value::Real(number) => Some(trace::Value::Real(number)),
        Value::Single(number) => Some(trace::Value::Real(number.into())),
        Value::Text(text) => Some(trace::Value::Text(text)),
    }
}
