//! What a table's ids stand for.

use super::format::{Opcode, Word};
use super::full_loop::RestOfTick;
use crate::script::Blackboard;
use crate::{Answer, Control, ControlId, DescriptionId, LeafId, ScriptId, Status};

/// Something that a table calls.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Need {
    /// An action, and its halt.
    Action(LeafId),
    /// A condition.
    Condition(LeafId),
    /// A script.
    Script(ScriptId),
    /// A control node of the user's.
    Control(ControlId),
}

impl Need {
    /// What the op in a word calls, if anything.
    pub(super) const fn of(word: &Word) -> Option<Self> {
        let id = word.a();
        Some(match word.opcode() {
            Some(Opcode::Action | Opcode::Poll | Opcode::Halt) => Self::Action(LeafId(id)),
            Some(Opcode::Condition) => Self::Condition(LeafId(id)),
            Some(Opcode::Script) => Self::Script(ScriptId(id)),
            Some(Opcode::Control | Opcode::HaltControl) => Self::Control(ControlId(id)),
            _ => return None,
        })
    }
}

/// Supplies a table's leaves, scripts and control nodes.
///
/// For plain functions, use [`Leaves`](super::Leaves), which is also the fastest.
pub trait Bindings<C> {
    /// The user's control nodes: an enum if there are several kinds, `Infallible` if none.
    type Control: Control<C>;

    /// A table that names a leaf id at or above this is refused.
    const LEAF_COUNT: usize = usize::MAX;

    /// Whether this can be supplied. A table is refused if it needs anything that cannot.
    fn supplies(&self, _need: Need) -> bool {
        true
    }

    /// Calls an action.
    fn action(&mut self, leaf: LeafId, context: &mut C) -> Answer;

    /// Halts an action that last answered Running.
    fn halt(&mut self, leaf: LeafId, context: &mut C);

    /// Calls a condition.
    fn condition(&mut self, leaf: LeafId, context: &mut C) -> bool;

    /// Runs a script. `None` means that it faulted.
    fn script(&mut self, _script: ScriptId, _context: &mut C) -> Option<i32> {
        None
    }

    /// The state of a control node. One that is missing fails.
    fn control(&mut self, _control: ControlId) -> Option<&mut Self::Control> {
        None
    }

    /// Comes before each tick of a control node, and with its status after. `node` is the clone that
    /// is ticked.
    fn control_ports(
        &mut self,
        _control: ControlId,
        _node: &mut Self::Control,
        _status: Option<Status>,
        _context: &mut C,
    ) {
    }

    /// Returns the blackboard and the control nodes to their built state.
    fn reset(&mut self) {}

    /// The entries that the scripts work on.
    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        None
    }

    /// The description of the tree that these were generated for.
    fn description(&self) -> Option<DescriptionId> {
        None
    }

    /// Runs the rest of a tick. Only this crate can name the argument, and so replace the method.
    ///
    /// # Safety
    ///
    /// `self` must be the bindings of the tree that `rest` was taken from.
    #[doc(hidden)]
    #[inline(always)]
    unsafe fn run_rest(&mut self, rest: RestOfTick<C>) -> Status
    where
        Self: Sized,
    {
        // SAFETY: the caller promises it.
        unsafe { rest.run(self) }
    }
}
