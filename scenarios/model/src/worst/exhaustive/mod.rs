//! Measures every tick from every reachable state.
//!
//! `map` starts from the fresh tree and tries every list of answers that the leaves can give to a
//! tick, a halt and a reset. Each new state that it reaches is explored in turn, until there are no
//! more. A board cannot jump to a state, so `tour` then finds one long history that takes every
//! step of that graph. The slowest tick of the tour is the slowest that the tree can have.
//!
//! States are the engine's own, cell for cell, and not the model's: a value that changes no
//! behaviour could still change a cost. Both forms are made from one jump graph over the same
//! state, so in either of them equal states and equal answers run the same instructions.
//!
//! Between any two steps the application may write any entry that it can reach, or leave it with no
//! value. Each value of a `bool` is an edge of the map. The values of other entries cannot be
//! listed, so the map is given up as soon as a step could see one (`exposure`).
//!
//! A script's fault is a path like any other, but recording it takes another path if an earlier one
//! is still waiting to be collected. The tour collects each at once. That other path costs the same
//! in every tick, so it is measured once more, in the costliest tick that can take it.

mod exposure;
mod map;
mod state;
mod tour;

use std::cmp::Reverse;

use ticktree::Millis;

use crate::worst::measurements::Measurements;
use crate::worst::{Coverage, SearchBudget, SearchSpace, TickTimer};
use crate::{Act, Step};
use map::{EdgeId, StateGraph};
use state::StateChange;

/// Every state of a tree, and a walk from the fresh one that takes every step.
pub struct ExhaustiveSearch {
    map: StateGraph,
    tour: Vec<EdgeId>,
}

impl ExhaustiveSearch {
    /// `None` if the tree has too many states, or inputs or timers that cannot be enumerated.
    pub fn new(space: &SearchSpace, budget: SearchBudget) -> Option<Self> {
        let map = StateGraph::explore(space, budget)?;
        let tour = tour::plan(&map, budget)?;
        Some(Self { map, tour })
    }

    pub fn measure<S: TickTimer>(
        &self,
        measurements: &mut Measurements<S>,
    ) -> Result<Coverage, S::Error> {
        let costs = measurements
            .time(&self.steps(&self.tour))?
            .into_iter()
            .flatten();
        let ticks = self.tour.iter().copied();
        let mut ticks: Vec<_> = costs
            .zip(ticks.filter(|&id| self.map.edges[id].act() == Some(Act::Tick)))
            .collect();
        // Edges are numbered breadth first, so of equal ticks the first has the shortest history.
        ticks.sort_by_key(|&(cost, id)| (Reverse(cost), id));
        if let Some(&(cost, id)) = ticks.first() {
            let history = self.steps(&self.map.shortest_way_through(id));
            measurements.offer(cost, history.len(), || history);
        }
        let faulting = ticks
            .iter()
            .map(|&(_, id)| id)
            .filter(|&id| self.map.edges[id].faults);
        if let Some(walk) = self.map.way_with_a_fault_waiting(faulting) {
            let history = self.steps(&walk);
            let Some(cost) = measurements.timer.slowest_uncollected(&history)? else {
                return Ok(Coverage::Found);
            };
            measurements.offer(cost.into(), history.len(), || history);
        }
        Ok(Coverage::Exhaustive)
    }

    /// Clock steps and inputs are edges of their own, which join the step that follows them.
    fn steps(&self, walk: &[EdgeId]) -> Vec<Step> {
        let (mut advance, mut set) = (Millis(0), Vec::new());
        let mut steps = Vec::new();
        for &id in walk {
            match &self.map.edges[id].what {
                StateChange::ClockAdvance(time) => advance.0 += time.0,
                StateChange::Set(assignment) => set.push(assignment.clone()),
                StateChange::Do(step) => steps.push(Step {
                    advance: std::mem::take(&mut advance),
                    set: std::mem::take(&mut set),
                    ..step.clone()
                }),
            }
        }
        steps
    }
}
