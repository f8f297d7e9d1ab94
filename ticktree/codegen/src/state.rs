//! Decides where each slot lives in the compiled form: in a field, in a local, or nowhere.
//!
//! A table keeps every slot in its cells. Here only a slot that must last from tick to tick takes
//! RAM, and it takes one byte if its values fit. This module also spells the uses of a slot.

use std::alloc::Layout;
use std::collections::{BTreeMap, BTreeSet};

use ticktree_core::{Op, SlotLifetime, SlotOperand, StateSlot};

use crate::Graph;
use crate::routine::Routine;

/// A slot that something reads.
#[derive(Clone, Copy)]
pub(crate) struct SlotVariable {
    pub cell: u16,
    pub bytes: usize,
    pub is_local: bool,
}

impl SlotVariable {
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
pub(crate) struct CompiledState {
    pub routines: BTreeMap<u32, Routine>,
    variables: BTreeMap<u16, SlotVariable>,
    /// The slot in which nodes ask for a tick, if any does.
    pub wake: Option<StateSlot>,
}

impl CompiledState {
    pub fn new(graph: &Graph) -> Self {
        let routines = Routine::all(graph);
        let mut read: BTreeSet<u16> = graph
            .running_ranges
            .iter()
            .map(|range| range.cell)
            .collect();
        read.extend(graph.summary.wake.map(|wake| wake.cell));
        // The pieces of a long routine are functions of their own, which share no locals.
        let mut shared = BTreeSet::new();
        for routine in routines.values() {
            let cells = graph.cells_read_by(&routine.ops);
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
            let is_local = slot.lifetime == SlotLifetime::Tick && !shared.contains(&cell);
            SlotVariable {
                cell,
                bytes,
                is_local,
            }
        });
        Self {
            variables: variables.map(|it| (it.cell, it)).collect(),
            routines,
            wake: graph.summary.wake,
        }
    }

    /// `None` if nothing reads the slot, so that writes to it can be left out.
    pub fn variable(&self, cell: u16) -> Option<SlotVariable> {
        self.variables.get(&cell).copied()
    }

    /// The ops of every routine.
    pub fn ops(&self) -> impl Iterator<Item = u32> {
        self.routines.values().flat_map(|it| &it.ops).copied()
    }

    pub fn fields(&self) -> impl Iterator<Item = &SlotVariable> {
        self.variables.values().filter(|it| !it.is_local)
    }

    /// The place of a slot that something reads.
    pub fn place(&self, cell: u16) -> String {
        self.variables[&cell].place()
    }

    /// A slot as an `i32`, which all arithmetic is done in.
    pub fn read(&self, slot: StateSlot) -> String {
        format!("({} as i32)", self.place(slot.cell))
    }

    /// A statement that stores a value, or nothing if no op would read it.
    pub fn write(&self, slot: StateSlot, value: &str) -> String {
        self.variable(slot.cell).map_or(String::new(), |variable| {
            format!("{} = ({value}) as {};", variable.place(), variable.ty())
        })
    }

    pub fn operand(&self, value: SlotOperand) -> String {
        match value {
            SlotOperand::Const(value) => format!("{value}i32"),
            SlotOperand::Slot(slot) => self.read(slot),
            SlotOperand::Now => "::ticktree::support::clock(now)".into(),
            SlotOperand::Point => "point".into(),
        }
    }

    /// A statement that asks for a tick within this time.
    pub fn wake_within(&self, time: &str) -> String {
        let wake = self.wake.expect("a tree that wakes has a wake slot");
        let (earliest, store) = (self.read(wake), self.write(wake, time));
        format!("if {time} < {earliest} {{ {store} }}")
    }

    /// An expression that halts what the tick passed over, and stores the root's cursor.
    pub fn call_halt_and_finish(&self, cursor: &str) -> String {
        let time = if self.wake.is_some() { ", now" } else { "" };
        format!("self.halt_and_finish(context, {cursor}{time})")
    }
}

impl Graph {
    /// The bytes of RAM that the compiled form keeps, without the fields of its [`GlueCode`](crate::GlueCode).
    pub fn state_bytes(&self) -> usize {
        self.state_layout().size()
    }

    /// The same with its alignment. In the order of their sizes, the fields need no more padding than this.
    pub fn state_layout(&self) -> Layout {
        let state = CompiledState::new(self);
        let alignment = state.fields().map(|field| field.bytes).max().unwrap_or(1);
        let bytes = state.fields().map(|field| field.bytes).sum();
        let layout = Layout::from_size_align(bytes, alignment);
        layout.expect("a field has 1, 2 or 4 bytes").pad_to_align()
    }

    /// The slots whose values these ops use, by their first cells. Changing a slot is no use of it.
    pub(crate) fn cells_read_by(&self, ops: &[u32]) -> BTreeSet<u16> {
        let mut cells = BTreeSet::new();
        for op in ops.iter().map(|&index| self.op(index)) {
            if let Op::Assign { value, .. } | Op::AtLeast { value, .. } = op
                && let SlotOperand::Slot(slot) = value
            {
                cells.insert(slot.cell);
            }
            if let Op::AtLeast { slot, .. }
            | Op::Between { slot, .. }
            | Op::Passed { cursor: slot, .. }
            | Op::Dispatch { slot, .. }
            | Op::Control { into: slot, .. }
            | Op::Due { deadline: slot, .. }
            | Op::WakeAt { deadline: slot, .. } = op
            {
                cells.insert(slot.cell);
            }
        }
        cells
    }
}
