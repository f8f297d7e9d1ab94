//! Hands out the agent's memory, front to back.

use core::mem::MaybeUninit;

use tickbench_wire::Refusal;

pub struct Arena<'a> {
    free: &'a mut [u8],
    total: usize,
}

impl<'a> Arena<'a> {
    pub fn new(memory: &'a mut [u8]) -> Self {
        Self {
            total: memory.len(),
            free: memory,
        }
    }

    /// An arena of what is free, which becomes free again when that is dropped.
    pub fn scratch(&mut self) -> Arena<'_> {
        Arena {
            free: self.free,
            total: self.total,
        }
    }

    /// The bytes that have not been handed out.
    pub fn free(&mut self) -> &mut [u8] {
        self.free
    }

    /// Refuses if fewer than `bytes` are free.
    pub fn ensure(&self, bytes: usize) -> Result<(), Refusal> {
        if bytes <= self.free.len() {
            return Ok(());
        }
        let needed = (self.total - self.free.len()).saturating_add(bytes);
        Err(Refusal::NoRoom {
            needed: u32::try_from(needed).unwrap_or(u32::MAX),
            available: self.total as u32,
        })
    }

    /// So many bytes, aligned for any type. They hold whatever was there.
    pub fn bytes(&mut self, length: usize) -> Result<&'a mut [u8], Refusal> {
        let padding = self.free.as_ptr().addr().wrapping_neg() % align_of::<u64>();
        self.ensure(length.saturating_add(padding))?;
        let (taken, rest) = core::mem::take(&mut self.free)[padding..].split_at_mut(length);
        self.free = rest;
        Ok(taken)
    }

    /// So many copies of a value. They are never dropped.
    pub fn slice<'s, T: Clone>(&mut self, count: usize, value: T) -> Result<&'s mut [T], Refusal>
    where
        'a: 's,
    {
        const { assert!(align_of::<T>() <= align_of::<u64>()) };
        let start = self
            .bytes(count.saturating_mul(size_of::<T>()))?
            .as_mut_ptr();
        // SAFETY: the bytes are aligned, long enough and ours alone for 'a. Later users of this
        // memory write each byte before they read it.
        let slots =
            unsafe { core::slice::from_raw_parts_mut(start.cast::<MaybeUninit<T>>(), count) };
        for slot in slots.iter_mut() {
            slot.write(value.clone());
        }
        // SAFETY: every slot has just been written.
        Ok(unsafe { slots.assume_init_mut() })
    }
}
