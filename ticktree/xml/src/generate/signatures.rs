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

use crate::blackboard::rust::type_of;
use crate::blackboard::{
    Binding, BlackboardEntry, Constant, Direction, OPEN_TEXT_BYTES, Port, PortType, Program, Type,
};
use ticktree_core::LeafId;

use super::names::Identifiers;
use crate::diagnostic::{Diagnostic, quoted};
use crate::{BoundLeaf, Definition, LeafKind, Result, Span};

/// The type of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ParameterType {
    /// A number or a text.
    Plain(Type),
    /// One of [`LeafSignatures::own_types`].
    Own(usize),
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

pub(super) struct LeafParameter<'a> {
    pub port: &'a str,
    pub kind: ParameterType,
    /// Whether the leaf may write it.
    pub output: bool,
    /// Whether some use leaves it out.
    pub optional: bool,
}

/// What all the uses of one leaf name share.
pub(super) struct LeafSignature<'a> {
    pub first: &'a BoundLeaf,
    pub first_id: LeafId,
    pub method: String,
    /// The method that halts it, if it is an action.
    pub halt: Option<String>,
    /// In the order of their names.
    pub parameters: Vec<LeafParameter<'a>>,
}

pub(super) struct LeafSignatures<'a> {
    pub leaves: Vec<LeafSignature<'a>>,
    /// By `LeafId`, the position in `leaves`.
    pub of_leaf: Vec<usize>,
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
                entry => return Some(Self::Entry(entry)),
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

/// What one use of a leaf gives to one of its ports.
pub(super) fn given<'a>(
    leaf: &'a BoundLeaf,
    port: &str,
    program: &'a Program,
) -> Option<(&'a Port, PortValue<'a>)> {
    let found = leaf.ports.binary_search_by(|it| it.name.as_str().cmp(port));
    let port = &leaf.ports[found.ok()?];
    Some((port, PortValue::of(port, program)?))
}

