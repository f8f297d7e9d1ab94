//! A scenario that is ready to run.

use sha2::{Digest, Sha256};
use tickbench_reports::Engine;
use tickbench_scenario::{self as file, EngineChoice, ScenarioTree, TomlFile, TreeScenario};
use ticktree_xml::Options;

use super::names::NameCheck;
use super::stand_ins::StandInTree;
use crate::image_builder::ImageNeeds;
use crate::tree::{LoadedTree, UpdateFile};
use crate::{Error, Exit, OrExit};

/// A scenario with its tree loaded and, if that is XML, its names checked.
pub struct LoadedScenario {
    pub(super) source: TomlFile,
    pub(super) scenario: TreeScenario,
    /// `None` for a tree in the firmware.
    tree: Option<StandInTree>,
    pub(super) update: Option<UpdateFile>,
    /// The form that the command line asks for, whatever the file says.
    pub(super) only: Option<Engine>,
}

impl LoadedScenario {
    /// Loads the scenario's tree, to run in the form `only` if that is given.
    pub fn new(
        source: TomlFile,
        scenario: TreeScenario,
        options: &Options,
        only: Option<Engine>,
    ) -> Result<Self, Error> {
        let loaded = Self {
            tree: StandInTree::load(&source, &scenario, options)?,
            update: read_update(&source, &scenario, options)?,
            source,
            scenario,
            only,
        };
        if let Some(tree) = &loaded.tree {
            let check = NameCheck::new(&loaded.source, &loaded.scenario, tree.traced.names());
            check
                .for_stand_ins(tree.traced.definition())
                .or_exit(Exit::BadInput)?;
            if loaded.engines().contains(&Engine::Compiled) {
                tree.shipped.generated()?;
            }
        }
        Ok(loaded)
    }

    /// Its name in results.
    pub fn name(&self) -> &str {
        &self.scenario.name
    }

    /// The name of its tree, if that is one of the firmware's own.
    pub fn firmware_tree(&self) -> Option<&str> {
        match &self.scenario.tree {
            ScenarioTree::Firmware(name) => Some(name),
            _ => None,
        }
    }

    /// Whether it replaces that tree with a table.
    pub fn is_update(&self) -> bool {
        self.update.is_some()
    }

    /// An error that points at the name of its tree.
    pub fn tree_problem(&self, cause: &str, help: &str) -> Error {
        let (ScenarioTree::File(tree) | ScenarioTree::Inline(tree) | ScenarioTree::Firmware(tree)) =
            &self.scenario.tree;
        Error::bad_input(self.source.problem(tree.span(), cause, help))
    }

    /// Its tree as a build would make it, unless that is the firmware's own.
    pub fn shipped(&self) -> Option<&LoadedTree> {
        self.tree.as_ref().map(|tree| &tree.shipped)
    }

    /// The same tree as its steps are taken on it.
    pub fn traced(&self) -> Option<&LoadedTree> {
        self.tree.as_ref().map(|tree| &tree.traced)
    }

    /// What is doubtful in the way that it uses its tree.
    pub fn warnings(&self) -> &[String] {
        self.tree.as_ref().map_or(&[], |tree| &tree.warnings)
    }

    /// Its name among the histories of its tree.
    pub fn history_name(&self) -> String {
        format!("scenario {}", self.name())
    }

    /// The same for two scenarios that do the same to their tree, whatever they expect of it.
    pub fn history_id(&self) -> String {
        let mut digest = Sha256::new();
        let actions = self.scenario.steps.iter().map(|step| Some(step.action));
        for (changes, action) in self
            .scenario
            .changes()
            .zip([None].into_iter().chain(actions))
        {
            for (name, answers) in &changes.leaves {
                digest.update(format!("{:?}{:?}", name.as_str(), answers.0));
            }
            for values in [&changes.context, &changes.blackboard] {
                for (name, value) in values {
                    digest.update(format!("{:?}{value}", name.as_str()));
                }
                digest.update(";");
            }
            digest.update(format!("{action:?}"));
        }
        format!("{:.16x}", digest.finalize())
    }

    /// What an image of ours must hold to run it.
    pub fn needs(&self) -> ImageNeeds<'_> {
        let is_compiled = self.engines().contains(&Engine::Compiled);
        ImageNeeds {
            traced: self.traced().filter(|_| is_compiled),
            counted: self.shipped().filter(|_| is_compiled && self.has_budget()),
            tables: self.tree.is_some() && self.engines().contains(&Engine::Table),
            ..ImageNeeds::default()
        }
    }

    /// Whether its ticks are counted as well as traced.
    pub fn has_budget(&self) -> bool {
        self.scenario.budget != file::ScenarioBudget::default()
    }

    /// The forms that it asks for.
    pub(super) fn engines(&self) -> &'static [Engine] {
        let asked = match self.only {
            Some(Engine::Table) => Some(EngineChoice::Table),
            Some(_) => Some(EngineChoice::Compiled),
            None => self.scenario.engine.as_deref().copied(),
        };
        match (asked, &self.tree) {
            (Some(EngineChoice::Table), _) | (None, Some(_)) => &[Engine::Table],
            (Some(EngineChoice::Compiled), _) => &[Engine::Compiled],
            (Some(EngineChoice::Both), _) | (None, None) => &[Engine::Compiled, Engine::Table],
        }
    }
}

fn read_update(
    source: &TomlFile,
    scenario: &TreeScenario,
    options: &Options,
) -> Result<Option<UpdateFile>, Error> {
    let Some(name) = &scenario.update else {
        return Ok(None);
    };
    let path = source.resolve(name);
    let bytes = std::fs::read(&path).map_err(|error| {
        let cause = format!("cannot read {}: {error}", path.display());
        Error::bad_input(source.problem(
            name.span(),
            &cause,
            "the path is relative to the scenario",
        ))
    })?;
    let tree = scenario.tree_id.as_ref().map(|id| id.to_string());
    Ok(Some(match file::is_xml(name) {
        true => UpdateFile::Xml(
            path,
            Box::new(Options {
                tree,
                ..options.clone()
            }),
        ),
        false => UpdateFile::Table(bytes),
    }))
}
