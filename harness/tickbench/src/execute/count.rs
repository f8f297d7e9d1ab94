//! The counted run: what a known history costs.
//!
//! Talking to the host takes far longer than a tick, and a probe that reads the chip's memory steals
//! bus cycles from it. So nothing is sent while ticks are counted. The steps go to the board first,
//! as a *plan*, with a *tape* of the answers that the leaves will give. One `Measure` request then
//! makes the board take the whole plan, reading its cycle counter before and after each tick, while
//! the probe keeps off the bus. A long history is cut into several plans, between which the tree
//! keeps its state.
//!
//! [`count`] takes a history once and gives the cost of each tick. Real chips vary from one run to
//! the next, so [`repeat`] takes it many times more and gives only a histogram.

use std::collections::BTreeMap;
use std::time::Duration;

use tickbench_model::Step;
use tickbench_reports::HistoryCost;
use tickbench_wire::{
    self as wire, Batch, Count, LeafSource, Measured, Refusal, Reply, Request, Selected,
};
use ticktree::{Answer, Instant};

use super::wire::{fit_to_table_file, wire_steps};
use super::{BoardSubject, ObservedStep, RunMode};
use crate::board::{AttemptError, Client};

/// The reports of this many steps fit in the board's send buffer, so that the probe need not
/// empty it while ticks are counted.
const STEPS_PER_PLAN: usize = 74;
/// Keeps a tape within the RAM of the smallest boards.
const ANSWERS_PER_PLAN: usize = 2048;
/// A write takes about as much room in a plan as this many answers.
const ANSWERS_A_WRITE: usize = 8;
const ANSWERS_FOR_RESET: usize = 256;
/// More than the agent spends on a step, and the engine on a leaf: for guessing how long to wait.
const AGENT_COST_PER_STEP: u64 = 4_000;
const ENGINE_COST_PER_CALL: u64 = 100;
const PAINTING_COST_PER_BYTE: u64 = 5;
/// Repeats are asked for in portions of about this long, so that Ctrl-C is seen between them.
const PORTION: Duration = Duration::from_millis(200);

/// What a history cost.
#[derive(Clone, Debug, Default)]
pub struct HistoryCounts {
    /// The subject's size and place.
    pub selected: Selected,
    /// The cost of each tick.
    pub ticks: Vec<Count>,
    /// The most stack that a tick, halt or reset used, if the board can tell.
    pub stack_bytes: Option<u32>,
}

impl HistoryCounts {
    /// Its figures, as those of the history with this name and id.
    pub fn cost(&self, name: &str, id: &str) -> HistoryCost {
        let total: u64 = self.ticks.iter().copied().map(u64::from).sum();
        HistoryCost {
            name: name.into(),
            id: id.into(),
            mean: Some(total as f64 / self.ticks.len().max(1) as f64),
            max: self.ticks.iter().copied().max().unwrap_or(0).into(),
            stack_bytes: self.stack_bytes.map(u64::from),
        }
    }
}

/// Takes the steps on a fresh subject and counts each tick. A subject that strays from the calls,
/// halts or statuses that they expect is an error: its figures would be those of other work.
pub fn count(
    client: &mut Client,
    subject: BoardSubject<'_>,
    history: &[Step],
) -> Result<HistoryCounts, AttemptError> {
    let on_tape = is_on_tape(client, subject);
    let mut counted = HistoryCounts {
        selected: subject.select_to_count(client)?,
        ..HistoryCounts::default()
    };
    let mut stacks = Vec::new();
    let (mut rest, mut now) = (history, Instant::ZERO);
    let mut slowest = 0;
    while !rest.is_empty() {
        // One tick goes alone, to tell how long the others will keep the board silent.
        let length = if counted.ticks.is_empty() {
            1
        } else {
            plan_length(rest)
        };
        let plan;
        (plan, rest) = rest.split_at(length);
        let mut batch = load(subject, plan, &mut now, on_tape, false);
        batch.push(&Request::Measure {
            rounds: 1,
            each: true,
        });
        let most_cost = |step: &Step| step.answers.len() as u64 * ENGINE_COST_PER_CALL + slowest;
        let work = duration(client, plan.len(), plan.iter().map(most_cost).sum());
        let replies = client.exchange_quietly(&batch, work)?;
        let totals = totals(&replies)?;
        let observed = ObservedStep::all(replies, plan.len())?;
        check_statuses(plan, &observed, history.len() - rest.len() - plan.len())?;
        if on_tape {
            check_calls(plan, &totals)?;
        }
        for count in observed.iter().filter_map(|step| step.count) {
            slowest = slowest.max(u64::from(count));
            counted.ticks.push(count);
        }
        stacks.push(totals.stack_bytes);
    }
    let stacks: Option<Vec<u32>> = stacks.into_iter().collect();
    counted.stack_bytes = stacks.and_then(|stacks| stacks.into_iter().max());
    Ok(counted)
}

