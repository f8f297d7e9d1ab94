//! Works out one Rust signature for each leaf name, from all its uses.
//!
//! `<Drive speed="2"/>` and `<Drive speed="{limit}"/>` call one method, so `speed` needs one type. If
//! `limit` is a real, the method is `fn drive(&mut self, speed: f64)`. A port that some use leaves out
//! becomes an `Option`, and one that the leaf may write becomes an `Output`.
//!
//! # How it works
//!
//! Some entries are *opaque*: no script shows their type. With `<Plan path="{p}"/>` and
//! `<Follow route="{p}"/>`, all that is known is that `path`, `route` and `p` have the same type. So
//! ports and opaque entries that meet are joined into classes, by a union-find. If anything in a class
//! is known to be a number or a text, the whole class takes that type. If not, the class becomes an
//! associated type of the trait, which the user chooses.

use std::collections::{BTreeMap, HashMap};

use crate::blackboard::rust::FieldType;
use crate::blackboard::{
    Binding, BlackboardEntry, Constant, Direction, NumberType, OPEN_TEXT_BYTES, Port, PortType,
    Program, Type,
};

use super::names::Identifiers;
use crate::diagnostic::{Diagnostic, quoted};
use crate::{Definition, LeafKind, Result, Span};

/// The type of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ParameterType {
    Number(NumberType),
    Text,
    /// One of [`Signatures::own_types`].
    Own(usize),
}

impl ParameterType {
    /// `None` for a type of the user's own.
    pub fn plain(stored: Type, number: Option<NumberType>) -> Option<Self> {
        (number.map(Self::Number)).or((stored == Type::Text).then_some(Self::Text))
    }

    fn of_entry(entry: &BlackboardEntry) -> Option<Self> {
        Self::plain(entry.stored, entry.number)
    }

    pub fn of_port(port: &Port) -> Option<Self> {
        let declared = port.declared.as_ref()?;
        Self::plain(declared.stored, declared.number)
    }

    /// The narrowest of the usual types that spells all the literals.
    pub fn of_literals<'a>(literals: impl IntoIterator<Item = &'a String>) -> Self {
        let types = literals.into_iter().map(|it| Constant::type_spelt_by(it));
        let number = types.max().and_then(NumberType::widest);
        number.map_or(Self::Text, Self::Number)
    }

    /// A number's or a text's type as an input has it.
    pub fn input_name(self) -> &'static str {
        match self {
            Self::Number(number) => number.name(),
            _ => "&str",
        }
    }
}

/// An associated type of the trait.
pub(super) struct OwnType {
    pub name: String,
    /// The first entry that has it.
    pub entry: String,
    /// Whether some use copies it.
    pub cloned: bool,
    /// Whether some use gives a literal for it.
    pub from_text: bool,
}

#[derive(Clone)]
pub(super) struct Parameter<'a> {
    pub port: &'a str,
    pub kind: ParameterType,
    /// Whether the node may write it.
    pub output: bool,
    /// Whether some use leaves it out.
    pub optional: bool,
}

/// One use of a leaf or of a control node.
#[derive(Clone, Copy)]
pub(super) struct NodeUse<'a> {
    pub name: &'a str,
    /// `None` for a control node.
    pub kind: Option<LeafKind>,
    pub ports: &'a [Port],
    pub span: &'a Span,
}

/// What all the uses of one name share.
pub(super) struct Signature<'a> {
    pub first: NodeUse<'a>,
    /// The position of that use.
    pub first_position: usize,
    pub method: String,
    /// The method that halts it, if it is an action.
    pub halt: Option<String>,
    /// In the order of their names. A control node has only the ports that some use gives an entry.
    pub parameters: Vec<Parameter<'a>>,
}

pub(super) struct Signatures<'a> {
    /// The leaves come first.
    pub nodes: Vec<Signature<'a>>,
    /// The leaves by `LeafId` and then the control nodes by `ControlId`, with their places in `nodes`.
    pub uses: Vec<(NodeUse<'a>, usize)>,
    pub own_types: Vec<OwnType>,
    /// By `EntryId`. `None` for an opaque entry that nothing uses.
    pub entries: Vec<Option<ParameterType>>,
    /// The room of every text that a leaf may write.
    pub text_bytes: usize,
}

