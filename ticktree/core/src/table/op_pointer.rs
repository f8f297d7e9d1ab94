//! Moves through a table's code, and reaches its memory.
//!
//! Nothing here checks a bound: that would double the cost of a tick. Every `unsafe` block rests on
//! what holding a [`Table`](super::Table) proves, and on the interpreter asking each instruction only
//! for the fields that its opcode has. The functions are not marked `unsafe`, so they must stay
//! private to the interpreter.

use core::ptr::NonNull;

use super::format::Opcode;
use crate::{Answer, Status};

/// An instruction of the table that is being run, or one of its items.
#[derive(Clone, Copy, Debug)]
pub(super) struct OpPointer(pub NonNull<u8>);

impl OpPointer {
    /// The opcode, which follows the prefix if there is one.
    #[inline(always)]
    pub fn opcode(self, wide: bool) -> Opcode {
        // SAFETY: every instruction of a table has a known opcode.
        unsafe { self.0.add(wide.into()).cast().read() }
    }

    /// The little-endian number with this offset and size.
    #[inline(always)]
    pub fn read(self, (offset, size): (usize, usize)) -> usize {
        let byte = |at: usize| {
            if at < size {
                // SAFETY: the whole instruction lies in the code.
                usize::from(unsafe { self.0.add(offset + at).read() }) << (8 * at)
            } else {
                0
            }
        };
        byte(0) | byte(1) | byte(2) | byte(3)
    }

    /// The same for a wide instruction, which is rare enough to share the code.
    #[inline(always)]
    pub fn read_wide(self, (offset, size): (usize, usize)) -> usize {
        #[inline(never)]
        fn three_bytes(op: OpPointer, offset: usize) -> usize {
            op.read((offset, 3))
        }
        if size == 3 {
            three_bytes(self, offset)
        } else {
            self.read((offset, size))
        }
    }

    #[inline(always)]
    pub fn forward(self, distance: usize) -> Self {
        // SAFETY: every successor and every item lies in the code.
        Self(unsafe { self.0.add(distance) })
    }

    #[inline(always)]
    pub fn back(self, distance: usize) -> Self {
        // SAFETY: the start of every loop lies in the code.
        Self(unsafe { self.0.sub(distance) })
    }

    /// The successor whose distance is the byte at this offset. Pinning it keeps the compiler from
    /// sharing these few instructions among all opcodes, which would cost each a jump.
    #[inline(always)]
    pub fn follow(self, offset: usize) -> Self {
        Self(pinned(self.forward(self.read((offset, 1))).0))
    }

    /// The successor of an instruction that calls one action.
    #[inline(always)]
    pub fn by_answer(self, answer: Answer) -> Self {
        self.follow(answer as usize)
    }

    /// The successor of an instruction that calls a condition.
    #[inline(always)]
    pub fn by_truth(self, truth: bool) -> Self {
        self.follow(1 + usize::from(truth))
    }

    /// Its address in one word. Tables are far smaller than 4 GB, so the low bits are enough.
    #[inline(always)]
    pub fn to_word(self) -> u32 {
        self.0.addr().get() as u32
    }

    /// The instruction of the same table whose `to_word` this is.
    #[inline(always)]
    pub fn with_word(self, word: u32) -> Self {
        // SAFETY: the validator has proved that a `Return` finds the word that its `Call` stored.
        Self(unsafe {
            self.0
                .offset(word.wrapping_sub(self.to_word()) as i32 as isize)
        })
    }
}

/// The same pointer, in a register, and with nothing known of it. In a loop, that keeps the compiler
/// from unrolling, and from working out beforehand what each instruction might need.
#[inline(always)]
pub(super) fn pinned<T>(pointer: NonNull<T>) -> NonNull<T> {
    #[cfg(target_arch = "arm")]
    // SAFETY: there is no instruction, so the pointer is what it was.
    return unsafe {
        let mut pointer = pointer.as_ptr();
        core::arch::asm!("/* {} */", inout(reg) pointer, options(nostack, preserves_flags, readonly));
        NonNull::new_unchecked(pointer)
    };
    #[cfg(not(target_arch = "arm"))]
    pointer
}

/// The same for the loop's instruction and tree. They must outlast a leaf's call, so they are asked
/// for in registers that it preserves. That leaves the third of those for the context.
#[inline(always)]
pub(super) fn pinned_for_calls<T>(op: OpPointer, tree: NonNull<T>) -> (OpPointer, NonNull<T>) {
    #[cfg(target_arch = "arm")]
    // SAFETY: as above.
    return unsafe {
        let (mut op, mut tree) = (op.0.as_ptr(), tree.as_ptr());
        core::arch::asm!("", inout("r4") op, inout("r5") tree, options(nostack, preserves_flags, readonly));
        (
            OpPointer(NonNull::new_unchecked(op)),
            NonNull::new_unchecked(tree),
        )
    };
    #[cfg(not(target_arch = "arm"))]
    (op, tree)
}

/// The value of a `Status` field.
#[inline(always)]
pub(super) fn status(field: usize) -> Status {
    // SAFETY: the validator has checked it.
    unsafe { core::mem::transmute(field as u32) }
}

/// The first word of a table's state.
#[derive(Clone, Copy, Debug)]
pub(super) struct Memory(pub NonNull<u32>);

impl Memory {
    /// The place of a `Narrow` field.
    #[inline(always)]
    pub fn narrow<'a>(self, slot: usize) -> &'a mut u16 {
        // SAFETY: it lies in the data, and the interpreter lets go of each place before the next.
        unsafe { self.0.cast().add(slot).as_mut() }
    }

    /// The place of a `Word`, a `Frame` or a `Rounds` field.
    #[inline(always)]
    pub fn word<'a>(self, word: usize) -> &'a mut i32 {
        // SAFETY: as for `narrow`.
        unsafe { self.0.cast().add(word).as_mut() }
    }

    /// The first so many words, which must be no more than the data has.
    #[inline(always)]
    pub fn words<'a>(self, count: usize) -> &'a mut [u32] {
        // SAFETY: as for `narrow`.
        unsafe { NonNull::slice_from_raw_parts(self.0, count).as_mut() }
    }

    /// Some words to read, which must lie in the data.
    #[inline(always)]
    pub fn cell<'a>(self, first: usize, count: usize) -> &'a [u32] {
        // SAFETY: they are in bounds, and `Ports` writes nothing while it lends a text.
        unsafe { NonNull::slice_from_raw_parts(self.0.add(first), count).as_ref() }
    }

    /// The value of a `Slot` field.
    #[inline(never)]
    pub fn read(self, slot: usize) -> i32 {
        match slot & 1 {
            0 => (*self.narrow(slot / 2)).into(),
            _ => *self.word(slot / 4),
        }
    }

    #[inline(never)]
    pub fn write(self, slot: usize, value: i32) {
        match slot & 1 {
            0 => *self.narrow(slot / 2) = value as u16,
            _ => *self.word(slot / 4) = value,
        }
    }
}
