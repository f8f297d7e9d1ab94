//! Checks every name in a scenario against its tree, before any step runs.

use tickbench_scenario::{Diagnostic, Located, TomlFile, TreeScenario, suggest};
use ticktree::Answer;
use ticktree_xml::{Definition, LeafKind};

use crate::tree::TreeNames;

/// A name in `expect.calls` that starts so is a halt.
pub const HALT: &str = "halt ";

/// A scenario, and the names that its tree has.
pub struct NameCheck<'a> {
    source: &'a TomlFile,
    scenario: &'a TreeScenario,
    names: &'a TreeNames,
}

impl<'a> NameCheck<'a> {
    pub fn new(source: &'a TomlFile, scenario: &'a TreeScenario, names: &'a TreeNames) -> Self {
        Self {
            source,
            scenario,
            names,
        }
    }

    /// For a tree from XML, whose leaves are stand-ins.
    pub fn for_stand_ins(&self, definition: &Definition) -> Result<(), Diagnostic> {
        for (name, answers) in self.scenario.changes().flat_map(|it| &it.leaves) {
            let Some(&leaf) = self.names.leaves_named(name).first() else {
                return self.unknown_leaf(name, name);
            };
            let is_condition = definition.leaf(leaf).kind == LeafKind::Condition;
            if is_condition && answers.0.contains(&Answer::Running) {
                let help = "a condition answers \"success\" or \"failure\"";
                return self.refuse(name, "a condition cannot be running", help);
            }
        }
        if let Some(name) = self.context_names().next() {
            let help = "use `leaves` or `blackboard`, or name a tree in your firmware";
            return self.refuse(name, "a tree from XML has no context", help);
        }
        self.calls_and_nodes()?;
        self.entries(true)
    }

    /// For a tree in the firmware.
    pub fn for_own_leaves(&self) -> Result<(), Diagnostic> {
        let (source, names) = (self.source, self.names);
        let mut scripted = self.scenario.changes().flat_map(|it| it.leaves.keys());
        if let Some(name) = scripted.next() {
            let help =
                "steer them with `context` values, or name the tree's .xml file to get stand-ins";
            return self.refuse(name, "the firmware's own leaves cannot be scripted", help);
        }
        if let Some(name) = self.context_names().find(|it| !names.context.contains(it)) {
            let cause = "the firmware's context has no value of this name";
            return Err(source.unknown(name, cause, names.context.iter().map(String::as_str)));
        }
        for step in &self.scenario.steps {
            let refuse = |cause, help| Err(source.problem(step.span.clone(), cause, help));
            if step.expect.calls.is_some() && names.leaf_names().next().is_none() {
                let help = "register it with traced leaves too, as `tickbench init` does";
                return refuse("the firmware does not report this tree's calls", help);
            }
            if step.expect.active.is_some() && names.nodes().is_empty() {
                let help = "register it with `.node_names(…)`";
                return refuse("the firmware does not name this tree's nodes", help);
            }
        }
        self.calls_and_nodes()?;
        self.entries(names.description.source.is_some())
    }

    fn calls_and_nodes(&self) -> Result<(), Diagnostic> {
        let (names, expectations) = (self.names, || self.scenario.expectations());
        for call in expectations().flat_map(|expect| expect.calls.iter().flatten()) {
            let leaf = call.strip_prefix(HALT).unwrap_or(call);
            if names.leaves_named(call).is_empty() && names.leaves_named(leaf).is_empty() {
                return self.unknown_leaf(call, leaf);
            }
        }
        let known = || (names.nodes().iter()).flat_map(|it| [&*it.name, &it.type_name]);
        for name in expectations().flat_map(|expect| expect.active.iter().flatten()) {
            if !known().any(|known| known == name.as_str()) {
                let cause = "the tree has no node of this name";
                return Err(self.source.unknown(name, cause, known()));
            }
        }
        Ok(())
    }

    fn entries(&self, is_from_file: bool) -> Result<(), Diagnostic> {
        let (scenario, names) = (self.scenario, self.names);
        let set = scenario.changes().flat_map(|it| it.blackboard.keys());
        let expected = scenario.expectations().flat_map(|it| it.blackboard.keys());
        let mut opaque = None;
        for name in set.chain(expected) {
            match names.entry(name) {
                None if !is_from_file => {
                    let help = "only a tree that is generated from a file has entries";
                    return self.refuse(name, "this tree's entries are not known", help);
                }
                None => {
                    let (cause, known) =
                        ("the tree has no entry of this name", names.root_entries());
                    return Err(self.source.unknown(name, cause, known.map(|it| it.1)));
                }
                Some(index)
                    if names.description.entries[usize::from(index)].type_name == "opaque" =>
                {
                    opaque = opaque.or(Some(name))
                }
                Some(_) => {}
            }
        }
        let help = "a scenario can set and expect only numbers and texts; use the context";
        opaque.map_or(Ok(()), |name| {
            self.refuse(name, "this entry has a type of your own", help)
        })
    }

    fn unknown_leaf(&self, written: &Located<String>, name: &str) -> Result<(), Diagnostic> {
        let help = match self.names.nodes().iter().find(|node| node.name == name) {
            Some(node) if !self.names.leaves_named(&node.type_name).is_empty() => {
                format!("a leaf goes by its ID: write `{}`", node.type_name)
            }
            _ => suggest(name, self.names.leaf_names()),
        };
        self.refuse(written, "the tree has no leaf of this name", &help)
    }

    fn context_names(&self) -> impl Iterator<Item = &Located<String>> {
        let set = self.scenario.changes().map(|it| &it.context);
        let expected = self.scenario.expectations().map(|it| &it.context);
        set.chain(expected).flat_map(|values| values.keys())
    }

    fn refuse(&self, name: &Located<String>, cause: &str, help: &str) -> Result<(), Diagnostic> {
        Err(self.source.problem(name.span(), cause, help))
    }
}
