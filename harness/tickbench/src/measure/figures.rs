//! The headline figures of one subject: its ticks, RAM, stack and flash.

use tickbench_reports::{Benchmark, Engine, Function, HistoryCost, Stats};
use tickbench_rig::Machine;
use tickbench_wire::{Count, Selected};

use super::Bench;
use crate::board::{Firmware, Setback};
use crate::drive::{Beat, Subject, count, repeat};

/// Steps over which a subject is measured.
pub struct History {
    /// See [`HistoryCost`].
    pub name: String,
    pub id: String,
    pub beats: Vec<Beat>,
}

impl History {
    /// The steps that a subject gets when no scenario drives it.
    pub fn standard(beats: Vec<Beat>) -> Self {
        Self {
            name: "standard".into(),
            id: "standard".into(),
            beats,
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
    bench: &mut Bench<'_>,
    label: &str,
    subject: Subject<'_>,
    histories: &[History],
) -> Result<Figures, Setback> {
    let machine: &Machine = &bench.session.board().machine;
    let samples_each = bench
        .method
        .samples(machine)
        .div_ceil(histories.len() as u64);
    let (mut runs, mut bins) = (Vec::new(), Vec::new());
    for History { beats, .. } in histories {
        let (once, repeats) = bench.session.attempt(label, bench.firmware, |client| {
            let once = count(client, subject, beats)?;
            // The first tick is reported apart, so one tick alone is no sample.
            let wanted = (samples_each.max(1) + 1).saturating_sub(once.ticks.len() as u64);
            let repeats = (wanted > 0)
                .then(|| repeat(client, subject, beats, &once, wanted))
                .transpose()?;
            Ok((once, repeats))
        })?;
        bins.extend(
            repeats
                .into_iter()
                .flatten()
                .map(|(count, ticks)| (count.into(), ticks)),
        );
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
    pub fn benchmark(&self, tree: &str, engine: Engine, firmware: &Firmware) -> Benchmark {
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

    pub fn function(self, name: &str, variant: Option<&str>, firmware: &Firmware) -> Function {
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
