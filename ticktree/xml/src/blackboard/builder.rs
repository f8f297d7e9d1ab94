//! What a loader calls while it expands a tree.

use std::collections::BTreeMap;

use ticktree_core::script::{EntryId, Type};
use ticktree_core::{Node, Number, ScriptId};

use crate::blackboard::constant::describe;
use crate::blackboard::draft::{Draft, DraftEntry, Job, Queue};
use crate::blackboard::error::{Site, quoted};
use crate::blackboard::parse::parse;
use crate::blackboard::scope::{Meaning, Scopes, entry_name};
use crate::blackboard::syntax::Term;
use crate::blackboard::{
    Attribute, Binding, Constant, Direction, Error, Origin, Outline, Outside, Port, PortType,
    Program, Purpose, Scope,
};

/// The most script text in one tree, counted once for each use of a subtree.
const MAX_TOTAL_BYTES: usize = 1 << 20;

/// Collects the entries and scripts of one tree.
///
/// Call it in tree order, since an entry takes the type of its first write.
#[derive(Clone, Debug)]
pub struct Builder {
    purpose: Purpose,
    constants: BTreeMap<String, i32>,
    scopes: Scopes,
    draft: Draft,
    script_bytes: usize,
}

impl Default for Builder {
    fn default() -> Self {
        Self::new(&Outside::default())
    }
}

impl Builder {
    /// A blackboard that holds the entries given from outside.
    pub fn new(outside: &Outside) -> Self {
        let mut scopes = Scopes::new();
        let mut draft = Draft::default();
        for ((name, given), id) in outside.entries.iter().zip(0..u16::MAX) {
            scopes.define(Scope::ROOT, name, Meaning::Own(EntryId(id)));
            draft.entries.push(DraftEntry {
                name: name.clone(),
                root: true,
                given: Some(given.clone()),
                ..DraftEntry::default()
            });
        }
        Self {
            purpose: outside.purpose,
            constants: outside.constants.clone(),
            scopes,
            draft,
            script_bytes: 0,
        }
    }

