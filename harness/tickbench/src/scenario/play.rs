//! Takes a scenario's steps on one form of its tree, and makes a history of them.

use std::collections::BTreeMap;

use tickbench_model::{Act, ModelTree, Step, Value, ValueKey, ValueWrite};
use tickbench_reports::{Failure, Moment};
use tickbench_scenario::{Action, Changes, Located, ScenarioStep};
use tickbench_wire::{Batch, Key, Observe, Refusal, Reply, Request};
use ticktree::script::EntryId;
use ticktree::{Instant, Millis, NodeId};
use ticktree_xml::Definition;

use super::expect::{self, StepResult};
use super::follower::ModelFollower;
use super::names::NameCheck;
use super::{LoadedScenario, tree_dump};
use crate::board::{AttemptError, Client};
use crate::execute::{
    BoardSubject, ObservedStep, RunMode, from_wire, play, script_leaf, wire_key, wire_set,
};
use crate::tree::{LoadedTree, TreeNames};
use crate::{Error, verdicts};

/// A report draws no more of a scenario than this.
const MAX_MOMENTS: usize = 1000;

/// What has happened so far. It outlives a crash of the firmware, to say where that came.
#[derive(Default)]
pub struct ScenarioLog {
    /// Every tick, halt and reset, so that they can be taken again and counted.
    pub history: Vec<Step>,
    /// The same, for the report.
    pub timeline: Vec<Moment>,
    /// The step that is under way, in words.
    step: Option<String>,
    /// The calls of a tick that did not end.
    last_calls: Vec<String>,
}

impl ScenarioLog {
    /// Starts afresh and takes the steps, up to the first whose expectation fails. `own` is the
    /// definition of a tree in the firmware, if the image gives that.
    pub fn play(
        &mut self,
        client: &mut Client,
        loaded: &LoadedScenario,
        subject: BoardSubject<'_>,
        own: Option<&Definition>,
    ) -> Result<Option<Failure>, AttemptError> {
        *self = Self::default();
        let stand_ins = loaded.traced().map(LoadedTree::definition);
        let names = match loaded.traced() {
            Some(tree) => {
                let leaves = tree.definition().leaves().len();
                let select =
                    subject.selecting(client, RunMode::Trace, leaves, Observe::default())?;
                client.exchange(&select)?;
                tree.names().clone()
            }
            None => {
                let names = subject.select_and_describe(client)?;
                let check = NameCheck::new(&loaded.source, &loaded.scenario, &names);
                check.for_own_leaves().map_err(Error::bad_input)?;
                names
            }
        };
        // The model needs the leaves' answers, and control nodes that it knows.
        let own = own.filter(|own| {
            let is_traced = own.leaves().is_empty() || names.leaf_names().next().is_some();
            is_traced && names.description.source.is_some() && own.missing_controls().is_empty()
        });
        let followed = stand_ins
            .or(own)
            .map(|it| (it, ModelTree::numbered_by_node(it)));
        client.request(&Request::Observe(names.observing(Observe {
            active: true,
            entries: own.is_some(),
            ..Observe::default()
        })))?;
        let mut player = ScenarioPlayer {
            client,
            loaded,
            follower: (followed.as_ref())
                .map(|(tree, model_tree)| ModelFollower::new(tree, model_tree)),
            names,
            log: self,
            elapsed_ms: 0,
            clock: Instant::ZERO,
            ticks: 0,
            written: Vec::new(),
            running_before: Vec::new(),
            last: ObservedStep::default(),
        };
        if own.is_some() {
            player.copy_entries_to_follower()?;
        }
        player.change(&loaded.scenario.start)?;
        for (number, step) in (1..).zip(&loaded.scenario.steps) {
            if let Some(failure) = player.take(number, step)? {
                return Ok(Some(player.illustrate(failure)));
            }
        }
        Ok(None)
    }

    /// The failure of a scenario whose firmware stopped in this way.
    pub fn cut_short(&self, message: String) -> Failure {
        let mut failure = verdicts::failure(message);
        failure.step = self.step.clone();
        if !self.last_calls.is_empty() {
            let calls = expect::list(&self.last_calls, usize::MAX);
            failure.detail.push(format!("Calls before it: {calls}"));
        }
        failure
    }
}

