//! A scenario that ticks a tree.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use tickbench_model::Value;

use crate::step::WrittenStep;
use crate::{
    Action, Answers, Changes, Diagnostic, Expect, Located, MAX_TICKS, ScenarioStep, TomlFile,
};

/// A scenario whose keys are sound. Its names have yet to be checked against its tree.
#[derive(Clone, Debug)]
pub struct TreeScenario {
    /// Its name in reports.
    pub name: String,
    /// The tree that it runs.
    pub tree: ScenarioTree,
    /// A tree file or a table, relative to the scenario, that takes the place of a firmware's tree.
    pub update: Option<Located<String>>,
    /// Which tree of an XML file to run.
    pub tree_id: Option<Located<String>>,
    /// Other people's control nodes, and the built-in node that stands in for each.
    pub stand_ins: BTreeMap<String, Located<String>>,
    /// Names that stand for numbers.
    pub constants: BTreeMap<Located<String>, i32>,
    /// The form to run. `None` leaves the choice to the runner.
    pub engine: Option<Located<EngineChoice>>,
    /// What is set before the first step.
    pub start: Changes,
    /// What the tree may cost.
    pub budget: ScenarioBudget,
    /// At least one step ticks.
    pub steps: Vec<ScenarioStep>,
}

/// Where a scenario's tree comes from.
#[derive(Clone, Debug)]
pub enum ScenarioTree {
    /// An XML file, relative to the scenario. Its leaves are stand-ins.
    File(Located<String>),
    /// XML in the scenario itself. Its leaves are stand-ins.
    Inline(Located<String>),
    /// A tree that the firmware has registered under this name, with its own leaves.
    Firmware(Located<String>),
}

/// The form in which a scenario's tree runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
#[schemars(rename = "Engine")]
pub enum EngineChoice {
    /// As a table. An XML tree then needs no build and no reflash.
    Table,
    /// As compiled Rust, which is how trees ship.
    Compiled,
    /// Once in each form.
    Both,
}

/// What the tree may cost. A run that breaks a budget exits 3.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "a [budget] table")]
#[schemars(rename = "Budget")]
pub struct ScenarioBudget {
    /// The most cycles that any tick of the scenario may take.
    pub cycles: Option<u64>,
    /// The most bytes that the tree may keep between ticks.
    pub ram_bytes: Option<u64>,
    /// The most bytes of stack that any tick, halt or reset may use.
    pub stack_bytes: Option<u64>,
}

/// A Tickbench scenario: a tree, what its leaves answer, and steps with expectations.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "TreeScenario")]
pub(crate) struct WrittenScenario {
    /// The version of this format: 1.
    #[serde(rename = "format")]
    _format: Option<u32>,
    /// The name in reports. The default is the file's name without `.toml`.
    name: Option<Located<String>>,
    /// What the scenario shows, for its readers.
    #[serde(rename = "description")]
    _description: Option<String>,
    /// An `.xml` file, relative to this one, or the name of a tree in the firmware.
    tree: Option<Located<String>>,
    /// The tree as BehaviorTree.CPP XML, in place of `tree`.
    xml: Option<Located<String>>,
    /// An `.xml` file or a table, relative to this one. It is sent to the firmware's tree before the
    /// first step, and runs on its real leaves.
    update: Option<Located<String>>,
    /// Which tree to run, if the XML has several.
    tree_id: Option<Located<String>>,
    /// Built-in nodes that stand in for other people's, such as `Theirs = "Sequence"`.
    #[serde(default, rename = "as")]
    #[schemars(!default)]
    stand_ins: BTreeMap<String, Located<String>>,
    /// Names that stand for numbers in an XML tree, as `Build::constant` gives them.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, i32>", !default)]
    constants: BTreeMap<Located<String>, i32>,
    /// The form to run. The default is `table` for XML, and every form that the firmware has.
    engine: Option<Located<EngineChoice>>,
    /// What each stand-in leaf answers. A leaf that is not listed succeeds.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Answers>", !default)]
    leaves: BTreeMap<Located<String>, Answers>,
    /// Values to write to the firmware's own context before the first step.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>", !default)]
    context: BTreeMap<Located<String>, Value>,
    /// Entries to write to the root blackboard before the first step.
    #[serde(default)]
    #[schemars(with = "BTreeMap<String, Value>", !default)]
    blackboard: BTreeMap<Located<String>, Value>,
    /// What the tree may cost.
    #[serde(default)]
    budget: ScenarioBudget,
    /// The steps, in order.
    #[serde(default, rename = "step", alias = "steps")]
    steps: Vec<WrittenStep>,
}

