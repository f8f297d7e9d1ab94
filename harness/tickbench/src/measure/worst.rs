//! Runs the worst-tick search on the board. `docs/worst-tick.md` gives the method.

use std::io::ErrorKind;

use tickbench_model::trace::Event;
use tickbench_reports::{self as reports, Call, Coverage, Engine, OutDir, Reply, WriteError};
use tickbench_rig::Machine;
use tickbench_worst::{Search, Step, Stopwatch, Worst};
use ticktree::{Answer, Instant};

use super::Bench;
use crate::Error;
use crate::board::{Client, Setback, Trouble};
use crate::drive::{Beat, Form, Move, Slot, Subject, count};

const WITNESSES: &str = "worst.jsonl";

/// The operating system may interrupt any one reading on `host`, so the least of these counts.
const READINGS_ON_HOST: usize = 3;

/// Searches one form of a tree that has been measured, and fills in its `worst`.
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
    let found = bench.session.attempt(&label, bench.firmware, |client| {
        search.measure(&mut Board {
            client,
            subject: form.subject,
            readings,
        })
    })?;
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
            tickbench_worst::Coverage::Exhaustive => Coverage::Exhaustive,
            tickbench_worst::Coverage::Found => Coverage::Found,
            tickbench_worst::Coverage::Estimate => Coverage::Estimate,
        },
        ticks: Some(worst.ticks() as u64),
        path: worst.path.iter().map(call).collect(),
        witness: Some(serde_json::to_value(&worst.witness).expect("a case is JSON")),
    }
}

/// Removes the last run's witnesses, so that they cannot be taken for this run's.
pub fn retire_witnesses(out: &OutDir) -> Result<(), Error> {
    let file = out.path().join(WITNESSES);
    match std::fs::remove_file(&file) {
        Err(error) if error.kind() != ErrorKind::NotFound => Err(Error::bad_input(format_args!(
            "cannot replace {}: {error}",
            file.display()
        ))),
        _ => Ok(()),
    }
}

/// Writes the witnesses, if there are any, as a file for `replay`.
pub fn save_witnesses(results: &reports::Results, out: &OutDir) -> Result<(), WriteError> {
    let witnesses = results
        .benchmarks
        .iter()
        .filter_map(|it| it.worst.as_ref()?.witness.as_ref());
    let text: String = witnesses.map(|witness| format!("{witness}\n")).collect();
    if text.is_empty() {
        Ok(())
    } else {
        out.write_file(WITNESSES, &text)
    }
}

struct Board<'a> {
    client: &'a mut Client,
    subject: Subject<'a>,
    readings: usize,
}

impl Stopwatch for Board<'_> {
    type Error = Trouble;

    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Trouble> {
        let mut at = Instant::ZERO;
        let beats = steps.iter().map(|step| {
            at = at + step.advance;
            let sets = step.set.iter().map(|setting| {
                (
                    Slot::Entry(setting.entry.0),
                    setting.value.as_value().into(),
                )
            });
            Beat {
                made: Move {
                    at,
                    sets: sets.collect(),
                    act: step.act,
                },
                answers: step.answers.clone(),
                halts: step.halts,
                status: Some(step.status),
            }
        });
        let beats: Vec<Beat> = beats.collect();
        let mut least = count(self.client, self.subject, &beats)?.ticks;
        for _ in 1..self.readings {
            let again = count(self.client, self.subject, &beats)?.ticks;
            least
                .iter_mut()
                .zip(again)
                .for_each(|(least, again)| *least = again.min(*least));
        }
        Ok(least)
    }
}
