//! Takes a scenario's steps on one form of its tree.

use std::collections::BTreeMap;

use tickbench_model::trace::{Act, Event, Value};
use tickbench_reports::{Call, Failure, Moment, Reply as Came};
use tickbench_scenario::{Action, Changes, Located, Step};
use tickbench_wire::{self as wire, Batch, Observe, Refusal, Reply, Request};
use ticktree::{Instant, LeafId, Millis, NodeId, Status};
use ticktree_xml::Definition;

use super::expect::{self, Seen};
use super::shadow::{self, Shadow};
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

/// Takes the steps, up to the first whose expectation fails. `own` is the definition of a tree in
/// the firmware, if the image gives that.
pub fn play(
    client: &mut Client,
    prepared: &Prepared,
    subject: Subject<'_>,
    own: Option<&Definition>,
    played: &mut Played,
) -> Result<Option<Failure>, Trouble> {
    *played = Played::default();
    let stand_ins = prepared.traced().map(Tree::definition);
    let leaves = stand_ins.map_or(0, |tree| tree.leaves().len());
    client.exchange(&subject.selecting(client, Aim::Trace, leaves, Observe::default())?)?;
    let outline = match prepared.traced() {
        Some(tree) => tree.outline().clone(),
        None => {
            let outline = Outline::of_selected(client)?;
            names::check_own(prepared, &outline).map_err(Error::bad_input)?;
            outline
        }
    };
    // The model needs the leaves' answers, and control nodes that it knows.
    let own = own.filter(|own| {
        let is_traced = own.leaves().is_empty() || outline.leaf_names().next().is_some();
        is_traced && outline.description.source.is_some() && own.missing_controls().is_empty()
    });
    let shadowed = stand_ins.or(own).map(|tree| (tree, shadow::shape_of(tree)));
    client.request(&Request::Observe(outline.observing(Observe {
        active: true,
        entries: own.is_some(),
        ..Observe::default()
    })))?;
    let mut player = Player {
        client,
        prepared,
        shadow: (shadowed.as_ref()).map(|(tree, shape)| Shadow::new(tree, shape, own.is_some())),
        outline,
        played,
        elapsed_ms: 0,
        ticks: 0,
        written: Vec::new(),
        running_before: Vec::new(),
        last: Observed::default(),
    };
    if own.is_some() {
        player.copy_entries_to_shadow()?;
    }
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
    shadow: Option<Shadow<'a>>,
    outline: Outline,
    played: &'a mut Played,
    elapsed_ms: u64,
    ticks: u32,
    /// What has been written since the last move.
    written: Vec<(Slot, Value)>,
    /// The nodes that were running before `last`.
    running_before: Vec<NodeId>,
    last: Observed,
}

/// What the moves of one step came to.
#[derive(Default)]
struct Moved {
    /// Their calls and halts.
    calls: Vec<String>,
    /// Whether a script faulted as the step expects.
    met_fault: bool,
    /// Set by any other fault, at which the step ends.
    failure: Option<Failure>,
}

