//! A tick that was tried on the model, with the history before it.

use std::rc::Rc;

use ticktree::{Inspect, Millis, Status};

use super::intent::{ClockAdvance, StepIntent};
use super::policy::PolicyLeaves;
use super::trail::{self, SharedHistory};
use crate::worst::SearchSpace;
use crate::worst::load::StepLoad;
use crate::worst::space::VALUES_FIT;
use crate::{Act, ModelRun, Step, ValueWrite, Visit};

/// A state of the tree, and a history that reaches it.
#[derive(Clone)]
pub struct ReachedState<'a> {
    pub run: ModelRun<'a>,
    pub trail: SharedHistory,
}

/// A tick from an origin.
pub struct CandidateTick<'a> {
    pub origin: Rc<ReachedState<'a>>,
    pub intent: StepIntent,
    /// The history with this tick.
    pub trail: SharedHistory,
    pub visits: Vec<Visit>,
    /// For each visit, a guess at what the node and everything below it cost in the whole tick.
    pub shares: Vec<u64>,
    pub guess: u64,
}

impl<'a> ReachedState<'a> {
    pub fn fresh(space: &'a SearchSpace<'a>) -> Self {
        Self {
            run: space.start(),
            trail: SharedHistory::default(),
        }
    }

    /// Where these steps lead from a fresh tree.
    pub fn after<'i>(
        space: &'a SearchSpace<'a>,
        steps: impl Iterator<Item = (Act, &'i StepIntent)>,
    ) -> Self {
        let mut origin = Self::fresh(space);
        for (act, intent) in steps {
            origin.take(space, intent, act);
        }
        origin
    }

    /// What a step from here writes first.
    pub fn writes(&self, intent: &StepIntent) -> Vec<ValueWrite> {
        let is_fresh = self.trail.last().is_none_or(|(act, _)| act == Act::Reset);
        let is_kept = |default: &&ValueWrite| intent.set.iter().all(|it| it.key != default.key);
        let defaults = if is_fresh { &intent.defaults[..] } else { &[] };
        defaults
            .iter()
            .filter(is_kept)
            .chain(&intent.set)
            .cloned()
            .collect()
    }

    /// Takes a step, and gives a guess at each node's own part in its cost.
    pub fn take(&mut self, space: &SearchSpace, intent: &StepIntent, act: Act) -> Vec<u64> {
        let mut step = Step::new(self.time_for(space, intent.wait), act);
        step.set = self.writes(intent);
        let mut leaves = PolicyLeaves::new(&intent.policy, 0, space, intent.patience);
        self.run.take(&step, &mut leaves).expect(VALUES_FIT);
        let visits = self.run.tree.visits();
        let load = StepLoad {
            calls: leaves.answers.len(),
            visits: visits.len(),
            script_cycles: leaves.script_cycles,
        };
        space.spend((space.size() + step.set.len()) as u64 + load.host_work());
        let costs = leaves.costs(visits);
        let marks = trail::marks(visits, &leaves.halted, &leaves.faulted);
        self.trail.is_measurable &=
            load.is_within(space.limit) && (leaves.faulted.is_empty() || !space.avoids_faults);
        (step.answers, step.halts) = (leaves.answers, leaves.halts);
        step.status = Some(self.run.tree.status());
        let work = load.work() + step.set.len() as u64;
        self.trail.push(step, work, intent, marks);
        costs
    }

    /// The history with a reset at its end, so that another can follow, if a board can run that.
    pub fn close(mut self, space: &SearchSpace, halts_first: bool) -> Option<SharedHistory> {
        // A reset may call leaves too, through a `TryCatch`.
        let intent = StepIntent::new(space, self.trail.last()?.1.policy.clone());
        if halts_first && self.run.tree.status() == Status::Running {
            self.take(space, &intent, Act::Halt);
        }
        self.take(space, &intent, Act::Reset);
        self.trail.is_measurable.then_some(self.trail)
    }

    fn time_for(&self, space: &SearchSpace, wait: ClockAdvance) -> Millis {
        let (rank, early) = match wait {
            ClockAdvance::Not => return Millis(0),
            ClockAdvance::For(time) => return time,
            ClockAdvance::Deadline(rank) => (rank, 0),
            ClockAdvance::ShortOf(rank) => (rank, 1),
        };
        let deadlines = self.run.tree.deadlines(self.run.now).map(|(_, left)| left);
        let mut times: Vec<Millis> = deadlines.chain(space.periods.iter().copied()).collect();
        times.sort_unstable();
        times.dedup();
        times
            .get(rank)
            .or(times.last())
            .map_or(Millis(0), |time| Millis(time.0.saturating_sub(early)))
    }
}

impl<'a> CandidateTick<'a> {
    /// The tick, and the state after it.
    pub fn new(
        space: &SearchSpace,
        origin: Rc<ReachedState<'a>>,
        mut intent: StepIntent,
    ) -> (Self, ReachedState<'a>) {
        let (after, mut sums) = loop {
            let mut after = ReachedState::clone(&origin);
            let costs = after.take(space, &intent, Act::Tick);
            // A tick that is too long is tried again with leaves that give up sooner.
            let calls = after.trail.last_calls().min(intent.patience);
            if after.trail.is_measurable || !origin.trail.is_measurable || calls == 0 {
                break (after, costs);
            }
            intent.patience = calls / 2;
        };
        let mut guess = 0;
        for sum in &mut sums {
            guess += std::mem::replace(sum, guess);
        }
        sums.push(guess);
        let (trail, visits) = (after.trail.clone(), after.run.tree.visits().to_vec());
        let spans = visits
            .iter()
            .map(|visit| &space.spans[usize::from(visit.node.0)]);
        let shares = spans
            .map(|span| sums[span.end] - sums[span.start])
            .collect();
        (
            Self {
                origin,
                intent,
                trail,
                visits,
                shares,
                guess,
            },
            after,
        )
    }

    /// The last tick of a history, played again.
    pub fn ending(space: &'a SearchSpace<'a>, trail: &SharedHistory) -> Self {
        let mut steps = trail.intents();
        let (_, last) = steps.pop().expect("the history has a tick");
        let origin = ReachedState::after(space, steps.into_iter());
        Self::new(space, Rc::new(origin), last.clone()).0
    }

    /// As [`ReachedState::close`], after this tick.
    pub fn close(&self, space: &SearchSpace, halts_first: bool) -> Option<SharedHistory> {
        let mut after = ReachedState::clone(&self.origin);
        after.take(space, &self.intent, Act::Tick);
        after.close(space, halts_first)
    }
}
