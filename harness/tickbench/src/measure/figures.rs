//! The headline figures of one subject: its ticks, RAM, stack and flash.

use tickbench_model::Step;
use tickbench_reports::{Benchmark, Coverage, Engine, Function, HistoryCost, Stats, Worst};
use tickbench_wire::{Count, Selected};

use super::MeasureContext;
use crate::board::{BoardFirmware, ItemError};
use crate::execute::{BoardSubject, count, repeat};

/// Steps over which a subject is measured.
pub struct NamedHistory {
    /// See [`HistoryCost`].
    pub name: String,
    pub id: String,
    pub steps: Vec<Step>,
}

impl NamedHistory {
    /// The steps that a subject gets when no scenario drives it.
    pub fn standard(steps: Vec<Step>) -> Self {
        Self {
            name: "standard".into(),
            id: "standard".into(),
            steps,
        }
    }
}

pub struct Figures {
    /// The cost of each tick of the histories, in order.
    pub each_tick: Vec<Count>,
    tick: Stats,
    selected: Selected,
    stack_bytes: Option<u32>,
    histories: Vec<HistoryCost>,
}

/// Counts each history on a fresh subject, and then repeats them if more samples are wanted.
pub fn take(
    context: &mut MeasureContext<'_>,
    label: &str,
    subject: BoardSubject<'_>,
    histories: &[NamedHistory],
) -> Result<Figures, ItemError> {
    let samples = context.options.samples(&context.session.board().machine);
    let samples_each = samples.div_ceil(histories.len() as u64);
    let (mut runs, mut bins) = (Vec::new(), Vec::new());
    for NamedHistory { steps, .. } in histories {
        let (once, repeats) = context.attempt(label, |client| {
            let once = count(client, subject, steps)?;
            // The first tick is reported apart, so one tick alone is no sample.
            let repeats = match (samples_each.max(1) + 1).saturating_sub(once.ticks.len() as u64) {
                0 => Default::default(),
                wanted => repeat(client, subject, steps, &once, wanted)?,
            };
            Ok((once, repeats))
        })?;
        bins.extend(repeats.into_iter().map(|(cost, n)| (cost.into(), n)));
        runs.push(once);
    }
    let each_tick: Vec<Count> = runs.iter().flat_map(|run| &run.ticks).copied().collect();
    let mut ticks = each_tick.iter().map(|&count| u64::from(count));
    let first = ticks.next().expect("a history has a tick");
    Ok(Figures {
        tick: Stats::from_counts(first, ticks.map(|count| (count, 1)).chain(bins))
            .expect("two ticks were counted"),
        selected: runs[0].selected,
        stack_bytes: runs.iter().filter_map(|run| run.stack_bytes).max(),
        histories: (runs.iter().zip(histories))
            .map(|(run, history)| run.cost(&history.name, &history.id))
            .collect(),
        each_tick,
    })
}

impl Figures {
    pub fn benchmark(&self, tree: &str, engine: Engine, firmware: &BoardFirmware) -> Benchmark {
        let mut benchmark = Benchmark::new(tree, engine, self.tick.clone());
        benchmark.ram_bytes = Some(self.selected.ram_bytes.into());
        benchmark.stack_bytes = self.stack_bytes.map(u64::from);
        benchmark.histories = self.histories.clone();
        let code = firmware.code_bytes(&self.selected);
        if engine == Engine::Table {
            let nonzero = |bytes: u32| (bytes > 0).then_some(u64::from(bytes));
            benchmark.flash_bytes = nonzero(self.selected.table_bytes);
            benchmark.interpreter_flash_bytes = code.map(|code| code.tree.into());
            benchmark.script_flash_bytes = code.and_then(|code| nonzero(code.script_interpreter));
        } else {
            benchmark.flash_bytes = code.map(|code| (code.tree + code.script_interpreter).into());
        }
        benchmark
    }

    pub fn function(self, name: &str, variant: Option<&str>, firmware: &BoardFirmware) -> Function {
        Function {
            name: name.to_owned(),
            variant: variant.map(str::to_owned),
            call: self.tick,
            ram_bytes: Some(self.selected.ram_bytes.into()),
            stack_bytes: self.stack_bytes.map(u64::from),
            flash_bytes: firmware
                .code_bytes(&self.selected)
                .map(|code| code.tree.into()),
        }
    }
}

/// All that is known of the worst tick with no search: the slowest that was measured.
pub fn slowest_seen(benchmark: &Benchmark) -> Worst {
    unsearched(benchmark.tick.max.max(benchmark.tick.first))
}

fn unsearched(cycles: u64) -> Worst {
    Worst {
        cycles,
        coverage: Coverage::Found,
        ticks: None,
        path: Vec::new(),
        witness: None,
    }
}

/// Raises a benchmark's worst tick and stack to the most that any of its histories took.
pub fn include_histories(benchmark: &mut Benchmark) {
    for history in &benchmark.histories {
        benchmark.stack_bytes = benchmark.stack_bytes.max(history.stack_bytes);
        let worst = benchmark.worst.as_mut();
        if let Some(worst) = worst.filter(|worst| worst.cycles < history.max) {
            *worst = unsearched(history.max);
        }
    }
}