impl Player<'_> {
    fn take(&mut self, number: usize, step: &Step) -> Result<Option<Failure>, Trouble> {
        let source = &self.prepared.source;
        let place = format!("{}:{}", source.path().display(), source.line(&step.span));
        self.played.step = Some(format!("step {number}, {}, at {place}", step.action));
        self.change(&step.changes)?;
        let ticks_before = self.ticks;
        let moved = self.act(step)?;
        if let Some(failure) = moved.failure {
            return Ok(Some(self.illustrate(failure)));
        }
        let mut values = Vec::new();
        for (name, slot, value) in self.slots(&step.expect.context, &step.expect.blackboard) {
            values.push((name.to_string(), value, self.read(&slot)?));
        }
        let seen = Seen {
            outline: &self.outline,
            last: &self.last,
            ticks: self.ticks - ticks_before,
            calls: moved.calls,
            values,
            met_fault: moved.met_fault,
        };
        Ok(expect::check(step, &seen).map(|failure| self.illustrate(failure)))
    }

    fn copy_entries_to_shadow(&mut self) -> Result<(), Trouble> {
        let entries = self.outline.description.entries.iter().zip(0..);
        let mut batch = Batch::new();
        for (_, index) in entries.filter(|(entry, _)| entry.root && entry.type_name != "opaque") {
            batch.push(&Request::Get(wire::Key::Entry(index)));
        }
        for reply in self.client.exchange(&batch)? {
            if let (Reply::Entry { index, value }, Some(shadow)) = (reply, &mut self.shadow)
                && let Some(value) = from_wire(value)
            {
                shadow.start_with(index, &value);
            }
        }
        Ok(())
    }

    /// Adds the step and a picture of the tree.
    fn illustrate(&self, failure: Failure) -> Failure {
        let (outline, last) = (&self.outline, &self.last);
        let account = (self.shadow.as_ref()).and_then(|shadow| shadow.account(&last.active));
        Failure {
            step: self.played.step.clone(),
            detail: picture::draw(outline, &self.running_before, last, account.as_ref()),
            ..failure
        }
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

    fn read(&mut self, slot: &Slot) -> Result<wire::Value<String>, Trouble> {
        match self.client.request(&Request::Get(slot.key()))?.pop() {
            Some(Reply::Entry { value, .. } | Reply::Value { value, .. }) => Ok(value),
            _ => Err(Trouble::unexpected("the value that it was asked for")),
        }
    }

    fn act(&mut self, step: &Step) -> Result<Moved, Trouble> {
        let mut moved = Moved::default();
        match step.action {
            Action::Set => {}
            Action::Advance(time) => self.elapsed_ms += u64::from(time.0),
            Action::Halt => self.make(step, Act::Halt, 1, Millis(0), &mut moved)?,
            Action::Reset => self.make(step, Act::Reset, 1, Millis(0), &mut moved)?,
            Action::Tick { times, every } => {
                self.make(step, Act::Tick, times, every, &mut moved)?
            }
            Action::TickUntil {
                status,
                max_ticks,
                every,
            } => {
                for _ in 0..max_ticks {
                    self.make(step, Act::Tick, 1, every, &mut moved)?;
                    if moved.failure.is_some() || expect::has_arrived(status, self.last.status) {
                        break;
                    }
                }
            }
        }
        Ok(moved)
    }

    fn make(
        &mut self,
        step: &Step,
        act: Act,
        times: u32,
        every: Millis,
        moved: &mut Moved,
    ) -> Result<(), Trouble> {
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
        let steps = Observed::all(replies, moves.len())?;
        for ((mut made, time), observed) in moves.into_iter().zip(times).zip(steps) {
            self.ticks += u32::from(act == Act::Tick);
            self.elapsed_ms += u64::from(every.0);
            moved.calls.extend(
                observed
                    .calls
                    .iter()
                    .map(|&call| expect::spell(&self.outline, call)),
            );
            if self.played.timeline.len() < MAX_MOMENTS {
                self.played.timeline.push(self.moment(act, time, &observed));
            }
            made.sets = std::mem::take(&mut self.written);
            let shadow = self.shadow.take();
            self.shadow = shadow.and_then(|it| it.follow(&made, &observed, &self.outline));
            self.played.beats.push(Beat::seen(made, &observed));
            moved.met_fault |= observed.fault.is_some();
            moved.failure = expect::check_fault(step, &self.outline, &observed);
            self.running_before = std::mem::replace(&mut self.last, observed).active;
            if let Some(failure) = &mut moved.failure {
                failure.message = format!("in {}, {}", self.label(act), failure.message);
                break;
            }
        }
        Ok(())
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
            label: self.label(act),
            time_ms: Some(time_ms),
            status: Some(came(observed.status)),
            cost: None,
            calls: observed.calls.iter().map(call).collect(),
            notes: (observed.fault.iter().map(|it| self.outline.explain(it))).collect(),
        }
    }

    /// The name of the move that was just made.
    fn label(&self, act: Act) -> String {
        match act {
            Act::Tick => format!("tick {}", self.ticks),
            Act::Halt => "halt".into(),
            Act::Reset => "reset".into(),
        }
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
