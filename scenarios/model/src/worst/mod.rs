//! Finds the costliest tick of a behavior tree, and the history that leads to it.
//!
//! A [`Search`] is made once for a tree, on the host. [`Search::measure`] then runs it on a board,
//! once for each form. A small tree has every tick from every reachable state measured
//! (`exhaustive`). For a larger one the model ranks ticks, and the board measures the best of them,
//! random histories, and the neighbours of whatever really cost most (`guided`). Every figure is
//! measured: none comes from the ranking.
//!
//! Budgets count work and not time, so two runs give the same result. One tick can be as long as
//! a tree likes, so each step has a limit of its own too (`load`).

mod exhaustive;
mod guess;
mod guided;
mod history;
mod ledger;
mod load;
mod rehearsal;
mod subject;
mod values;
mod witness;

use std::collections::HashMap;

use crate::trace::{Act, Case, Event};
use ticktree::{LeafId, NodeId};

pub use history::{Setting, Step};
use ledger::Ledger;
pub use rehearsal::affordable_steps;
pub use subject::Subject;

/// A board on which one form of the tree is ready to run, with benchmark leaves.
pub trait Stopwatch {
    /// Why the board could not measure.
    type Error;

    /// Builds the tree afresh, takes the steps, and gives the cost of each tick among them.
    fn time(&mut self, steps: &[Step]) -> Result<Vec<u32>, Self::Error>;

    /// The same, but it leaves the scripts' faults uncollected, and gives only the costliest tick.
    /// `None` if the board cannot take these steps in that way.
    fn slowest_uncollected(&mut self, steps: &[Step]) -> Result<Option<u32>, Self::Error>;
}

/// How much work a search may do.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// Nodes that the host may visit or copy.
    pub host_visits: u64,
    /// Leaf calls, or their worth in other work, that measuring every tick may take, for each form.
    pub exhaustive_calls: u64,
    /// The same for a guided search.
    pub guided_calls: u64,
}

impl Budget {
    /// About a second on the host, and at most as much for each form on an emulator.
    pub const USUAL: Self = Self {
        host_visits: 50_000_000,
        exhaustive_calls: 200_000,
        guided_calls: 200_000,
    };
}

/// What the user's real leaves cost, at their worst, beyond the benchmark leaves that stand in.
#[derive(Clone, Debug, Default)]
pub struct LeafCosts {
    /// For a call.
    pub calls: HashMap<LeafId, u32>,
    /// For a halt.
    pub halts: HashMap<LeafId, u32>,
}

impl LeafCosts {
    fn of(&self, leaf: LeafId, event: Event) -> u64 {
        let costs = if event == Event::Halted {
            &self.halts
        } else {
            &self.calls
        };
        costs.get(&leaf).copied().unwrap_or(0).into()
    }

    fn is_empty(&self) -> bool {
        self.calls.is_empty() && self.halts.is_empty()
    }
}

/// How far a worst tick can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every tick from every reachable state was measured.
    Exhaustive,
    /// It is the worst that was found, and no bound.
    Found,
    /// It is a measured tick plus [`LeafCosts`].
    Estimate,
}

/// The costliest tick that a search led to.
#[derive(Clone, Debug)]
pub struct Worst {
    /// Its cost, in the board's unit.
    pub cost: u64,
    /// How far that can be trusted.
    pub coverage: Coverage,
    /// The history from a fresh tree. The last step is the worst tick.
    pub history: Vec<Step>,
    /// The calls and halts of that tick.
    pub path: Vec<(NodeId, Event)>,
    /// The history as a case for `tickbench replay`.
    pub witness: Case,
}

impl Worst {
    /// How many ticks the history has, the worst included.
    pub fn ticks(&self) -> usize {
        self.history
            .iter()
            .filter(|step| step.act == Act::Tick)
            .count()
    }
}

/// The host's part of the search for one tree.
pub struct Search<'a> {
    subject: &'a Subject<'a>,
    budget: Budget,
    method: Method<'a>,
}

enum Method<'a> {
    Exhaustive(exhaustive::Atlas),
    Guided(guided::Archive<'a>),
}

impl<'a> Search<'a> {
    /// Maps the tree's states or, if there are too many, looks for its costly ticks.
    pub fn new(subject: &'a Subject<'a>, budget: Budget) -> Self {
        let method = match exhaustive::Atlas::new(subject, budget) {
            Some(atlas) => Method::Exhaustive(atlas),
            None => Method::Guided(guided::Archive::explore(subject, budget)),
        };
        Self {
            subject,
            budget,
            method,
        }
    }

    /// Measures one form of the tree. `None` if every tick that was tried is too long to measure.
    pub fn measure<S: Stopwatch>(&self, stopwatch: &mut S) -> Result<Option<Worst>, S::Error> {
        let mut ledger = Ledger::new(self.subject, stopwatch, self.budget);
        let coverage = match &self.method {
            Method::Exhaustive(atlas) => atlas.measure(&mut ledger),
            Method::Guided(archive) => archive.measure(&mut ledger).map(|()| Coverage::Found),
        }?;
        let estimated = !self.subject.leaf_costs.is_empty();
        Ok(ledger.into_worst().map(|(cost, history)| Worst {
            cost,
            coverage: if estimated {
                Coverage::Estimate
            } else {
                coverage
            },
            path: witness::path(self.subject, &history),
            witness: witness::case(self.subject, &history),
            history,
        }))
    }
}
