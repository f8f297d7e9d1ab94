//! A table joined with its bindings and its state.

use core::fmt;
use core::marker::PhantomData;

use super::{Bindings, Cells, Need, Table};
use crate::{ControlId, DescriptionId, Inspect, LeafId, Millis, NodeId, ScriptId, Status};
use crate::{stored, support};

/// A tree in the `table` form.
///
/// Holding one proves that there are enough cells, and that every leaf id is below the bindings'
/// `LEAF_COUNT`.
// With the cells first, one register points at both them and the rest.
#[derive(Debug)]
#[repr(C)]
pub struct TableTree<'words, C, B, S> {
    cells: S,
    table: Table<'words>,
    bindings: B,
    /// The checks hold for exactly these types. A subtype can have another `impl Bindings`, with a
    /// smaller `LEAF_COUNT`, so the tree must not be covariant in any of them.
    checked_for: Invariant<(C, B, S)>,
}

type Invariant<T> = PhantomData<fn(T) -> T>;

/// Why a table cannot run with the bindings or cells that it was given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum BindError {
    /// The cells are too few.
    TooFewCells {
        /// How many the table needs.
        needed: usize,
        /// How many it was given.
        available: usize,
    },
    /// The table calls something that the bindings lack.
    Missing(Need),
}

impl fmt::Display for BindError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kind, id) = match *self {
            Self::TooFewCells { needed, available } => {
                return write!(
                    f,
                    "the table needs {needed} cells of state, and has {available}"
                );
            }
            Self::Missing(Need::Action(LeafId(id))) => ("action", id),
            Self::Missing(Need::Condition(LeafId(id))) => ("condition", id),
            Self::Missing(Need::Script(ScriptId(id))) => ("script", id),
            Self::Missing(Need::Control(ControlId(id))) => ("control node", id),
        };
        write!(f, "the table calls {kind} {id}, which the bindings lack")
    }
}

impl core::error::Error for BindError {}

impl<'words, C, B: Bindings<C>, S: Cells> TableTree<'words, C, B, S> {
    /// An idle tree. It needs [`Table::cells`] cells, and zeroes them.
    pub fn new(table: Table<'words>, bindings: B, mut cells: S) -> Result<Self, BindError> {
        let (needed, available) = (table.cells(), cells.cells().len());
        if available < needed {
            return Err(BindError::TooFewCells { needed, available });
        }
        let is_missing = |&need: &Need| match need {
            Need::Action(leaf) | Need::Condition(leaf) if leaf.index() >= B::LEAF_COUNT => true,
            _ => !bindings.supplies(need),
        };
        if let Some(need) = table.ops().iter().filter_map(Need::of).find(is_missing) {
            return Err(BindError::Missing(need));
        }
        cells.cells_mut().fill(0);
        // SAFETY: checked above.
        Ok(unsafe { Self::new_unchecked(table, bindings, cells) })
    }

    /// # Safety
    ///
    /// The caller must have checked what holding a `TableTree` proves.
    pub(super) const unsafe fn new_unchecked(table: Table<'words>, bindings: B, cells: S) -> Self {
        Self {
            table,
            bindings,
            cells,
            checked_for: PhantomData,
        }
    }

    /// The table that it runs.
    pub const fn table(&self) -> Table<'words> {
        self.table
    }

    /// Its state.
    pub fn cells(&self) -> &[u16] {
        self.cells.cells()
    }

    /// Its state, to put back a copy that was saved earlier. Other values are safe but senseless.
    pub fn cells_mut(&mut self) -> &mut [u16] {
        self.cells.cells_mut()
    }

    /// Its bindings.
    pub const fn bindings(&self) -> &B {
        &self.bindings
    }

    /// Its bindings, to change: to write the blackboard, say.
    // Replacing them is safe. The interpreter trusts only `LEAF_COUNT`, which belongs to the type.
    pub const fn bindings_mut(&mut self) -> &mut B {
        &mut self.bindings
    }

    #[inline(always)]
    pub(super) fn parts(&mut self) -> (Table<'words>, &mut B, &mut [u16]) {
        (self.table, &mut self.bindings, self.cells.cells_mut())
    }

    fn cell(&self, cell: u16) -> u16 {
        self.cells()
            .get(usize::from(cell))
            .copied()
            .unwrap_or(stored::IDLE)
    }
}

impl<C, B: Bindings<C>, S: Cells> Inspect for TableTree<'_, C, B, S> {
    fn status(&self) -> Status {
        stored::status(self.cell(0))
    }

    fn wake_after(&self) -> Option<Millis> {
        let cell = self.table.wake()?.cell;
        let wake = i32::from(self.cell(cell)) | i32::from(self.cell(cell + 1)) << 16;
        support::wake_after(self.status(), wake)
    }

    fn node_count(&self) -> u16 {
        self.table.node_count()
    }

    fn description(&self) -> Option<DescriptionId> {
        self.bindings.description()
    }

    fn is_running(&self, node: NodeId) -> bool {
        self.table
            .running_range(node)
            .is_some_and(|range| (range.low..=range.high).contains(&self.cell(range.cell)))
    }
}

impl<C, B: Clone, S: Cells + Clone> Clone for TableTree<'_, C, B, S> {
    fn clone(&self) -> Self {
        Self {
            bindings: self.bindings.clone(),
            cells: self.cells.clone(),
            ..*self
        }
    }
}
