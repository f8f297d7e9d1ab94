//! What a loader calls while it expands a tree.

use ticktree_codegen::Graph;

use ticktree_core::script::{EntryId, Type};
use ticktree_core::{Node, Number, ScriptId};

use crate::Result;
use crate::blackboard::constant::describe;
use crate::blackboard::parse::parse;
use crate::blackboard::scope::{NameTarget, ScopeId, Scopes, entry_name};
use crate::blackboard::syntax::{Assignment, ExprKind};
use crate::blackboard::untyped::{LoopQueue, OnlyText, ScriptTask, UntypedEntry, UntypedProgram};
use crate::blackboard::{
    Binding, BlackboardOptions, Constant, DeclaredPort, Direction, Port, PortRoles, PortType,
    Program, Purpose,
};
use crate::diagnostic::{Diagnostic, quoted};
use crate::text::{Attribute, LazySpan, SpannedText};

/// The most script text in one tree, counted once for each use of a subtree.
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// Collects the entries and scripts of one tree.
///
/// Call it in tree order, since an entry takes the type of its first write.
#[derive(Default)]
pub(crate) struct ProgramBuilder {
    purpose: Purpose,
    scopes: Scopes,
    /// The scope of the node that the loader is at.
    scope: ScopeId,
    untyped: UntypedProgram,
    script_bytes: usize,
    /// The entries whose texts were taken as settings, and where.
    settings: Vec<(EntryId, SpannedText)>,
}

impl ProgramBuilder {
    /// A blackboard that holds the entries given from outside.
    pub fn new(outside: &BlackboardOptions) -> Self {
        let mut scopes = Scopes::default();
        let mut untyped = UntypedProgram {
            constants: outside.constants.clone(),
            leaf_ports: outside.leaf_ports,
            ..UntypedProgram::default()
        };
        for ((name, given), id) in outside.entries.iter().zip(0..u16::MAX) {
            scopes.define(ScopeId::ROOT, name, NameTarget::Own(EntryId(id)));
            untyped.entries.push(UntypedEntry {
                name: name.clone(),
                root: true,
                given: Some(given.clone()),
                ..UntypedEntry::default()
            });
        }
        Self {
            purpose: outside.purpose,
            scopes,
            untyped,
            ..Self::default()
        }
    }

