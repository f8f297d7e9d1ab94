//! Follows every path through a tree's op graph, over any number of ticks and halts.
//!
//! It answers two questions: which ops can run, and which blackboard entries are sure to have a value
//! when they do. `blackboard::flow` uses that to drop checks, and `outcomes` to find dead branches.
//! It knows the ops and no node, so it follows a new node's rule with no change here.
//!
//! # How it works
//!
//! This is the usual "definitely assigned" analysis. Each op gets the set of entries that have a
//! value on *every* path to it, and no set at all while no path is known. Sets only shrink as more
//! paths are found, so the work ends.
//!
//! The unusual part is that a tick can start in the middle of the tree. Take
//! `Sequence { Script(n := 1), Drive, Script(n += 1) }`. While `Drive` runs, each tick jumps straight
//! to it, past the write to `n`. But it takes that jump only if the cursor holds `Drive`'s number, and
//! the op that stores this number comes after the write.
//!
//! So each *value of a slot* gets a set too: the entries that had a value whenever it was stored. A
//! branch that needs the value gains that set, and is dead if nothing stores the value. This is sound
//! because a set holds only entries that nothing unsets: what was true at the store is still true.
//!
//! # What it cannot see
//!
//! It does no arithmetic, so a test of a counter or of the clock may go either way. That can make a
//! set too small, or an op seem reachable. It never does the opposite.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use ticktree_codegen::Graph;
use ticktree_core::script::EntryId;
use ticktree_core::{AssignOperator, Label, Op, SlotOperand, StateSlot};

/// A slot that holds no more than this is tested value by value. That covers flags, and the cursor of
/// a node that can wait in only one place. Larger cursors are resumed by a `Dispatch`.
const MAX_ENUMERATED: u16 = 5;

/// A set of entries, one bit each. Most ops pass it on unchanged, so it is shared.
#[derive(Clone, Default, PartialEq, Eq)]
pub(crate) struct EntrySet(Rc<Vec<u64>>);

impl EntrySet {
    pub fn new(members: impl Iterator<Item = bool>) -> Self {
        let members: Vec<_> = members.collect();
        let word = |bits: &[bool]| {
            bits.iter()
                .rfold(0, |word, &bit| word << 1 | u64::from(bit))
        };
        Self(Rc::new(members.chunks(64).map(word).collect()))
    }

    pub fn contains(&self, entry: EntryId) -> bool {
        self.0[entry.index() / 64] >> (entry.index() % 64) & 1 == 1
    }

    pub fn insert(&mut self, entry: EntryId) {
        if !self.contains(entry) {
            Rc::make_mut(&mut self.0)[entry.index() / 64] |= 1 << (entry.index() % 64);
        }
    }

    pub fn intersection(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    /// Notes one more path to a point: `known` keeps only what this set has too. Returns whether it changed.
    pub fn merge_into(&self, known: &mut Option<Self>) -> bool {
        let both = known
            .as_ref()
            .map_or(self.clone(), |old| old.intersection(self));
        known.replace(both) != *known
    }

    fn combine(&self, other: &Self, word: impl Fn(u64, u64) -> u64) -> Self {
        if self == other {
            return self.clone();
        }
        let words = self.0.iter().zip(other.0.iter()).map(|(&a, &b)| word(a, b));
        let new = Self(Rc::new(words.collect()));
        [self, other]
            .into_iter()
            .find(|&old| *old == new)
            .unwrap_or(&new)
            .clone()
    }
}

/// A narrow slot, by its cell, and a value that it may hold.
type SlotValue = (u16, u16);

/// What holds on all paths through a graph.
pub(crate) struct Dataflow<'a> {
    graph: &'a Graph,
    /// By op, the entries that are sure to have a value. `None` if the op never runs.
    pub at_op: Vec<Option<EntrySet>>,
    /// The same at the time when a slot was given a value other than zero.
    pub at_store: HashMap<SlotValue, Option<EntrySet>>,
    /// The branches, from a test to its target, that are taken if a slot has a value.
    branches: HashMap<SlotValue, BTreeSet<(u32, u32)>>,
    /// The slots whose values are computed, and so are not followed.
    computed: HashSet<u16>,
    /// By op, the slots in which the point register is stored from there on, before it is set again.
    point_stores: Vec<Vec<u16>>,
    /// The ops whose sets have changed. Ops are made last to first, so the highest goes first, and
    /// most are visited once.
    pending: BTreeSet<u32>,
}

/// Analyses a graph. `start` has the entries that have a value before the first tick.
///
/// `exits` stands for the leaves and scripts. It is given such an op and what is known before it,
/// and says what is known at each of [`Op::labels`], or `None` for a way that is never taken.
pub(crate) fn analyse<'a>(
    graph: &'a Graph,
    start: &EntrySet,
    mut exits: impl FnMut(Op, &EntrySet) -> [Option<EntrySet>; 3],
) -> Dataflow<'a> {
    let mut flow = Dataflow {
        graph,
        at_op: vec![None; graph.ops.len()],
        at_store: HashMap::new(),
        branches: HashMap::new(),
        computed: graph.ops.iter().filter_map(computed_slot).collect(),
        point_stores: point_stores(graph),
        pending: BTreeSet::new(),
    };
    flow.reach(graph.summary.tick.index, start);
    flow.reach(graph.summary.halt.index, start);
    while let Some(index) = flow.pending.pop_last() {
        let known = flow.at_op[index as usize].clone().expect("it was reached");
        let op = graph.ops[index as usize];
        if let Op::Action { .. } | Op::Condition { .. } | Op::Script { .. } = op {
            for (next, known) in op.labels().zip(exits(op, &known)) {
                known.inspect(|known| flow.go(op, next.index, known));
            }
        } else {
            flow.visit(index, op, &known);
        }
    }
    flow
}