/// What one use of a port gives it.
#[derive(Clone)]
pub(super) enum PortValue<'a> {
    Literal(String),
    Entry(&'a BlackboardEntry),
}

impl<'a> PortValue<'a> {
    /// `None` for an empty value, which is how Groot writes a port that is not connected.
    pub fn of(port: &Port, program: &'a Program) -> Option<Self> {
        let literal = match &port.binding {
            Binding::Literal(text) => text.clone(),
            Binding::Entry(entry) => match &program.entries()[entry.index()] {
                BlackboardEntry {
                    constant: true,
                    literal: Some(text),
                    ..
                } => text.clone(),
                entry if entry.unconnected => return None,
                entry => {
                    let declared = port
                        .declared
                        .as_ref()
                        .filter(|_| port.direction == Direction::Input);
                    let id = program.conversions.get(entry.id, declared);
                    return Some(Self::Entry(
                        &program.entries()[id.unwrap_or(entry.id).index()],
                    ));
                }
            },
        };
        let is_text = port
            .declared
            .as_ref()
            .is_some_and(|declared| declared.stored == Type::Text);
        let is_given = port.direction != Direction::Output && (is_text || !literal.is_empty());
        is_given.then_some(Self::Literal(literal))
    }
}

impl<'a> NodeUse<'a> {
    /// What it gives to one of its ports.
    pub fn given(self, port: &str, program: &'a Program) -> Option<(&'a Port, PortValue<'a>)> {
        let found = self.ports.binary_search_by(|it| it.name.as_str().cmp(port));
        let port = &self.ports[found.ok()?];
        Some((port, PortValue::of(port, program)?))
    }
}

/// All the uses of one port of one leaf name.
struct PortUses<'a> {
    first: &'a Port,
    literals: Vec<String>,
    entries: Vec<(&'a Port, &'a BlackboardEntry)>,
}

impl PortUses<'_> {
    /// A port that no model declares is an input if some use gives it a literal.
    fn is_output(&self) -> bool {
        match self.first.direction {
            Direction::Output => true,
            Direction::Input => false,
            Direction::InOut => !self.entries.is_empty(),
            Direction::Undeclared => self.literals.is_empty(),
        }
    }
}

/// A union-find over the entries, then the ports.
struct TypeClasses(Vec<usize>);

impl TypeClasses {
    fn root(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// The lower root stays, so a class with an entry has its first entry for a root.
    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b);
    }
}

impl<'a> Signatures<'a> {
    /// `methods` and `types` hand out the names of the trait's items.
    pub fn new(
        definition: &'a Definition,
        methods: &mut Identifiers,
        types: &mut Identifiers,
    ) -> Result<Self> {
        let program = definition.blackboard();
        let mut signatures = Self {
            nodes: Vec::new(),
            uses: Vec::new(),
            own_types: Vec::new(),
            entries: Vec::new(),
            text_bytes: OPEN_TEXT_BYTES,
        };
        let by_name = signatures.group_by_name(definition, methods);
        let ports: Vec<_> = (by_name.iter().enumerate())
            .flat_map(|(node, uses)| ports_of(uses, program).map(move |port| (node, port)))
            .collect();
        let mut classes = classify(program, &ports);
        let plain = plain_types(&ports, program.entries().len(), &mut classes)?;
        let mut own = HashMap::new();
        let mut kind_of = |own_types: &mut Vec<OwnType>, member: usize| {
            let root = classes.root(member);
            if let Some(&(kind, _)) = plain.get(&root) {
                return Some(kind);
            }
            let entry = program.entries().get(root)?;
            Some(ParameterType::Own(*own.entry(root).or_insert_with(|| {
                let declared = entry.declared.as_ref().map(PortType::base_name);
                own_types.push(OwnType {
                    name: types.camel(declared.unwrap_or(&entry.name)),
                    entry: entry.name.clone(),
                    cloned: false,
                    from_text: false,
                });
                own_types.len() - 1
            })))
        };
        for entry in program.entries() {
            let kind = ParameterType::of_entry(entry);
            let kind = kind.or_else(|| kind_of(&mut signatures.own_types, entry.id.index()));
            signatures.entries.push(kind);
        }
        for (member, (leaf, uses)) in (program.entries().len()..).zip(&ports) {
            let kind = kind_of(&mut signatures.own_types, member);
            let kind = kind.unwrap_or(ParameterType::of_literals(&uses.literals));
            signatures.add_parameter(*leaf, uses, kind, by_name[*leaf].len())?;
        }
        for (to, _) in program.opaque_copies() {
            signatures.needs_clone(to.index());
        }
        Ok(signatures)
    }

