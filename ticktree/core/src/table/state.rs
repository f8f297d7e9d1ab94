//! A table with its cells: all that can be read from it without running it.

use core::ptr::NonNull;

use super::interface::Interface;
use super::op_pointer::Memory;
use super::{BindError, Cells, Table};
use crate::script::{Blackboard, EntryId, Fault, Incident, Value};
use crate::{Millis, NodeId, Status, stored, support};

/// Holding one proves that there are enough cells.
// With the cells last, trees that differ only in their number share one copy of the interpreter.
#[derive(Clone, Debug)]
#[repr(C)]
pub(super) struct TableState<'bytes, S, B = ()> {
    pub table: Table<'bytes>,
    /// A pointer here fills what would be padding.
    pub bindings: B,
    pub cells: S,
}

impl<'bytes, S: Cells, B> TableState<'bytes, S, B> {
    /// It leaves the cells as they are.
    pub fn new(table: Table<'bytes>, bindings: B, cells: S) -> Result<Self, BindError> {
        let (needed, available) = (table.cells(), cells.cells().len());
        match available < needed {
            true => Err(BindError::TooFewCells { needed, available }),
            false => Ok(Self {
                table,
                bindings,
                cells,
            }),
        }
    }

    /// Makes the tree idle, and gives each entry its starting value.
    pub fn restart(&mut self) {
        self.cells.cells_mut().fill(0);
        self.interface().start(self.data_mut());
    }

    #[inline(always)]
    pub fn memory(&mut self) -> Memory {
        Memory(NonNull::from_mut(self.cells.cells_mut()).cast())
    }

    pub fn interface(&self) -> Interface<'bytes> {
        Interface::of(self.table)
    }

    pub fn data(&self) -> &[u32] {
        let words: &[u32] = bytemuck::must_cast_slice(self.cells.cells());
        words
            .get(..self.table.header().data_words)
            .unwrap_or_default()
    }

    pub fn data_mut(&mut self) -> &mut [u32] {
        let words: &mut [u32] = bytemuck::must_cast_slice_mut(self.cells.cells_mut());
        words
            .get_mut(..self.table.header().data_words)
            .unwrap_or_default()
    }

    fn narrow(&self, slot: u16) -> u16 {
        let slots: &[u16] = bytemuck::must_cast_slice(self.cells.cells());
        slots
            .get(usize::from(slot))
            .copied()
            .unwrap_or(stored::IDLE)
    }

    pub fn status(&self) -> Status {
        stored::status(self.narrow(0))
    }

    pub fn wake_after(&self) -> Option<Millis> {
        support::wake_after(self.status(), *self.data().get(self.table.wake()?)? as i32)
    }

    pub fn is_running(&self, node: NodeId) -> bool {
        let range = self.table.running_range(node);
        range.is_some_and(|range| (range.low..=range.high).contains(&self.narrow(range.cell)))
    }
}

impl<S: Cells, B> Blackboard for TableState<'_, S, B> {
    fn get(&self, entry: EntryId) -> Option<Value<'_>> {
        self.interface().get(self.data(), entry)
    }

    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        self.interface().set(self.data_mut(), entry, value)
    }

    fn take_fault(&mut self) -> Option<Incident> {
        self.interface().take_fault(self.data_mut())
    }
}

/// The methods of `Inspect` for a type whose field `state` is a [`TableState`].
macro_rules! inspect_state {
    () => {
        fn status(&self) -> $crate::Status {
            self.state.status()
        }

        fn wake_after(&self) -> Option<$crate::Millis> {
            self.state.wake_after()
        }

        fn node_count(&self) -> u16 {
            self.state.table.node_count()
        }

        fn is_running(&self, node: $crate::NodeId) -> bool {
            self.state.is_running(node)
        }
    };
}
pub(super) use inspect_state;
