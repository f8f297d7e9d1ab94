//! What a run is to do: every file is loaded and checked before the board is touched.

mod files;
mod likeness;
mod project;
mod select;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use tickbench_reports::{Engine, Warning};
use tickbench_scenario::{File, Source};
use ticktree_xml::{Definition, Options};

pub use project::{OwnImage, Project};
pub use select::Shard;
pub use tickbench_reports::Filters;

use crate::measure::Benchmark;
use crate::scenario::Prepared;
use crate::study::Study;
use crate::tree::{self, Tree};
use crate::{Error, Exit, OrExit};

/// One piece of a suite.
pub struct Item {
    /// Its name in results, and for filters.
    pub name: String,
    /// The file that it came from, unless it is bundled.
    pub file: Option<PathBuf>,
    /// What is to be done.
    pub work: Work,
}

/// The kinds of [`Item`].
pub enum Work {
    /// Run a scenario that ticks a tree.
    Scenario(Box<Prepared>),
    /// Run a scenario that commands a study.
    Study(Box<Study>),
    /// Measure a tree with the benchmark leaves.
    Benchmark(Box<Benchmark>),
    /// Measure whatever the image registers: a user's trees, and timed functions.
    Registered,
    /// Compare random trees with the reference model.
    Random(crate::random::Batch),
}

impl Item {
    /// The item that measures what an image registers.
    pub fn registered() -> Self {
        Self {
            name: Filters::IMAGE.into(),
            file: None,
            work: Work::Registered,
        }
    }

    /// What `--list` calls it. Names are unique within a kind.
    pub fn kind(&self) -> &'static str {
        match self.work {
            Work::Benchmark(_) => "tree",
            Work::Registered => "image",
            _ => "scenario",
        }
    }

    /// The tree that it loads from XML, as a build would make it.
    pub fn tree(&self) -> Option<&Tree> {
        match &self.work {
            Work::Scenario(scenario) => scenario.shipped(),
            Work::Benchmark(benchmark) => Some(&benchmark.tree),
            _ => None,
        }
    }

    fn scenario(
        source: Source,
        file: Option<PathBuf>,
        options: &Options,
        only: Option<Engine>,
    ) -> Result<Self, Error> {
        let (name, work) = match tickbench_scenario::load(&source).or_exit(Exit::BadInput)? {
            File::Study(scenario) => (
                scenario.name.clone(),
                Work::Study(Box::new(Study { source, scenario })),
            ),
            File::Tree(scenario) => {
                let prepared = Prepared::new(source, *scenario, options, only)?;
                (
                    prepared.name().to_owned(),
                    Work::Scenario(Box::new(prepared)),
                )
            }
        };
        Ok(Self { name, file, work })
    }

    fn benchmark(
        name: String,
        definition: Definition,
        bundled: Option<tickbench_scenario::bundled::Tree>,
    ) -> Result<Self, Error> {
        let file = bundled.is_none().then(|| definition.path().to_owned());
        let benchmark = Benchmark {
            name: name.clone(),
            tree: Tree::new(definition)?,
            bundled,
        };
        Ok(Self {
            name,
            file,
            work: Work::Benchmark(Box::new(benchmark)),
        })
    }
}

/// The suite that comes with Tickbench. Its scenarios run in the form `only`, if that is given.
pub fn bundled(only: Option<Engine>) -> Result<Vec<Item>, Error> {
    let options = Options::default();
    let mut items = Vec::new();
    for (path, text) in tickbench_scenario::bundled::scenarios() {
        items.push(Item::scenario(
            Source::new(path, text),
            None,
            &options,
            only,
        )?);
    }
    for &ours in tickbench_scenario::bundled::TREES {
        let mut options = tree::as_shipped(options.clone());
        for &name in ours.counters {
            options.outside.start(name, 0.into());
        }
        let definition = Definition::parse(ours.xml, &options);
        items.push(Item::benchmark(
            ours.name.into(),
            definition.or_exit(Exit::BadInput)?,
            Some(ours),
        )?);
    }
    items.push(Item::registered());
    Ok(items)
}

/// The scenarios and trees that `paths` name. A file that is named twice is run once.
pub fn load(
    paths: &[PathBuf],
    options: &Options,
    only: Option<Engine>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<Item>, Error> {
    let found = files::find(paths)?;
    warnings.extend(found.warnings);
    let mut items = Vec::new();
    for path in found.scenarios {
        let source = Source::read(&path).or_exit(Exit::BadInput)?;
        items.push(Item::scenario(source, Some(path), options, only)?);
    }
    if !found.trees.is_empty() {
        for definition in Definition::load_each(&found.trees, &tree::as_shipped(options.clone())) {
            let definition = definition.or_exit(Exit::BadInput)?;
            let name = definition
                .path()
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into_owned();
            items.push(Item::benchmark(name, definition, None)?);
        }
    }
    refuse_namesakes(&items)?;
    for item in items.iter().filter(|_| only != Some(Engine::Table)) {
        if let Work::Benchmark(benchmark) = &item.work {
            benchmark.tree.generated()?;
        }
    }
    Ok(items)
}

fn refuse_namesakes(items: &[Item]) -> Result<(), Error> {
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
