//! Moves through a table, and reaches its cells.
//!
//! Nothing here checks a bound: that would double the cost of a tick. Every `unsafe` block rests on
//! what holding a [`Table`] and a [`TableTree`](super::TableTree) proves, and on the interpreter
//! asking each op only for what its opcode has. The functions are not marked `unsafe`, so they must
//! stay private to the interpreter.

use core::ptr::NonNull;

use super::format::Opcode;
use super::{Bindings, Table, Word};
use crate::stored::FIRST_POINT;
use crate::{Answer, LeafId, Status};

/// An op of the table that is being run.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpPointer(NonNull<Word>);

impl OpPointer {
    #[inline(always)]
    pub fn start_of_tick(table: Table) -> Self {
        Self(table.tick_op())
    }

    #[inline(always)]
    pub fn start_of_halt(table: Table) -> Self {
        Self(table.halt_op())
    }

    #[inline(always)]
    pub fn word<'table>(self) -> &'table Word {
        // SAFETY: the table outlives the tick, and a `OpPointer` does not.
        unsafe { self.0.as_ref() }
    }

    /// The opcode field, which is an action's leaf id.
    #[inline(always)]
    pub fn field(self) -> usize {
        self.word().0[0].into()
    }

    /// The opcode of an op that is no action.
    #[inline(always)]
    pub fn opcode(self) -> Opcode {
        // SAFETY: every op of a table is known, and such an op has its opcode in the low byte.
        unsafe { core::mem::transmute::<u8, Opcode>(self.word().0[0] as u8) }
    }

    /// The same, by a read that the compiler cannot join with an earlier one.
    #[inline(always)]
    pub fn opcode_afresh(self) -> Opcode {
        let low_byte = usize::from(cfg!(target_endian = "big"));
        // SAFETY: as for `opcode`.
        unsafe { self.0.cast::<Opcode>().add(low_byte).read_volatile() }
    }

    /// The successor of an `Action` or a `Gathered`.
    #[inline(always)]
    pub fn by_answer(self, answer: Answer) -> Self {
        // SAFETY: an answer's value is the field of its successor. Volatile keeps the load in the
        // action's own loop, not in a tail shared with other ops.
        let distance = unsafe { self.0.cast::<u16>().add(answer as usize).read_volatile() };
        // SAFETY: every successor is an op of the table.
        Self(unsafe { self.0.byte_sub(distance.into()) })
    }

    /// Where this `Dispatch` leads.
    #[inline(always)]
    pub fn dispatch(self, cells: &mut [u16]) -> Self {
        let word = self.word();
        match usize::from(*cell(cells, word.a())).wrapping_sub(word.b().into()) {
            case if case < word.n3().into() => self.case(case),
            _ => self.next(),
        }
    }

    /// The successor in this field.
    #[inline(always)]
    pub fn follow(self, field: usize) -> Self {
        // SAFETY: the op has that field, and every successor is an op of the table.
        Self(unsafe {
            self.0
                .byte_sub(usize::from(*self.word().0.get_unchecked(field)))
        })
    }

    #[inline(always)]
    pub fn next(self) -> Self {
        self.follow(1)
    }

    /// The successor of a test. Adding its result to the address needs no branch.
    #[inline(always)]
    pub fn by_truth(self, holds: bool) -> Self {
        // SAFETY: the fields `n1` and `n2` are successors, for no and for yes.
        let distance = unsafe { self.0.cast::<u16>().add(usize::from(holds)).add(1).read() };
        // SAFETY: every successor is an op of the table.
        Self(unsafe { self.0.byte_sub(distance.into()) })
    }

    /// The op so many words back: the successor of a `Poll` or a `Jump`, or a case.
    #[inline(always)]
    pub fn back(self, words: usize) -> Self {
        // SAFETY: each of those is an op of the table.
        Self(unsafe { self.0.sub(words) })
    }

    /// Where this `Again` leads.
    #[inline(always)]
    pub fn again(self) -> Self {
        // SAFETY: every `Again` leads to an op of the table.
        Self(unsafe { self.0.add(self.word().long() as usize) })
    }

    /// Where this `Jump` leads.
    #[inline(always)]
    pub fn jump(self) -> Self {
        self.back(self.word().long() as usize)
    }

    /// Where a case of this op's list leads. The list must have that many.
    #[inline(always)]
    pub fn case(self, case: usize) -> Self {
        self.follow(2).back(case).jump()
    }

    /// The status in this `Finish` or `Return`.
    #[inline(always)]
    pub fn status(self) -> Status {
        // SAFETY: `validate` checked that it is one, and `Status` is a `u32`.
        unsafe { core::mem::transmute::<u32, Status>(self.word().b().into()) }
    }

    /// Does this `Finish`, unless something has to be halted first.
    #[inline(always)]
    pub fn finish(self, cells: &mut [u16]) -> Option<Status> {
        let cursor = cell(cells, 0);
        if *cursor >= FIRST_POINT && self.has_passed(*cursor) {
            return None;
        }
        let status = self.status();
        *cursor = status as u16;
        Some(status)
    }

    /// The same for a `Wait`.
    #[inline(always)]
    pub fn wait(self, cells: &mut [u16]) -> Option<Status> {
        let cursor = cell(cells, 0);
        if self.has_passed(*cursor) {
            return None;
        }
        *cursor = self.word().n3();
        Some(Status::Running)
    }

    #[inline(always)]
    fn has_passed(self, cursor: u16) -> bool {
        cursor > self.word().n3() && self.word().0[1] != 0
    }

    /// The leaf of this `Condition`, `Poll` or `Halt`.
    #[inline(always)]
    pub fn leaf<C, B: Bindings<C>>(self) -> LeafId {
        let leaf = LeafId(self.word().a());
        // SAFETY: `TableTree::new` checked every leaf id against these bindings' `LEAF_COUNT`.
        unsafe { core::hint::assert_unchecked(leaf.index() < B::LEAF_COUNT) };
        leaf
    }
}

/// A cell that an op of the table names.
#[inline(always)]
pub(super) fn cell(cells: &mut [u16], cell: u16) -> &mut u16 {
    // SAFETY: every slot lies within the table's cells, and the tree has that many.
    unsafe { cells.get_unchecked_mut(usize::from(cell)) }
}

/// Zeroes the cells of a `Clear`, which are at least one.
#[inline(always)]
pub(super) fn clear(cells: &mut [u16], first: u16, count: u16) {
    let mut next = usize::from(first);
    let end = next + usize::from(count);
    loop {
        // SAFETY: the whole run lies within the cells. Volatile keeps this from becoming a call of
        // `memset`, which costs more than the few stores.
        unsafe { cells.as_mut_ptr().add(next).write_volatile(0) };
        next += 1;
        if next >= end {
            return;
        }
    }
}
