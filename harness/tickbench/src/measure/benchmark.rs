//! Measures a tree from XML in each of its forms, with the benchmark leaves.

use std::cell::LazyCell;

use tickbench_model::worst::{LeafCosts, Search, SearchBudget, SearchSpace};
use tickbench_reports::{self as reports, Engine, HistoryCost};
use tickbench_scenario::bundled::BundledTree;

use super::workload::{BUSY_TICKS, Workload};
use super::{MeasureContext, MeasureOptions, figures, profile, worst};
use crate::board::ItemError;
use crate::execute::{BoardSubject, count};
use crate::image_builder::ImageNeeds;
use crate::tree::LoadedTree;
use crate::verdicts;

/// A tree to measure with the benchmark leaves.
pub struct TreeBenchmark {
    /// Its name in results.
    pub name: String,
    /// The tree.
    pub tree: LoadedTree,
    /// What else is known of it, if it is one of ours.
    pub bundled: Option<BundledTree>,
}

impl TreeBenchmark {
    /// What the image must hold. The forms that the bundled firmware has are not made again.
    pub fn needs(&self, options: &MeasureOptions) -> ImageNeeds<'_> {
        let is_made = |engine| {
            options.includes(engine) && self.bundled.is_none_or(|ours| !ours.is_in_firmware)
        };
        ImageNeeds {
            counted: is_made(Engine::Compiled).then_some(&self.tree),
            tables: is_made(Engine::Table),
            benchmarks: self.bundled.is_some(),
            speed: true,
            ..ImageNeeds::default()
        }
    }

    /// Measures each form. One that fails is recorded as failed, and the others go on.
    pub fn measure(&self, context: &mut MeasureContext<'_>) -> Result<(), ItemError> {
        let space = SearchSpace::new(self.tree.definition(), LeafCosts::default());
        let workload = Workload::new(&self.name, &self.tree, &space, self.bundled)?;
        if let Some(fault) = &workload.fault {
            let fault = self.tree.names().explain(fault);
            let warning = format!("while it is measured, {fault}; its node fails");
            context.results.warn(&self.name, warning);
        }
        let busy_ticks = workload.busy.iter().filter(|step| step.is_tick()).count();
        if busy_ticks < BUSY_TICKS {
            let warning = format!(
                "its ticks are so long that the busy history has only {busy_ticks} of its {BUSY_TICKS}"
            );
            context.results.warn(&self.name, warning);
        }
        // Made only once some form has been measured: the tree may be too large for the board.
        let search = LazyCell::new(|| Search::new(&space, SearchBudget::USUAL));
        for engine in [Engine::IfElse, Engine::Compiled, Engine::Table] {
            let Some(subject) = self.subject(engine, context.options) else {
                continue;
            };
            let label = format!("{} ({engine})", self.name);
            let measured = self.measure_form(context, &label, engine, subject, &workload);
            let measured = measured.and_then(|mut it| {
                if context.options.in_depth {
                    worst::add(context, &search, self.tree.definition(), subject, &mut it)?;
                } else {
                    it.worst = Some(figures::slowest_seen(&it));
                }
                Ok(it)
            });
            let measured = verdicts::keep(context.results, &label, measured)?;
            context.results.benchmarks.extend(measured);
        }
        Ok(())
    }

    /// `None` if the tree has no such form, or the user has asked for another.
    fn subject(&self, engine: Engine, options: &MeasureOptions) -> Option<BoardSubject<'_>> {
        Some(match (self.bundled, engine) {
            _ if !options.includes(engine) => return None,
            (Some(ours), _) if ours.is_in_firmware || engine == Engine::IfElse => {
                BoardSubject::built(ours.name, engine)
            }
            (_, Engine::IfElse) => return None,
            _ => BoardSubject::of(&self.tree, engine),
        })
    }

    fn measure_form(
        &self,
        context: &mut MeasureContext<'_>,
        label: &str,
        engine: Engine,
        subject: BoardSubject<'_>,
        workload: &Workload,
    ) -> Result<reports::Benchmark, ItemError> {
        let history = figures::NamedHistory::standard(workload.history.clone());
        let figures = figures::take(context, label, subject, &[history])?;
        let mut benchmark = figures.benchmark(&self.name, engine, context.firmware);
        if !workload.busy.is_empty() {
            let counted =
                context.attempt(label, |client| count(client, subject, &workload.busy))?;
            benchmark.add_busy(counted.cost(HistoryCost::BUSY, HistoryCost::BUSY));
        }
        if engine == Engine::IfElse {
            return Ok(benchmark);
        }
        benchmark.nodes = profile::report_nodes(self.tree.names());
        benchmark.inputs = self.tree.inputs();
        let runs_tables = context.session.hello().is_some_and(|hello| hello.tables);
        if context.options.in_depth && engine == Engine::Table && runs_tables {
            let counted = &figures.each_tick;
            context.attempt(label, |client| {
                profile::of_table(client, &self.tree, workload, counted, &mut benchmark)
            })?;
        }
        Ok(benchmark)
    }
}