    /// Gives each name its methods, and returns its uses.
    fn group_by_name(
        &mut self,
        definition: &'a Definition,
        methods: &mut Identifiers,
    ) -> Vec<Vec<NodeUse<'a>>> {
        let leaves = definition.leaves().iter();
        let leaves = leaves.map(|it| (&it.name, Some(it.kind), &it.ports, &it.span));
        let controls = definition.controls().iter();
        let controls =
            controls.map(|it| (&it.name, None, &it.ports, &definition.node(it.node).span));
        let (mut groups, mut positions) = (Vec::new(), HashMap::new());
        for (name, kind, ports, span) in leaves.chain(controls) {
            let node = NodeUse {
                name,
                kind,
                ports,
                span,
            };
            let position = *positions.entry((name, kind)).or_insert(groups.len());
            if position == groups.len() {
                groups.push(Vec::new());
                self.nodes.push(Signature {
                    first: node,
                    first_position: self.uses.len(),
                    method: methods.snake(name),
                    halt: None,
                    parameters: Vec::new(),
                });
            }
            groups[position].push(node);
            self.uses.push((node, position));
        }
        for node in &mut self.nodes {
            let is_action = node.first.kind == Some(LeafKind::Action);
            node.halt = is_action.then(|| methods.snake(&format!("halt_{}", node.method)));
        }
        groups
    }

    fn add_parameter(
        &mut self,
        leaf: usize,
        uses: &PortUses<'a>,
        kind: ParameterType,
        all: usize,
    ) -> Result<()> {
        let output = uses.is_output();
        for (port, entry) in &uses.entries {
            if output && entry.stored == Type::Text {
                self.text_bytes = self.text_bytes.max(entry.capacity);
            }
            let fits = match (kind, ParameterType::of_entry(entry)) {
                // What an output reads is of no account.
                (ParameterType::Number(port), Some(ParameterType::Number(entry)))
                    if uses.first.direction == Direction::Output =>
                {
                    entry.holds(port)
                        && (entry.stored() == Type::Real) == (port.stored() == Type::Real)
                }
                (_, held) => held.is_none_or(|held| held == kind),
            };
            if output && !fits {
                let (one, other) = (kind.input_name(), entry.type_name());
                let (name, entry) = (quoted(&uses.first.name), quoted(&entry.name));
                let message = format!("the port {name} writes `{one}`, and {entry} is `{other}`");
                return Err(Diagnostic::error(&port.span, message).help(TYPE_REMEDY));
            }
        }
        if let ParameterType::Own(own) = kind {
            self.own_types[own].from_text |= !uses.literals.is_empty();
        }
        self.nodes[leaf].parameters.push(Parameter {
            port: &uses.first.name,
            kind,
            output,
            optional: uses.literals.len() + uses.entries.len() < all,
        });
        Ok(())
    }

    /// Notes that the value of the entry with this index is cloned.
    pub fn needs_clone(&mut self, entry: usize) {
        if let Some(ParameterType::Own(own)) = self.entries[entry] {
            self.own_types[own].cloned = true;
        }
    }

    /// The Rust type in which a value of this kind is kept. `owner` is `Self` or `C`.
    pub fn field_type(&self, kind: ParameterType, owner: &str) -> FieldType {
        match kind {
            ParameterType::Number(number) => FieldType::number(number),
            ParameterType::Text => FieldType::text(self.text_bytes),
            ParameterType::Own(own) => {
                FieldType::own(format!("{owner}::{}", self.own_types[own].name))
            }
        }
    }
}

