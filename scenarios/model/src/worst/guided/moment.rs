//! A tick on the model, with the history before it.

use std::rc::Rc;

use crate::Visit;
use crate::trace::Act;
use ticktree::{Inspect, Millis, Status};

use super::policy::{Player, Policy};
use super::trail::{self, Trail};
use crate::worst::load::Load;
use crate::worst::subject::Run;
use crate::worst::{Setting, Step, Subject};

/// What a step is to do, in terms that still make sense from another state.
#[derive(Clone)]
pub struct Intent {
    pub policy: Policy,
    /// The calls after which the leaves drop the policy and try to end the tick.
    pub patience: usize,
    pub wait: Wait,
    /// Written if the tree is fresh. An input that is left out has no value.
    pub defaults: Rc<[Setting]>,
    /// Written after those.
    pub set: Vec<Setting>,
}

impl Intent {
    /// One that follows a policy at once, with every input at its default.
    pub fn new(subject: &Subject, policy: Policy) -> Self {
        Self {
            policy,
            patience: subject.limit.calls * 7 / 8,
            wait: Wait::Not,
            defaults: subject.defaults.clone(),
            set: Vec::new(),
        }
    }
}

/// How far the clock moves before a step.
#[derive(Clone, Copy)]
pub enum Wait {
    Not,
    /// To the deadline of this rank, from the nearest, or to the last if there are fewer.
    Deadline(usize),
    /// To just before that deadline.
    ShortOf(usize),
    For(Millis),
}

/// A state of the tree, and a history that reaches it.
#[derive(Clone)]
pub struct Origin<'a> {
    pub run: Run<'a>,
    pub trail: Trail,
}

/// A tick from an origin.
pub struct Moment<'a> {
    pub origin: Rc<Origin<'a>>,
    pub intent: Intent,
    /// The history with this tick.
    pub trail: Trail,
    pub visits: Vec<Visit>,
    /// For each visit, a guess at what the node and everything below it cost in the whole tick.
    pub shares: Vec<u64>,
    pub guess: u64,
}

impl<'a> Origin<'a> {
    pub fn fresh(subject: &'a Subject<'a>) -> Self {
        Self {
            run: subject.start(),
            trail: Trail::default(),
        }
    }

    /// Where these steps lead from a fresh tree.
    pub fn after<'i>(
        subject: &'a Subject<'a>,
        steps: impl Iterator<Item = (Act, &'i Intent)>,
    ) -> Self {
        let mut origin = Self::fresh(subject);
        for (act, intent) in steps {
            origin.take(subject, intent, act);
        }
        origin
    }

    /// What a step from here writes first.
    pub fn writes(&self, intent: &Intent) -> Vec<Setting> {
        let is_fresh = self.trail.last().is_none_or(|(act, _)| act == Act::Reset);
        let is_kept = |default: &&Setting| intent.set.iter().all(|it| it.entry != default.entry);
        let defaults = if is_fresh { &intent.defaults[..] } else { &[] };
        defaults
            .iter()
            .filter(is_kept)
            .chain(&intent.set)
            .cloned()
            .collect()
    }

    /// Takes a step, and gives a guess at each node's own part in its cost.
    pub fn take(&mut self, subject: &Subject, intent: &Intent, act: Act) -> Vec<u64> {
        let (advance, set) = (self.time_for(subject, intent.wait), self.writes(intent));
        let mut player = Player::new(&intent.policy, 0, subject, intent.patience);
        self.run.take(advance, &set, act, &mut player);
        let visits = self.run.model.visits();
        let load = Load {
            calls: player.answers.len(),
            visits: visits.len(),
            script_cycles: player.script_cycles,
        };
        subject.spend((subject.size() + set.len()) as u64 + load.host_work());
        let costs = player.costs(visits);
        let marks = trail::marks(visits, &player.halted, &player.faulted);
        self.trail.is_measurable &=
            load.is_within(subject.limit) && (player.faulted.is_empty() || !subject.avoids_faults);
        let step = Step {
            advance,
            work: load.work() + set.len() as u64,
            set,
            act,
            answers: player.answers,
            halts: player.halts,
            status: self.run.model.status(),
        };
        self.trail.push(step, intent, marks);
        costs
    }

    /// The history with a reset at its end, so that another can follow, if a board can run that.
    pub fn close(mut self, subject: &Subject, halts_first: bool) -> Option<Trail> {
        // A reset may call leaves too, through a `TryCatch`.
        let intent = Intent::new(subject, self.trail.last()?.1.policy.clone());
        if halts_first && self.run.model.status() == Status::Running {
            self.take(subject, &intent, Act::Halt);
        }
        self.take(subject, &intent, Act::Reset);
        self.trail.is_measurable.then_some(self.trail)
    }

    fn time_for(&self, subject: &Subject, wait: Wait) -> Millis {
        let (rank, early) = match wait {
            Wait::Not => return Millis(0),
            Wait::For(time) => return time,
            Wait::Deadline(rank) => (rank, 0),
            Wait::ShortOf(rank) => (rank, 1),
        };
        let Run { model, now } = &self.run;
        let deadlines = model.deadlines(*now).map(|(_, left)| left);
        let mut times: Vec<Millis> = deadlines.chain(subject.periods.iter().copied()).collect();
        times.sort_unstable();
        times.dedup();
        times
            .get(rank)
            .or(times.last())
            .map_or(Millis(0), |time| Millis(time.0.saturating_sub(early)))
    }
}

impl<'a> Moment<'a> {
    /// The tick, and the state after it.
    pub fn new(
        subject: &Subject,
        origin: Rc<Origin<'a>>,
        mut intent: Intent,
    ) -> (Self, Origin<'a>) {
        let (after, mut sums) = loop {
            let mut after = Origin::clone(&origin);
            let costs = after.take(subject, &intent, Act::Tick);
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
        let (trail, visits) = (after.trail.clone(), after.run.model.visits().to_vec());
        let spans = visits
            .iter()
            .map(|visit| &subject.spans[usize::from(visit.node.0)]);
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
    pub fn ending(subject: &'a Subject<'a>, trail: &Trail) -> Self {
        let mut steps = trail.intents();
        let (_, last) = steps.pop().expect("the history has a tick");
        let origin = Origin::after(subject, steps.into_iter());
        Self::new(subject, Rc::new(origin), last.clone()).0
    }

    /// As [`Origin::close`], after this tick.
    pub fn close(&self, subject: &Subject, halts_first: bool) -> Option<Trail> {
        let mut after = Origin::clone(&self.origin);
        after.take(subject, &self.intent, Act::Tick);
        after.close(subject, halts_first)
    }
}
