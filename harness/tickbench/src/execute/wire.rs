//! Steps and values as the protocol spells them.

use tickbench_model::{Act, Step, Value, ValueKey, ValueWrite};
use tickbench_wire::{self as wire, Key};
use ticktree::Instant;
use ticktree::script::{EntryId, Type};
use ticktree::table::Table;
use ticktree::table::interface::{EntryKind, Interface};

use crate::tree::LoadedTree;

/// Each step's writes, time and act. The protocol gives times as readings of the clock, so `now`
/// is moved on as the steps go by.
pub fn wire_steps<'a>(steps: &'a [Step], now: &mut Instant) -> Vec<wire::Step<'a>> {
    let mut all = Vec::new();
    for step in steps {
        *now = *now + step.advance;
        all.extend(step.set.iter().map(wire_set));
        all.push(wire::Step::At(now.0));
        all.push(match step.act {
            Act::Tick => wire::Step::Tick,
            Act::Halt => wire::Step::Halt,
            Act::Reset => wire::Step::Reset,
        });
    }
    all
}

pub fn wire_set(assignment: &ValueWrite) -> wire::Step<'_> {
    let value = match &assignment.value {
        Value::Bool(flag) => wire::Value::Bool(*flag),
        Value::Int(number) => wire::Value::Int(*number),
        Value::Real(number) => wire::Value::Real(*number),
        Value::Text(text) => wire::Value::Text(text.as_str()),
    };
    wire::Step::Set(wire_key(&assignment.key), value)
}

/// A history writes `true` to say that an entry which no script reads has a value. In a table file
/// such an entry has the type of its ports, and a text takes only a text.
pub fn fit_to_table_file(tree: &LoadedTree, step: &mut wire::Step<'_>) {
    if let wire::Step::Set(Key::Entry(entry), value @ wire::Value::Bool(_)) = step
        && tree.definition().blackboard().entries()[usize::from(*entry)].stored == Type::Opaque
        && let Ok(Ok(table)) = tree.table_file().map(Table::from_bytes)
        && let Some(EntryKind::Text(_)) = Interface::of(table)
            .layout(EntryId(*entry))
            .map(|it| it.kind)
    {
        *value = wire::Value::Text("");
    }
}

pub fn wire_key(key: &ValueKey) -> Key<'_> {
    match key {
        ValueKey::Entry(entry) => Key::Entry(entry.0),
        ValueKey::Context(name) => Key::Named(name),
    }
}

/// `None` if there is no value.
pub fn from_wire(value: wire::Value<String>) -> Option<Value> {
    match value {
        wire::Value::Unset => None,
        wire::Value::Bool(flag) => Some(Value::Bool(flag)),
        wire::Value::Int(number) => Some(Value::Int(number)),
        wire::Value::Real(number) => Some(Value::Real(number)),
        wire::Value::Single(number) => Some(Value::Real(number.into())),
        wire::Value::Text(text) => Some(Value::Text(text)),
    }
}
