//! Takes a scenario's steps on one form of its tree.

use std::collections::BTreeMap;

use tickbench_model::trace::{Act, Event, Value};
use tickbench_reports::{Call, Failure, Moment, Reply as Came};
use tickbench_scenario::{Action, Changes, Located, Step};
use tickbench_wire::{self as wire, Batch, Observe, Refusal, Reply, Request};
use ticktree::{Instant, LeafId, Millis, Status};

use super::expect::{self, Seen};
use super::{Prepared, names, picture, trace_value};
use crate::Error;
use crate::board::{Client, Trouble};
use crate::drive::{Aim, Beat, Move, Observed, Slot, Subject, from_wire, script_leaf, to_wire};
use crate::tree::{Outline, Tree};

/// A report draws no more of a scenario than this.
const MAX_MOMENTS: usize = 1000;

/// What has happened so far.
#[derive(Default)]
pub struct Played {
    /// Every tick, halt and reset, so that they can be made again and counted.
    pub beats: Vec<Beat>,
    /// The same, for the report.
    pub timeline: Vec<Moment>,
    /// The step that is under way, in words.
    step: Option<String>,
    /// The calls of a tick that did not end.
    last_calls: Vec<String>,
}

impl Played {
    /// The failure of a scenario whose firmware stopped in this way.
    pub fn cut_short(&self, message: String) -> Failure {
        let calls = (!self.last_calls.is_empty()).then(|| {
            format!(
                "Calls before it: {}",
                expect::list(&self.last_calls, usize::MAX)
            )
        });
        Failure {
            message,
            step: self.step.clone(),
            detail: calls.into_iter().collect(),
            ..Failure::default()
        }
    }
}

/// Takes the steps, up to the first whose expectation fails.
pub fn play(
    client: &mut Client,
    prepared: &Prepared,
    subject: Subject<'_>,
    file: Option<&Tree>,
    played: &mut Played,
) -> Result<Option<Failure>, Trouble> {
    *played = Played::default();
    let stand_ins = prepared
        .tree
        .as_ref()
        .map_or(0, |tree| tree.definition().leaves().len());
    let observe = Observe {
        active: true,
        ..Observe::default()
    };
    client.exchange(&subject.selecting(client, Aim::Trace, stand_ins, observe)?)?;
    let outline = match &prepared.tree {
        Some(tree) => tree.outline().clone(),
        None => {
            let outline =
                Outline::described(client.request(&Request::Describe)?, file.map(Tree::outline));
            names::check_own(prepared, &outline).map_err(Error::bad_input)?;
            outline
        }
    };
    let mut player = Player {
        client,
        prepared,
        tree: prepared.tree.as_ref().or(file),
        outline,
        played,
        elapsed_ms: 0,
        ticks: 0,
        written: Vec::new(),
        last: Observed::default(),
    };
    player.change(&prepared.scenario.start)?;
    for (number, step) in (1..).zip(&prepared.scenario.steps) {
        if let Some(failure) = player.take(number, step)? {
            return Ok(Some(failure));
        }
    }
    Ok(None)
}

struct Player<'a> {
    client: &'a mut Client,
    prepared: &'a Prepared,
    tree: Option<&'a Tree>,
    outline: Outline,
    played: &'a mut Played,
    elapsed_ms: u64,
    ticks: u32,
    /// What has been written since the last move.
    written: Vec<(Slot, Value)>,
    last: Observed,
}

