//! One piece of a suite, of any kind.

use std::path::PathBuf;

use tickbench_reports::{Engine, Filters};
use tickbench_scenario::bundled::BundledTree;
use tickbench_scenario::{ScenarioFile, TomlFile};
use ticktree_xml::{Definition, Options};

use crate::measure::TreeBenchmark;
use crate::random::RandomBatch;
use crate::scenario::LoadedScenario;
use crate::study::LoadedStudy;
use crate::tree::LoadedTree;
use crate::{Error, Exit, OrExit};

/// One piece of a suite.
pub struct SuiteItem {
    /// Its name in results, and for filters.
    pub name: String,
    /// The file that it came from, unless it is bundled.
    pub file: Option<PathBuf>,
    /// What is to be done.
    pub work: ItemWork,
}

/// The kinds of [`SuiteItem`].
pub enum ItemWork {
    /// Run a scenario that ticks a tree.
    Scenario(Box<LoadedScenario>),
    /// Run a scenario that commands a study.
    Study(Box<LoadedStudy>),
    /// Measure a tree with the benchmark leaves.
    Benchmark(Box<TreeBenchmark>),
    /// Measure whatever the image registers: a user's trees, and timed functions.
    Registered,
    /// Compare random trees with the reference model.
    Random(RandomBatch),
}

impl SuiteItem {
    fn new(name: &str, file: Option<PathBuf>, work: ItemWork) -> Self {
        let name = name.to_owned();
        Self { name, file, work }
    }

    /// The item that measures what an image registers.
    pub fn registered() -> Self {
        Self::new(Filters::IMAGE, None, ItemWork::Registered)
    }

    pub fn random(batch: RandomBatch) -> Self {
        Self::new(&batch.name(), None, ItemWork::Random(batch))
    }

    /// What `--list` calls it. Names are unique within a kind.
    pub fn kind(&self) -> &'static str {
        match self.work {
            ItemWork::Benchmark(_) => "tree",
            ItemWork::Registered => "image",
            _ => "scenario",
        }
    }

    /// The tree that it loads from XML, as a build would make it.
    pub fn tree(&self) -> Option<&LoadedTree> {
        match &self.work {
            ItemWork::Scenario(scenario) => scenario.shipped(),
            ItemWork::Benchmark(benchmark) => Some(&benchmark.tree),
            _ => None,
        }
    }

    pub(super) fn scenario(
        source: TomlFile,
        file: Option<PathBuf>,
        options: &Options,
        only: Option<Engine>,
    ) -> Result<Self, Error> {
        let (name, work) = match tickbench_scenario::load(&source).or_exit(Exit::BadInput)? {
            ScenarioFile::Study(scenario) => (
                scenario.name.clone(),
                ItemWork::Study(Box::new(LoadedStudy { source, scenario })),
            ),
            ScenarioFile::Tree(scenario) => {
                let loaded = LoadedScenario::new(source, *scenario, options, only)?;
                (
                    loaded.name().to_owned(),
                    ItemWork::Scenario(Box::new(loaded)),
                )
            }
        };
        Ok(Self { name, file, work })
    }

    pub(super) fn benchmark(
        name: &str,
        definition: Definition,
        bundled: Option<BundledTree>,
    ) -> Result<Self, Error> {
        let file = bundled.is_none().then(|| definition.path().to_owned());
        let benchmark = TreeBenchmark {
            name: name.to_owned(),
            tree: LoadedTree::new(definition)?,
            bundled,
        };
        Ok(Self::new(
            name,
            file,
            ItemWork::Benchmark(Box::new(benchmark)),
        ))
    }
}