/// Takes about `samples` more samples of a history that cost `once`, as (cost, how often).
///
/// The board repeats it alone, with a reset of the tree after each round. A history that it
/// cannot hold whole is cut short.
pub fn repeat(
    client: &mut Client,
    subject: BoardSubject<'_>,
    history: &[Step],
    once: &HistoryCounts,
    samples: u64,
) -> Result<BTreeMap<Count, u64>, AttemptError> {
    let on_tape = is_on_tape(client, subject);
    let mut plan = history;
    loop {
        subject.select_to_count(client)?;
        let mut start = Instant::ZERO;
        match client.exchange(&load(subject, plan, &mut start, on_tape, true)) {
            Err(AttemptError::Refused(Refusal::NoRoom { .. })) if plan.len() > 1 => {
                plan = &plan[..plan.len() / 2]
            }
            loaded => break loaded.map(drop)?,
        }
    }
    let ticks = plan.iter().filter(|step| step.is_tick()).count();
    let cost = once.ticks[..ticks]
        .iter()
        .map(|&count| u64::from(count))
        .sum();
    let round = duration(client, plan.len(), cost);
    let mut rounds_left = samples.div_ceil(ticks.max(1) as u64);
    let mut bins = BTreeMap::new();
    while rounds_left > 0 {
        let rounds = (PORTION.div_duration_f32(round) as u64).clamp(1, rounds_left) as u32;
        let mut batch = Batch::new();
        batch.push(&Request::Measure {
            rounds,
            each: false,
        });
        let replies = client.exchange_quietly(&batch, round * rounds)?;
        *bins.entry(totals(&replies)?.first).or_default() += 1;
        for reply in replies {
            if let Reply::Bin { count, ticks } = reply {
                *bins.entry(count).or_default() += u64::from(ticks);
            }
        }
        rounds_left -= u64::from(rounds);
    }
    Ok(bins)
}

fn is_on_tape(client: &Client, subject: BoardSubject<'_>) -> bool {
    matches!(
        subject.find(client, RunMode::Count),
        Some((_, LeafSource::Tape))
    )
}

fn plan_length(history: &[Step]) -> usize {
    let mut answers = 0;
    let fits = |step: &&Step| {
        answers += step.answers.len() + ANSWERS_A_WRITE * step.set.len();
        answers <= ANSWERS_PER_PLAN
    };
    history
        .iter()
        .take(STEPS_PER_PLAN)
        .take_while(fits)
        .count()
        .max(1)
}

/// A batch that stores the steps on the board, with the tape of their answers.
fn load(
    subject: BoardSubject<'_>,
    plan: &[Step],
    now: &mut Instant,
    on_tape: bool,
    ends_in_reset: bool,
) -> Batch {
    let mut tape: Vec<Answer> = plan.iter().flat_map(|it| &it.answers).copied().collect();
    let mut steps = wire_steps(plan, now);
    if let BoardSubject::Sent(tree) = subject {
        steps
            .iter_mut()
            .for_each(|step| fit_to_table_file(tree, step));
    }
    if ends_in_reset {
        // The reset may tick a `TryCatch`'s last child.
        tape.extend([Answer::Success; ANSWERS_FOR_RESET]);
        steps.push(wire::Step::Reset);
    }
    let mut batch = Batch::new();
    if on_tape {
        batch.tape(&tape);
    }
    batch.plan(&steps);
    batch
}

fn duration(client: &Client, steps: usize, ticks_cost: u64) -> Duration {
    let painting = u64::from(client.hello().stack_bytes) * PAINTING_COST_PER_BYTE;
    client
        .board()
        .duration_of(painting + steps as u64 * AGENT_COST_PER_STEP + ticks_cost)
}

fn totals(replies: &[Reply<String>]) -> Result<Measured, AttemptError> {
    match replies.last() {
        Some(Reply::Measured(totals)) => Ok(*totals),
        _ => Err(AttemptError::unexpected("the totals of a measurement")),
    }
}

fn check_statuses(
    plan: &[Step],
    observed: &[ObservedStep],
    earlier: usize,
) -> Result<(), AttemptError> {
    for (index, (step, seen)) in plan.iter().zip(observed).enumerate() {
        if let Some(status) = step.status.filter(|&status| status != seen.status) {
            return Err(AttemptError::Wrong(format!(
                "while it was measured, step {} gave {:?} in place of {status:?}",
                earlier + index + 1,
                seen.status
            )));
        }
    }
    Ok(())
}

fn check_calls(plan: &[Step], totals: &Measured) -> Result<(), AttemptError> {
    let calls: u32 = plan.iter().map(|step| step.answers.len() as u32).sum();
    let halts: u32 = plan.iter().map(|step| step.halts).sum();
    if (totals.calls, totals.halts) == (calls, halts) {
        return Ok(());
    }
    Err(AttemptError::Wrong(format!(
        "while it was measured, it made {} calls and {} halts in place of {calls} and {halts}",
        totals.calls, totals.halts
    )))
}
