//! Finds the slowest tick of a behavior tree, and the history that leads to it.
//!
//! The cost of a tick depends on the state that earlier ticks left, on what each leaf answers, on the
//! clock, and on the blackboard. The search chooses all of these, and a board counts the cycles.
//!
//! 1. A [`SearchSpace`] works out what can be chosen for this tree.
//! 2. [`Search::new`] does the host's part, once. If the tree has few states, it lists them all with
//!    every step between them (`exhaustive`). If not, it tries many ticks on the reference model and
//!    keeps those that a rough cost model ranks highest (`guided`).
//! 3. [`Search::measure`] gives those histories to a [`TickTimer`], once for each form of the tree.
//!
//! Every figure is measured: none comes from the cost model. An exhaustive figure is a bound. A guided
//! one is only the worst that was found.
//!
//! Budgets count work and not time, so two runs give the same result. One tick can be as long as a
//! tree likes, so each step has a limit of its own too (`load`).

mod busy;
mod exhaustive;
mod guess;
mod guided;

mod load;
mod measurements;
mod rehearsal;
mod space;
mod values;
mod witness;

use measurements::Measurements;

pub use busy::busy_history;
pub use guess::LeafCosts;
pub use load::SearchBudget;
pub use measurements::TickTimer;
pub use rehearsal::affordable_steps;
pub use space::SearchSpace;
pub use witness::{Coverage, WorstTick};

/// The host's part of the search for one tree.
pub struct Search<'a> {
    space: &'a SearchSpace<'a>,
    method: SearchMethod<'a>,
}

enum SearchMethod<'a> {
    Exhaustive(exhaustive::ExhaustiveSearch),
    Guided(guided::GuidedSearch<'a>),
}

impl<'a> Search<'a> {
    /// Maps the tree's states or, if there are too many, looks for its costly ticks.
    pub fn new(space: &'a SearchSpace<'a>, budget: SearchBudget) -> Self {
        let method = match exhaustive::ExhaustiveSearch::new(space, budget) {
            Some(search) => SearchMethod::Exhaustive(search),
            None => SearchMethod::Guided(guided::GuidedSearch::explore(space, budget)),
        };
        Self { space, method }
    }

    /// Measures one form of the tree. `None` if every tick that was tried is too long to measure.
    pub fn measure<S: TickTimer>(&self, timer: &mut S) -> Result<Option<WorstTick>, S::Error> {
        let mut measurements = Measurements {
            space: self.space,
            timer,
            worst: None,
        };
        let coverage = match &self.method {
            SearchMethod::Exhaustive(search) => search.measure(&mut measurements),
            SearchMethod::Guided(search) => {
                search.measure(&mut measurements).map(|()| Coverage::Found)
            }
        }?;
        let coverage = match self.space.leaf_costs.is_empty() {
            true => coverage,
            false => Coverage::Estimate,
        };
        let worst = |(cost, history)| WorstTick::new(self.space, cost, coverage, history);
        Ok(measurements.worst.map(worst))
    }
}
