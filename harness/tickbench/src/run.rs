//! Runs a suite on a board, and fills in the results.

use std::collections::BTreeMap;

use tickbench_reports::{Engine, HistoryCost, Outcome, Results, Scenario, Spread};
use tickbench_rig::Machine;

use crate::board::{Client, Firmware, Session, Setback};
use crate::measure::{Bench, Method, Registered, estimate, include_histories, measure_registered};
use crate::progress::Progress;
use crate::suite::{Filters, Item, OwnImage, Work};
use crate::tree::{OwnTree, TreeFiles, tree_names};
use crate::workshop::{Needs, Workshop};
use crate::{Error, Exit, provenance, verdicts};

/// Each further link moves the code by this much: every place in a flash line gets its turn.
const OFFSET_STEP_BYTES: u32 = 4;

/// What is to be run.
pub struct Plan<'a> {
    /// The whole suite.
    pub suite: &'a [Item],
    /// The items that the filters and the shard leave.
    pub chosen: Vec<&'a Item>,
    /// For the subjects that only the image can name.
    pub filters: &'a Filters,
    /// Whether it is the bundled suite. That is built whole, so that its parts share one image.
    pub is_bundled: bool,
    /// The user's own image.
    pub own_image: Option<OwnImage>,
    /// The files that its trees should have been built from.
    pub tree_files: &'a TreeFiles,
}

/// One pass over a plan.
pub struct Run<'a> {
    /// What to run.
    pub plan: &'a Plan<'a>,
    /// How to measure.
    pub method: Method,
    /// Builds the images.
    pub workshop: Workshop,
    /// The board.
    pub session: &'a mut Session,
    /// Counts the items.
    pub progress: &'a Progress,
    /// What has come of it so far.
    pub results: &'a mut Results,
    /// What earlier items have left for later ones.
    pub learnt: Learnt,
}

/// What a pass finds out besides its results.
#[derive(Default)]
pub struct Learnt {
    /// The trees in the user's image, by name.
    own_trees: BTreeMap<String, OwnTree>,
    /// What scenarios cost, each with the program id of its tree.
    scenario_costs: Vec<(String, Engine, HistoryCost)>,
}