const TYPE_REMEDY: &str =
    "a port has one type in all uses of its leaf: declare it in the `TreeNodesModel`";

/// The ports that some use of a leaf connects, or to which some use of a control node gives an entry.
fn ports_of<'a>(
    nodes: &[NodeUse<'a>],
    program: &'a Program,
) -> impl Iterator<Item = PortUses<'a>> + use<'a> {
    let mut ports = BTreeMap::new();
    for port in nodes.iter().flat_map(|node| node.ports) {
        if let Some(argument) = PortValue::of(port, program) {
            let uses = ports.entry(&port.name).or_insert(PortUses {
                first: port,
                literals: Vec::new(),
                entries: Vec::new(),
            });
            match argument {
                PortValue::Literal(text) => uses.literals.push(text),
                PortValue::Entry(entry) => uses.entries.push((port, entry)),
            }
        }
    }
    let is_leaf = nodes[0].kind.is_some();
    (ports.into_values()).filter(move |uses| is_leaf || !uses.entries.is_empty())
}

fn classify(program: &Program, ports: &[(usize, PortUses<'_>)]) -> TypeClasses {
    let entries = program.entries();
    let mut classes = TypeClasses((0..entries.len() + ports.len()).collect());
    let is_opaque = |entry: &&BlackboardEntry| entry.stored == Type::Opaque;
    for (member, (_, uses)) in (entries.len()..).zip(ports) {
        for entry in uses
            .entries
            .iter()
            .map(|&(_, entry)| entry)
            .filter(is_opaque)
        {
            classes.join(member, entry.id.index());
        }
    }
    for (to, from) in program.opaque_copies() {
        classes.join(to.index(), from.index());
    }
    let mut first_of_type = HashMap::new();
    for entry in entries.iter().filter(is_opaque) {
        if let Some(declared) = &entry.declared {
            let first = first_of_type.entry(&declared.name).or_insert(entry.id);
            classes.join(first.index(), entry.id.index());
        }
    }
    classes
}

/// By root, the type of each class that has a typed entry or port, and the place that gave it.
fn plain_types(
    ports: &[(usize, PortUses<'_>)],
    first_port: usize,
    classes: &mut TypeClasses,
) -> Result<HashMap<usize, (ParameterType, Span)>> {
    use ParameterType::Number;
    let mut plain = HashMap::new();
    for (member, (_, uses)) in (first_port..).zip(ports) {
        let declared = ParameterType::of_port(uses.first).map(|kind| (kind, &uses.first.span));
        let entries = uses.entries.iter().filter(|_| declared.is_none());
        let typed =
            entries.filter_map(|(port, it)| Some((ParameterType::of_entry(it)?, &port.span)));
        for (kind, span) in declared.into_iter().chain(typed) {
            let known = plain
                .entry(classes.root(member))
                .or_insert((kind, span.clone()));
            match (known.0, kind) {
                (Number(a), Number(b)) => known.0 = Number(a.join(b)),
                (a, b) if a == b => {}
                _ => {
                    let message = format!("the port {} has two types", quoted(&uses.first.name));
                    return Err(Diagnostic::without_span(message)
                        .also(span, format!("`{}` here", kind.input_name()))
                        .also(&known.1, format!("`{}` here", known.0.input_name()))
                        .help(TYPE_REMEDY));
                }
            }
        }
        // A literal such as `0.5` widens a port whose entries are all whole.
        if let Some((Number(known), _)) = plain.get_mut(&classes.root(member))
            && let Number(spelt) = ParameterType::of_literals(&uses.literals)
            && uses.first.declared.is_none()
        {
            *known = known.join(spelt);
        }
    }
    Ok(plain)
}
