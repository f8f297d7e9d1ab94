//! Runs a suite on a board, and fills in the results.

use std::collections::{BTreeMap, BTreeSet};

use tickbench_reports::{Engine, HistoryCost, Outcome, Results, Spread};
use tickbench_rig::Machine;

use crate::board::{BoardFirmware, BoardSession, Client, ItemError};
use crate::image_builder::{ImageBuilder, ImageNeeds, OwnImage};
use crate::measure::{
    MeasureContext, MeasureOptions, Registered, estimate, include_histories, measure_registered,
};
use crate::progress::RunProgress;
use crate::suite::{ItemWork, RunPlan, SuiteItem};
use crate::tree::{OwnTree, registered_trees};
use crate::{Error, Exit, provenance, verdicts};

/// Each further link moves the code by this much: every place in a flash line gets its turn.
const OFFSET_STEP_BYTES: u32 = 4;

/// One pass over a plan.
pub struct SuiteRun<'a> {
    /// What to run.
    pub plan: &'a RunPlan,
    /// How to measure.
    pub options: MeasureOptions,
    /// Builds the images.
    pub builder: ImageBuilder,
    /// The board.
    pub session: &'a mut BoardSession,
    /// Counts the items.
    pub progress: &'a RunProgress,
    /// What has come of it so far.
    pub results: &'a mut Results,
    /// The trees in the user's image, by name.
    pub own_trees: BTreeMap<String, OwnTree>,
    /// What scenarios cost, each with the program id of its tree.
    pub scenario_costs: Vec<(String, Engine, HistoryCost)>,
}