    /// Enters one use of a subtree. Each port is a literal, `{entry}` or `{=}`.
    pub fn enter_subtree<'a>(
        &mut self,
        autoremap: bool,
        literals_are_texts: bool,
        ports: impl Iterator<Item = &'a Attribute>,
    ) -> Result<()> {
        self.scope = self.scopes.open(self.scope, autoremap);
        for Attribute { name, value } in ports {
            let meaning = match entry_name(name, value) {
                Some(outer_name) => NameTarget::Outer(outer_name.into()),
                None => {
                    let entry = self.add_entry(name, value.into())?;
                    self.entry_mut(entry).literal = Some(value.to_string());
                    self.entry_mut(entry).literal_is_text = literals_are_texts;
                    self.entry_mut(entry).text = OnlyText::Always(value.to_string());
                    NameTarget::Own(entry)
                }
            };
            self.scopes.define(self.scope, name, meaning);
        }
        Ok(())
    }

    pub fn leave_subtree(&mut self) {
        self.scope = self.scopes.outer(self.scope);
    }

    /// Connects a port of the user's own node.
    pub fn port(&mut self, attribute: &Attribute, declared: Option<&DeclaredPort>) -> Result<Port> {
        let (name, value) = (attribute.name.as_str(), &attribute.value);
        let direction = declared.map_or(Direction::Undeclared, |port| port.direction);
        let port_type = declared.and_then(|port| PortType::parse(port.type_name.as_ref()?));
        let binding = match (self.bind(name, value)?, direction) {
            // BehaviorTree.CPP 3 takes an output's bare value for the entry's name.
            (Binding::Literal(key), Direction::Output) if !is_unconnected(&key) => {
                Binding::Entry(self.key(name, value)?)
            }
            (Binding::Literal(text), _)
                if port_type.as_ref().is_some_and(|it| it.number.is_some())
                    && let Some(number) = self.untyped.constants.get(text.trim()) =>
            {
                Binding::Literal(number.to_string())
            }
            (binding, _) => binding,
        };
        let port = Port {
            name: name.into(),
            direction,
            declared: port_type,
            binding,
            default: declared.and_then(|port| Some(port.default.as_ref()?.to_string())),
            span: value.span.clone(),
        };
        if let Binding::Entry(entry) = port.binding {
            self.connect(entry, &port)?;
        }
        Ok(port)
    }

    fn connect(&mut self, entry: EntryId, port: &Port) -> Result<()> {
        let entry = self.entry_mut(entry);
        entry.on_port = true;
        entry.leaf_writes |= match port.direction {
            Direction::Input => false,
            Direction::Undeclared => entry.literal.is_none(),
            Direction::Output | Direction::InOut => true,
        };
        let Some(here) = &port.declared else {
            entry.on_untyped_port = true;
            return Ok(());
        };
        let (is_writer, typed) = (
            port.direction != Direction::Input,
            (here.clone(), port.span.clone()),
        );
        let is_plain = |port: &PortType| port.stored != Type::Opaque;
        let is_new = |(known, _): &(PortType, _)| known.number != here.number;
        if !is_writer && is_plain(here) && entry.read_as.iter().all(is_new) {
            entry.read_as.push(typed.clone());
        }
        let (first, first_span) = entry.declared.get_or_insert(typed.clone()).clone();
        // An input converts any number or text, and reads anything from a text, as from a literal.
        let converts = |entry: &PortType, input| {
            entry.stored == Type::Text || is_plain(entry) && is_plain(input)
        };
        match (entry.declared_by_writer, is_writer) {
            (false, true) if here.agrees_with(&first) || converts(here, &first) => {
                (entry.number, entry.declared) = (here.number, Some(typed));
                entry.declared_by_writer = true;
                return Ok(());
            }
            (was_writer, _) if was_writer == is_writer && first.agrees_with(here) => {
                entry.number = here.number.map(|it| it.join(entry.number.unwrap_or(it)));
                return Ok(());
            }
            (_, false) if first.agrees_with(here) || converts(&first, here) => return Ok(()),
            _ => {}
        }
        let message = format!("the entry {} has two types", quoted(&entry.name));
        Err(Diagnostic::without_span(message)
            .also(&port.span, format!("{} here", quoted(&here.name)))
            .also(&first_span, format!("{} here", quoted(&first.name)))
            .help("give the ports one type in the `TreeNodesModel`, or use two entries"))
    }

    /// The script that comes before each call of one of the user's nodes, if it needs one.
    pub fn inputs(
        &mut self,
        node: &SpannedText,
        ports: &[Port],
        roles: &PortRoles,
    ) -> Result<Option<ScriptId>> {
        let task = roles.task(node, ports, self.untyped.leaf_ports);
        let origin = node.respelt(format!("the ports of {}", &**node));
        task.map(|task| self.add_task(task, &origin)).transpose()
    }

    /// A script whose truth counts: a pre-condition, a `ScriptCondition` or a `Precondition`.
    pub fn test(&mut self, code: &SpannedText) -> Result<ScriptId> {
        self.code(code, true)
    }

    /// A script that runs for its assignments: a `Script` or a post-condition. It may be empty.
    pub fn effect(&mut self, code: &SpannedText) -> Result<ScriptId> {
        if code.trim().is_empty() {
            let (statements, test) = (Vec::new(), false);
            return self.add_task(ScriptTask::Code { statements, test }, code);
        }
        self.code(code, false)
    }

    fn code(&mut self, code: &SpannedText, test: bool) -> Result<ScriptId> {
        self.spend(code)?;
        let statements = parse(
            code,
            &mut |name, site| match self.untyped.constants.get(name) {
                Some(&value) => Ok(ExprKind::Literal(Constant::Int(value))),
                None => self.resolve(name, site).map(ExprKind::Entry),
            },
        )?;
        for statement in &statements {
            statement.walk(&mut |part| {
                if let ExprKind::Assign(entry, how, value) = &part.term {
                    let text = match (how, &value.term) {
                        (Assignment::Update(_), _) => None,
                        (_, ExprKind::Literal(Constant::Text(text))) => Some(text.as_str()),
                        _ => None,
                    };
                    self.entry_mut(*entry).note_write(text);
                    self.entry_mut(*entry).assigned = true;
                }
            });
        }
        self.add_task(ScriptTask::Code { statements, test }, code)
    }

    /// A count, a threshold or a time: a whole number, or `{entry}`.
    pub fn number(&mut self, name: &str, value: &SpannedText) -> Result<Number> {
        if let Binding::Entry(entry) = self.bind(name, value)? {
            self.need(entry, Type::Int, value);
            return self
                .add_task(ScriptTask::Count(entry), value)
                .map(Number::Script);
        }
        let number = value.trim();
        let constant = self.untyped.constants.get(number).copied();
        let fixed = number.parse().ok().or(constant).map(Number::Fixed);
        fixed.ok_or_else(|| {
            let message = format!("`{name}` must be a whole number, not {}", quoted(number));
            Diagnostic::error(&value.span, message).help(format!(
                "write `{name}=\"3\"`, up to 2147483647, or `{name}=\"{{entry}}\"`"
            ))
        })
    }

    /// A setting that must be known when the tree is built. `{entry}` stands for the entry's text,
    /// which is usually a literal of the subtree's port.
    pub fn setting(&mut self, name: &str, value: &SpannedText) -> Result<SpannedText> {
        let Binding::Entry(entry) = self.bind(name, value)? else {
            return Ok(value.clone());
        };
        self.settings.push((entry, value.clone()));
        Ok(value.respelt(self.text_of_setting(entry, value)?))
    }

    fn text_of_setting(&self, entry: EntryId, value: &SpannedText) -> Result<&str> {
        let entry = &self.untyped.entries[entry.index()];
        entry.only_text().ok_or_else(|| {
            let name = quoted(&entry.name);
            let message = format!("this stands for the text in {name}, which is not known when the tree is built");
            Diagnostic::error(&value.span, message)
                .help("write the name or the value itself, with no braces, or give it as a literal on the `SubTree`")
        })
    }

    /// The node for `SetBlackboard`.
    pub fn set_blackboard(&mut self, key: &SpannedText, value: &SpannedText) -> Result<Node> {
        let key = self.setting("output_key", key)?;
        let to = self.key("output_key", &key)?;
        let from = self.bind("value", value)?;
        let (node, text): (fn(ScriptId) -> Node, _) = match &from {
            Binding::Literal(text) => (Node::Script, Some(text.as_str())),
            Binding::Entry(_) => (Node::ScriptCondition, None),
        };
        self.entry_mut(to).note_write(text);
        self.add_task(ScriptTask::Set { to, from }, value).map(node)
    }

    /// The node for `UnsetBlackboard`, which follows no remapping.
    pub fn unset_blackboard(&mut self, key: &SpannedText) -> Result<Node> {
        let key = &self.setting("key", key)?;
        let name = key_name("key", key)?;
        let (owner, own_name, _) = self.scopes.find(self.scope, name);
        let entry = (owner == self.scope && own_name == name)
            .then(|| self.resolve(name, key.into()))
            .transpose()?;
        if let Some(entry) = entry {
            self.entry_mut(entry).can_be_unset = true;
        }
        self.add_task(ScriptTask::Unset(entry), key)
            .map(Node::Script)
    }

    /// The test of `WasEntryUpdated`, `SkipUnlessUpdated` and `WaitValueUpdate`.
    pub fn updated(&mut self, origin: &SpannedText) -> Result<ScriptId> {
        let entry = self.key("entry", origin)?;
        self.entry_mut(entry).watched = true;
        let seen = self.add_memory(Type::Int, origin)?;
        self.add_task(ScriptTask::Updated { entry, seen }, origin)
    }

    /// The choice of a `Switch`: the position of the first matching case, or else of the last child.
    pub fn switch(
        &mut self,
        variable: &SpannedText,
        cases: &[&SpannedText],
        as_texts: bool,
    ) -> Result<ScriptId> {
        let task = ScriptTask::Switch {
            as_texts,
            variable: self.bind("variable", variable)?,
            cases: (cases.iter().zip(1..))
                .map(|(&case, number)| self.bind(&format!("case_{number}"), case))
                .collect::<Result<_, _>>()?,
        };
        self.add_task(task, variable)
    }

    /// The test of version 3's `BlackboardCheckInt` and its kin.
    pub fn check_equal(
        &mut self,
        stored: Type,
        a: &SpannedText,
        b: &SpannedText,
    ) -> Result<ScriptId> {
        let sides = [self.bind("value_A", a)?, self.bind("value_B", b)?];
        self.add_task(ScriptTask::Check { sides, stored }, a)
    }

    /// The `start` and `pop` scripts of a loop over items of the given type.
    pub fn queue(
        &mut self,
        item: Type,
        queue: &SpannedText,
        value: &SpannedText,
    ) -> Result<(ScriptId, ScriptId)> {
        let origin = queue;
        self.spend(queue)?;
        let items = self.bind("queue", queue)?;
        let rest = match items {
            Binding::Literal(_) => self.add_memory(Type::Int, origin)?,
            Binding::Entry(entry) => {
                self.need(entry, Type::Text, origin);
                self.add_memory(Type::Text, origin)?
            }
        };
        let value = Some(value).filter(|value| !value.trim().is_empty());
        let value = value.map(|key| self.key("value", key)).transpose()?;
        if let Some(value) = value {
            self.entry_mut(value).note_write(None);
        }
        let queue = LoopQueue { items, rest };
        let start = self.add_task(ScriptTask::StartQueue(queue.clone()), origin)?;
        let pop = self.add_task(ScriptTask::PopQueue { queue, item, value }, origin)?;
        Ok((start, pop))
    }

    /// Types and compiles everything. `graph` says when each script runs.
    pub fn finish(self, graph: &Graph) -> Result<Program> {
        for (entry, value) in &self.settings {
            // A later node may have written it.
            self.text_of_setting(*entry, value)?;
        }
        for entry in &self.untyped.entries {
            if let Some(given) = &entry.given
                && let Some(clash) = given.clash
            {
                let (one, other) = (describe(given.stored), describe(clash));
                let name = quoted(&entry.name);
                let error = Diagnostic::without_span(format!(
                    "the entry {name} is given {one} and {other}"
                ));
                return Err(error.help("an entry keeps one type: use two entries"));
            }
        }
        Program::compile(self.untyped, self.purpose, graph)
    }

    fn bind(&mut self, port: &str, value: &SpannedText) -> Result<Binding> {
        Ok(match entry_name(port, value) {
            Some(name) => Binding::Entry(self.resolve(name, value.into())?),
            None => Binding::Literal(value.to_string()),
        })
    }

    /// The entry that a port names, with or without braces.
    fn key(&mut self, port: &str, key: &SpannedText) -> Result<EntryId> {
        self.resolve(key_name(port, key)?, key.into())
    }

    fn resolve(&mut self, name: &str, site: LazySpan) -> Result<EntryId> {
        let (owner, name, found) = self.scopes.find(self.scope, name);
        if let Some(entry) = found {
            self.entry_mut(entry).site.get_or_insert(site);
            return Ok(entry);
        }
        let name = name.to_owned();
        let entry = self.add_entry(&name, site)?;
        self.entry_mut(entry).root = owner == ScopeId::ROOT;
        self.scopes.define(owner, &name, NameTarget::Own(entry));
        Ok(entry)
    }

    fn entry_mut(&mut self, entry: EntryId) -> &mut UntypedEntry {
        &mut self.untyped.entries[entry.index()]
    }

    fn need(&mut self, entry: EntryId, stored: Type, origin: &SpannedText) {
        self.entry_mut(entry)
            .needed
            .get_or_insert((stored, origin.span.clone()));
    }

    fn add_entry(&mut self, name: &str, site: LazySpan) -> Result<EntryId> {
        let id = next_id(self.untyped.entries.len(), "entries", &site)?;
        self.untyped.entries.push(UntypedEntry {
            name: name.into(),
            site: Some(site),
            ..UntypedEntry::default()
        });
        Ok(EntryId(id))
    }

    /// A nameless entry in which a node keeps something between ticks.
    fn add_memory(&mut self, stored: Type, origin: &SpannedText) -> Result<EntryId> {
        let entry = self.add_entry("", origin.into())?;
        self.need(entry, stored, origin);
        Ok(entry)
    }

    fn add_task(&mut self, task: ScriptTask, origin: &SpannedText) -> Result<ScriptId> {
        let id = next_id(self.untyped.tasks.len(), "scripts", &origin.into())?;
        self.untyped.tasks.push((task, origin.clone()));
        Ok(ScriptId(id))
    }

    fn spend(&mut self, text: &SpannedText) -> Result<()> {
        // A script that is too long by itself gets the parser's more exact message.
        self.script_bytes += text.len().min(MAX_TOTAL_BYTES / 2);
        if self.script_bytes > MAX_TOTAL_BYTES {
            let message = format!("the tree has more than {MAX_TOTAL_BYTES} bytes of scripts");
            let error = Diagnostic::error(&text.span_of(0..0), message);
            return Err(error.help("each use of a subtree counts: move some work into leaves"));
        }
        Ok(())
    }
}

/// Editors save a port that the user left open in these two ways.
fn is_unconnected(value: &str) -> bool {
    matches!(value.trim(), "" | "{}")
}

fn key_name<'a>(port: &'a str, key: &'a SpannedText) -> Result<&'a str> {
    match entry_name(port, key).unwrap_or(key.trim()) {
        name if is_unconnected(name) => Err(Diagnostic::error(
            &key.span,
            format!("`{port}` names no entry"),
        )
        .help(format!("write `{port}=\"speed\"`"))),
        name => Ok(name),
    }
}

fn next_id(count: usize, what: &str, site: &LazySpan) -> Result<u16> {
    let id = u16::try_from(count).ok().filter(|&id| id < u16::MAX);
    id.ok_or_else(|| {
        let message = format!("the tree has more than {} {what}", u16::MAX);
        Diagnostic::error(&site.span(), message)
            .help("each use of a subtree counts: split the tree")
    })
}
