//! Loads the tree of a scenario that names XML.
//!
//! The tree gets the types that a build would give it. A scenario changes one only by writing a
//! value that the entry cannot hold, and that is a warning: firmware would need a `declare`.

use std::collections::BTreeSet;

use tickbench_scenario::{ScenarioTree, TomlFile, TreeScenario};
use ticktree_xml::blackboard::{Constant, LeafPorts, Purpose, Type};
use ticktree_xml::{Definition, Options, printable};

use crate::tree::{self, LoadedTree};
use crate::{Error, Exit, OrExit};

/// A scenario's tree, whose leaves are stand-ins.
pub struct StandInTree {
    /// For behaviour. It is `shipped` with a flag on each root entry, so that an expectation can
    /// tell an entry with no value from one that holds zero.
    pub traced: LoadedTree,
    /// For cost: the program that a build makes.
    pub shipped: LoadedTree,
    /// What the scenario changes about that program, or asks for in vain.
    pub warnings: Vec<String>,
}

impl StandInTree {
    /// `None` for a tree in the firmware. The scenario's own settings go before those of `options`.
    pub fn load(
        source: &TomlFile,
        scenario: &TreeScenario,
        options: &Options,
    ) -> Result<Option<Self>, Error> {
        let mut options = tree::as_shipped(options.clone());
        options.outside.leaf_ports = LeafPorts::StoodIn;
        for (name, &value) in &scenario.constants {
            options.outside.constant(name, value);
        }
        if let Some(id) = &scenario.tree_id {
            options.tree = Some(id.to_string());
        }
        let own_stand_ins = tree::substitutions(source, &scenario.stand_ins)?;
        options.substitutions.splice(0..0, own_stand_ins);
        let Some(mut shipped) = read(source, scenario, &options)? else {
            return Ok(None);
        };

        let writes: Vec<(&str, Constant)> = scenario
            .changes()
            .flat_map(|changes| &changes.blackboard)
            .map(|(name, value)| (name.as_str(), value.as_script().into()))
            .collect();
        let (mut declared, mut warnings) = (BTreeSet::new(), Vec::new());
        // One entry's type can change another's, so each is tried on the tree as it then is.
        while let Some((name, value, stored)) = writes.iter().find_map(|(name, value)| {
            let program = shipped.blackboard();
            let entry = program.find(name).filter(|_| !declared.contains(name))?;
            (!program.accepts(entry, value)).then_some((*name, value, entry.stored))
        }) {
            if stored != Type::Opaque {
                warnings.push(format!(
                    "a build keeps `{}` in a way that cannot hold {value}, so the scenario runs the \
                     tree as if the build script declared it as Type::{:?}",
                    printable(name),
                    value.stored()
                ));
            }
            declared.insert(name);
            for (_, value) in writes.iter().filter(|write| write.0 == name) {
                options.outside.allow(name, value);
            }
            shipped = read(source, scenario, &options)?.expect("it was read before");
        }

        for (name, value) in scenario.changes().flat_map(|changes| &changes.blackboard) {
            let number = shipped.blackboard().find(name).and_then(|it| it.number);
            if let Some(number) = number.filter(|it| it.fit(value.as_script()).is_err()) {
                let cause = format!(
                    "the tree's ports make this entry a `{}`, which cannot hold {value}",
                    number.name()
                );
                let help = "change the value, or the type in the `TreeNodesModel`";
                return Err(Error::bad_input(source.problem(name.span(), &cause, help)));
            }
        }

        let is_used = |theirs: &&String| shipped.substituted().iter().any(|it| it.0 == **theirs);
        for theirs in scenario.stand_ins.keys().filter(|it| !is_used(it)) {
            let theirs = printable(theirs);
            warnings.push(format!(
                "[as] names `{theirs}`, and the tree has no such node"
            ));
        }
        shipped.require_wrap_choice().or_exit(Exit::BadInput)?;
        options.outside.purpose = Purpose::Test;
        let traced = read(source, scenario, &options)?.expect("it was read before");
        Ok(Some(Self {
            traced: LoadedTree::new(traced)?,
            shipped: LoadedTree::new(shipped)?,
            warnings,
        }))
    }
}

fn read(
    source: &TomlFile,
    scenario: &TreeScenario,
    options: &Options,
) -> Result<Option<Definition>, Error> {
    let definition = match &scenario.tree {
        ScenarioTree::Firmware(_) => return Ok(None),
        ScenarioTree::File(file) => {
            let path = source.resolve(file);
            if !path.is_file() {
                let cause = format!("there is no file {}", path.display());
                let help = "the path is relative to the scenario";
                return Err(Error::bad_input(source.problem(file.span(), &cause, help)));
            }
            Definition::load(path, options)
        }
        ScenarioTree::Inline(xml) => {
            // Blank lines in front make the XML's line numbers those of the scenario.
            let span = xml.span();
            let first_line = source
                .line(&(span.end..span.end))
                .saturating_sub(xml.matches('\n').count());
            let is_declared = xml.trim_start().starts_with("<?xml");
            let padding = "\n".repeat(if is_declared {
                0
            } else {
                first_line.saturating_sub(1)
            });
            Definition::parse_as(&format!("{padding}{xml}"), source.path(), options)
        }
    };
    definition.map(Some).or_exit(Exit::BadInput)
}