impl SuiteRun<'_> {
    /// Runs every chosen item. An error ends the run; what was done before it stays in the results.
    pub fn all(&mut self) -> Result<(), Error> {
        let ended = self.pass(&self.plan.chosen());
        self.include_scenarios();
        ended
    }

    /// No tree's figure may be below what a scenario of this run measured on the same program.
    fn include_scenarios(&mut self) {
        // The operating system can stretch any one tick there.
        if self.session.board().machine == Machine::Host {
            return;
        }
        let trees = self
            .plan
            .chosen()
            .into_iter()
            .filter_map(|item| match &item.work {
                ItemWork::Benchmark(benchmark) => Some((&benchmark.name, &benchmark.tree)),
                _ => None,
            });
        let trees: BTreeMap<_, _> = trees.collect();
        for benchmark in &mut self.results.benchmarks {
            let tree = trees.get(&benchmark.tree);
            for (program, engine, cost) in &self.scenario_costs {
                if *engine == benchmark.engine && tree.is_some_and(|it| it.program_id() == program)
                {
                    benchmark.histories.push(cost.clone());
                }
            }
            include_histories(benchmark);
        }
    }

    /// Measures again with the code at further offsets, `links` in all, and records the range.
    pub fn at_offsets(&mut self, links: u32) -> Result<(), Error> {
        let mut measured = self.plan.chosen();
        measured.retain(|item| matches!(item.work, ItemWork::Benchmark(_) | ItemWork::Registered));
        for link in 1..links {
            let mut shifted = Results::new(self.results.board.clone());
            let mut run = SuiteRun {
                options: MeasureOptions {
                    in_depth: false,
                    ..self.options.clone()
                },
                builder: self.builder.clone(),
                session: self.session,
                results: &mut shifted,
                own_trees: BTreeMap::new(),
                scenario_costs: Vec::new(),
                ..*self
            };
            run.builder.padding = link * OFFSET_STEP_BYTES;
            run.pass(&measured)?;
            for benchmark in &mut self.results.benchmarks {
                let mut again = shifted.benchmarks.iter();
                let Some(again) =
                    again.find(|it| it.tree == benchmark.tree && it.engine == benchmark.engine)
                else {
                    let (tree, bytes) = (&benchmark.tree, link * OFFSET_STEP_BYTES);
                    return Err(Error::new(
                        Exit::RigFault,
                        format_args!(
                            "{tree} could not be measured again with its code {bytes} bytes on"
                        ),
                    ));
                };
                let mean = benchmark.tick.mean;
                let spread = benchmark.spread.get_or_insert(Spread {
                    offsets: 1,
                    lowest: mean,
                    highest: mean,
                });
                spread.offsets += 1;
                spread.lowest = spread.lowest.min(again.tick.mean);
                spread.highest = spread.highest.max(again.tick.mean);
            }
        }
        Ok(())
    }

    fn pass(&mut self, chosen: &[&SuiteItem]) -> Result<(), Error> {
        let mut left = chosen.to_vec();
        if let Some(image) = &self.plan.own_image {
            left = self.on_own_image(image, left)?;
        }
        let is_left = |item: &SuiteItem| left.iter().any(|&other| std::ptr::eq(item, other));
        let jobs = match self.plan.is_bundled && !left.is_empty() {
            true => self.plan.suite.iter().collect(),
            false => left.clone(),
        };
        let (builder, options) = (self.builder.clone(), self.options.clone());
        builder.for_each(
            &jobs,
            |item| needs(item, &options),
            |item, firmware| {
                if is_left(item) {
                    self.item(item, firmware)
                } else {
                    Ok(())
                }
            },
        )
    }

    /// Runs what belongs to the user's image, and gives back the rest. Tables run there too if
    /// they can, which saves a reflash.
    fn on_own_image<'i>(
        &mut self,
        image: &OwnImage,
        items: Vec<&'i SuiteItem>,
    ) -> Result<Vec<&'i SuiteItem>, Error> {
        let is_own = |item: &SuiteItem| match &item.work {
            ItemWork::Scenario(scenario) => scenario.firmware_tree().is_some(),
            ItemWork::Benchmark(_) | ItemWork::Random(_) => false,
            _ => true,
        };
        if !items.iter().any(|item| is_own(item)) {
            return Ok(items);
        }
        let firmware = self.builder.own(image)?;
        let files = &self.plan.tree_files;
        let greeted = self.session.attempt("the handshake", &firmware, |client| {
            files.check_names(client)?;
            Ok((client.hello().tables, registered_trees(client)))
        });
        let (runs_tables, names) = match greeted {
            Err(ItemError::Stop(error)) => return Err(error),
            // Firmware that fails as it starts fails each of its items in turn.
            answer => answer.unwrap_or_default(),
        };
        refuse_namesakes(&self.plan.suite, &names)?;
        let is_used = |name: &String| {
            items.iter().any(|item| match &item.work {
                ItemWork::Scenario(scenario) => scenario.firmware_tree() == Some(name),
                work => matches!(work, ItemWork::Registered),
            })
        };
        for name in names.into_iter().filter(is_used) {
            let open = |client: &mut Client| files.open(client, &name);
            let opened = self.session.attempt(&name, &firmware, open);
            let label = format!("{name} (start-up)");
            if let Some(tree) = verdicts::keep(self.results, &label, opened)? {
                (tree.warnings.iter()).for_each(|it| self.results.warn(&name, it));
                self.own_trees.insert(name, tree);
            }
        }
        let (here, elsewhere): (Vec<_>, _) = items.into_iter().partition(|item| {
            is_own(item) || (runs_tables && needs(item, &self.options).only_tables())
        });
        here.into_iter()
            .try_for_each(|item| self.item(item, Ok(&firmware)))?;
        Ok(elsewhere)
    }

    fn item(
        &mut self,
        item: &SuiteItem,
        firmware: Result<&BoardFirmware, ItemError>,
    ) -> Result<(), Error> {
        let known = self.results.scenarios.len();
        if let (Err(ItemError::Unfit(reason)), true) = (&firmware, self.plan.is_bundled) {
            // It is no mistake of the user's that a small chip cannot hold all of our suite.
            verdicts::not_run(self.results, &item.name, Outcome::Skipped, reason);
            self.progress.advance();
            return Ok(());
        }
        let outcome = firmware.and_then(|firmware| {
            provenance::add_image(self.results, firmware);
            self.work(item, firmware)
        });
        let kept = verdicts::keep(self.results, &item.name, outcome).map(drop);
        if let Err(error) = &kept
            && error.exit() == Exit::RigFault
        {
            verdicts::not_run(self.results, &item.name, Outcome::Error, error);
        }
        for result in &mut self.results.scenarios[known..] {
            result.file = item.file.as_ref().map(|file| file.display().to_string());
        }
        self.progress.advance();
        kept
    }

    fn work(&mut self, item: &SuiteItem, firmware: &BoardFirmware) -> Result<(), ItemError> {
        let plan = self.plan;
        let mut context = MeasureContext {
            session: self.session,
            firmware,
            options: &self.options,
            results: self.results,
        };
        let result = match &item.work {
            ItemWork::Scenario(scenario) => {
                let name = scenario.firmware_tree();
                let own = name.and_then(|name| self.own_trees.get(name)?.definition.as_ref());
                let (result, costs) = scenario.run(context.session, firmware, own)?;
                if let Some(tree) = scenario.shipped() {
                    let of_tree = |(engine, cost)| (tree.program_id().into(), engine, cost);
                    self.scenario_costs.extend(costs.into_iter().map(of_tree));
                }
                result
            }
            ItemWork::Study(study) => study.run(context.session, firmware)?,
            ItemWork::Random(batch) => batch.run(context.session, firmware)?,
            ItemWork::Benchmark(benchmark) => return benchmark.measure(&mut context),
            ItemWork::Registered => {
                let scenarios = plan.suite.iter().filter_map(|item| match &item.work {
                    ItemWork::Scenario(scenario) => Some(&**scenario),
                    _ => None,
                });
                let project = Registered {
                    scenarios: scenarios.collect(),
                    trees: &self.own_trees,
                    filters: &plan.filters,
                };
                let estimates = measure_registered(&mut context, &project)?;
                return Ok(estimate::make_all(&estimates, &mut context, &self.builder)?);
            }
        };
        self.results.scenarios.push(result);
        Ok(())
    }
}

/// Results tell trees apart by name, so a bare tree cannot have that of a tree in the firmware.
fn refuse_namesakes(suite: &[SuiteItem], registered: &BTreeSet<String>) -> Result<(), Error> {
    let is_measured = suite
        .iter()
        .any(|it| matches!(it.work, ItemWork::Registered));
    let mut bare = suite
        .iter()
        .filter(|it| matches!(it.work, ItemWork::Benchmark(_)));
    match bare.find(|item| is_measured && registered.contains(&item.name)) {
        None => Ok(()),
        Some(SuiteItem { name, .. }) => Err(Error::bad_input(format_args!(
            "a tree file and a tree in the firmware are both called {name:?}; \
             rename the file, or list it under [trees] in the project file if they are the same tree"
        ))),
    }
}

/// What an item needs in an image of ours.
fn needs<'a>(item: &'a SuiteItem, options: &MeasureOptions) -> ImageNeeds<'a> {
    let mut needs = ImageNeeds::default();
    match &item.work {
        ItemWork::Scenario(scenario) => return scenario.needs(),
        ItemWork::Benchmark(benchmark) => return benchmark.needs(options),
        ItemWork::Random(_) => needs.tables = true,
        ItemWork::Study(_) => needs.studies = true,
        ItemWork::Registered => needs.benchmarks = true,
    }
    needs
}