impl Player<'_> {
    fn take(&mut self, number: usize, step: &Step) -> Result<Option<Failure>, Trouble> {
        let source = &self.prepared.source;
        let place = format!("{}:{}", source.path().display(), source.line(&step.span));
        self.played.step = Some(format!("step {number}, {}, at {place}", step.action));
        self.change(&step.changes)?;
        let ticks_before = self.ticks;
        let calls = self.act(step.action)?;
        let mut values = Vec::new();
        for (name, slot, value) in self.slots(&step.expect.context, &step.expect.blackboard) {
            values.push((name.to_string(), value, self.read(&slot)?));
        }
        let seen = Seen {
            outline: &self.outline,
            last: &self.last,
            ticks: self.ticks - ticks_before,
            calls,
            values,
        };
        Ok(expect::check(step, &seen).map(|failure| {
            let mut detail = picture::draw(&self.outline, &self.last);
            detail.extend(self.incident(&self.last));
            Failure {
                step: self.played.step.clone(),
                detail,
                ..failure
            }
        }))
    }

    fn change(&mut self, changes: &Changes) -> Result<(), Trouble> {
        let mut batch = Batch::new();
        for (name, answers) in &changes.leaves {
            script_leaf(&mut batch, self.outline.leaves_named(name), &answers.0);
        }
        self.client.exchange(&batch)?;
        for (name, slot, value) in self.slots(&changes.context, &changes.blackboard) {
            match self
                .client
                .request(&Request::Step(wire::Step::Set(slot.key(), to_wire(&value))))
            {
                Err(Trouble::Refused(refusal @ Refusal::BadValue)) => {
                    let problem =
                        self.prepared
                            .source
                            .problem(name.span(), &refusal.to_string(), "");
                    return Err(Error::bad_input(problem).into());
                }
                other => other?,
            };
            self.written.push((slot, value));
        }
        Ok(())
    }

    fn slots<'s>(
        &self,
        context: &'s BTreeMap<Located<String>, tickbench_scenario::Value>,
        blackboard: &'s BTreeMap<Located<String>, tickbench_scenario::Value>,
    ) -> Vec<(&'s Located<String>, Slot, Value)> {
        let entry =
            |name: &str| Slot::Entry(self.outline.entry(name).expect("names are checked first"));
        let context = context
            .iter()
            .map(|(name, value)| (name, Slot::Context(name.to_string()), trace_value(value)));
        let entries = blackboard
            .iter()
            .map(|(name, value)| (name, entry(name), trace_value(value)));
        context.chain(entries).collect()
    }

    fn read(&mut self, slot: &Slot) -> Result<Option<Value>, Trouble> {
        match self.client.request(&Request::Get(slot.key()))?.pop() {
            Some(Reply::Entry { value, .. } | Reply::Value { value, .. }) => Ok(from_wire(value)),
            _ => Err(Trouble::unexpected("the value that it was asked for")),
        }
    }

    /// Gives the step's calls and halts.
    fn act(&mut self, action: Action) -> Result<Vec<String>, Trouble> {
        match action {
            Action::Set => Ok(Vec::new()),
            Action::Advance(time) => {
                self.elapsed_ms += u64::from(time.0);
                Ok(Vec::new())
            }
            Action::Halt => self.make(Act::Halt, 1, Millis(0)),
            Action::Reset => self.make(Act::Reset, 1, Millis(0)),
            Action::Tick { times, every } => self.make(Act::Tick, times, every),
            Action::TickUntil {
                status,
                max_ticks,
                every,
            } => {
                let mut calls = Vec::new();
                for _ in 0..max_ticks {
                    calls.extend(self.make(Act::Tick, 1, every)?);
                    if expect::has_arrived(status, self.last.status) {
                        break;
                    }
                }
                Ok(calls)
            }
        }
    }

    fn make(&mut self, act: Act, times: u32, every: Millis) -> Result<Vec<String>, Trouble> {
        let times: Vec<u64> = (0..u64::from(times))
            .map(|done| self.elapsed_ms + done * u64::from(every.0))
            .collect();
        // A tree's clock wraps.
        let moves: Vec<Move> = times
            .iter()
            .map(|&time| Move::new(Instant(time as u32), act))
            .collect();
        let mut batch = Batch::new();
        for step in moves.iter().flat_map(Move::steps) {
            batch.step(step);
        }
        let replies = self.client.exchange(&batch).inspect_err(|_| {
            let (_, unfinished) = Observed::split(self.client.take_unfinished());
            self.played.last_calls = unfinished
                .calls
                .iter()
                .map(|&call| expect::spell(&self.outline, call))
                .collect();
        })?;
        let mut calls = Vec::new();
        let steps = Observed::all(replies, moves.len())?;
        for ((mut made, time), observed) in moves.into_iter().zip(times).zip(steps) {
            self.ticks += u32::from(act == Act::Tick);
            self.elapsed_ms += u64::from(every.0);
            calls.extend(
                observed
                    .calls
                    .iter()
                    .map(|&call| expect::spell(&self.outline, call)),
            );
            if self.played.timeline.len() < MAX_MOMENTS {
                self.played.timeline.push(self.moment(act, time, &observed));
            }
            made.sets = std::mem::take(&mut self.written);
            self.played.beats.push(Beat::seen(made, &observed));
            self.last = observed;
        }
        Ok(calls)
    }

    fn moment(&self, act: Act, time_ms: u64, observed: &Observed) -> Moment {
        let call = |&(leaf, event): &(LeafId, Event)| Call {
            name: self.outline.leaf_name(leaf).to_owned(),
            node: None,
            reply: match event {
                Event::Answered(answer) => came(answer.into()),
                Event::Halted => Came::Halted,
            },
        };
        Moment {
            label: match act {
                Act::Tick => format!("tick {}", self.ticks),
                Act::Halt => "halt".into(),
                Act::Reset => "reset".into(),
            },
            time_ms: Some(time_ms),
            status: Some(came(observed.status)),
            cost: None,
            calls: observed.calls.iter().map(call).collect(),
            notes: self.incident(observed).into_iter().collect(),
        }
    }

    fn incident(&self, observed: &Observed) -> Option<String> {
        let incident = observed.incident?;
        Some(
            self.tree
                .map_or_else(|| incident.to_string(), |tree| tree.explain(incident)),
        )
    }
}

fn came(status: Status) -> Came {
    match status {
        Status::Success => Came::Success,
        Status::Failure => Came::Failure,
        Status::Running => Came::Running,
        Status::Skipped => Came::Skipped,
        Status::Idle => Came::Halted,
    }
}
