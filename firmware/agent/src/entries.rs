//! Blackboard entries as the wire has them.

use tickbench_wire::{Refusal, Value};
use ticktree::script::{self as script, Blackboard, EntryId, Fault};

pub fn get(blackboard: &dyn Blackboard, index: u16) -> Value<&str> {
    match blackboard.get(EntryId(index)) {
        None => Value::Unset,
        Some(script::Value::Bool(value)) => Value::Bool(value),
        Some(script::Value::Int(value)) => Value::Int(value.into()),
        Some(script::Value::Long(value)) => Value::Int(value),
        Some(script::Value::Single(value)) => Value::Single(value),
        Some(script::Value::Real(value)) => Value::Real(value),
        Some(script::Value::Text(value)) => Value::Text(value),
    }
}

pub fn set(blackboard: &mut dyn Blackboard, index: u16, value: Value<&str>) -> Result<(), Refusal> {
    let value = match value {
        Value::Unset => return Err(Refusal::BadValue),
        Value::Single(value) => script::Value::Single(value),
        Value::Bool(value) => script::Value::Bool(value),
        Value::Int(value) => script::Value::Long(value),
        Value::Real(value) => script::Value::Real(value),
        Value::Text(value) => script::Value::Text(value),
    };
    blackboard
        .set(EntryId(index), value)
        .map_err(|fault| match fault {
            Fault::NoSuchEntry => Refusal::Unknown,
            _ => Refusal::BadValue,
        })
}
