//! The flat form of a graph: an array of equal [`Word`]s that can lie in flash or cross a link.
//!
//! | Part | Words | Holds |
//! |---|---|---|
//! | Ranges | half as many as nodes | Each node's [`RunningRange`], two in a word |
//! | Ops | any number | One [`Op`](crate::Op) in each. The tick starts at the last |
//! | Trailer | 2 | The version, the sizes, and where the halt starts |
//!
//! Ops lie in the order in which they were made, so a tick runs from the end of the table towards
//! its start. An op names each successor by its distance back in bytes. Following one then costs a
//! subtraction, and the table needs no fixing when it is copied elsewhere. Here is an action at
//! index 9, in words of 12 bytes:
//!
//! ```text
//! opcode  n1   n2   n3   a    b
//! [ 3,    12,  48,  0,   3,   24 ]   call leaf 3; Success → 8, Failure → 5, Running → 7
//! ```
//!
//! Success, Failure and Running have the values 1, 2 and 5, which are the positions of their fields.
//! So the interpreter uses the answer as an index, and needs no branch. [`Opcode`] gives the fields
//! of the other ops.

mod encode;
mod validate;
mod word;

use core::marker::PhantomData;

use core::ptr::NonNull;

pub use encode::{build, encode};
pub use validate::TableError;
pub(super) use word::Opcode;
pub use word::Word;

use crate::{NodeId, RunningRange, StateSlot};

/// The first field of the trailer. It changes whenever the meaning of a word does.
const FORMAT: u16 = 0x7e01;
const TRAILER_WORDS: usize = 2;
const NO_CELL: u16 = u16::MAX;

/// Words that [`Table::validate`] has accepted.
///
/// Holding one proves that every op is known, every successor is an op of the table, every case
/// list holds only jumps, and every slot lies within [`cells`](Self::cells).
#[derive(Clone, Copy, Debug)]
pub struct Table<'words> {
    /// The last op. A thin pointer saves four bytes of RAM, and the tick a load.
    tick: NonNull<Word>,
    words: PhantomData<&'words [Word]>,
}

// SAFETY: a `Table` is a shared borrow of plain data.
unsafe impl Send for Table<'_> {}
// SAFETY: as above.
unsafe impl Sync for Table<'_> {}

/// The trailer, unpacked.
#[derive(Clone, Copy)]
struct Trailer {
    format: u16,
    nodes: u16,
    cells: u16,
    wake: u16,
    call_depth: u16,
    words: u32,
    halt: u32,
}

const fn halves(number: u32) -> (u16, u16) {
    (number as u16, (number >> 16) as u16)
}

impl Trailer {
    const fn pack(self) -> [Word; TRAILER_WORDS] {
        let (words, halt) = (halves(self.words), halves(self.halt));
        [
            Word([
                self.format,
                self.nodes,
                self.cells,
                self.wake,
                self.call_depth,
                0,
            ]),
            Word([words.0, words.1, halt.0, halt.1, 0, 0]),
        ]
    }

    #[inline(always)]
    const fn unpack([Word(first), Word(second)]: &[Word; TRAILER_WORDS]) -> Self {
        Self {
            format: first[0],
            nodes: first[1],
            cells: first[2],
            wake: first[3],
            call_depth: first[4],
            words: second[0] as u32 | (second[1] as u32) << 16,
            halt: second[2] as u32 | (second[3] as u32) << 16,
        }
    }

    const fn first_op(self) -> usize {
        (self.nodes as usize).div_ceil(2)
    }
}

impl<'words> Table<'words> {
    /// The whole table.
    pub const fn words(self) -> &'words [Word] {
        let len = self.trailer().words as usize;
        // SAFETY: `validate` took `tick` from a slice of this length, just before its trailer.
        unsafe {
            core::slice::from_raw_parts(self.tick.as_ptr().add(1 + TRAILER_WORDS).sub(len), len)
        }
    }

    /// The words that hold ops.
    pub(super) const fn ops(self) -> &'words [Word] {
        let body = self.words().split_at(self.words().len() - TRAILER_WORDS).0;
        body.split_at(self.trailer().first_op()).1
    }

    /// How many nodes the tree has.
    pub const fn node_count(self) -> u16 {
        self.trailer().nodes
    }

    /// How many 16-bit cells of state the tree needs: at least one.
    pub const fn cells(self) -> usize {
        self.trailer().cells as usize
    }

    /// How deep the interpreter may recurse. Each level takes a stack frame.
    pub const fn call_depth(self) -> u16 {
        self.trailer().call_depth
    }

    /// The wide slot in which nodes ask for a tick.
    pub(super) const fn wake(self) -> Option<StateSlot> {
        match self.trailer().wake {
            NO_CELL => None,
            cell => Some(StateSlot::wide(cell)),
        }
    }

    /// How to tell whether a node is running. The cell is not checked.
    pub(super) fn running_range(self, node: NodeId) -> Option<RunningRange> {
        let Word(fields) = self
            .words()
            .get(node.index() / 2)
            .filter(|_| node.0 < self.node_count())?;
        let [cell, low, high] = fields.as_chunks().0[node.index() % 2];
        Some(RunningRange { cell, low, high })
    }

    /// The op at which a tick starts. The pointer may be moved to any other word of the table.
    #[inline(always)]
    pub(super) const fn tick_op(self) -> NonNull<Word> {
        self.tick
    }

    /// The same for a halt.
    pub(super) const fn halt_op(self) -> NonNull<Word> {
        let Trailer { words, halt, .. } = self.trailer();
        // SAFETY: `validate` checked that `halt` is the index of an op.
        unsafe {
            self.tick
                .sub(words as usize - TRAILER_WORDS - 1 - halt as usize)
        }
    }

    #[inline(always)]
    const fn trailer(self) -> Trailer {
        // SAFETY: the trailer follows the last op, in the slice that `tick` came from.
        Trailer::unpack(unsafe { self.tick.add(1).cast().as_ref() })
    }
}