struct ScenarioPlayer<'a> {
    client: &'a mut Client,
    loaded: &'a LoadedScenario,
    /// `None` once it has parted from the board.
    follower: Option<ModelFollower<'a>>,
    names: TreeNames,
    log: &'a mut ScenarioLog,
    /// The scenario's time, which does not wrap.
    elapsed_ms: u64,
    /// The tree's clock at `last`.
    clock: Instant,
    ticks: u32,
    /// What has been written since `last`.
    written: Vec<ValueWrite>,
    /// The nodes that were running before `last`.
    running_before: Vec<NodeId>,
    /// The latest tick, halt or reset.
    last: ObservedStep,
}

impl ScenarioPlayer<'_> {
    fn take(
        &mut self,
        number: usize,
        step: &ScenarioStep,
    ) -> Result<Option<Failure>, AttemptError> {
        let source = &self.loaded.source;
        let place = format!("{}:{}", source.path().display(), source.line(&step.span));
        self.log.step = Some(format!("step {number}, {}, at {place}", step.action));
        self.change(&step.changes)?;
        let mut result = StepResult::default();
        if let Some(failure) = self.act(step, &mut result)? {
            return Ok(Some(failure));
        }
        for (name, expected) in self.resolve(&step.expect.context, &step.expect.blackboard) {
            let request = Request::Get(wire_key(&expected.key));
            let Some(Reply::Entry { value, .. } | Reply::Value { value, .. }) =
                self.client.request(&request)?.pop()
            else {
                return Err(AttemptError::unexpected("the value that it was asked for"));
            };
            result
                .values
                .push((name.to_string(), expected.value, value));
        }
        Ok(expect::check(step, &result, &self.names, &self.last))
    }

    fn copy_entries_to_follower(&mut self) -> Result<(), AttemptError> {
        let entries = self.names.description.entries.iter().zip(0..);
        let mut batch = Batch::new();
        for (_, index) in entries.filter(|(entry, _)| entry.root && entry.type_name != "opaque") {
            batch.push(&Request::Get(Key::Entry(index)));
        }
        for reply in self.client.exchange(&batch)? {
            if let (Reply::Entry { index, value }, Some(follower)) = (reply, &mut self.follower)
                && let Some(value) = from_wire(value)
            {
                follower.start_with(index, value);
            }
        }
        Ok(())
    }

    /// Adds the step and a dump of the tree.
    fn illustrate(&self, failure: Failure) -> Failure {
        let (names, last) = (&self.names, &self.last);
        let account = (self.follower.as_ref()).and_then(|it| it.account(&last.active));
        Failure {
            step: self.log.step.clone(),
            detail: tree_dump::draw(names, &self.running_before, last, account.as_ref()),
            ..failure
        }
    }

    fn change(&mut self, changes: &Changes) -> Result<(), AttemptError> {
        let mut batch = Batch::new();
        for (name, answers) in &changes.leaves {
            script_leaf(&mut batch, self.names.leaves_named(name), &answers.0);
        }
        self.client.exchange(&batch)?;
        // Each write goes alone, so that a refusal can point at its line.
        for (name, assignment) in self.resolve(&changes.context, &changes.blackboard) {
            let written = self.client.request(&Request::Step(wire_set(&assignment)));
            if let Err(AttemptError::Refused(refusal @ Refusal::BadValue)) = written {
                let problem = (self.loaded.source).problem(name.span(), &refusal.to_string(), "");
                return Err(Error::bad_input(problem).into());
            }
            written?;
            self.written.push(assignment);
        }
        Ok(())
    }

    /// Finds the key behind each name.
    fn resolve<'s>(
        &self,
        context: &'s BTreeMap<Located<String>, Value>,
        blackboard: &'s BTreeMap<Located<String>, Value>,
    ) -> Vec<(&'s Located<String>, ValueWrite)> {
        let context = context.iter().map(|(name, value)| {
            let (key, value) = (ValueKey::Context(name.to_string()), value.clone());
            (name, ValueWrite { key, value })
        });
        let entries = blackboard.iter().map(|(name, value)| {
            let index = self.names.entry(name).expect("names are checked first");
            (name, ValueWrite::entry(EntryId(index), value.clone()))
        });
        context.chain(entries).collect()
    }

    /// Does what the step says. It ends early, with a failure, at a script fault that it does not expect.
    fn act(
        &mut self,
        step: &ScenarioStep,
        result: &mut StepResult,
    ) -> Result<Option<Failure>, AttemptError> {
        match step.action {
            Action::Set => {}
            Action::Advance(time) => self.elapsed_ms += u64::from(time.0),
            Action::Halt => return self.repeat(step, Act::Halt, 1, Millis(0), result),
            Action::Reset => return self.repeat(step, Act::Reset, 1, Millis(0), result),
            Action::Tick { times, every } => {
                return self.repeat(step, Act::Tick, times, every, result);
            }
            Action::TickUntil {
                status,
                max_ticks,
                every,
            } => {
                for _ in 0..max_ticks {
                    let failure = self.repeat(step, Act::Tick, 1, every, result)?;
                    if failure.is_some() || expect::has_arrived(status, self.last.status) {
                        return Ok(failure);
                    }
                }
            }
        }
        Ok(None)
    }

    /// Does `act` so many times in one exchange. The time `every` passes after each.
    fn repeat(
        &mut self,
        written: &ScenarioStep,
        act: Act,
        times: u32,
        every: Millis,
        result: &mut StepResult,
    ) -> Result<Option<Failure>, AttemptError> {
        let mut steps = vec![Step::new(every, act); times as usize];
        steps[0].advance = Instant(self.elapsed_ms as u32).since(self.clock);
        let all = play(self.client, Batch::new(), self.clock, &steps).inspect_err(|_| {
            let (_, unfinished) = ObservedStep::split(self.client.take_unfinished());
            self.log.last_calls = self.spell_calls(&unfinished);
        })?;
        for (mut step, observed) in steps.into_iter().zip(all) {
            self.ticks += u32::from(step.is_tick());
            result.ticks += u32::from(step.is_tick());
            result.calls.extend(self.spell_calls(&observed));
            result.met_fault |= observed.fault.is_some();
            if self.log.timeline.len() < MAX_MOMENTS {
                self.log.timeline.push(self.moment(act, &observed));
            }
            self.clock = self.clock + step.advance;
            self.elapsed_ms += u64::from(every.0);
            step.set = std::mem::take(&mut self.written);
            observed.record_in(&mut step);
            let follower = self.follower.take();
            self.follower = follower.and_then(|it| it.follow(&step, &observed, &self.names));
            self.log.history.push(step);
            self.running_before = std::mem::replace(&mut self.last, observed).active;
            if let Some(mut failure) = expect::check_fault(written, &self.names, &self.last) {
                failure.message = format!("in {}, {}", self.label(act), failure.message);
                return Ok(Some(failure));
            }
        }
        Ok(None)
    }

    fn spell_calls(&self, observed: &ObservedStep) -> Vec<String> {
        let spell = |&call| expect::spell(&self.names, call);
        observed.calls.iter().map(spell).collect()
    }

    fn moment(&self, act: Act, observed: &ObservedStep) -> Moment {
        let call = |&(leaf, event)| verdicts::call(self.names.leaf_name(leaf), None, event);
        Moment {
            label: self.label(act),
            time_ms: Some(self.elapsed_ms),
            status: Some(verdicts::reply(observed.status)),
            cost: None,
            calls: observed.calls.iter().map(call).collect(),
            notes: (observed.fault.iter().map(|it| self.names.explain(it))).collect(),
        }
    }

    /// The name of the tick, halt or reset that was just done.
    fn label(&self, act: Act) -> String {
        match act {
            Act::Tick => format!("tick {}", self.ticks),
            Act::Halt => "halt".into(),
            Act::Reset => "reset".into(),
        }
    }
}
