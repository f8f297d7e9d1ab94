//! Decides what `hil` runs, from its paths, its flags and the project file.

use tickbench_reports::{Engine, Warning};

use super::Args;
use crate::run::Plan;
use crate::suite::{self, Filters, Item, OwnImage, Project, Shard, Work};
use crate::tree::TreeFiles;
use crate::{Error, output};

/// Everything that the command line names, loaded and checked.
pub struct Inputs {
    pub project: Option<Project>,
    pub suite: Vec<Item>,
    pub is_bundled: bool,
    pub own_image: Option<OwnImage>,
    tree_files: TreeFiles,
    pub filters: Filters,
    /// What was passed over in the search for scenarios.
    pub warnings: Vec<Warning>,
}

impl Inputs {
    pub fn load(args: &Args) -> Result<Self, Error> {
        let mut paths = args.paths.clone();
        let project = Project::find(&mut paths)?;
        let mut options = args.tree.options();
        let mut own_image = args.elf.clone().map(OwnImage::Elf);
        let mut tree_files = TreeFiles::default();
        let only = args.engine.map(Engine::from);
        let random = args.random.items(&args.out);
        let runs_usual_suite = paths.is_empty() && random.is_empty();
        let measures_own_image = runs_usual_suite || args.elf.is_some();
        if let Some(project) = &project {
            tree_files = project.tree_files(&options)?;
            project.extend(&mut options)?;
            if own_image.is_none() {
                own_image = project.image()?;
            }
            if runs_usual_suite {
                paths = project.suite()?;
            }
        }
        let is_bundled = runs_usual_suite && project.is_none() && own_image.is_none();
        let mut warnings = Vec::new();
        let mut suite = if is_bundled {
            suite::bundled(only)?
        } else {
            suite::load(&paths, &options, only, &mut warnings)?
        };
        if !random.is_empty() && only == Some(Engine::Compiled) {
            return Err(Error::bad_input(
                "--random sends its trees as tables, so it cannot go with --engine compiled",
            ));
        }
        suite.extend(random);
        match &own_image {
            Some(OwnImage::Elf(_)) if args.offsets > 1 => {
                return Err(Error::bad_input(
                    "--offsets links the firmware again, which needs `firmware` in place of `elf` in the project file",
                ));
            }
            Some(_) => suite.extend(measures_own_image.then(Item::registered)),
            None => suite.iter().try_for_each(refuse_firmware_tree)?,
        }
        let filters = Filters(args.filter.clone());
        Ok(Self {
            project,
            suite,
            is_bundled,
            own_image,
            tree_files,
            filters,
            warnings,
        })
    }

    /// Prints the warnings, where no report will.
    pub fn note_warnings(&self) {
        for Warning { about, message } in &self.warnings {
            output::note(ticktree_xml::printable(&format!(
                "warning: {about}: {message}"
            )));
        }
    }

    /// Only the image knows the names of what it registers, so that item is filtered later.
    pub fn filtered(&self) -> Vec<&Item> {
        let is_wanted =
            |item: &&Item| matches!(item.work, Work::Registered) || self.filters.allow(&item.name);
        self.suite.iter().filter(is_wanted).collect()
    }

    pub fn plan(&self, shard: Option<Shard>) -> Plan<'_> {
        let numbered = self.filtered().into_iter().enumerate();
        let chosen =
            numbered.filter(|&(position, _)| shard.is_none_or(|shard| shard.has(position)));
        Plan {
            suite: &self.suite,
            chosen: chosen.map(|it| it.1).collect(),
            filters: &self.filters,
            is_bundled: self.is_bundled,
            own_image: self.own_image.clone(),
            tree_files: &self.tree_files,
        }
    }
}

fn refuse_firmware_tree(item: &Item) -> Result<(), Error> {
    match &item.work {
        Work::Scenario(scenario) if scenario.firmware_tree().is_some() => Err(scenario
            .tree_problem(
                "this names a tree in your firmware, and the run has no firmware of yours",
                "name an .xml file, run in the folder of your tickbench.toml, or give --elf",
            )),
        _ => Ok(()),
    }
}
