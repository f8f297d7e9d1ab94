//! A tree as a table that firmware can load: with its scripts, and with the names and ports of its nodes.

use std::collections::HashMap;

use ticktree_core::script::{EntryId, NumberType, Value, text};
use ticktree_core::table::interface::{Argument, ArgumentValue, EntryKind, NodeKind, port_hash};

use super::calls::parse_literal;
use super::controls::link_name;
use super::names::Identifiers;
use super::signatures::{NodeUse, Parameter, ParameterType, PortValue, Signatures};
use crate::blackboard::{Constant, DataLayout, Port, Program};
use crate::{Definition, Diagnostic, LeafKind, Result};

const MOST_OWN_TYPES: usize = 128;

/// The bytes that `tickbench table` writes, and that generated firmware loads.
pub fn table(definition: &Definition) -> Result<Vec<u8>> {
    let signatures = Signatures::new(
        definition,
        &mut Identifiers::default(),
        &mut Identifiers::default(),
    )?;
    Ok(TableFile::new(definition, &signatures)?.bytes)
}

pub(super) struct TableFile {
    pub bytes: Vec<u8>,
    /// For each own type, how many values of it the table needs.
    pub own_values: Vec<usize>,
    /// Each literal that is given for an own type, with that type.
    pub own_literals: Vec<(usize, String)>,
}

/// What one port is given, before the entries have their places.
enum Given {
    Literal(Constant, Option<NumberType>),
    Entry(EntryId),
    /// The entry whose value the node gets, the entry that the file names, and any literal.
    Own(EntryId, EntryId, Option<String>),
}

impl TableFile {
    pub fn new(definition: &Definition, signatures: &Signatures<'_>) -> Result<Self> {
        if signatures.own_types.len() > MOST_OWN_TYPES {
            let message = format!("a table can have {MOST_OWN_TYPES} types of your own");
            return Err(Diagnostic::without_span(message)
                .help("declare the ports' types in the `TreeNodesModel`"));
        }
        let program = definition.blackboard();
        let mut entries = TableEntries::new(program, signatures);
        let mut nodes = Vec::new();
        for &(node, position) in &signatures.uses {
            let name = match node.kind {
                Some(_) => node.name.to_owned(),
                None => link_name(node, program),
            };
            nodes.push((
                node,
                name,
                entries.arguments(node, &signatures.nodes[position].parameters)?,
            ));
        }

        let mut own_values = vec![0; signatures.own_types.len()];
        for kind in &mut entries.kinds {
            if let EntryKind::Own { class, is_copied } = kind {
                own_values[usize::from(*class)] += 1;
                *is_copied = entries.copied[usize::from(*class)];
            }
        }
        let layout = DataLayout::new(program, definition.graph().summary.cells, entries.kinds)?;
        let mut interface = layout.interface(false);
        for (node, name, arguments) in &nodes {
            let kind = match node.kind {
                Some(LeafKind::Action) => NodeKind::Action,
                Some(LeafKind::Condition) => NodeKind::Condition,
                None => NodeKind::Control,
            };
            let arguments = arguments.iter().map(|(parameter, given)| Argument {
                port: port_hash(parameter.port),
                is_output: parameter.output,
                value: given.placed(&layout),
            });
            interface.node(kind, name, &Vec::from_iter(arguments));
        }
        let mut own_literals = Vec::from_iter(entries.literals.into_keys());
        own_literals.sort();
        Ok(Self {
            bytes: layout.table(definition.graph(), interface)?,
            own_values,
            own_literals,
        })
    }
}

impl Given {
    fn placed<'a>(&'a self, layout: &DataLayout<'_>) -> ArgumentValue<'a> {
        match *self {
            Self::Literal(Constant::Real(real), Some(NumberType::F32)) => {
                ArgumentValue::Literal(Value::Single(real as f32))
            }
            Self::Literal(ref constant, _) => ArgumentValue::Literal(constant.as_value()),
            Self::Entry(entry) => ArgumentValue::Entry(layout.entry(entry)),
            Self::Own(entry, home, ref text) => {
                let (mut entry, home) = (layout.entry(entry), layout.entry(home));
                entry.mark = home.mark;
                ArgumentValue::Own {
                    entry,
                    home: home.word,
                    text: text.as_deref(),
                }
            }
        }
    }
}

