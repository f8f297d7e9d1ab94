//! A tick on the model, with the history before it.

use std::rc::Rc;

use tickbench_model::Visit;
use tickbench_model::trace::Act;
use ticktree::{Inspect, Millis};

use super::policy::{Player, Policy};
use crate::subject::Run;
use crate::{Setting, Step, Subject};

/// What a step is to do, in terms that still make sense from another state.
#[derive(Clone)]
pub struct Intent {
    pub policy: Policy,
    pub wait: Wait,
    pub set: Vec<Setting>,
}

/// How far the clock moves before a step.
#[derive(Clone, Copy)]
pub enum Wait {
    Not,
    /// To the deadline of this rank, from the nearest, or to the last if there are fewer.
    Deadline(usize),
    /// To just before that deadline.
    ShortOf(usize),
}

/// A state of the tree, and a history that reaches it.
#[derive(Clone)]
pub struct Origin<'a> {
    pub run: Run<'a>,
    pub trail: Trail,
}

/// A history that shares its start with others.
#[derive(Clone, Default)]
pub struct Trail {
    last: Option<Rc<Link>>,
    pub steps: usize,
    /// Its share of the board's budget.
    pub work: u64,
}

struct Link {
    earlier: Trail,
    step: Step,
    intent: Intent,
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

    /// Takes a step, and gives a guess at each node's own part in its cost.
    pub fn take(&mut self, subject: &Subject, intent: &Intent, act: Act) -> Vec<u64> {
        let advance = self.time_for(subject, intent.wait);
        let mut player = Player::new(&intent.policy, 0, &subject.guess);
        self.run.take(advance, &intent.set, act, &mut player);
        let costs = player.costs(self.run.model.visits());
        self.trail.push(
            Step {
                advance,
                set: intent.set.clone(),
                act,
                answers: player.answers,
                halts: player.halts,
                status: self.run.model.status(),
            },
            intent,
        );
        costs
    }

    fn time_for(&self, subject: &Subject, wait: Wait) -> Millis {
        let (rank, early) = match wait {
            Wait::Not => return Millis(0),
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
    pub fn new(subject: &Subject, origin: Rc<Origin<'a>>, intent: Intent) -> (Self, Origin<'a>) {
        let mut after = Origin::clone(&origin);
        let mut sums = after.take(subject, &intent, Act::Tick);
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
}

impl Trail {
    fn push(&mut self, step: Step, intent: &Intent) {
        let (steps, work) = (self.steps + 1, self.work + step.work());
        *self = Self {
            last: Some(Rc::new(Link {
                earlier: std::mem::take(self),
                step,
                intent: intent.clone(),
            })),
            steps,
            work,
        };
    }

    fn links(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(self.last.as_deref(), |link| link.earlier.last.as_deref())
    }

    /// From the last step to the first.
    pub fn backwards(&self) -> impl Iterator<Item = &Step> {
        self.links().map(|link| &link.step)
    }

    /// What each step meant to do, from the first to the last.
    pub fn intents(&self) -> Vec<(Act, &Intent)> {
        let mut intents: Vec<_> = self
            .links()
            .map(|link| (link.step.act, &link.intent))
            .collect();
        intents.reverse();
        intents
    }

    pub fn to_vec(&self) -> Vec<Step> {
        let mut steps: Vec<Step> = self.backwards().cloned().collect();
        steps.reverse();
        steps
    }
}

/// Dropping a long trail link by link keeps the stack shallow.
impl Drop for Trail {
    fn drop(&mut self) {
        while let Some(mut link) = self.last.take().and_then(Rc::into_inner) {
            self.last = link.earlier.last.take();
        }
    }
}