impl TreeScenario {
    pub(crate) fn parse(source: &TomlFile) -> Result<Self, Diagnostic> {
        let written: WrittenScenario = source.parse()?;
        let tree = tree_source(written.tree, written.xml, source)?;
        if let (ScenarioTree::File(_) | ScenarioTree::Inline(_), Some(update)) =
            (&tree, &written.update)
        {
            let help = "`update` runs on real leaves: let `tree` name a tree in your firmware";
            return Err(source.problem(update.span(), "the tree is not in the firmware", help));
        }
        if let (Some(_), Some(engine)) = (&written.update, &written.engine)
            && **engine != EngineChoice::Table
        {
            return Err(source.problem(
                engine.span(),
                "an update runs only as a table",
                "remove `engine`",
            ));
        }
        let updates_from_xml = written.update.as_ref().is_some_and(|file| is_xml(file));
        if let (ScenarioTree::Firmware(_), Some(id), false) =
            (&tree, &written.tree_id, updates_from_xml)
        {
            let help = "`tree_id` picks one tree of an XML file: remove it";
            return Err(source.problem(id.span(), "the tree is not XML", help));
        }
        if let (ScenarioTree::Firmware(_), Some(ours)) = (&tree, written.stand_ins.values().next())
        {
            let help = "the firmware's tree was built with its own nodes: remove `[as]`";
            return Err(source.problem(ours.span(), "the tree is not XML", help));
        }
        if let (ScenarioTree::Firmware(_), Some(name)) = (&tree, written.constants.keys().next()) {
            let help =
                "the firmware's tree has the constants of its build script: remove `[constants]`";
            return Err(source.problem(name.span(), "the tree is not XML", help));
        }
        let name = match written.name {
            Some(name) if name.trim().is_empty() => {
                let help = "remove the key to use the file's name";
                return Err(source.problem(name.span(), "the name is empty", help));
            }
            Some(name) => name.into_inner(),
            None => source.stem(),
        };
        let steps = written.steps.into_iter().map(|step| step.check(source));
        let scenario = Self {
            name,
            tree,
            update: written.update,
            tree_id: written.tree_id,
            stand_ins: written.stand_ins,
            constants: written.constants,
            engine: written.engine,
            start: Changes {
                leaves: written.leaves,
                context: written.context,
                blackboard: written.blackboard,
            },
            budget: written.budget,
            steps: steps.collect::<Result<_, _>>()?,
        };
        scenario.check_steps(source)?;
        Ok(scenario)
    }

    /// What is set before the first step, and then by each step.
    pub fn changes(&self) -> impl Iterator<Item = &Changes> {
        let later = self.steps.iter().map(|step| &step.changes);
        std::iter::once(&self.start).chain(later)
    }

    /// What each step expects.
    pub fn expectations(&self) -> impl Iterator<Item = &Expect> {
        self.steps.iter().map(|step| &step.expect)
    }

    /// Whether it checks anything besides its budgets.
    pub fn has_expectations(&self) -> bool {
        let waits = |step: &ScenarioStep| matches!(step.action, Action::TickUntil { .. });
        self.steps
            .iter()
            .any(|step| waits(step) || !step.expect.is_empty())
    }

    /// Refuses a scenario that would pass whatever the tree did, or that would run for too long.
    fn check_steps(&self, source: &TomlFile) -> Result<(), Diagnostic> {
        let mut ticks = 0;
        for step in &self.steps {
            ticks += step.action.max_ticks();
            if ticks > MAX_TICKS {
                let cause = format!("by this step the scenario may take over {MAX_TICKS} ticks");
                let help = "let time pass with `advance` or `every_ms`, or split the scenario";
                return Err(source.problem(step.span.clone(), &cause, help));
            }
        }
        if ticks == 0 {
            let help = "add a [[step]] table with `do = \"tick\"`";
            return Err(source.problem(0..0, "the scenario never ticks its tree", help));
        }
        if self.budget == ScenarioBudget::default() && !self.has_expectations() {
            let help = "add `expect.status = \"success\"` to a step, or a [budget]";
            let span = self.steps[0].span.clone();
            return Err(source.problem(span, "the scenario expects nothing", help));
        }
        Ok(())
    }
}

/// Whether a file's name says that it holds XML.
pub fn is_xml(name: &str) -> bool {
    name.to_lowercase().ends_with(".xml")
}

fn tree_source(
    tree: Option<Located<String>>,
    xml: Option<Located<String>>,
    source: &TomlFile,
) -> Result<ScenarioTree, Diagnostic> {
    let is_file = |name: &str| is_xml(name) || name.contains(['/', '\\']);
    match (tree, xml) {
        (Some(tree), None) if is_file(&tree) => Ok(ScenarioTree::File(tree)),
        (Some(tree), None) => Ok(ScenarioTree::Firmware(tree)),
        (None, Some(xml)) => Ok(ScenarioTree::Inline(xml)),
        (Some(tree), Some(_)) => {
            let help = "keep either `tree` or `xml`";
            Err(source.problem(tree.span(), "the scenario has two trees", help))
        }
        (None, None) => {
            let help = "add `tree = \"my_tree.xml\"` above the first table";
            Err(source.problem(0..0, "the scenario names no tree", help))
        }
    }
}
