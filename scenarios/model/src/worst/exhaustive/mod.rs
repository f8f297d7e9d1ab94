//! Measuring every tick from every reachable state.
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
mod tour;
mod world;

use std::cmp::Reverse;

use ticktree::Millis;

use crate::worst::ledger::Ledger;
use crate::worst::{Budget, Coverage, Step, Stopwatch, Subject};
use map::{EdgeId, Map, Move};

/// Every state of a tree, and a walk from the fresh one that takes every step.
pub struct Atlas {
    map: Map,
    tour: Vec<EdgeId>,
}

impl Atlas {
    /// `None` if the tree has too many states, or inputs or timers that cannot be enumerated.
    pub fn new(subject: &Subject, budget: Budget) -> Option<Self> {
        let map = Map::explore(subject, budget)?;
        let tour = tour::plan(&map, budget)?;
        Some(Self { map, tour })
    }

    pub fn measure<S: Stopwatch>(&self, ledger: &mut Ledger<S>) -> Result<Coverage, S::Error> {
        let costs = ledger.time(&self.steps(&self.tour))?.into_iter().flatten();
        let ticks = self.tour.iter().copied();
        let mut ticks: Vec<_> = costs
            .zip(ticks.filter(|&id| self.map.edges[id].is_tick()))
            .collect();
        // Edges are numbered breadth first, so of equal ticks the first has the shortest history.
        ticks.sort_by_key(|&(cost, id)| (Reverse(cost), id));
        if let Some(&(cost, id)) = ticks.first() {
            let history = self.steps(&self.map.shortest_way_through(id));
            ledger.offer(cost, history.len(), || history);
        }
        let faulting = ticks
            .iter()
            .map(|&(_, id)| id)
            .filter(|&id| self.map.edges[id].faults);
        if let Some(walk) = self.map.way_with_a_fault_waiting(faulting) {
            let history = self.steps(&walk);
            let Some(cost) = ledger.slowest_uncollected(&history)? else {
                return Ok(Coverage::Found);
            };
            ledger.offer(cost, history.len(), || history);
        }
        Ok(Coverage::Exhaustive)
    }

    /// Clock steps and inputs are edges of their own, which join the step that follows them.
    fn steps(&self, walk: &[EdgeId]) -> Vec<Step> {
        let (mut advance, mut set) = (Millis(0), Vec::new());
        let mut steps = Vec::new();
        for &id in walk {
            match &self.map.edges[id].what {
                Move::Wait(time) => advance.0 += time.0,
                Move::Set(setting) => set.push(setting.clone()),
                Move::Do(step) => steps.push(Step {
                    advance: std::mem::take(&mut advance),
                    set: std::mem::take(&mut set),
                    ..step.clone()
                }),
            }
        }
        steps
    }
}
