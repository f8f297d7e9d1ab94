//! Decides where each slot lives in the compiled form: in a field, in a local, or nowhere.

use std::alloc::Layout;
use std::collections::{BTreeMap, BTreeSet};

use ticktree_core::{Lifetime, Op, Slot, Value};

use crate::Graph;
use crate::routine::Routine;

/// A slot that something reads.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub cell: u16,
    pub bytes: usize,
    pub is_local: bool,
}

impl Variable {
    pub fn ty(self) -> &'static str {
        match self.bytes {
            1 => "u8",
            2 => "u16",
            _ => "i32",
        }
    }

    pub fn name(self) -> String {
        format!("s{}", self.cell)
    }

    pub fn place(self) -> String {
        if self.is_local {
            self.name()
        } else {
            format!("self.state.{}", self.name())
        }
    }
}

/// The routines and variables of a compiled tree.
pub(crate) struct State {
    pub routines: BTreeMap<u32, Routine>,
    variables: BTreeMap<u16, Variable>,
}

impl State {
    pub fn new(graph: &Graph) -> Self {
        let routines = Routine::all(graph);
        let mut read: BTreeSet<u16> = graph.marks.iter().map(|mark| mark.cell).collect();
        read.extend(graph.outline.wake.map(|wake| wake.cell));
        // The pieces of a long routine are functions of their own, which share no locals.
        let mut shared = BTreeSet::new();
        for routine in routines.values() {
            let cells = routine
                .ops
                .iter()
                .flat_map(|&index| reads(graph.op(index)))
                .map(|slot| slot.cell);
            if routine.is_split() {
                shared.extend(cells)
            } else {
                read.extend(cells)
            }
        }
        let variables = read.union(&shared).map(|&cell| {
            let slot = graph.slots[&cell];
            let bytes = if slot.wide {
                4
            } else {
                1 + usize::from(slot.max > u8::MAX.into())
            };
            let is_local = slot.lifetime == Lifetime::Tick && !shared.contains(&cell);
            (
                cell,
                Variable {
                    cell,
                    bytes,
                    is_local,
                },
            )
        });
        Self {
            variables: variables.collect(),
            routines,
        }
    }

    /// `None` if nothing reads the slot, so that writes to it can be left out.
    pub fn variable(&self, cell: u16) -> Option<Variable> {
        self.variables.get(&cell).copied()
    }

    pub fn fields(&self) -> impl Iterator<Item = Variable> {
        self.variables
            .values()
            .copied()
            .filter(|variable| !variable.is_local)
    }

    /// The size and alignment of the fields, which rustc orders so that none needs padding.
    pub fn layout(&self) -> Layout {
        let alignment = self.fields().map(|field| field.bytes).max().unwrap_or(1);
        let bytes = self.fields().map(|field| field.bytes).sum();
        let layout = Layout::from_size_align(bytes, alignment);
        layout.expect("a field has 1, 2 or 4 bytes").pad_to_align()
    }
}

/// The slots whose values an op uses. Changing a slot is no use of it.
pub(crate) fn reads(op: Op) -> impl Iterator<Item = Slot> {
    let operand = |value| {
        if let Value::Slot(slot) = value {
            Some(slot)
        } else {
            None
        }
    };
    let slots = match op {
        Op::Assign { value, .. } => [None, operand(value)],
        Op::AtLeast { slot, value, .. } => [Some(slot), operand(value)],
        Op::Between { slot, .. }
        | Op::Passed { cursor: slot, .. }
        | Op::Dispatch { slot, .. }
        | Op::Control { into: slot, .. }
        | Op::Due { deadline: slot, .. }
        | Op::WakeAt { deadline: slot, .. } => [Some(slot), None],
        _ => [None, None],
    };
    slots.into_iter().flatten()
}
