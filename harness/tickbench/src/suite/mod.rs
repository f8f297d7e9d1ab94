//! What a run is to do: every file is loaded and checked before the board is touched.

mod files;
mod item;
mod likeness;
mod plan;
mod project;
mod select;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tickbench_reports::{Engine, Warning};
use tickbench_scenario::TomlFile;
use ticktree_xml::{Definition, Options};

use crate::tree;
use crate::{Error, Exit, OrExit};

pub use item::{ItemWork, SuiteItem};
pub use plan::RunPlan;
pub use project::LoadedProject;
pub use select::ShardArg;
pub use tickbench_reports::Filters;

/// The suite that comes with Tickbench. Its scenarios run in the form `only`, if that is given.
pub fn bundled(only: Option<Engine>) -> Result<Vec<SuiteItem>, Error> {
    let options = Options::default();
    let mut items = Vec::new();
    for (path, text) in tickbench_scenario::bundled::scenarios() {
        let source = TomlFile::new(path, text);
        items.push(SuiteItem::scenario(source, None, &options, only)?);
    }
    for &ours in tickbench_scenario::bundled::TREES {
        let mut options = tree::as_shipped(options.clone());
        for &name in ours.counters {
            options.outside.start(name, 0.into());
        }
        let definition = Definition::parse(ours.xml, &options).or_exit(Exit::BadInput)?;
        items.push(SuiteItem::benchmark(ours.name, definition, Some(ours))?);
    }
    items.push(SuiteItem::registered());
    Ok(items)
}

/// The scenarios and trees that `paths` name. A file that is named twice is run once.
pub fn load(
    paths: &[PathBuf],
    options: &Options,
    only: Option<Engine>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<SuiteItem>, Error> {
    let found = files::find(paths)?;
    warnings.extend(found.warnings);
    let mut items = Vec::new();
    for path in found.scenarios {
        let source = TomlFile::read(&path).or_exit(Exit::BadInput)?;
        items.push(SuiteItem::scenario(source, Some(path), options, only)?);
    }
    if !found.trees.is_empty() {
        for definition in Definition::load_each(&found.trees, &tree::as_shipped(options.clone())) {
            let definition = definition.or_exit(Exit::BadInput)?;
            let stem = definition.path().file_stem().unwrap_or_default().to_owned();
            items.push(SuiteItem::benchmark(
                &stem.to_string_lossy(),
                definition,
                None,
            )?);
        }
    }
    refuse_namesakes(&items)?;
    for item in items.iter().filter(|_| only != Some(Engine::Table)) {
        if let ItemWork::Benchmark(benchmark) = &item.work {
            benchmark.tree.generated()?;
        }
    }
    Ok(items)
}

fn refuse_namesakes(items: &[SuiteItem]) -> Result<(), Error> {
    let mut seen = HashMap::new();
    for item in items {
        let file = item.file.as_deref().unwrap_or(Path::new("")).display();
        if let Some(other) = seen.insert((item.kind(), &item.name), file.to_string()) {
            let (kind, name) = (item.kind(), &item.name);
            return Err(Error::bad_input(format_args!(
                "{other} and {file} both give a {kind} called {name:?}, so their results could not \
                 be told apart; rename one, or run them one at a time"
            )));
        }
    }
    Ok(())
}
