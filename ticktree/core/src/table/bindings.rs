//! What a table's ids stand for.

use super::Table;
use super::format::instruction::{Decoded, FieldKind, FieldWalk};
use super::format::{NO_ACTION, Opcode};
use crate::script::Blackboard;
use crate::{Answer, Control, ControlId, DescriptionId, LeafId, ScriptId};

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
    /// The part of the interpreter that runs a table's own scripts.
    Scripts(ScriptSupport),
}

/// Which of a table's own scripts an interpreter can run. What it cannot run takes no flash.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum ScriptSupport {
    /// None.
    None,
    /// Those on 32-bit whole numbers, on texts that work as an enum, and that compare an `f32` with
    /// a constant.
    WholeNumbers,
    /// Also those on reals, texts and 64-bit numbers.
    All,
}

/// Goes through all that a table's code calls, in a `const` too.
pub(super) struct Needs<'bytes> {
    code: &'bytes [u8],
    fields: Option<FieldWalk>,
}

impl<'bytes> Needs<'bytes> {
    pub const fn of(table: Table<'bytes>) -> Self {
        Self {
            code: table.code(),
            fields: None,
        }
    }

    pub const fn next(&mut self) -> Option<Need> {
        loop {
            let mut end = 0;
            if let Some(fields) = &mut self.fields {
                while let Some((kind, id)) = fields.next(self.code) {
                    return Some(match kind {
                        FieldKind::MaybeAction if id == NO_ACTION as usize => continue,
                        FieldKind::Action | FieldKind::MaybeAction | FieldKind::LongAction => {
                            Need::Action(LeafId(id as u16))
                        }
                        FieldKind::Condition | FieldKind::LongCondition => {
                            Need::Condition(LeafId(id as u16))
                        }
                        FieldKind::Script => Need::Script(ScriptId(id as u16)),
                        FieldKind::Control => Need::Control(ControlId(id as u16)),
                        _ => continue,
                    });
                }
                end = fields.instruction.end;
            }
            let Some(instruction) = Decoded::at(self.code, end) else {
                return None;
            };
            self.fields = Some(FieldWalk::of(instruction));
            use Opcode::*;
            match instruction.opcode {
                Equal | EqualBits | Copy | EqualWords | LessWords | AddSmall | Apply | CopyOwn
                | Fault => {
                    return Some(Need::Scripts(ScriptSupport::WholeNumbers));
                }
                ApplyLarge | Edit => return Some(Need::Scripts(ScriptSupport::All)),
                _ => {}
            }
        }
    }
}

impl Iterator for Needs<'_> {
    type Item = Need;

    fn next(&mut self) -> Option<Need> {
        self.next()
    }
}

impl Table<'_> {
    /// What an interpreter needs in order to run its scripts.
    pub fn script_support(self) -> ScriptSupport {
        let needs = Needs::of(self).filter_map(|need| match need {
            Need::Scripts(support) => Some(support),
            _ => None,
        });
        needs.max().unwrap_or(ScriptSupport::None)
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

    /// Which of its own scripts a table from a file may have. It then keeps its entries in its cells.
    const SCRIPTS: ScriptSupport = ScriptSupport::None;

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
}