impl Dataflow<'_> {
    fn visit(&mut self, index: u32, op: Op, known: &EntrySet) {
        match op {
            Op::Assign {
                slot,
                change: AssignOperator::Set,
                value: SlotOperand::Const(value),
                ..
            } => self.store((slot.cell, value as u16), known),
            Op::Dispatch {
                slot,
                first,
                count,
                otherwise,
                ..
            } if self.follows(slot) => {
                self.reach(otherwise.index, known);
                return (first..first + count)
                    .for_each(|value| self.branch(index, (slot.cell, value)));
            }
            Op::Between { slot, .. }
            | Op::AtLeast {
                slot,
                value: SlotOperand::Const(_),
                ..
            } if self.follows(slot)
                && let max @ ..=MAX_ENUMERATED = self.graph.slots[&slot.cell].max =>
            {
                return (0..=max).for_each(|value| self.branch(index, (slot.cell, value)));
            }
            _ => {}
        }
        // A routine can only add to what is known, so the op after a call gets the set from before it.
        successors(op).for_each(|next| self.go(op, next, known));
    }

    fn follows(&self, slot: StateSlot) -> bool {
        !slot.wide && !self.computed.contains(&slot.cell)
    }

    /// Goes from one op to the next. If the first sets the point register, its value counts as stored
    /// here, because the op that really stores it is shared by many nodes and knows less.
    fn go(&mut self, from: Op, next: u32, known: &EntrySet) {
        if let Some(point) = point_set_by(from) {
            for cell in self.point_stores[next as usize].clone() {
                self.store((cell, point), known);
            }
        }
        self.reach(next, known);
    }

    fn reach(&mut self, index: u32, known: &EntrySet) {
        if known.merge_into(&mut self.at_op[index as usize]) {
            self.pending.insert(index);
        }
    }

    fn store(&mut self, value: SlotValue, known: &EntrySet) {
        if value.1 != 0 && known.merge_into(self.at_store.entry(value).or_default()) {
            for (test, target) in self.branches.get(&value).cloned().unwrap_or_default() {
                self.take(test, target, value);
            }
        }
    }

    /// Follows the way that a test takes if its slot has this value.
    fn branch(&mut self, test: u32, value: SlotValue) {
        let mut target = test;
        while let Some(next) = decided(self.graph.ops[target as usize], value) {
            target = next;
        }
        if value.1 == 0 {
            // Every slot starts at zero, which therefore tells nothing.
            let known = self.at_op[test as usize].clone();
            known.inspect(|known| self.reach(target, known));
        } else {
            self.branches
                .entry(value)
                .or_default()
                .insert((test, target));
            self.take(test, target, value);
        }
    }

    fn take(&mut self, test: u32, target: u32, value: SlotValue) {
        if let (Some(here), Some(Some(stored))) =
            (&self.at_op[test as usize], self.at_store.get(&value))
        {
            self.reach(target, &here.combine(stored, |a, b| a | b));
        }
    }
}

/// Where an op leads, if it tests the slot whose value is given.
fn decided(op: Op, (cell, held): SlotValue) -> Option<u32> {
    let pick = |holds, yes: Label, no: Label| Some(if holds { yes.index } else { no.index });
    match op {
        Op::AtLeast {
            slot,
            value: SlotOperand::Const(least),
            yes,
            no,
        } if slot.cell == cell => pick(i32::from(held) >= least, yes, no),
        Op::Between {
            slot,
            low,
            high,
            yes,
            no,
        } if slot.cell == cell => pick((low..=high).contains(&held), yes, no),
        Op::Dispatch {
            slot,
            first,
            count,
            cases,
            ..
        } if slot.cell == cell && (first..first + count).contains(&held) => {
            Some(cases.index - u32::from(held - first))
        }
        _ => None,
    }
}

/// Every op that can come next, with those of the routines that this one calls.
fn successors(op: Op) -> impl Iterator<Item = u32> {
    let (first, count) = match op {
        Op::Dispatch { cases, count, .. } => (cases.index, count.into()),
        Op::Control {
            cases, children, ..
        } => (cases.index, 2 * u32::from(children)),
        Op::Again { to, .. } => (to.index, 1),
        _ => (0, 0),
    };
    let cases = (0..count).map(move |case| first - case);
    op.labels().map(|label| label.index).chain(cases)
}

fn computed_slot(op: &Op) -> Option<u16> {
    match *op {
        Op::Assign {
            change: AssignOperator::Set,
            value: SlotOperand::Const(_) | SlotOperand::Point,
            ..
        } => None,
        Op::Assign { slot, .. }
        | Op::Poll { cursor: slot, .. }
        | Op::Control { into: slot, .. } => Some(slot.cell),
        _ => None,
    }
}

fn point_set_by(op: Op) -> Option<u16> {
    match op {
        Op::Action { point, .. } | Op::Condition { point, .. } | Op::At { point, .. } => {
            Some(point)
        }
        _ => None,
    }
}

fn point_stores(graph: &Graph) -> Vec<Vec<u16>> {
    let mut all: Vec<Vec<u16>> = Vec::with_capacity(graph.ops.len());
    for &op in &graph.ops {
        let mut cells = BTreeSet::new();
        if point_set_by(op).is_none() {
            // Only `Again` leads to an op that is not in `all` yet, and no rule keeps a point across it.
            cells.extend(
                successors(op)
                    .filter_map(|next| all.get(next as usize))
                    .flatten(),
            );
        }
        if let Op::Assign {
            slot,
            value: SlotOperand::Point,
            ..
        } = op
        {
            cells.insert(slot.cell);
        }
        all.push(cells.into_iter().collect());
    }
    all
}
