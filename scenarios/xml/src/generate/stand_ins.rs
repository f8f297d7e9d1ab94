//! A tree for a harness, which supplies the leaves itself.

use ticktree::LeafId;
use ticktree_blackboard::rust::{EntriesType, RUNTIME, literal};
use ticktree_blackboard::{Constant, Direction, Port, Program, Type};
use ticktree_codegen::{Glue, LeafCode};

use super::signatures::{Argument, type_of_literals};
use super::{ENTRIES, compiled, controls};
use crate::{Definition, LeafKind, Result};

/// What is done with a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Call {
    /// An action is ticked, and gives an `Answer`.
    Action,
    /// A running action is halted.
    Halt,
    /// A condition is tested, and gives a `bool`.
    Condition,
}

/// Rust items for a struct `name` with a `const fn new`. It implements `Tree<context>` and
/// `Blackboard`.
///
/// `call` gives the expression for each leaf, in which `context` is a `&mut` to the context. Before
/// each call, the leaf's ports are put in registers as its arguments would be. Opaque entries take
/// no room. It is an error if the tree has a control node that the firmware must supply.
pub fn with_stand_ins(
    definition: &Definition,
    name: &str,
    context: &str,
    call: impl Fn(Call, LeafId) -> String,
) -> Result<String> {
    definition.require_controls()?;
    let program = definition.blackboard();
    let leaves = definition.leaves().iter().zip((0..).map(LeafId));
    let leaves = leaves.map(|(leaf, id)| {
        let ports = leaf
            .ports
            .iter()
            .filter_map(|it| pass(&it.resolved, program));
        let ports: String = ports
            .map(|it| format!("{RUNTIME}::stand_in::{it}; "))
            .collect();
        let (tick, halt) = match leaf.kind {
            LeafKind::Action => (Call::Action, Some(Call::Halt)),
            LeafKind::Condition => (Call::Condition, None),
        };
        LeafCode {
            call: format!("{{ {ports}{} }}", call(tick, id)),
            halt: halt.map(|halt| call(halt, id)),
        }
    });
    let glue = Glue {
        header: "pub".into(),
        name: name.into(),
        context: context.into(),
        leaves: leaves.collect(),
        ..Glue::default()
    };
    let entries = EntriesType::new(program, format!("{name}Entries"));
    let controls = definition.controls().iter().filter_map(controls::shipped);
    let tree = compiled(definition, glue, &entries, &controls.collect::<Vec<_>>());
    Ok(entries.print("pub") + &tree)
}

/// The call of a function of `stand_in` that passes a port, if it is connected.
fn pass(port: &Port, program: &Program) -> Option<String> {
    let (stored, value) = match Argument::of(port, program)? {
        Argument::Literal(text) => {
            let declared = port.declared.as_ref().map(|declared| declared.stored);
            let stored = declared.unwrap_or(type_of_literals([text.as_str()].into_iter()));
            let value = Constant::parse(&text, stored).unwrap_or(Constant::Text(text));
            (value.stored(), literal(&value))
        }
        Argument::Entry(entry) => {
            let field = EntriesType::field(ENTRIES, entry.id);
            let is_written = matches!(port.direction, Direction::Output | Direction::InOut);
            match entry.stored {
                Type::Opaque => return Some(format!("pass_address(&{ENTRIES})")),
                _ if is_written => (Type::Opaque, field),
                stored => (stored, field),
            }
        }
    };
    Some(match stored {
        Type::Bool | Type::Int => format!("pass({value} as i32)"),
        Type::Real => format!("pass_real({value})"),
        Type::Text => format!("pass_text(&{value})"),
        Type::Opaque => format!("pass_address(&{value})"),
    })
}
