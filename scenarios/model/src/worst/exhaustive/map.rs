//! The graph of a tree's reachable states.

use std::collections::VecDeque;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use crate::trace::Act;
use ticktree::Millis;
use ticktree::table::Table;
use ticktree_codegen::{Graph, SlotLifetime};

use super::exposure::Exposure;
use super::world::World;
use crate::worst::{Budget, Setting, Step, Subject};

pub type StateId = usize;
pub type EdgeId = usize;

/// The state of a fresh tree.
pub const FRESH: StateId = 0;

#[derive(Clone)]
pub enum Move {
    Wait(Millis),
    Set(Setting),
    Do(Step),
}

pub struct Edge {
    pub from: StateId,
    pub what: Move,
    pub to: StateId,
    /// Whether a script faults on it.
    pub faults: bool,
}

impl Edge {
    pub fn is_tick(&self) -> bool {
        matches!(self.what, Move::Do(Step { act: Act::Tick, .. }))
    }

    /// Whether it is a tick, a halt or a reset. The last two have a stack to measure.
    pub fn is_step(&self) -> bool {
        matches!(self.what, Move::Do(_))
    }

    /// Its share of the board's budget.
    pub fn work(&self) -> u64 {
        match &self.what {
            Move::Do(step) => step.work,
            Move::Wait(_) | Move::Set(_) => 1,
        }
    }
}

pub struct Map {
    /// In breadth-first order.
    pub edges: Vec<Edge>,
    /// For each state, the edges that leave it.
    pub leaving: Vec<Range<EdgeId>>,
    /// For each state, the edge that first reached it.
    reached_by: Vec<Option<EdgeId>>,
}

impl Map {
    pub fn explore(subject: &Subject, budget: Budget) -> Option<Self> {
        if !can_be_enumerated(subject) {
            return None;
        }
        let words = subject.definition.graph().table();
        let exposure = Exposure::new(subject);
        let fresh = World::new(subject, Table::validate(&words).ok()?);
        let flags = subject.inputs.iter().filter(|input| input.is_flag());
        let flags: Vec<Setting> = flags.flat_map(|input| input.candidates()).collect();
        let scratch = scratch_cells(subject.definition.graph());
        let mut map = Self {
            edges: Vec::new(),
            leaving: Vec::new(),
            reached_by: vec![None],
        };
        let mut known = HashMap::from([(fresh.key(&scratch), FRESH)]);
        let mut waiting = VecDeque::from([fresh]);
        let (mut board_calls, mut host_visits) = (budget.exhaustive_calls, budget.host_visits);
        let mut kind_of_fault = None;
        while let Some(world) = waiting.pop_front() {
            // One deadline has either passed or not. Two could fall in any order, by any margin.
            let wait = match world.deadlines()[..] {
                [] => None,
                [(_, time)] => Some(world.after_wait(time)),
                _ => return None,
            };
            let acts = [Act::Tick, Act::Halt, Act::Reset]
                .into_iter()
                .flat_map(|act| world.outcomes(act, subject, &exposure));
            let settings = flags.iter().map(|setting| world.after_set(setting));
            let (from, first) = (map.leaving.len(), map.edges.len());
            for outcome in acts.chain(wait.into_iter().chain(settings).map(Some)) {
                let (what, mut after) = outcome?;
                let faults = std::mem::take(&mut after.faults);
                // A fault of one kind is recorded differently while one of another kind waits.
                if faults
                    .iter()
                    .any(|fault| fault != kind_of_fault.get_or_insert(*fault))
                {
                    return None;
                }
                let to = match known.entry(after.key(&scratch)) {
                    Entry::Occupied(state) => *state.get(),
                    Entry::Vacant(state) => {
                        map.reached_by.push(Some(map.edges.len()));
                        waiting.push_back(after);
                        *state.insert(map.reached_by.len() - 1)
                    }
                };
                let edge = Edge {
                    from,
                    what,
                    to,
                    faults: !faults.is_empty(),
                };
                host_visits = host_visits.checked_sub(16 * subject.size() as u64)?;
                board_calls = board_calls.checked_sub(edge.work())?;
                map.edges.push(edge);
            }
            map.leaving.push(first..map.edges.len());
        }
        Some(map)
    }

    /// The shortest walk from a fresh tree that ends with this edge.
    pub fn shortest_way_through(&self, last: EdgeId) -> Vec<EdgeId> {
        let earlier = |&id: &EdgeId| self.reached_by[self.edges[id].from];
        let mut walk: Vec<_> = std::iter::successors(Some(last), earlier).collect();
        walk.reverse();
        walk
    }

    /// A walk from a fresh tree that ends with one of these edges, and has a fault before that and
    /// no reset in between. It is for the first of them that has one.
    pub fn way_with_a_fault_waiting(
        &self,
        mut ends: impl Iterator<Item = EdgeId>,
    ) -> Option<Vec<EdgeId>> {
        let mut reached_by = vec![None; self.leaving.len()];
        let faulting = (0..self.edges.len()).filter(|&id| self.edges[id].faults);
        let mut waiting: VecDeque<_> = faulting.collect();
        while let Some(id) = waiting.pop_front() {
            let Edge { what, to, .. } = &self.edges[id];
            let forgets = matches!(
                what,
                Move::Do(Step {
                    act: Act::Reset,
                    ..
                })
            );
            if !forgets && reached_by[*to].is_none() {
                reached_by[*to] = Some(id);
                waiting.extend(self.leaving[*to].clone());
            }
        }
        let mut after_fault = vec![ends.find(|&id| reached_by[self.edges[id].from].is_some())?];
        loop {
            let earlier = reached_by[self.edges[*after_fault.last()?].from]?;
            if self.edges[earlier].faults {
                let walk = self.shortest_way_through(earlier).into_iter();
                return Some(walk.chain(after_fault.into_iter().rev()).collect());
            }
            after_fault.push(earlier);
        }
    }
}

/// Whether every tick is short, and every timer is one that the model knows.
fn can_be_enumerated(subject: &Subject) -> bool {
    let definition = subject.definition;
    // The engine cannot be stopped in mid-tick, so this has to be known beforehand.
    let repeats = definition
        .rounds_per_tick()
        .into_iter()
        .map(|rounds| rounds - 1);
    repeats.fold(0, u64::saturating_add) <= subject.limit.calls as u64 / 2
        && !subject.avoids_faults
        && subject.periods.is_empty()
        && definition.missing_controls().is_empty()
}

/// The cells that each tick writes before it reads them. The compiled form keeps them in locals.
fn scratch_cells(graph: &Graph) -> Vec<usize> {
    let slots = graph
        .slots
        .iter()
        .filter(|(_, slot)| slot.lifetime == SlotLifetime::Tick);
    slots
        .flat_map(|(&cell, slot)| usize::from(cell)..=usize::from(cell) + usize::from(slot.wide))
        .collect()
}
