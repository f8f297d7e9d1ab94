//! A bounded queue that never waits for another thread, so interrupts and signal handlers can use it.
//!
//! This is Dmitry Vyukov's array queue. Positions count up for ever, and a position's *lap* is the
//! position with the slot's index cleared. A slot's stamp says whose turn it is: `lap` for the
//! writer of that lap, `lap + 1` for its reader.

use core::mem::MaybeUninit;
use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::sync::{AtomicU32, UnsafeCell};

/// `N` is a power of two, from 2. Every counter starts at zero.
pub(crate) struct RingQueue<T, const N: usize> {
    pub(crate) head: AtomicU32,
    pub(crate) tail: AtomicU32,
    pub(crate) slots: [QueueSlot<T>; N],
}

pub(crate) struct QueueSlot<T> {
    pub(crate) stamp: AtomicU32,
    pub(crate) value: UnsafeCell<MaybeUninit<T>>,
}

// SAFETY: `claim` gives each slot to one thread at a time, and values only move between threads.
unsafe impl<T: Send, const N: usize> Sync for RingQueue<T, N> {}

const WRITER: u32 = 0;
const READER: u32 = 1;

impl<T: Copy, const N: usize> RingQueue<T, N> {
    pub(crate) fn push(&self, value: T) -> Result<(), T> {
        let (slot, lap) = self.claim(&self.tail, WRITER).ok_or(value)?;
        // SAFETY: the claim is exclusive until the stamp moves on.
        slot.value
            .with_mut(|cell| unsafe { cell.write(MaybeUninit::new(value)) });
        slot.stamp.store(lap + READER, Release);
        Ok(())
    }

    /// `None` also while the oldest slot's writer has been interrupted half way.
    pub(crate) fn pop(&self) -> Option<T> {
        let (slot, lap) = self.claim(&self.head, READER)?;
        // SAFETY: the claim is exclusive, and the stamp showed that this lap's value was written.
        let value = slot.value.with_mut(|cell| unsafe { (*cell).assume_init() });
        slot.stamp.store(lap.wrapping_add(N as u32), Release);
        Some(value)
    }

    /// Takes the slot at `cursor` if it is this role's turn there.
    fn claim(&self, cursor: &AtomicU32, role: u32) -> Option<(&QueueSlot<T>, u32)> {
        let mut position = cursor.load(Relaxed);
        loop {
            let slot = &self.slots[position as usize % N];
            let lap = position & !(N as u32 - 1);
            if (slot.stamp.load(Acquire).wrapping_sub(lap + role) as i32) < 0 {
                return None;
            }
            // A stamp that is ahead means that the cursor has moved, so the exchange fails.
            match cursor.compare_exchange(position, position.wrapping_add(1), Relaxed, Relaxed) {
                Ok(_) => return Some((slot, lap)),
                Err(moved) => position = moved,
            }
        }
    }
}
