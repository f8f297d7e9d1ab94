//! Holds a table's interface to what the firmware offers, and binds each name.
//!
//! Leaves, control nodes and the application's entries are found by name, and ports by a hash of
//! theirs. Each must have a type that the other side can take.
//!
//! A table cannot hold a value of the user's own type, nor name the type. It only says which entries
//! share one: they are of one *class*. The ports that a class meets give it its type. Each of its
//! entries then gets a slot among the firmware's values of that type, and its word says which.

use core::fmt;
use core::ptr::NonNull;

use super::bindings::Needs;
use super::interface::{Argument, ArgumentValue, EntryKind, Interface, NodeKind, Reader};
use super::{BindError, Firmware, Link, Need, PortKind, PortSpec, Table, TableError};
use crate::ControlId;
use crate::script::{EntryId, NumberType, Text, Type, Value, text};

/// A name from a table, cut to 47 bytes.
pub type Name = Text<12>;

/// Why a table cannot run on this firmware.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum LoadError {
    /// The bytes are no valid table.
    Table(TableError),
    /// It needs more state, or more of the interpreter, than the firmware has.
    Bind(BindError),
    /// It was not made from a tree file, or its list of names makes no sense.
    Interface,
    /// It has so many leaves and control nodes, and there is room for fewer.
    TooManyLeaves(usize),
    /// The firmware has no node of this kind and name.
    UnknownNode(NodeKind, Name),
    /// It gives this node a port that the firmware's lacks.
    UnknownPort(Name),
    /// It leaves out a port of this node, which the firmware's needs.
    MissingPort(Name, &'static str),
    /// It gives a port of this node what the firmware's cannot take.
    PortType(Name, &'static str),
    /// It gives this node a literal for an own type, and the firmware's own tree has no such literal.
    UnknownLiteral(Name),
    /// It reads an entry that neither it nor the application writes.
    UnknownEntry(Name),
    /// One of the application's entries has another type in it.
    EntryType(&'static str),
    /// It has more values of this own type than there is room for.
    TooManyValues(&'static str),
    /// It copies a value of this own type, which the firmware cannot.
    NoCopy(&'static str),
    /// It was made with other constants than the firmware.
    Constants,
}

impl fmt::Display for LoadError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Table(error) => error.fmt(f),
            Self::Bind(error) => error.fmt(f),
            Self::Interface => f.write_str("the table does not name its leaves and entries"),
            Self::TooManyLeaves(count) => {
                write!(f, "the firmware has no room for the table's {count} leaves")
            }
            Self::UnknownNode(kind, name) => {
                let kind = ["action", "condition", "control node"][*kind as usize];
                write!(f, "the firmware has no {kind} `{}`", &**name)
            }
            Self::UnknownPort(node) => write!(
                f,
                "the table gives `{}` a port that it lacks in the firmware",
                &**node
            ),
            Self::MissingPort(node, port) => {
                write!(f, "the firmware's `{}` needs its port `{port}`", &**node)
            }
            Self::PortType(node, port) => {
                write!(
                    f,
                    "the firmware's `{}` cannot take what its port `{port}` is given; declare the port alike in both trees",
                    &**node
                )
            }
            Self::UnknownLiteral(node) => write!(
                f,
                "the firmware cannot make a value from a literal of `{}`",
                &**node
            ),
            Self::UnknownEntry(name) => {
                write!(f, "the table reads `{}`, which nothing writes", &**name)
            }
            Self::EntryType(name) => {
                write!(f, "the entry `{name}` has another type in the firmware")
            }
            Self::TooManyValues(own) => {
                write!(f, "the firmware has no room for so many values of `{own}`")
            }
            Self::NoCopy(own) => write!(f, "the table copies a `{own}`, which the firmware cannot"),
            Self::Constants => {
                f.write_str("the table was made with other constants than the firmware")
            }
        }
    }
}

impl core::error::Error for LoadError {}

fn name_of(text: &str) -> Name {
    let mut name = Name::EMPTY;
    _ = name.set_str(
        text.get(..text.floor_char_boundary(text::capacity(12)))
            .unwrap_or_default(),
    );
    name
}

/// In an own entry's word, that it has no value: no port ever gets it.
const NO_VALUE: u32 = u32::MAX;

/// The own type and the slot that an own entry's word names.
pub(super) fn own_place(word: u32) -> (u8, usize) {
    ((word >> 16) as u8, usize::from(word as u16))
}

/// By class, its own type.
type ClassTypes = [Option<u8>; 128];

/// Binds a table whose data has its starting values. It fills in `links`, which the leaves' ids index,
/// with the control nodes after them.
pub(super) fn link<'t, C, F: Firmware<C>>(
    table: Table<'t>,
    data: &mut [u32],
    links: &mut [Link<'t, C, F>],
    firmware: &mut F,
) -> Result<(), LoadError> {
    let interface = Interface::of(table);
    let [leaves, controls] = interface.node_counts();
    table.interface().ok_or(LoadError::Interface)?;
    let links = links
        .get_mut(..leaves + controls)
        .ok_or(LoadError::TooManyLeaves(leaves + controls))?;
    if !F::TAKES_ANY && interface.constants() != F::CONSTANTS {
        return Err(LoadError::Constants);
    }

    let mut classes: ClassTypes = [None; _];
    let mut reader = interface.nodes().ok_or(LoadError::Interface)?;
    for (id, link) in links.iter_mut().enumerate() {
        let (kind, name) = interface.node(&mut reader).ok_or(LoadError::Interface)?;
        let has_ports = Argument::read(&mut { reader }) != Some(None);
        let (arguments, method) = (
            NonNull::from_ref(reader.0).cast(),
            F::leaf(name, kind, has_ports),
        );
        let method = method.filter(|it| it.kind == kind && id < leaves);
        let ports = match id.checked_sub(leaves) {
            None => method.map(|method| method.ports),
            Some(control) => firmware.make_control(ControlId(control as u16), name),
        };
        let ports = ports.ok_or_else(|| match F::TAKES_ANY {
            true => LoadError::Interface,
            false => LoadError::UnknownNode(kind, name_of(name)),
        })?;
        check_ports(
            name,
            &mut reader,
            Some(ports).filter(|_| !F::TAKES_ANY),
            data.len(),
            &mut classes,
        )?;
        *link = Link { method, arguments };
    }
    let kind_of = |leaf: usize| links.get(leaf).and_then(|it| Some(it.method?.kind));
    let is_met = |need: &Need| match *need {
        Need::Action(leaf) => kind_of(leaf.index()) == Some(NodeKind::Action),
        Need::Condition(leaf) => kind_of(leaf.index()) == Some(NodeKind::Condition),
        Need::Control(control) => control.index() < controls,
        Need::Scripts(support) => support <= F::SCRIPTS,
        Need::Script(_) => false,
    };
    if let Some(need) = Needs::of(table).find(|need| !is_met(need)) {
        return Err(LoadError::Bind(BindError::Missing(need)));
    }
    if F::TAKES_ANY {
        return Ok(());
    }
    link_entries::<C, F>(interface, data, &mut classes)?;
    match F::OWN_TYPES {
        [] => Ok(()),
        _ => place_own_values(interface, data, &classes, firmware),
    }
}

/// Reads a node's arguments. With no `ports`, any will do that lie in the data.
#[inline]
fn check_ports(
    node: &str,
    reader: &mut Reader<'_>,
    ports: Option<&[PortSpec]>,
    data_words: usize,
    classes: &mut ClassTypes,
) -> Result<(), LoadError> {
    let mut waiting = ports.unwrap_or_default();
    let missing = |ports: &[PortSpec]| match ports.iter().find(|port| !port.is_optional) {
        Some(port) => Err(LoadError::MissingPort(name_of(node), port.name)),
        None => Ok(()),
    };
    while let Some(argument) = Argument::read(reader).ok_or(LoadError::Interface)? {
        let end = match argument.value {
            ArgumentValue::Literal(_) => 0,
            ArgumentValue::Entry(entry) => entry.end(),
            ArgumentValue::Own {
                mut entry, home, ..
            } => {
                entry.word = entry.word.max(home);
                entry.end()
            }
        };
        if end > data_words {
            return Err(LoadError::Interface);
        }
        if ports.is_some() {
            let position = waiting.iter().position(|port| port.hash == argument.port);
            let position = position.ok_or_else(|| LoadError::UnknownPort(name_of(node)))?;
            missing(&waiting[..position])?;
            if !takes(&waiting[position], argument, classes) {
                return Err(LoadError::PortType(name_of(node), waiting[position].name));
            }
            waiting = &waiting[position + 1..];
        }
    }
    missing(waiting)
}

fn takes(port: &PortSpec, argument: Argument<'_>, classes: &mut ClassTypes) -> bool {
    let is_real = |number: NumberType| number.stored() == Type::Real;
    match (port.kind, argument.value) {
        // The table has not checked that it has a value, or keeps no count of its writes.
        (_, ArgumentValue::Entry(_) | ArgumentValue::Own { .. })
            if port.is_output != argument.is_output =>
        {
            false
        }
        (PortKind::Number(number), ArgumentValue::Literal(value)) => match value {
            Value::Int(int) => number.range().contains(&int.into()),
            Value::Long(long) => number.range().contains(&long) && number != NumberType::F32,
            Value::Single(_) => is_real(number),
            Value::Real(_) => number == NumberType::F64,
            Value::Bool(_) | Value::Text(_) => false,
        },
        (PortKind::Text(words), ArgumentValue::Literal(Value::Text(text))) => {
            !port.is_output || text.len() <= text::capacity(words.into())
        }
        (PortKind::Number(number), ArgumentValue::Entry(entry)) => match entry.kind {
            EntryKind::Number(held) if port.is_output => {
                held.holds(number) && is_real(held) == is_real(number)
            }
            EntryKind::Number(held) => number.holds(held) || number == NumberType::F64,
            _ => false,
        },
        (PortKind::Text(words), ArgumentValue::Entry(entry)) => {
            matches!(entry.kind, EntryKind::Text(held) if !port.is_output || held == words)
        }
        (PortKind::Own(own), ArgumentValue::Own { entry, .. }) => {
            is_of_type(entry.kind, own, classes)
        }
        _ => false,
    }
}

fn is_of_type(kind: EntryKind, own: u8, classes: &mut ClassTypes) -> bool {
    matches!(kind, EntryKind::Own { class, .. } if *classes[usize::from(class)].get_or_insert(own) == own)
}

fn link_entries<C, F: Firmware<C>>(
    interface: Interface<'_>,
    data: &mut [u32],
    classes: &mut ClassTypes,
) -> Result<(), LoadError> {
    for named in interface.names() {
        let Some(known) = F::ENTRIES.iter().find(|it| it.name == named.name) else {
            match named.is_input {
                true => return Err(LoadError::UnknownEntry(name_of(named.name))),
                false => continue,
            }
        };
        let fits = match (
            known.kind,
            interface.layout(named.id).ok_or(LoadError::Interface)?.kind,
        ) {
            (PortKind::Number(ours), EntryKind::Number(theirs)) => ours == theirs,
            (PortKind::Text(_), EntryKind::Text(_) | EntryKind::Symbol) => true,
            // No port and no script of the table has a use for its value.
            (_, EntryKind::Empty) => continue,
            (PortKind::Own(own), kind) => is_of_type(kind, own, classes),
            _ => false,
        };
        let starts = |value| interface.store(data, named.id, value).is_ok();
        if !fits || !known.start.is_none_or(starts) {
            return Err(LoadError::EntryType(known.name));
        }
    }
    Ok(())
}

fn place_own_values<C, F: Firmware<C>>(
    interface: Interface<'_>,
    data: &mut [u32],
    classes: &ClassTypes,
    firmware: &mut F,
) -> Result<(), LoadError> {
    let own_entries = || {
        (0..interface.entry_count()).map(EntryId).filter_map(|id| {
            let layout = interface.layout(id)?;
            let EntryKind::Own { class, is_copied } = layout.kind else {
                return None;
            };
            Some((
                id,
                usize::from(layout.word),
                classes[usize::from(class)],
                is_copied,
            ))
        })
    };
    for (_, word, ..) in own_entries() {
        *data.get_mut(word).ok_or(LoadError::Interface)? = NO_VALUE;
    }
    for (own, spec) in (0..).zip(F::OWN_TYPES) {
        let mut free = spec.reserved..spec.slots;
        for (id, word, _, is_copied) in own_entries().filter(|it| it.2 == Some(own)) {
            if is_copied && !spec.can_copy {
                return Err(LoadError::NoCopy(spec.name));
            }
            let name = interface.names().find(|it| it.id == id).map(|it| it.name);
            let known = F::ENTRIES.iter().find(|it| Some(it.name) == name);
            let slot = known.map(|it| it.slot).or_else(|| free.next());
            data[word] =
                u32::from(own) << 16 | u32::from(slot.ok_or(LoadError::TooManyValues(spec.name))?);
        }
    }

    // Every node has been read once, so nothing is cut short.
    let mut reader = interface.nodes().ok_or(LoadError::Interface)?;
    for _ in 0..interface.node_counts().iter().sum() {
        let (_, node) = interface.node(&mut reader).ok_or(LoadError::Interface)?;
        while let Some(argument) = Argument::read(&mut reader).flatten() {
            if let ArgumentValue::Own {
                entry,
                text: Some(text),
                ..
            } = argument.value
                && let (own, slot) = own_place(data[usize::from(entry.word)])
                && !firmware.fill(own, slot, text)
            {
                return Err(LoadError::UnknownLiteral(name_of(node)));
            }
        }
    }
    Ok(())
}
