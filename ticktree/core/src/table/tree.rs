//! A table joined with its bindings and its state.

use core::fmt;
use core::marker::PhantomData;

use super::bindings::Needs;
use super::interpreter::{self, Runner};
use super::op_pointer::Memory;
use super::state::{TableState, inspect_state};
use super::{Bindings, Cells, Need, ScriptSupport, Table};
use crate::script::Blackboard;
use crate::{Answer, ControlId, DescriptionId, Inspect, Instant, LeafId, ScriptId, Status, Tree};

/// A tree in the `table` form, whose leaves are bound by their ids.
///
/// Holding one proves that there are enough cells, that every leaf id is below the bindings'
/// `LEAF_COUNT`, and that their `SCRIPTS` are enough.
#[derive(Debug)]
#[repr(C)]
pub struct TableTree<'words, C, B, S> {
    state: TableState<'words, S, B>,
    /// The checks hold for exactly these types. A subtype can have another `impl Bindings`, with a
    /// smaller `LEAF_COUNT`, so the tree must not be covariant in any of them.
    checked_for: Invariant<(C, B, S)>,
}

pub(super) type Invariant<T> = PhantomData<fn(T) -> T>;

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
            Self::Missing(Need::Scripts(ScriptSupport::All)) => {
                return f.write_str("the table's scripts use reals, texts or 64 bits, and the firmware was built without them");
            }
            Self::Missing(Need::Scripts(_)) => {
                return f.write_str("the table has scripts, and the bindings run none");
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
    /// An idle tree. It needs [`Table::cells`] cells, and overwrites them.
    pub fn new(table: Table<'words>, bindings: B, cells: S) -> Result<Self, BindError> {
        let mut state = TableState::new(table, bindings, cells)?;
        let is_missing = |&need: &Need| match need {
            Need::Action(leaf) | Need::Condition(leaf) if leaf.index() >= B::LEAF_COUNT => true,
            Need::Scripts(support) => support > B::SCRIPTS,
            _ => !state.bindings.supplies(need),
        };
        if let Some(need) = Needs::of(table).find(is_missing) {
            return Err(BindError::Missing(need));
        }
        state.restart();
        // SAFETY: checked above.
        Ok(unsafe { Self::new_unchecked(table, state.bindings, state.cells) })
    }

    /// # Safety
    ///
    /// The caller must have checked what holding a `TableTree` proves.
    pub(super) const unsafe fn new_unchecked(table: Table<'words>, bindings: B, cells: S) -> Self {
        Self {
            state: TableState {
                table,
                bindings,
                cells,
            },
            checked_for: PhantomData,
        }
    }

    /// The table that it runs.
    pub const fn table(&self) -> Table<'words> {
        self.state.table
    }

    /// Its state.
    pub fn cells(&self) -> &[u64] {
        self.state.cells.cells()
    }

    /// Its state, to put back a copy that was saved earlier. Other values are safe but senseless.
    pub fn cells_mut(&mut self) -> &mut [u64] {
        self.state.cells.cells_mut()
    }

    /// Its bindings.
    pub const fn bindings(&self) -> &B {
        &self.state.bindings
    }

    /// Its bindings, to change: to write the blackboard, say.
    // Replacing them is safe. The interpreter trusts only `LEAF_COUNT`, which belongs to the type.
    pub const fn bindings_mut(&mut self) -> &mut B {
        &mut self.state.bindings
    }

    #[inline(always)]
    fn leaf(id: usize) -> LeafId {
        // SAFETY: `new` has checked every id of the table, and the interpreter passes no other.
        unsafe { core::hint::assert_unchecked(id < B::LEAF_COUNT && id <= u16::MAX.into()) };
        LeafId(id as u16)
    }
}

// SAFETY: that is what holding a `TableTree` proves.
unsafe impl<'words, C, B: Bindings<C>, S: Cells> Runner<'words, C> for TableTree<'words, C, B, S> {
    const SCRIPTS: ScriptSupport = B::SCRIPTS;
    type Control = B::Control;

    #[inline(always)]
    fn table(&mut self) -> &mut Table<'words> {
        &mut self.state.table
    }

    #[inline(always)]
    fn memory(&mut self) -> Memory {
        self.state.memory()
    }

    #[inline(always)]
    fn action(&mut self, leaf: usize, context: &mut C) -> Answer {
        self.state.bindings.action(Self::leaf(leaf), context)
    }

    #[inline(always)]
    fn condition(&mut self, leaf: usize, context: &mut C) -> bool {
        self.state.bindings.condition(Self::leaf(leaf), context)
    }

    #[inline(always)]
    fn halt_action(&mut self, leaf: usize, context: &mut C) {
        self.state.bindings.halt(Self::leaf(leaf), context);
    }

    fn control(&mut self, control: ControlId) -> Option<&mut B::Control> {
        self.state.bindings.control(control)
    }

    #[inline(always)]
    fn script(&mut self, script: ScriptId, context: &mut C) -> Option<i32> {
        self.state.bindings.script(script, context)
    }
}

impl<C, B: Bindings<C>, S: Cells> Tree<C> for TableTree<'_, C, B, S> {
    #[inline(never)]
    fn tick(&mut self, context: &mut C, now: Instant) -> Status {
        interpreter::run(self, context, now)
    }

    fn halt(&mut self, context: &mut C, now: Instant) {
        interpreter::enter(self, self.state.table.halting(), context, now);
    }

    fn reset(&mut self, context: &mut C, now: Instant) {
        Tree::halt(self, context, now);
        self.state.restart();
        self.state.bindings.reset();
    }

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        match B::SCRIPTS != ScriptSupport::None && self.state.interface().has_blackboard() {
            true => Some(&mut self.state),
            false => self.state.bindings.blackboard(),
        }
    }
}

impl<C, B: Bindings<C>, S: Cells> Inspect for TableTree<'_, C, B, S> {
    inspect_state!();

    fn description(&self) -> Option<DescriptionId> {
        self.state.bindings.description()
    }
}

impl<C, B: Clone, S: Cells + Clone> Clone for TableTree<'_, C, B, S> {
    fn clone(&self) -> Self {
        Self {
            state: self.state.clone(),
            checked_for: PhantomData,
        }
    }
}

/// Ticks a table that only runs scripts, on cells that the caller keeps from one time to the next.
#[doc(hidden)]
#[inline]
pub fn run_scripts(table: Table<'_>, cells: &mut [u64]) -> Result<Status, BindError> {
    struct NoLeaves;

    impl Bindings<()> for NoLeaves {
        type Control = core::convert::Infallible;
        const SCRIPTS: ScriptSupport = ScriptSupport::All;

        fn action(&mut self, _: LeafId, (): &mut ()) -> Answer {
            Answer::Failure
        }

        fn halt(&mut self, _: LeafId, (): &mut ()) {}

        fn condition(&mut self, _: LeafId, (): &mut ()) -> bool {
            false
        }
    }

    let cells = TableState::new(table, (), cells)?.cells;
    // SAFETY: there are enough cells, and these bindings take any id and any script.
    Ok(unsafe { TableTree::new_unchecked(table, NoLeaves, cells) }.tick(&mut (), Instant::ZERO))
}
