//! How a leaf gets an entry as its input.
//!
//! A leaf gets what the file says, or it is not called. So a script runs before each call, and faults
//! if an input has no value. `flow` empties that script wherever it cannot fault.
//!
//! The same script serves a port whose type differs from its entry's. In
//! `<Script code="shelf := 12"/><Say text="{shelf}"/>` the entry stays a number. The script prints it
//! into a nameless entry that is a text, and the leaf gets that one.

use std::collections::{HashMap, HashSet};

use ticktree_core::script::{EntryId, NumberType, Type};

use crate::blackboard::infer::InferredKind;
use crate::blackboard::lower::TypedEntry;
use crate::blackboard::untyped::{ScriptTask, UntypedEntry, UntypedProgram};
use crate::blackboard::{Binding, Direction, LeafPorts, Port, PortType};
use crate::text::SpannedText;
use crate::{Diagnostic, Result};

/// For an entry and a port's number type, or `None` for a text, the entry that has it in that type.
#[derive(Clone, Debug, Default)]
pub(crate) struct PortConversions(HashMap<(EntryId, Option<NumberType>), EntryId>);

impl PortConversions {
    /// The entry that an input of this type reads in place of `entry`, if there is one.
    pub fn get(&self, entry: EntryId, port: Option<&PortType>) -> Option<EntryId> {
        let port = port.filter(|port| port.stored != Type::Opaque)?;
        self.0.get(&(entry, port.number)).copied()
    }
}

/// Adds an entry for each type that an entry is read as and does not fit.
pub(super) fn add_conversions(
    untyped: &mut UntypedProgram,
    layouts: &mut Vec<TypedEntry>,
) -> Result<()> {
    for source in (0..untyped.entries.len() as u16).map(EntryId) {
        for (port, span) in std::mem::take(&mut untyped.entries[source.index()].read_as) {
            let layout = &layouts[source.index()];
            let fits = match (port.number, layout.number()) {
                (Some(port), Some(entry)) => port.holds(entry),
                (port, entry) => port == entry,
            };
            if fits || layout.constant {
                continue;
            }
            let id = u16::try_from(layouts.len())
                .ok()
                .filter(|&id| id < u16::MAX);
            let id = id.ok_or_else(|| Diagnostic::error(&span, "the tree has too many entries"))?;
            let site = Some((&SpannedText::from(span)).into());
            let converted = UntypedEntry {
                site,
                number: port.number,
                on_port: true,
                tree_writes: true,
                ..UntypedEntry::default()
            };
            let (kind, site) = (port.stored.into(), converted.site.clone());
            layouts.push(TypedEntry::new(&converted, InferredKind { kind, site })?);
            untyped.entries.push(converted);
            (untyped.conversions.0).insert((source, port.number), EntryId(id));
        }
    }
    Ok(())
}

/// What the ports of all the user's nodes say of each other.
pub(crate) struct PortRoles<'a> {
    /// Undeclared ports, by node and name, to which some use gives a literal. They are inputs.
    literal_ports: HashSet<(&'a str, &'a str)>,
    /// The entries that declared inputs read.
    required: HashSet<EntryId>,
}

impl<'a> PortRoles<'a> {
    pub fn new(nodes: impl Iterator<Item = (&'a str, &'a [Port])>) -> Self {
        let (mut literal_ports, mut required) = (HashSet::new(), HashSet::new());
        for (node, ports) in nodes {
            for port in ports {
                match (&port.binding, port.direction) {
                    (Binding::Literal(text), Direction::Undeclared) if !text.is_empty() => {
                        literal_ports.insert((node, &*port.name));
                    }
                    (&Binding::Entry(entry), Direction::Input) => _ = required.insert(entry),
                    _ => {}
                }
            }
        }
        Self {
            literal_ports,
            required,
        }
    }

    /// The script for one use of a node, if it needs one.
    pub(super) fn task(&self, node: &str, ports: &[Port], mode: LeafPorts) -> Option<ScriptTask> {
        let (mut inputs, mut stand_in_outputs) = (Vec::new(), Vec::new());
        for port in ports {
            let Binding::Entry(entry) = port.binding else {
                continue;
            };
            match (port.direction, mode) {
                (_, LeafPorts::Ignored) => {}
                (Direction::Input, _) => inputs.push((entry, port.declared.clone())),
                (Direction::Undeclared, LeafPorts::Used)
                    if self.literal_ports.contains(&(node, &port.name)) =>
                {
                    inputs.push((entry, None));
                }
                (_, LeafPorts::Used) => {}
                // It may as well be an input, so it writes only where that saves a fault.
                (Direction::Undeclared, _) if !self.required.contains(&entry) => {}
                (_, LeafPorts::StoodIn) => stand_in_outputs.push(entry),
            }
        }
        (inputs.len() + stand_in_outputs.len() > 0).then_some(ScriptTask::Inputs {
            inputs,
            stand_in_outputs,
        })
    }
}
