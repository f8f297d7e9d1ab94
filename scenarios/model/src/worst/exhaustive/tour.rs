//! A walk through a map that takes each of its ticks, halts and resets.

use std::collections::{HashMap, HashSet, VecDeque};
use std::ops::Range;

use super::map::{EdgeId, FRESH, StateGraph, StateId};
use crate::worst::SearchBudget;

/// A walk from the fresh state. `None` if it exceeds the budget.
pub fn plan(map: &StateGraph, budget: SearchBudget) -> Option<Vec<EdgeId>> {
    let mut planner = TourPlanner::new(map, budget);
    let (mut tour, mut state, mut board_calls) = (Vec::new(), FRESH, budget.exhaustive_calls);
    for _ in map.edges.iter().filter(|edge| edge.act().is_some()) {
        for id in planner.walk_to_new_step(state)? {
            board_calls = board_calls.checked_sub(map.edges[id].work)?;
            state = map.edges[id].to;
            tour.push(id);
        }
    }
    Some(tour)
}

struct TourPlanner<'a> {
    map: &'a StateGraph,
    /// For each state, the edges that are still to be looked at.
    untaken: Vec<Range<EdgeId>>,
    /// For each state, one edge to each of its neighbours.
    exits: Vec<Vec<EdgeId>>,
    host_visits: u64,
}

impl<'a> TourPlanner<'a> {
    fn new(map: &'a StateGraph, budget: SearchBudget) -> Self {
        let exits = map.leaving.iter().map(|edges| {
            let mut seen = HashSet::new();
            edges
                .clone()
                .filter(|&id| seen.insert(map.edges[id].to))
                .collect()
        });
        Self {
            map,
            untaken: map.leaving.clone(),
            exits: exits.collect(),
            host_visits: budget.host_visits / 8,
        }
    }

    /// The shortest walk that ends with a step which no earlier walk ended with.
    fn walk_to_new_step(&mut self, start: StateId) -> Option<Vec<EdgeId>> {
        let edges = &self.map.edges;
        let mut reached_by = HashMap::from([(start, None)]);
        let mut waiting = VecDeque::from([start]);
        while let Some(state) = waiting.pop_front() {
            if let Some(step) = self.untaken[state].find(|&id| edges[id].act().is_some()) {
                let earlier = |&id: &EdgeId| reached_by[&edges[id].from];
                let mut walk: Vec<_> = std::iter::successors(Some(step), earlier).collect();
                walk.reverse();
                return Some(walk);
            }
            self.host_visits = self
                .host_visits
                .checked_sub(self.exits[state].len() as u64)?;
            for &id in &self.exits[state] {
                reached_by.entry(edges[id].to).or_insert_with(|| {
                    waiting.push_back(edges[id].to);
                    Some(id)
                });
            }
        }
        None
    }
}