/// How the table keeps each entry. It adds some of own types, for literals and for copies.
struct TableEntries<'a> {
    program: &'a Program,
    signatures: &'a Signatures<'a>,
    kinds: Vec<EntryKind>,
    /// For each own type, whether a value of it is copied.
    copied: Vec<bool>,
    literals: HashMap<(usize, String), EntryId>,
    /// By own type, and by how many copies the same call has made before.
    copies: HashMap<(usize, usize), EntryId>,
}

fn own_kind(own: usize) -> EntryKind {
    EntryKind::Own {
        class: own as u8,
        is_copied: false,
    }
}

fn add_entry(kinds: &mut Vec<EntryKind>, own: usize) -> EntryId {
    kinds.push(own_kind(own));
    EntryId((kinds.len() - 1) as u16)
}

impl<'a> TableEntries<'a> {
    fn new(program: &'a Program, signatures: &'a Signatures<'a>) -> Self {
        let mut kinds = program.entry_kinds();
        for ((kind, &held), entry) in kinds
            .iter_mut()
            .zip(&signatures.entries)
            .zip(program.entries())
        {
            *kind = match held {
                _ if *kind != EntryKind::Empty || entry.constant => *kind,
                Some(ParameterType::Number(number)) => EntryKind::Number(number),
                Some(ParameterType::Text) => {
                    EntryKind::Text(text::words_for(signatures.text_bytes) as u8)
                }
                Some(ParameterType::Own(own)) => own_kind(own),
                None => EntryKind::Empty,
            };
        }
        let mut copied = vec![false; signatures.own_types.len()];
        for (to, _) in program.opaque_copies() {
            if let Some(ParameterType::Own(own)) = signatures.entries[to.index()] {
                copied[own] = true;
            }
        }
        Self {
            program,
            signatures,
            kinds,
            copied,
            literals: HashMap::new(),
            copies: HashMap::new(),
        }
    }

    fn arguments<'p>(
        &mut self,
        node: NodeUse<'a>,
        parameters: &'p [Parameter<'a>],
    ) -> Result<Vec<(&'p Parameter<'a>, Given)>> {
        let given = parameters
            .iter()
            .filter_map(|it| Some((it, node.given(it.port, self.program)?)));
        let given: Vec<_> = given.collect();
        let (mut arguments, mut copies) = (Vec::new(), 0);
        for (position, (parameter, (port, value))) in given.iter().enumerate() {
            let argument = match (parameter.kind, value) {
                (ParameterType::Own(_), PortValue::Literal(_)) if parameter.output => {
                    let message =
                        "a table cannot give a literal of your own type to a port that is written";
                    return Err(Diagnostic::error(&port.span, message).help("give it an entry"));
                }
                (ParameterType::Own(own), PortValue::Literal(text)) => {
                    let entry = self.literals.entry((own, text.clone()));
                    let entry = *entry.or_insert_with(|| add_entry(&mut self.kinds, own));
                    Given::Own(entry, entry, Some(short_enough(text, port)?.into()))
                }
                (kind, PortValue::Literal(text)) => {
                    let number = if let ParameterType::Number(number) = kind {
                        Some(number)
                    } else {
                        None
                    };
                    Given::Literal(
                        parse_literal(short_enough(text, port)?, kind, port)?,
                        number,
                    )
                }
                (ParameterType::Own(own), PortValue::Entry(entry)) => {
                    // As in compiled code, the first output has the entry itself, and other ports a copy.
                    let is_lent = |(other, (_, value)): &(&Parameter<'_>, (_, PortValue<'_>))| {
                        other.output && matches!(value, PortValue::Entry(it) if it.id == entry.id)
                    };
                    let mut slot = entry.id;
                    if given
                        .iter()
                        .position(is_lent)
                        .is_some_and(|first| first != position)
                    {
                        slot = *self
                            .copies
                            .entry((own, copies))
                            .or_insert_with(|| add_entry(&mut self.kinds, own));
                        (self.copied[own], copies) = (true, copies + 1);
                    }
                    Given::Own(slot, entry.id, None)
                }
                (kind, PortValue::Entry(entry)) => {
                    if parameter.output && kind == ParameterType::Text {
                        self.kinds[entry.id.index()] =
                            EntryKind::Text(text::words_for(self.signatures.text_bytes) as u8);
                    }
                    Given::Entry(entry.id)
                }
            };
            arguments.push((*parameter, argument));
        }
        Ok(arguments)
    }
}

fn short_enough<'t>(text: &'t str, port: &Port) -> Result<&'t str> {
    match u16::try_from(text.len()) {
        Ok(_) => Ok(text),
        Err(_) => Err(Diagnostic::error(
            &port.span,
            "a table holds a literal of up to 64 KB",
        )),
    }
}