    /// Opens the scope of one use of a subtree. Each port is a literal, `{entry}` or `{=}`.
    pub fn subtree<'a>(
        &mut self,
        outer: Scope,
        autoremap: bool,
        ports: impl IntoIterator<Item = (&'a str, Attribute<'a>)>,
    ) -> Result<Scope, Error> {
        let scope = self.scopes.open(outer, autoremap);
        for (name, value) in ports {
            let meaning = match entry_name(name, value.text) {
                Some(outer_name) => Meaning::Outer(outer_name.into()),
                None => {
                    let entry = self.add_entry(name, value.origin.into())?;
                    self.entry_mut(entry).literal = Some(value.text.into());
                    Meaning::Own(entry)
                }
            };
            self.scopes.define(scope, name, meaning);
        }
        Ok(scope)
    }

    /// Connects a port of the user's own node. `declared` is its type in a `TreeNodesModel`.
    pub fn port(
        &mut self,
        scope: Scope,
        name: &str,
        value: Attribute<'_>,
        direction: Direction,
        declared: Option<&str>,
    ) -> Result<Port, Error> {
        let binding = match (self.bind(scope, name, value)?, direction) {
            // BehaviorTree.CPP 3 takes an output's bare value for the entry's name.
            (Binding::Literal(key), Direction::Output) if !key.trim().is_empty() => {
                Binding::Entry(self.key(scope, name, value)?)
            }
            (binding, _) => binding,
        };
        let port = Port {
            name: name.into(),
            direction,
            declared: declared.and_then(PortType::parse),
            binding,
            origin: value.origin,
        };
        if let Binding::Entry(entry) = port.binding {
            self.connect(entry, &port)?;
        }
        Ok(port)
    }

    fn connect(&mut self, entry: EntryId, port: &Port) -> Result<(), Error> {
        let entry = self.entry_mut(entry);
        entry.on_port = true;
        entry.leaf_writes |= match port.direction {
            Direction::Input => false,
            Direction::Undeclared => entry.literal.is_none(),
            Direction::Output | Direction::InOut => true,
        };
        let Some(here) = &port.declared else {
            return Ok(());
        };
        let (first, first_origin) = entry.declared.get_or_insert((here.clone(), port.origin));
        // Any input can be read from a text, as it can from a literal.
        if first.agrees_with(here)
            || first.stored == Type::Text && port.direction == Direction::Input
        {
            return Ok(());
        }
        let message = format!("the entry {} has two types", quoted(&entry.name));
        Err(Error::new(message)
            .at(port.origin, format!("{} here", quoted(&here.name)))
            .at(*first_origin, format!("{} here", quoted(&first.name)))
            .help("give the ports one type in the `TreeNodesModel`, or use two entries"))
    }

    /// A script whose truth counts: a pre-condition, a `ScriptCondition` or a `Precondition`.
    pub fn test(&mut self, scope: Scope, code: Attribute<'_>) -> Result<ScriptId, Error> {
        self.code(scope, code, true)
    }

    /// A script that runs for its assignments: a `Script` or a post-condition. It may be empty.
    pub fn effect(&mut self, scope: Scope, code: Attribute<'_>) -> Result<ScriptId, Error> {
        if code.text.trim().is_empty() {
            let (statements, test) = (Vec::new(), false);
            return self.add_job(Job::Code { statements, test }, code.origin);
        }
        self.code(scope, code, false)
    }

    fn code(&mut self, scope: Scope, code: Attribute<'_>, test: bool) -> Result<ScriptId, Error> {
        self.spend(code)?;
        let statements = parse(code, &mut |name, site| match self.constants.get(name) {
            Some(&value) => Ok(Term::Literal(Constant::Int(value))),
            None => self.resolve(scope, name, site).map(Term::Entry),
        })?;
        for statement in &statements {
            statement.walk(&mut |part| {
                if let Term::Assign(entry, ..) = part.term {
                    self.entry_mut(entry).tree_writes = true;
                }
            });
        }
        self.add_job(Job::Code { statements, test }, code.origin)
    }

    /// A count, a threshold or a time: a whole number, or `{entry}`.
    pub fn number(
        &mut self,
        scope: Scope,
        name: &str,
        value: Attribute<'_>,
    ) -> Result<Number, Error> {
        if let Binding::Entry(entry) = self.bind(scope, name, value)? {
            self.need(entry, Type::Int, value.origin);
            return self
                .add_job(Job::Count(entry), value.origin)
                .map(Number::Script);
        }
        let number = value.text.trim();
        let constant = self.constants.get(number).copied();
        let fixed = number.parse().ok().or(constant).map(Number::Fixed);
        fixed.ok_or_else(|| {
            let message = format!("`{name}` must be a whole number, not {}", quoted(number));
            Error::new(message).at(value.origin, "").help(format!(
                "write `{name}=\"3\"`, up to 2147483647, or `{name}=\"{{entry}}\"`"
            ))
        })
    }

    /// The node for `SetBlackboard`.
    pub fn set_blackboard(
        &mut self,
        scope: Scope,
        key: Attribute<'_>,
        value: Attribute<'_>,
    ) -> Result<Node, Error> {
        let to = self.key(scope, "output_key", key)?;
        self.entry_mut(to).tree_writes = true;
        let from = self.bind(scope, "value", value)?;
        let node = match from {
            Binding::Literal(_) => Node::Script,
            Binding::Entry(_) => Node::ScriptCondition,
        };
        self.add_job(Job::Set { to, from }, value.origin).map(node)
    }

    /// The node for `UnsetBlackboard`, which follows no remapping.
    pub fn unset_blackboard(&mut self, scope: Scope, key: Attribute<'_>) -> Result<Node, Error> {
        let name = key_name("key", key)?;
        let (owner, own_name, _) = self.scopes.find(scope, name);
        let entry = (owner == scope && own_name == name)
            .then(|| self.resolve(scope, name, key.origin.into()))
            .transpose()?;
        if let Some(entry) = entry {
            self.entry_mut(entry).can_be_unset = true;
        }
        self.add_job(Job::Unset(entry), key.origin)
            .map(Node::Script)
    }

    /// The test of `WasEntryUpdated`, `SkipUnlessUpdated` and `WaitValueUpdate`.
    pub fn updated(&mut self, scope: Scope, entry: Attribute<'_>) -> Result<ScriptId, Error> {
        let origin = entry.origin;
        let entry = self.key(scope, "entry", entry)?;
        self.entry_mut(entry).watched = true;
        let seen = self.add_memory(Type::Int, origin)?;
        self.add_job(Job::Updated { entry, seen }, origin)
    }

    /// The choice of a `Switch`: the position of the first matching case, or else of the last child.
    pub fn switch(
        &mut self,
        scope: Scope,
        variable: Attribute<'_>,
        cases: &[Attribute<'_>],
    ) -> Result<ScriptId, Error> {
        let job = Job::Switch {
            variable: self.bind(scope, "variable", variable)?,
            cases: (cases.iter().zip(1..))
                .map(|(&case, number)| self.bind(scope, &format!("case_{number}"), case))
                .collect::<Result<_, _>>()?,
        };
        self.add_job(job, variable.origin)
    }

    /// The test of version 3's `BlackboardCheckInt` and its kin.
    pub fn check_equal(
        &mut self,
        scope: Scope,
        stored: Type,
        a: Attribute<'_>,
        b: Attribute<'_>,
    ) -> Result<ScriptId, Error> {
        let sides = [
            self.bind(scope, "value_A", a)?,
            self.bind(scope, "value_B", b)?,
        ];
        self.add_job(Job::Check { sides, stored }, a.origin)
    }

    /// The `start` and `pop` scripts of a loop over items of the given type.
    pub fn queue(
        &mut self,
        scope: Scope,
        item: Type,
        queue: Attribute<'_>,
        value: Option<Attribute<'_>>,
    ) -> Result<(ScriptId, ScriptId), Error> {
        let origin = queue.origin;
        self.spend(queue)?;
        let items = self.bind(scope, "queue", queue)?;
        let rest = match items {
            Binding::Literal(_) => self.add_memory(Type::Int, origin)?,
            Binding::Entry(entry) => {
                self.need(entry, Type::Text, origin);
                self.add_memory(Type::Text, origin)?
            }
        };
        let value = value.filter(|value| !value.text.trim().is_empty());
        let value = value.map(|key| self.key(scope, "value", key)).transpose()?;
        if let Some(value) = value {
            self.entry_mut(value).tree_writes = true;
        }
        let queue = Queue { items, rest };
        let start = self.add_job(Job::StartQueue(queue.clone()), origin)?;
        let pop = self.add_job(Job::PopQueue { queue, item, value }, origin)?;
        Ok((start, pop))
    }

    /// Types and compiles everything. `tree` holds the nodes by `NodeId`, with the root first.
    pub fn finish(self, tree: &[Outline<'_>]) -> Result<Program, Error> {
        for entry in &self.draft.entries {
            if let Some(given) = &entry.given
                && let Some(clash) = given.clash
            {
                let (one, other) = (describe(given.stored), describe(clash));
                let name = quoted(&entry.name);
                let error = Error::new(format!("the entry {name} is given {one} and {other}"));
                return Err(error.help("an entry keeps one type: use two entries"));
            }
        }
        Program::compile(&self.draft, self.purpose, tree)
    }

    fn bind(&mut self, scope: Scope, port: &str, value: Attribute<'_>) -> Result<Binding, Error> {
        Ok(match entry_name(port, value.text) {
            Some(name) => Binding::Entry(self.resolve(scope, name, value.origin.into())?),
            None => Binding::Literal(value.text.into()),
        })
    }

    /// The entry that a port names, with or without braces.
    fn key(&mut self, scope: Scope, port: &str, key: Attribute<'_>) -> Result<EntryId, Error> {
        self.resolve(scope, key_name(port, key)?, key.origin.into())
    }

    fn resolve(&mut self, scope: Scope, name: &str, site: Site) -> Result<EntryId, Error> {
        let (owner, name, found) = self.scopes.find(scope, name);
        if let Some(entry) = found {
            self.entry_mut(entry).site.get_or_insert(site);
            return Ok(entry);
        }
        let name = name.to_owned();
        let entry = self.add_entry(&name, site)?;
        self.entry_mut(entry).root = owner == Scope::ROOT;
        self.scopes.define(owner, &name, Meaning::Own(entry));
        Ok(entry)
    }

    fn entry_mut(&mut self, entry: EntryId) -> &mut DraftEntry {
        &mut self.draft.entries[entry.index()]
    }

    fn need(&mut self, entry: EntryId, stored: Type, origin: Origin) {
        self.entry_mut(entry).needed.get_or_insert((stored, origin));
    }

    fn add_entry(&mut self, name: &str, site: Site) -> Result<EntryId, Error> {
        let id = next_id(self.draft.entries.len(), "entries", &site)?;
        self.draft.entries.push(DraftEntry {
            name: name.into(),
            site: Some(site),
            ..DraftEntry::default()
        });
        Ok(EntryId(id))
    }

    /// A nameless entry in which a node keeps something between ticks.
    fn add_memory(&mut self, stored: Type, origin: Origin) -> Result<EntryId, Error> {
        let entry = self.add_entry("", origin.into())?;
        self.need(entry, stored, origin);
        Ok(entry)
    }

    fn add_job(&mut self, job: Job, origin: Origin) -> Result<ScriptId, Error> {
        let id = next_id(self.draft.jobs.len(), "scripts", &origin.into())?;
        self.draft.jobs.push((job, origin));
        Ok(ScriptId(id))
    }

    fn spend(&mut self, text: Attribute<'_>) -> Result<(), Error> {
        // A script that is too long by itself gets the parser's more exact message.
        self.script_bytes += text.text.len().min(MAX_TOTAL_BYTES / 2);
        if self.script_bytes > MAX_TOTAL_BYTES {
            let message = format!("the tree has more than {MAX_TOTAL_BYTES} bytes of scripts");
            let error = Error::new(message).at_site(&Site::within(text.origin, &(0..0)), "");
            return Err(error.help("each use of a subtree counts: move some work into leaves"));
        }
        Ok(())
    }
}

fn key_name<'a>(port: &'a str, key: Attribute<'a>) -> Result<&'a str, Error> {
    match entry_name(port, key.text).unwrap_or(key.text.trim()) {
        "" | "{}" => Err(Error::new(format!("`{port}` names no entry"))
            .at(key.origin, "")
            .help(format!("write `{port}=\"speed\"`"))),
        name => Ok(name),
    }
}

fn next_id(count: usize, what: &str, site: &Site) -> Result<u16, Error> {
    let id = u16::try_from(count).ok().filter(|&id| id < u16::MAX);
    id.ok_or_else(|| {
        Error::new(format!("the tree has more than {} {what}", u16::MAX))
            .at_site(site, "")
            .help("each use of a subtree counts: split the tree")
    })
}
