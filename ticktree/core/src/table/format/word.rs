//! The layout of one op in a table.
//!
//! A word has six 16-bit fields, called `opcode`, `n1`, `n2`, `n3`, `a` and `b`. The `n` fields name
//! the ops that come next, and `a` and `b` are operands. An op with fewer than three successors may
//! use the rest as operands too.

use crate::builder::LEAF_ID_LIMIT;
use crate::{SlotOperand, StateSlot};

/// One element of a table: twelve bytes that hold one step of the tree.
///
/// To store or send a table, copy the [bits](Self::to_bits) of its words, or cast them with
/// `bytemuck`. Any bits make a word. Whether words make a table is for
/// [`Table::validate`](super::Table::validate) to say.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(transparent)]
pub struct Word(pub(in crate::table) [u16; 6]);

// SAFETY: it is a transparent wrapper of an array of integers, and every value is allowed.
unsafe impl bytemuck::Zeroable for Word {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Word {}

/// What a word does. Most are an [`Op`](crate::Op) of the same name.
///
/// An opcode field below [`Word::NO_ACTION`] is an action's leaf id, so that the commonest op is
/// decoded with one comparison. Any other holds this in its low byte, and in its high byte
/// describes the operands: see [`Word::slot`] and [`Word::operand`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub(crate) enum Opcode {
    /// `a` leaf again. An answer's value is the field of its successor: `n1`, `n2` or `b`.
    Action,
    /// Stores the status `b` in the root's cursor, and returns it. But if the op has a successor
    /// and that cursor is past the point `n3`, it is an `At`.
    Finish,
    /// Successors no, yes; `a` leaf.
    Condition,
    /// `n3` cursor; `a` leaf. The word before it is its successor.
    Poll,
    /// Successors as for `Action`.
    Gathered,
    /// As `Finish`, but stores the point `n3` and returns Running.
    Wait,
    /// Stores the point register in the cursor `a`.
    StorePoint,
    /// Stores `b` in the cell `a`.
    Store,
    /// Adds one to the cell `a`.
    Increment,
    /// `b` cells from `a`.
    Clear,
    /// Successors no, yes; `a` cell; `b` the lowest value; `n3` how far above it the highest is.
    Between,
    /// Successors no, yes; `a` cursor; `b` the highest point.
    Passed,
    /// Successors otherwise, case list; `a` cell; `b` the first case's value; `n3` how many.
    Dispatch,
    /// `n3` point.
    At,
    /// `a` and `b` hold the distance back in words.
    Jump,
    /// `b` status.
    Return,
    /// `a` leaf.
    Halt,
    /// Successors no, yes, fault; `a` script; `b` the wide slot for its value, if flagged.
    Script,
    /// Sets the slot `n3` to the operand.
    Set,
    /// Adds the operand to the slot `n3`.
    Add,
    /// Subtracts the operand from the slot `n3`.
    Subtract,
    /// Successors no, yes; compares the slot `n3` with the operand.
    AtLeast,
    /// Successors no, yes; `a` the wide deadline.
    Due,
    /// `a` the wide deadline.
    WakeAt,
    /// Successors next, case list; `a` control; `b` the cell for its status; `n3` children.
    Control,
    /// `a` control.
    HaltControl,
    /// Successors next, routine.
    Call,
    /// `a` and `b` hold the distance ahead in words.
    Again,
}

impl Word {
    /// A word's size in bytes.
    pub(crate) const BYTES: usize = size_of::<Self>();

    /// The bit of the opcode field that every op but an action has. Leaf ids lie below it.
    pub(crate) const NO_ACTION: u16 = LEAF_ID_LIMIT;
    pub(super) const WIDE: u16 = 1 << 8;
    pub(super) const OPERAND_SLOT: u16 = 1 << 9;
    pub(super) const OPERAND_WIDE: u16 = 1 << 10;
    pub(super) const OPERAND_NOW: u16 = 1 << 11;

    /// The word with these bits.
    pub const fn from_bits(bits: [u16; 6]) -> Self {
        Self(bits)
    }

    /// The bits of the word. What they mean changes with the version of the table's encoding.
    pub const fn to_bits(self) -> [u16; 6] {
        self.0
    }

    /// The opcode, if it is a known one.
    #[inline(always)]
    pub(crate) const fn opcode(&self) -> Option<Opcode> {
        if self.0[0] < Self::NO_ACTION {
            return Some(Opcode::Action);
        }
        let byte = self.0[0] as u8;
        if byte == Opcode::Action as u8 || byte > Opcode::Again as u8 {
            return None;
        }
        // SAFETY: `Opcode` is a `u8` with every value up to `Again`. A `match` would cost a table.
        Some(unsafe { core::mem::transmute::<u8, Opcode>(byte) })
    }

    /// The field `n3`.
    #[inline(always)]
    pub(crate) const fn n3(&self) -> u16 {
        self.0[3]
    }

    /// The field `a`.
    #[inline(always)]
    pub(crate) const fn a(&self) -> u16 {
        self.0[4]
    }

    /// The field `b`.
    #[inline(always)]
    pub(crate) const fn b(&self) -> u16 {
        self.0[5]
    }

    /// The fields `a` and `b` as one number.
    #[inline(always)]
    pub(crate) const fn long(&self) -> u32 {
        self.a() as u32 | (self.b() as u32) << 16
    }

    /// The slot that `Set`, `Add`, `Subtract` or `AtLeast` works on.
    #[inline(always)]
    pub(crate) const fn slot(&self) -> StateSlot {
        StateSlot {
            cell: self.n3(),
            wide: self.has(Self::WIDE),
        }
    }

    /// Their other operand.
    #[inline(always)]
    pub(crate) const fn operand(&self) -> SlotOperand {
        if self.has(Self::OPERAND_SLOT) {
            SlotOperand::Slot(StateSlot {
                cell: self.a(),
                wide: self.has(Self::OPERAND_WIDE),
            })
        } else if self.has(Self::OPERAND_NOW) {
            SlotOperand::Now
        } else {
            SlotOperand::Const(self.long() as i32)
        }
    }

    /// The slot that takes a `Script`'s value.
    #[inline(always)]
    pub(crate) const fn script_slot(&self) -> Option<StateSlot> {
        match self.has(Self::WIDE) {
            true => Some(StateSlot::wide(self.b())),
            false => None,
        }
    }

    #[inline(always)]
    const fn has(&self, flag: u16) -> bool {
        self.0[0] & flag != 0
    }
}
