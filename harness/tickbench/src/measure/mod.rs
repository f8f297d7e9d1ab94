//! Measures what trees and functions cost. `docs/measuring.md` gives the method.

pub mod estimate;
mod figures;
mod profile;
mod registered;
mod workload;
pub mod worst;

use tickbench_model::worst::{Budget, LeafCosts, Search};
use tickbench_reports::{self as reports, Engine, Results};
use tickbench_rig::Machine;

use figures::History;
pub use registered::{Registered, measure_registered};

use crate::board::{Firmware, Session, Setback};
use crate::drive::{Form, Subject};
use crate::tree::{Tree, engine_name};
use crate::verdicts;

/// Ticks on a board whose timing varies. A deterministic one repeats itself, and needs few.
const SAMPLES_ON_HARDWARE: u64 = 100_000;

/// How to measure.
#[derive(Clone, Debug)]
pub struct Method {
    /// The fewest ticks to count, if the user has said.
    pub samples: Option<u64>,
    /// The only form to measure, if the user has said.
    pub engine: Option<Engine>,
    /// Whether to make the extra runs: the profile and the worst tick.
    pub in_depth: bool,
    /// The board's RAM, which must hold a table that is sent.
    pub ram_bytes: Option<u32>,
}

impl Method {
    fn samples(&self, machine: &Machine) -> u64 {
        self.samples.unwrap_or(match machine {
            Machine::Silicon | Machine::Host => SAMPLES_ON_HARDWARE,
            Machine::VirtualPico | Machine::Qemu(_) => 0,
        })
    }

    fn includes(&self, engine: Engine) -> bool {
        engine == Engine::IfElse || self.engine.is_none_or(|only| only == engine)
    }
}

/// Where measuring is done, and where its figures go.
pub struct Bench<'a> {
    /// The board.
    pub session: &'a mut Session,
    /// What it runs.
    pub firmware: &'a Firmware,
    /// How to measure.
    pub method: &'a Method,
    /// The run so far.
    pub results: &'a mut Results,
}

/// Raises a benchmark's worst tick and stack to the most that any of its histories took.
pub fn include_histories(benchmark: &mut reports::Benchmark) {
    for history in &benchmark.histories {
        benchmark.stack_bytes = benchmark.stack_bytes.max(history.stack_bytes);
        let worst = benchmark.worst.as_mut();
        if let Some(worst) = worst.filter(|worst| worst.cycles < history.max) {
            *worst = reports::Worst {
                cycles: history.max,
                coverage: reports::Coverage::Found,
                ticks: None,
                path: Vec::new(),
                witness: None,
            };
        }
    }
}

/// A tree to measure with the benchmark leaves.
pub struct Benchmark {
    /// Its name in results.
    pub name: String,
    /// The tree.
    pub tree: Tree,
    /// What else is known of it, if it is one of ours.
    pub bundled: Option<tickbench_scenario::bundled::Tree>,
}

impl Benchmark {
    /// Whether its compiled form has to be generated into the image.
    pub fn needs_generating(&self, method: &Method) -> bool {
        method.includes(Engine::Compiled) && self.bundled.is_none_or(|ours| !ours.is_in_firmware)
    }

    /// Whether its table form is sent over the link.
    pub fn sends_table(&self, method: &Method) -> bool {
        method.includes(Engine::Table)
            && self.bundled.is_none_or(|ours| !ours.is_in_firmware)
            && !self.links_table(method)
    }

    /// Whether its table is linked into the image instead, because it would crowd the board's RAM.
    pub fn links_table(&self, method: &Method) -> bool {
        let room = method.ram_bytes.map(|bytes| bytes as usize / 3 * 2);
        let table = self.tree.upload().bare_table().map(size_of_val);
        method.includes(Engine::Table)
            && self.bundled.is_none()
            && table.zip(room).is_some_and(|(table, room)| table > room)
    }

    /// Measures each form. One that fails is recorded as failed, and the others go on.
    pub fn measure(&self, bench: &mut Bench<'_>) -> Result<(), Setback> {
        let workload = workload::of(self)?;
        if let Some(fault) = &workload.fault {
            let fault = self.tree.outline().explain(fault);
            let warning = format!("while it is measured, {fault}; its node fails");
            bench.results.warn(&self.name, warning);
        }
        let searched =
            tickbench_model::worst::Subject::new(self.tree.definition(), LeafCosts::default());
        // Made only once some form has been measured: the tree may be too large for the board.
        let search = std::cell::LazyCell::new(|| Search::new(&searched, Budget::USUAL));
        for engine in [Engine::IfElse, Engine::Compiled, Engine::Table] {
            let Some(subject) = self
                .subject(engine, bench.method)
                .filter(|_| bench.method.includes(engine))
            else {
                continue;
            };
            let label = format!("{} ({engine})", self.name);
            let form = Form {
                tree: &self.tree,
                subject,
            };
            let measured = self.measure_form(bench, &label, engine, form, &workload);
            let measured = measured.and_then(|mut it| {
                if bench.method.in_depth {
                    worst::add(bench, &search, form, &mut it)?;
                } else {
                    it.worst = Some(estimate::seen(&it));
                }
                Ok(it)
            });
            verdicts::keep(bench.results, &label, measured, |results, it| {
                results.benchmarks.push(it)
            })?;
        }
        Ok(())
    }

    fn subject(&self, engine: Engine, method: &Method) -> Option<Subject<'_>> {
        match self.bundled {
            Some(ours) if ours.is_in_firmware || engine == Engine::IfElse => Some(Subject::Built {
                name: ours.name,
                engine: engine_name(engine),
            }),
            _ if engine == Engine::Table && self.links_table(method) => Some(Subject::Built {
                name: self.tree.program_id(),
                engine: engine_name(engine),
            }),
            _ => (engine != Engine::IfElse).then(|| Form::of(&self.tree, engine).subject),
        }
    }

    fn measure_form(
        &self,
        bench: &mut Bench<'_>,
        label: &str,
        engine: Engine,
        form: Form<'_>,
        workload: &workload::Workload,
    ) -> Result<reports::Benchmark, Setback> {
        let figures = figures::take(
            bench,
            label,
            form.subject,
            &[History::standard(workload.beats.clone())],
        )?;
        let mut benchmark = figures.benchmark(&self.name, engine, bench.firmware);
        if engine == Engine::IfElse {
            return Ok(benchmark);
        }
        benchmark.nodes = profile::shape(self.tree.outline());
        benchmark.inputs = self.tree.inputs();
        let runs_tables = bench.session.hello().is_some_and(|hello| hello.tables);
        let can_profile = runs_tables && !self.links_table(bench.method);
        if bench.method.in_depth && engine == Engine::Table && can_profile {
            bench.session.attempt(label, bench.firmware, |client| {
                profile::of_table(
                    client,
                    &self.tree,
                    workload,
                    &figures.each_tick,
                    &mut benchmark,
                )
            })?;
        }
        Ok(benchmark)
    }
}
