//! Accepts only words that the interpreter can follow without a check.
//!
//! The words may come from a link or from damaged flash, so nothing is assumed about them. Each op
//! is checked by itself, whether or not a tick can reach it:
//!
//! - its opcode is known, and a status in it is one of the five;
//! - each successor is the start of an op, and lies before it;
//! - each slot lies within the cells that the trailer declares;
//! - a case list holds as many jumps as the op says.
//!
//! A tick starts at an op and can only move to another, so it never leaves the table. It also ends:
//! jumps go one way, but for `Again`, and the interpreter limits how many of those and of calls it
//! takes. The validator does not check that the ops make sense as a tree.
//!
//! Everything is `const`, so that a table in flash is checked when the firmware is compiled. That is
//! why the loops are `while` loops.

use core::fmt;
use core::marker::PhantomData;
use core::ptr::NonNull;

use super::{FORMAT, NO_CELL, Opcode, TRAILER_WORDS, Table, Trailer, Word};
use crate::{Answer, MAX_DEPTH, SlotOperand, StateSlot, stored};

/// No tree calls deeper: a level takes at most a tick routine, a halt and a stop.
const MAX_CALL_DEPTH: u16 = 3 * MAX_DEPTH;

/// Why words are not a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
#[non_exhaustive]
pub enum TableError {
    /// They do not end as a table does: they are cut short, or from another version.
    NoTrailer,
    /// The trailer does not fit the words before it.
    BadTrailer,
    /// The word at this index is no known op, or names a successor or slot that does not exist.
    BadOp { index: usize },
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NoTrailer => f.write_str("the table is cut short, or from another version"),
            Self::BadTrailer => f.write_str("the table's trailer does not fit its contents"),
            Self::BadOp { index } => write!(f, "word {index} of the table is damaged"),
        }
    }
}

impl core::error::Error for TableError {}

impl<'words> Table<'words> {
    /// Checks any words. If it accepts them, running them is safe and ends.
    pub const fn validate(words: &'words [Word]) -> Result<Self, TableError> {
        let Some((body, trailer)) = words.split_last_chunk::<TRAILER_WORDS>() else {
            return Err(TableError::NoTrailer);
        };
        let trailer = Trailer::unpack(trailer);
        if trailer.format != FORMAT {
            return Err(TableError::NoTrailer);
        }
        let check = Validator {
            body,
            first_op: trailer.first_op(),
            cells: trailer.cells as usize,
        };
        let fits = trailer.words as usize == words.len()
            && check.is_op(trailer.halt as usize)
            && check.has_cells(0, 1)
            && (trailer.wake == NO_CELL || check.has_cells(trailer.wake, 2))
            && trailer.call_depth <= MAX_CALL_DEPTH;
        if !fits {
            return Err(TableError::BadTrailer);
        }
        let mut index = check.first_op;
        while index < body.len() {
            if !check.op(index) {
                return Err(TableError::BadOp { index });
            }
            index += 1;
        }
        // SAFETY: `halt` is an op, so the body is not empty. The pointer comes from all the words.
        let tick = unsafe { NonNull::from_ref(words).cast::<Word>().add(body.len() - 1) };
        Ok(Self {
            tick,
            words: PhantomData,
        })
    }
}

struct Validator<'words> {
    body: &'words [Word],
    first_op: usize,
    cells: usize,
}

impl Validator<'_> {
    const fn op(&self, index: usize) -> bool {
        let word = &self.body[index];
        let Some(opcode) = word.opcode() else {
            return false;
        };
        let is_cell = self.has_cells(word.a(), 1);
        let is_status = stored::status(word.b()) as u16 == word.b();
        let distance = word.long() as usize;
        // How many of `n1`, `n2` and `n3` are successors, and whether all else is in order.
        let (successors, operands_fit) = match opcode {
            Opcode::Finish | Opcode::Wait => ((word.0[1] != 0) as usize, is_status),
            Opcode::Return => (0, is_status),
            Opcode::Jump => (0, distance > 0 && self.is_op(index.wrapping_sub(distance))),
            Opcode::Again => (0, self.is_op(index.saturating_add(distance))),
            Opcode::At | Opcode::Halt | Opcode::HaltControl => (1, true),
            Opcode::Condition | Opcode::Call => (2, true),
            Opcode::Action => (
                2,
                word.0[0] == word.a() && self.has_running_successor(index),
            ),
            Opcode::Gathered => (2, self.has_running_successor(index)),
            Opcode::Poll => (
                0,
                self.has_cells(word.n3(), 1) && self.goes_on_gathering(index),
            ),
            Opcode::StorePoint | Opcode::Store | Opcode::Increment => (1, is_cell),
            Opcode::Between | Opcode::Passed => (2, is_cell),
            Opcode::Clear => (1, word.b() > 0 && self.has_cells(word.a(), word.b())),
            Opcode::WakeAt => (1, self.has_cells(word.a(), 2)),
            Opcode::Due => (2, self.has_cells(word.a(), 2)),
            Opcode::Set | Opcode::Add | Opcode::Subtract => (1, self.has_operands(word)),
            Opcode::AtLeast => (2, self.has_operands(word)),
            Opcode::Script => match word.script_slot() {
                Some(slot) => (3, self.has_slot(slot)),
                None => (3, true),
            },
            Opcode::Dispatch => (2, is_cell && self.has_cases(index, word.n3() as usize)),
            Opcode::Control => (
                2,
                self.has_cells(word.b(), 1) && self.has_cases(index, 2 * word.n3() as usize),
            ),
        };
        let mut field = 1;
        while field <= successors {
            if self.successor(index, field).is_none() {
                return false;
            }
            field += 1;
        }
        operands_fit
    }

    const fn successor(&self, index: usize, field: usize) -> Option<usize> {
        let bytes = self.body[index].0[field] as usize;
        // Divides by 12 without the division routine that a Cortex-M0 would link.
        let words = (bytes * 43_691) >> 19;
        let target = index.wrapping_sub(words);
        if words > 0 && words * Word::BYTES == bytes && self.is_op(target) {
            Some(target)
        } else {
            None
        }
    }

    const fn has_running_successor(&self, index: usize) -> bool {
        self.successor(index, Answer::Running as usize).is_some()
    }

    const fn goes_on_gathering(&self, index: usize) -> bool {
        index > self.first_op
            && matches!(
                self.body[index - 1].opcode(),
                Some(Opcode::Poll | Opcode::Gathered)
            )
    }

    /// The list must lie just before its op, but for one far jump. So no word is read more than a
    /// few times, and the whole check takes time in proportion to the table.
    const fn has_cases(&self, index: usize, count: usize) -> bool {
        let Some(first) = self.successor(index, 2) else {
            return false;
        };
        if index - first > 2 {
            return false;
        }
        let mut case = 0;
        while case < count {
            let place = first.wrapping_sub(case);
            if !self.is_op(place) || !matches!(self.body[place].opcode(), Some(Opcode::Jump)) {
                return false;
            }
            case += 1;
        }
        true
    }

    const fn is_op(&self, index: usize) -> bool {
        self.first_op <= index && index < self.body.len()
    }

    const fn has_operands(&self, word: &Word) -> bool {
        self.has_slot(word.slot())
            && match word.operand() {
                SlotOperand::Slot(slot) => self.has_slot(slot),
                _ => true,
            }
    }

    const fn has_slot(&self, slot: StateSlot) -> bool {
        self.has_cells(slot.cell, 1 + slot.wide as u16)
    }

    const fn has_cells(&self, first: u16, count: u16) -> bool {
        first as usize + count as usize <= self.cells
    }
}
