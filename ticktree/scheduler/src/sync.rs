//! The atomics and cells under the event queue, and the constructors that depend on them.
//!
//! The loom tests compile `events.rs` and `queue.rs` against their own version of this module.

use core::mem::MaybeUninit;
pub(crate) use core::sync::atomic::{AtomicBool, fence};

pub(crate) use portable_atomic::AtomicU32;

use crate::events::{Event, Events, MAX_URGENT, WakeFlag, WakeSignals};
use crate::queue::{QueueSlot, RingQueue};

/// `core`'s cell with loom's interface.
pub(crate) struct UnsafeCell<T>(core::cell::UnsafeCell<T>);

impl<T> UnsafeCell<T> {
    #[inline(always)]
    pub(crate) fn with_mut<R>(&self, access: impl FnOnce(*mut T) -> R) -> R {
        access(self.0.get())
    }
}

impl<E: Event, const N: usize> Events<E, N> {
    /// An empty queue, for a loop that any interrupt wakes.
    pub const fn new() -> Self {
        Self::build(None)
    }

    /// An empty queue that calls `notify` after each post, in the poster's context.
    ///
    /// This is how to wake an async task, an RTOS task or a parked thread.
    pub const fn notifying(notify: fn()) -> Self {
        Self::build(Some(notify))
    }

    const fn build(notify: Option<fn()>) -> Self {
        const {
            assert!(
                N >= 2 && N.is_power_of_two(),
                "an event queue's capacity is a power of two, from 2"
            );
            assert!(
                E::URGENT.len() <= MAX_URGENT,
                "at most 7 events can be urgent"
            );
        }
        Self {
            signals: WakeSignals {
                ordinary: WakeFlag(AtomicBool::new(false)),
                urgent: [const { WakeFlag(AtomicBool::new(false)) }; MAX_URGENT],
                notify,
            },
            queue: RingQueue {
                head: AtomicU32::new(0),
                tail: AtomicU32::new(0),
                slots: [const {
                    QueueSlot {
                        stamp: AtomicU32::new(0),
                        value: UnsafeCell(core::cell::UnsafeCell::new(MaybeUninit::uninit())),
                    }
                }; N],
            },
        }
    }
}

impl<E: Event, const N: usize> Default for Events<E, N> {
    fn default() -> Self {
        Self::new()
    }
}