/// The narrowest type that spells all the literals.
pub(super) fn type_of_literals<'a>(literals: impl IntoIterator<Item = &'a String>) -> Type {
    let types = literals
        .into_iter()
        .map(|text| Constant::type_spelt_by(text));
    types.max().unwrap_or(Type::Text)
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

impl<'a> LeafSignatures<'a> {
    /// `methods` and `types` hand out the names of the trait's items.
    pub fn new(
        definition: &'a Definition,
        methods: &mut Identifiers,
        types: &mut Identifiers,
    ) -> Result<Self> {
        let program = definition.blackboard();
        let (by_name, of_leaf) = group_by_name(definition.leaves());
        let ports: Vec<_> = (by_name.iter().enumerate())
            .flat_map(|(leaf, uses)| ports_of(uses, program).map(move |port| (leaf, port)))
            .collect();
        let mut classes = classify(program, &ports);
        let plain = plain_types(&ports, program.entries().len(), &mut classes)?;

        let mut leaves = Vec::new();
        for (id, &position) in (0..).map(LeafId).zip(&of_leaf) {
            if position == leaves.len() {
                let first = definition.leaf(id);
                leaves.push(LeafSignature {
                    first,
                    first_id: id,
                    method: methods.snake(&first.name),
                    halt: None,
                    parameters: Vec::new(),
                });
            }
        }
        let mut signatures = Self {
            leaves,
            of_leaf,
            own_types: Vec::new(),
            entries: Vec::new(),
            text_bytes: OPEN_TEXT_BYTES,
        };
        for leaf in &mut signatures.leaves {
            let is_action = leaf.first.kind == LeafKind::Action;
            leaf.halt = is_action.then(|| methods.snake(&format!("halt_{}", leaf.method)));
        }
        let mut own = HashMap::new();
        let mut kind_of = |own_types: &mut Vec<OwnType>, member: usize| {
            let root = classes.root(member);
            if let Some(&(stored, _)) = plain.get(&root) {
                return Some(ParameterType::Plain(stored));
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
            signatures.entries.push(match entry.stored {
                Type::Opaque => kind_of(&mut signatures.own_types, entry.id.index()),
                stored => Some(ParameterType::Plain(stored)),
            });
        }
        for (member, (leaf, uses)) in (program.entries().len()..).zip(&ports) {
            let kind = kind_of(&mut signatures.own_types, member);
            let kind = kind.unwrap_or(ParameterType::Plain(type_of_literals(&uses.literals)));
            signatures.add_parameter(*leaf, uses, kind, by_name[*leaf].len())?;
        }
        for (to, _) in program.opaque_copies() {
            signatures.needs_clone(to.index());
        }
        Ok(signatures)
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
            if let (true, ParameterType::Plain(stored)) = (output, kind)
                && ![stored, Type::Opaque].contains(&entry.stored)
            {
                let (one, other) = (plain_name(stored), plain_name(entry.stored));
                let (name, entry) = (quoted(&uses.first.name), quoted(&entry.name));
                let message = format!("the port {name} writes `{one}`, and {entry} is `{other}`");
                return Err(Diagnostic::error(&port.span, message).help(TYPE_REMEDY));
            }
        }
        if let ParameterType::Own(own) = kind {
            self.own_types[own].from_text |= !uses.literals.is_empty();
        }
        self.leaves[leaf].parameters.push(LeafParameter {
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
    pub fn stored_type(&self, kind: ParameterType, owner: &str) -> String {
        match kind {
            ParameterType::Plain(stored) => type_of(stored, self.text_bytes).unwrap_or_default(),
            ParameterType::Own(own) => format!("{owner}::{}", self.own_types[own].name),
        }
    }
}

const TYPE_REMEDY: &str =
    "a port has one type in all uses of its leaf: declare it in the `TreeNodesModel`";

/// A number's or a text's type as an input has it.
pub(super) fn plain_name(stored: Type) -> String {
    match stored {
        Type::Text => "&str".into(),
        _ => type_of(stored, 0).unwrap_or_default(),
    }
}

/// The leaves of each name, and for each leaf the position of its name.
fn group_by_name(leaves: &[BoundLeaf]) -> (Vec<Vec<&BoundLeaf>>, Vec<usize>) {
    let (mut groups, mut positions) = (Vec::new(), HashMap::new());
    let of_leaf = leaves.iter().map(|leaf| {
        let position = *positions.entry(&leaf.name).or_insert(groups.len());
        groups.resize(groups.len().max(position + 1), Vec::new());
        groups[position].push(leaf);
        position
    });
    let of_leaf = of_leaf.collect();
    (groups, of_leaf)
}

/// The ports that some use of a leaf connects.
fn ports_of<'a>(
    leaves: &[&'a BoundLeaf],
    program: &'a Program,
) -> impl Iterator<Item = PortUses<'a>> + use<'a> {
    let mut ports = BTreeMap::new();
    for port in leaves.iter().flat_map(|leaf| &leaf.ports) {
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
    ports.into_values()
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
) -> Result<HashMap<usize, (Type, Span)>> {
    let mut plain = HashMap::new();
    for (member, (_, uses)) in (first_port..).zip(ports) {
        let declared = uses
            .first
            .declared
            .as_ref()
            .map(|declared| (declared.stored, &uses.first.span));
        let typed = uses
            .entries
            .iter()
            .map(|(port, entry)| (entry.stored, &port.span));
        for (stored, span) in declared.into_iter().chain(typed) {
            if stored == Type::Opaque {
                continue;
            }
            let known = plain
                .entry(classes.root(member))
                .or_insert((stored, span.clone()));
            if (known.0 == Type::Text) != (stored == Type::Text) {
                let message = format!("the port {} has two types", quoted(&uses.first.name));
                return Err(Diagnostic::without_span(message)
                    .also(span, format!("`{}` here", plain_name(stored)))
                    .also(&known.1, format!("`{}` here", plain_name(known.0)))
                    .help(TYPE_REMEDY));
            }
            known.0 = known.0.max(stored);
        }
        // A literal such as `0.5` widens a port whose entries are all whole.
        let spelt = type_of_literals(&uses.literals);
        if let Some(known) = plain.get_mut(&classes.root(member))
            && uses.first.declared.is_none()
            && spelt <= Type::Real
        {
            known.0 = known.0.max(spelt);
        }
    }
    Ok(plain)
}
