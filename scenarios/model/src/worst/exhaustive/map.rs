//! The graph of a tree's reachable states.

use std::collections::VecDeque;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;

use ticktree::table::Table;
use ticktree_codegen::{Graph, SlotLifetime};

use super::exposure::EntryAccess;
use super::state::{EngineState, StateChange};
use crate::worst::{SearchBudget, SearchSpace};
use crate::{Act, ValueWrite};

pub type StateId = usize;
pub type EdgeId = usize;

/// The state of a fresh tree.
pub const FRESH: StateId = 0;

pub struct StateEdge {
    pub from: StateId,
    pub what: StateChange,
    pub to: StateId,
    /// Whether a script faults on it.
    pub faults: bool,
    /// Its share of the board's budget.
    pub work: u64,
}

impl StateEdge {
    /// `None` for a wait or a write.
    pub fn act(&self) -> Option<Act> {
        match &self.what {
            StateChange::Do(step) => Some(step.act),
            StateChange::ClockAdvance(_) | StateChange::Set(_) => None,
        }
    }
}

pub struct StateGraph {
    /// In breadth-first order.
    pub edges: Vec<StateEdge>,
    /// For each state, the edges that leave it.
    pub leaving: Vec<Range<EdgeId>>,
    /// For each state, the edge that first reached it.
    reached_by: Vec<Option<EdgeId>>,
}

impl StateGraph {
    pub fn explore(space: &SearchSpace, budget: SearchBudget) -> Option<Self> {
        if !can_be_enumerated(space) {
            return None;
        }
        let table = space.definition.graph().table().ok()?;
        let exposure = EntryAccess::new(space);
        let fresh = EngineState::new(space, Table::from_bytes(&table).ok()?);
        let flags = space.inputs.iter().filter(|input| input.is_flag());
        let flags: Vec<ValueWrite> = flags.flat_map(|input| input.candidates()).collect();
        let lasting = lasting_cells(space.definition.graph());
        let mut map = Self {
            edges: Vec::new(),
            leaving: Vec::new(),
            reached_by: vec![None],
        };
        let mut known = HashMap::from([(fresh.key(&lasting), FRESH)]);
        let mut waiting = VecDeque::from([fresh]);
        let (mut board_calls, mut host_visits) = (budget.exhaustive_calls, budget.host_visits);
        let mut kind_of_fault = None;
        while let Some(state) = waiting.pop_front() {
            // One deadline has either passed or not. Two could fall in any order, by any margin.
            let wait = match state.deadlines()[..] {
                [] => None,
                [(_, time)] => Some(state.after_wait(time)),
                _ => return None,
            };
            let acts = [Act::Tick, Act::Halt, Act::Reset]
                .into_iter()
                .flat_map(|act| state.outcomes(act, space, &exposure));
            let assignments = flags.iter().map(|assignment| state.after_set(assignment));
            let (from, first) = (map.leaving.len(), map.edges.len());
            for outcome in acts.chain(wait.into_iter().chain(assignments).map(Some)) {
                let (what, work, mut after) = outcome?;
                let faults = std::mem::take(&mut after.faults);
                // A fault of one kind is recorded differently while one of another kind waits.
                if faults
                    .iter()
                    .any(|fault| fault != kind_of_fault.get_or_insert(*fault))
                {
                    return None;
                }
                let to = match known.entry(after.key(&lasting)) {
                    Entry::Occupied(state) => *state.get(),
                    Entry::Vacant(state) => {
                        map.reached_by.push(Some(map.edges.len()));
                        waiting.push_back(after);
                        *state.insert(map.reached_by.len() - 1)
                    }
                };
                let edge = StateEdge {
                    from,
                    what,
                    to,
                    faults: !faults.is_empty(),
                    work,
                };
                host_visits = host_visits.checked_sub(16 * space.size() as u64)?;
                board_calls = board_calls.checked_sub(work)?;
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
            let edge @ StateEdge { to, .. } = &self.edges[id];
            if edge.act() != Some(Act::Reset) && reached_by[*to].is_none() {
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
fn can_be_enumerated(space: &SearchSpace) -> bool {
    let definition = space.definition;
    // The engine cannot be stopped in mid-tick, so this has to be known beforehand.
    let repeats = definition
        .rounds_per_tick()
        .into_iter()
        .map(|rounds| rounds - 1);
    repeats.fold(0, u64::saturating_add) <= space.limit.calls as u64 / 2
        && !space.avoids_faults
        && space.periods.is_empty()
        && definition.missing_controls().is_empty()
}

/// All cells but those that each tick writes before it reads them, which the compiled form keeps in locals.
fn lasting_cells(graph: &Graph) -> Vec<usize> {
    let slots = graph
        .slots
        .iter()
        .filter(|(_, slot)| slot.lifetime != SlotLifetime::Tick);
    slots
        .flat_map(|(&cell, slot)| usize::from(cell)..=usize::from(cell) + usize::from(slot.wide))
        .collect()
}