impl Run<'_> {
    /// Runs every chosen item. An error ends the run; what was done before it stays in the results.
    pub fn all(&mut self) -> Result<(), Error> {
        let ended = self.pass(&self.plan.chosen);
        self.include_scenarios();
        ended
    }

    /// No tree's figure may be below what a scenario of this run measured on the same program.
    fn include_scenarios(&mut self) {
        // The operating system can stretch any one tick there.
        if self.session.board().machine == Machine::Host {
            return;
        }
        let trees = self.plan.chosen.iter().filter_map(|item| match &item.work {
            Work::Benchmark(benchmark) => Some((&benchmark.name, &benchmark.tree)),
            _ => None,
        });
        let trees: BTreeMap<_, _> = trees.collect();
        for benchmark in &mut self.results.benchmarks {
            let tree = trees.get(&benchmark.tree);
            for (program, engine, cost) in &self.learnt.scenario_costs {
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
        let mut measured = self.plan.chosen.clone();
        measured.retain(|item| matches!(item.work, Work::Benchmark(_) | Work::Registered));
        for link in 1..links {
            let mut shifted = Results::new(self.results.board.clone());
            let mut run = Run {
                method: Method {
                    in_depth: false,
                    ..self.method.clone()
                },
                workshop: self.workshop.clone(),
                session: self.session,
                results: &mut shifted,
                learnt: Learnt::default(),
                ..*self
            };
            run.workshop.padding = link * OFFSET_STEP_BYTES;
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

    fn pass(&mut self, chosen: &[&Item]) -> Result<(), Error> {
        let mut left = chosen.to_vec();
        if let Some(image) = &self.plan.own_image {
            left = self.on_own_image(image, left)?;
        }
        let is_left = |item: &Item| left.iter().any(|&other| std::ptr::eq(item, other));
        let jobs = match self.plan.is_bundled && !left.is_empty() {
            true => self.plan.suite.iter().collect(),
            false => left.clone(),
        };
        let (workshop, method) = (self.workshop.clone(), self.method.clone());
        workshop.for_each(
            &jobs,
            |item| needs(item, &method),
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
        items: Vec<&'i Item>,
    ) -> Result<Vec<&'i Item>, Error> {
        let is_own = |item: &Item| match &item.work {
            Work::Scenario(scenario) => scenario.firmware_tree().is_some(),
            Work::Benchmark(_) | Work::Random(_) => false,
            _ => true,
        };
        if !items.iter().any(|item| is_own(item)) {
            return Ok(items);
        }
        let firmware = self.workshop.own(image)?;
        let files = self.plan.tree_files;
        let greeted = self.session.attempt("the handshake", &firmware, |client| {
            files.check_names(client)?;
            Ok((client.hello().tables, tree_names(client)))
        });
        let (runs_tables, names) = match greeted {
            Err(Setback::Stop(error)) => return Err(error),
            // Firmware that fails as it starts fails each of its items in turn.
            answer => answer.unwrap_or_default(),
        };
        let is_used = |name: &String| {
            items.iter().any(|item| match &item.work {
                Work::Scenario(scenario) => scenario.firmware_tree() == Some(name),
                work => matches!(work, Work::Registered),
            })
        };
        for name in names.into_iter().filter(is_used) {
            let open = |client: &mut Client| files.open(client, &name);
            let opened = self.session.attempt(&name, &firmware, open);
            let label = format!("{name} (start-up)");
            verdicts::keep(self.results, &label, opened, |results, tree| {
                tree.warnings.iter().for_each(|it| results.warn(&name, it));
                self.learnt.own_trees.insert(name.clone(), tree);
            })?;
        }
        let (here, elsewhere): (Vec<_>, _) = items.into_iter().partition(|item| {
            is_own(item) || (runs_tables && needs(item, &self.method).only_tables())
        });
        here.into_iter()
            .try_for_each(|item| self.item(item, Ok(&firmware)))?;
        Ok(elsewhere)
    }

    fn item(&mut self, item: &Item, firmware: Result<&Firmware, Setback>) -> Result<(), Error> {
        let known = self.results.scenarios.len();
        if let (Err(Setback::Unfit(reason)), true) = (&firmware, self.plan.is_bundled) {
            // It is no mistake of the user's that a small chip cannot hold all of our suite.
            let reason = Some(reason.clone());
            self.results.scenarios.push(Scenario {
                reason,
                ..Scenario::new(&item.name, Outcome::Skipped)
            });
            self.progress.advance();
            return Ok(());
        }
        let outcome = firmware.and_then(|firmware| {
            provenance::add_image(self.results, firmware);
            self.work(item, firmware)
        });
        let kept =
            verdicts::keep(self.results, &item.name, outcome, |_, ()| {}).map_err(Error::from);
        if let Some(error) = kept
            .as_ref()
            .err()
            .filter(|error| error.exit() == Exit::RigFault)
        {
            let reason = Some(error.to_string());
            self.results.scenarios.push(Scenario {
                reason,
                ..Scenario::new(&item.name, Outcome::Error)
            });
        }
        for result in &mut self.results.scenarios[known..] {
            result.file = item.file.as_ref().map(|file| file.display().to_string());
        }
        self.progress.advance();
        kept
    }

    fn work(&mut self, item: &Item, firmware: &Firmware) -> Result<(), Setback> {
        let plan = self.plan;
        let mut bench = Bench {
            session: self.session,
            firmware,
            method: &self.method,
            results: self.results,
        };
        match &item.work {
            Work::Scenario(scenario) => {
                let name = scenario.firmware_tree();
                let own =
                    name.and_then(|name| self.learnt.own_trees.get(name)?.definition.as_ref());
                let ran = scenario.run(bench.session, firmware, own)?;
                bench.results.scenarios.push(ran.result);
                if let Some(tree) = scenario.shipped() {
                    let costs = ran.costs.into_iter();
                    let costs = costs.map(|(engine, it)| (tree.program_id().into(), engine, it));
                    self.learnt.scenario_costs.extend(costs);
                }
                Ok(())
            }
            Work::Study(study) => {
                let result = study.run(bench.session, firmware)?;
                bench.results.scenarios.push(result);
                Ok(())
            }
            Work::Random(batch) => {
                let result = batch.run(bench.session, firmware)?;
                bench.results.scenarios.push(result);
                Ok(())
            }
            Work::Benchmark(benchmark) => benchmark.measure(&mut bench),
            Work::Registered => {
                let scenarios = plan.suite.iter().filter_map(|item| match &item.work {
                    Work::Scenario(scenario) => Some(&**scenario),
                    _ => None,
                });
                let is_wanted = |name: &str| plan.filters.allow_registered(name);
                let project = Registered {
                    scenarios: scenarios.collect(),
                    trees: &self.learnt.own_trees,
                    is_wanted: &is_wanted,
                };
                let estimates = measure_registered(&mut bench, &project)?;
                estimate::make_all(&estimates, &mut bench, &self.workshop)
            }
        }
    }
}

/// What an item needs in an image of ours.
fn needs<'a>(item: &'a Item, method: &Method) -> Needs<'a> {
    match &item.work {
        Work::Scenario(scenario) => Needs {
            traced: scenario.traced().filter(|_| scenario.is_compiled()),
            counted: (scenario.shipped())
                .filter(|_| scenario.is_compiled() && scenario.has_budget()),
            tables: scenario.sends_table(),
            ..Needs::default()
        },
        Work::Benchmark(benchmark) => Needs {
            counted: benchmark
                .needs_generating(method)
                .then_some(&benchmark.tree),
            linked: benchmark.links_table(method).then_some(&benchmark.tree),
            benchmarks: benchmark.bundled.is_some(),
            tables: benchmark.sends_table(method),
            speed: true,
            ..Needs::default()
        },
        Work::Random(_) => Needs {
            tables: true,
            ..Needs::default()
        },
        Work::Study(_) => Needs {
            studies: true,
            ..Needs::default()
        },
        Work::Registered => Needs {
            benchmarks: true,
            ..Needs::default()
        },
    }
}
