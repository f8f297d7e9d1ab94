//! Runs the worst-tick search on the board. `docs/worst-tick.md` gives the method.

use tickbench_model::trace::{Event, Value};
use tickbench_model::worst::{Budget, Search, Setting, Step, Stopwatch, Worst};
use tickbench_reports::{self as reports, Call, Coverage, Engine, HistoryCost, Reply};
use tickbench_rig::Machine;
use ticktree::{Answer, Instant};

use super::{Bench, estimate};
use crate::board::{Client, Setback, Trouble};
use crate::drive::{Beat, Form, Move, Slot, Subject, count, repeat};

/// The operating system may interrupt any one reading on `host`, so the least of these counts.
const READINGS_ON_HOST: usize = 3;

/// Searches one form of a tree that has been measured, and fills in its `worst`. Its stack
/// becomes the deepest of the search's too.
pub fn add(
    bench: &mut Bench<'_>,
    search: &Search<'_>,
    form: Form<'_>,
    benchmark: &mut reports::Benchmark,
) -> Result<(), Setback> {
    let label = format!(
        "the worst tick of {} ({})",
        benchmark.tree, benchmark.engine
    );
    let on_host = bench.session.board().machine == Machine::Host;
    let readings = if on_host { READINGS_ON_HOST } else { 1 };
    let definition = form.tree.definition();
    let hand_written = (benchmark.engine == Engine::IfElse && !definition.blackboard().is_empty())
        .then(|| tickbench_model::worst::Subject::for_hand_written(definition));
    let own_search = hand_written
        .as_ref()
        .map(|it| Search::new(it, Budget::USUAL));
    let search = own_search.as_ref().unwrap_or(search);
    let (found, stack_bytes) = bench.session.attempt(&label, bench.firmware, |client| {
        let mut board = Board::new(client, form.subject, readings);
        Ok((
            search.measure(&mut board)?,
            board.stack_bytes.map(u64::from),
        ))
    })?;
    let Some(found) = found else {
        benchmark.worst = Some(estimate::seen(benchmark));
        return Ok(());
    };
    benchmark.stack_bytes = benchmark.stack_bytes.max(stack_bytes);
    benchmark.histories.push(HistoryCost {
        name: "search".into(),
        id: "search".into(),
        mean: None,
        max: found.cost,
        stack_bytes,
    });
    let mut worst = report(
        found,
        form,
        &format!("{} ({})", benchmark.tree, benchmark.engine),
    );
    // Hand-written code has states of its own that the search cannot see, and a time is no bound.
    let can_be_exhaustive = benchmark.engine != Engine::IfElse && !on_host;
    // A cache can make a tick cost more than it did when the search met it.
    let seen = if on_host { 0 } else { benchmark.tick.max };
    if worst.coverage == Coverage::Exhaustive && (!can_be_exhaustive || seen > worst.cycles) {
        worst.coverage = Coverage::Found;
    }
    worst.cycles = worst.cycles.max(seen);
    benchmark.worst = Some(worst);
    Ok(())
}

fn report(mut worst: Worst, form: Form<'_>, name: &str) -> reports::Worst {
    let call = |&(node, event)| Call {
        name: form.tree.definition().node(node).name.clone(),
        node: Some(node.index()),
        reply: match event {
            Event::Answered(Answer::Success) => Reply::Success,
            Event::Answered(Answer::Failure) => Reply::Failure,
            Event::Answered(Answer::Running) => Reply::Running,
            Event::Halted => Reply::Halted,
        },
    };
    worst.witness.id = name.into();
    reports::Worst {
        cycles: worst.cost,
        coverage: match worst.coverage {
            tickbench_model::worst::Coverage::Exhaustive => Coverage::Exhaustive,
            tickbench_model::worst::Coverage::Found => Coverage::Found,
            tickbench_model::worst::Coverage::Estimate => Coverage::Estimate,
        },
        ticks: Some(worst.ticks() as u64),
        path: worst.path.iter().map(call).collect(),
        witness: Some(serde_json::to_value(&worst.witness).expect("a case is JSON")),
    }
}

struct Board<'a> {
    client: &'a mut Client,
    subject: Subject<'a>,
    readings: usize,
    /// The deepest stack so far, if the board can tell.
    stack_bytes: Option<u32>,
}

impl<'a> Board<'a> {
    fn new(client: &'a mut Client, subject: Subject<'a>, readings: usize) -> Self {
        Self {
            client,
            subject,
            readings,
            stack_bytes: None,
        }
    }
}

/// The writes as a board takes them.
pub(super) fn writes(settings: &[Setting]) -> Vec<(Slot, Value)> {
    let write = |it: &Setting| (Slot::Entry(it.entry.0), it.value.as_value().into());
    settings.iter().map(write).collect()
}

impl Stopwatch for Board<'_> {
    type Error = Trouble;

    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Trouble> {
        let beats = beats(steps);
        let counted = count(self.client, self.subject, &beats)?;
        self.stack_bytes = self.stack_bytes.max(counted.stack_bytes);
        let mut least = counted.ticks;
        for _ in 1..self.readings {
            let again = count(self.client, self.subject, &beats)?.ticks;
            least
                .iter_mut()
                .zip(again)
                .for_each(|(least, again)| *least = again.min(*least));
        }
        Ok(least)
    }

    fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, Trouble> {
        if self.readings > 1 {
            // One reading would be noise.
            return Ok(None);
        }
        let beats = beats(steps);
        let once = count(self.client, self.subject, &beats)?;
        // A repeat reports nothing between its ticks, and so collects no fault.
        let bins = repeat(self.client, self.subject, &beats, &once, 1)?;
        let is_whole = bins.values().sum::<u64>() == once.ticks.len() as u64;
        Ok(bins.into_keys().max().filter(|_| is_whole))
    }
}

fn beats(steps: &[Step]) -> Vec<Beat> {
    let mut at = Instant::ZERO;
    let beats = steps.iter().map(|step| {
        at = at + step.advance;
        Beat {
            made: Move {
                at,
                sets: writes(&step.set),
                act: step.act,
            },
            answers: step.answers.clone(),
            halts: step.halts,
            status: Some(step.status),
        }
    });
    beats.collect()
}

#[cfg(test)]
mod tests;
