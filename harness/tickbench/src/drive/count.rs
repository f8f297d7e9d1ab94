//! Counts what a known history costs.

use std::collections::BTreeMap;
use std::time::Duration;

use tickbench_model::trace::{Act, Event};
use tickbench_reports::HistoryCost;
use tickbench_wire::{Batch, Count, Leaves, Measured, Refusal, Reply, Request, Selected, Step};
use ticktree::{Answer, Status};

use super::{Aim, Move, Observed, Subject};
use crate::board::{Client, Trouble};

/// The reports of this many steps fit in the board's send buffer, so that the probe need not
/// empty it while ticks are counted.
const BEATS_PER_PLAN: usize = 74;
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

/// A move, and what a traced run showed of it.
#[derive(Clone, Debug)]
pub struct Beat {
    /// What is done.
    pub made: Move,
    /// What the leaves answer, in the order of their calls.
    pub answers: Vec<Answer>,
    /// How many actions are halted.
    pub halts: u32,
    /// The tree's status afterwards, if it is known.
    pub status: Option<Status>,
}

impl Beat {
    /// A move with these calls and halts.
    pub fn new(
        made: Move,
        events: impl IntoIterator<Item = Event>,
        status: Option<Status>,
    ) -> Self {
        let mut beat = Self {
            made,
            answers: Vec::new(),
            halts: 0,
            status,
        };
        for event in events {
            match event {
                Event::Answered(answer) => beat.answers.push(answer),
                Event::Halted => beat.halts += 1,
            }
        }
        beat
    }

    /// A move as it was seen to go.
    pub fn seen(made: Move, observed: &Observed) -> Self {
        Self::new(
            made,
            observed.calls.iter().map(|call| call.1),
            Some(observed.status),
        )
    }
}

/// What a history cost.
#[derive(Clone, Debug, Default)]
pub struct Counted {
    /// The subject's size and place.
    pub selected: Selected,
    /// The cost of each tick.
    pub ticks: Vec<Count>,
    /// The most stack that a tick, halt or reset used, if the board can tell.
    pub stack_bytes: Option<u32>,
}

impl Counted {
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

/// Makes the moves on a fresh subject and counts each tick. A subject that strays from the calls,
/// halts or statuses of `beats` is an error: its figures would be those of other work.
pub fn count(
    client: &mut Client,
    subject: Subject<'_>,
    beats: &[Beat],
) -> Result<Counted, Trouble> {
    let on_tape = is_on_tape(client, subject);
    let mut counted = Counted {
        selected: subject.select_to_count(client)?,
        ..Counted::default()
    };
    let mut stacks = Vec::new();
    let mut rest = beats;
    let mut dearest = 0;
    while !rest.is_empty() {
        // One tick goes alone, to tell how long the others will keep the board silent.
        let length = if counted.ticks.is_empty() {
            1
        } else {
            plan_length(rest)
        };
        let plan;
        (plan, rest) = rest.split_at(length);
        let mut batch = load(plan, on_tape, None);
        batch.push(&Request::Measure {
            rounds: 1,
            each: true,
        });
        let calls: usize = plan.iter().map(|beat| beat.answers.len()).sum();
        let work = duration(
            client,
            plan.len(),
            calls as u64 * ENGINE_COST_PER_CALL + dearest * plan.len() as u64,
        );
        let replies = client.exchange_quietly(&batch, work)?;
        let totals = totals(&replies)?;
        let observed = Observed::all(replies, plan.len())?;
        check_statuses(plan, &observed, beats.len() - rest.len() - plan.len())?;
        if on_tape {
            check_calls(plan, &totals)?;
        }
        for count in observed.iter().filter_map(|step| step.count) {
            dearest = dearest.max(u64::from(count));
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
    subject: Subject<'_>,
    beats: &[Beat],
    once: &Counted,
    samples: u64,
) -> Result<BTreeMap<Count, u64>, Trouble> {
    let on_tape = is_on_tape(client, subject);
    let mut plan = beats;
    loop {
        subject.select_to_count(client)?;
        match client.exchange(&load(plan, on_tape, Some(Step::Reset))) {
            Err(Trouble::Refused(Refusal::NoRoom { .. })) if plan.len() > 1 => {
                plan = &plan[..plan.len() / 2]
            }
            loaded => break loaded.map(drop)?,
        }
    }
    let ticks = plan
        .iter()
        .filter(|beat| beat.made.act == Act::Tick)
        .count();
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

fn is_on_tape(client: &Client, subject: Subject<'_>) -> bool {
    matches!(subject.find(client, Aim::Count), Some((_, Leaves::Tape)))
}

fn plan_length(beats: &[Beat]) -> usize {
    let mut answers = 0;
    let fits = |beat: &&Beat| {
        answers += beat.answers.len() + ANSWERS_A_WRITE * beat.made.sets.len();
        answers <= ANSWERS_PER_PLAN
    };
    beats
        .iter()
        .take(BEATS_PER_PLAN)
        .take_while(fits)
        .count()
        .max(1)
}

fn load(plan: &[Beat], on_tape: bool, last: Option<Step<'_>>) -> Batch {
    let mut batch = Batch::new();
    if on_tape {
        let mut tape: Vec<Answer> = plan
            .iter()
            .flat_map(|beat| &beat.answers)
            .copied()
            .collect();
        // A closing reset may tick a `TryCatch`'s last child.
        tape.extend(
            last.iter()
                .flat_map(|_| [Answer::Success; ANSWERS_FOR_RESET]),
        );
        batch.tape(&tape);
    }
    let steps: Vec<Step<'_>> = plan
        .iter()
        .flat_map(|beat| beat.made.steps())
        .chain(last)
        .collect();
    batch.plan(&steps);
    batch
}

fn duration(client: &Client, steps: usize, ticks_cost: u64) -> Duration {
    let painting = u64::from(client.hello().stack_bytes) * PAINTING_COST_PER_BYTE;
    client
        .board()
        .duration_of(painting + steps as u64 * AGENT_COST_PER_STEP + ticks_cost)
}

fn totals(replies: &[Reply<String>]) -> Result<Measured, Trouble> {
    match replies.last() {
        Some(Reply::Measured(totals)) => Ok(*totals),
        _ => Err(Trouble::unexpected("the totals of a measurement")),
    }
}

fn check_statuses(plan: &[Beat], observed: &[Observed], earlier: usize) -> Result<(), Trouble> {
    for (index, (beat, step)) in plan.iter().zip(observed).enumerate() {
        if let Some(status) = beat.status.filter(|&status| status != step.status) {
            return Err(Trouble::Wrong(format!(
                "while it was measured, step {} gave {:?} in place of {status:?}",
                earlier + index + 1,
                step.status
            )));
        }
    }
    Ok(())
}

fn check_calls(plan: &[Beat], totals: &Measured) -> Result<(), Trouble> {
    let calls: u32 = plan.iter().map(|beat| beat.answers.len() as u32).sum();
    let halts: u32 = plan.iter().map(|beat| beat.halts).sum();
    if (totals.calls, totals.halts) == (calls, halts) {
        return Ok(());
    }
    Err(Trouble::Wrong(format!(
        "while it was measured, it made {} calls and {} halts in place of {calls} and {halts}",
        totals.calls, totals.halts
    )))
}
