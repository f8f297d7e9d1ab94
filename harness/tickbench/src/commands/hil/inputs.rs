//! Decides what `hil` runs, from its paths, its flags and the project file.

use tickbench_reports::{Engine, Warning};

use super::Args;
use crate::Error;
use crate::image_builder::OwnImage;
use crate::suite::{self, Filters, ItemWork, LoadedProject, RunPlan, SuiteItem};
use crate::tree::TreeFiles;

/// The plan, the project file if there is one, and what was passed over in the search for scenarios.
pub fn load(args: &Args) -> Result<(RunPlan, Option<LoadedProject>, Vec<Warning>), Error> {
    let mut paths = args.paths.clone();
    let project = LoadedProject::find(&mut paths)?;
    let mut options = args.tree.options();
    let mut own_image = args.elf.clone().map(OwnImage::Elf);
    let mut tree_files = TreeFiles::default();
    let only = args.engine;
    let random = args.random.batches(&args.out);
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
    suite.extend(random.into_iter().map(SuiteItem::random));
    match &own_image {
        Some(OwnImage::Elf(_)) if args.offsets > 1 => {
            return Err(Error::bad_input(
                "--offsets links the firmware again, which needs `firmware` in place of `elf` in the project file",
            ));
        }
        Some(_) => suite.extend(measures_own_image.then(SuiteItem::registered)),
        None => suite.iter().try_for_each(refuse_firmware_tree)?,
    }
    let plan = RunPlan {
        suite,
        is_bundled,
        filters: Filters(args.filter.clone()),
        shard: args.shard,
        own_image,
        tree_files,
    };
    Ok((plan, project, warnings))
}

fn refuse_firmware_tree(item: &SuiteItem) -> Result<(), Error> {
    match &item.work {
        ItemWork::Scenario(scenario) if scenario.firmware_tree().is_some() => Err(scenario
            .tree_problem(
                "this names a tree in your firmware, and the run has no firmware of yours",
                "name an .xml file, run in the folder of your tickbench.toml, or give --elf",
            )),
        _ => Ok(()),
    }
}
