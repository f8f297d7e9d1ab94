//! Loom's stand-in for the crate's `sync` module.

use std::mem::MaybeUninit;

pub use loom::cell::UnsafeCell;
pub use loom::sync::atomic::{AtomicBool, AtomicU32, fence};

use crate::events::{Events, WakeFlag, WakeSignals};
use crate::queue::{QueueSlot, RingQueue};

/// An empty queue whose positions start at `lap`, a multiple of `N`.
pub fn events<E, const N: usize>(lap: u32) -> Events<E, N> {
    Events {
        signals: WakeSignals {
            ordinary: WakeFlag(AtomicBool::new(false)),
            urgent: std::array::from_fn(|_| WakeFlag(AtomicBool::new(false))),
            notify: None,
        },
        queue: RingQueue {
            head: AtomicU32::new(lap),
            tail: AtomicU32::new(lap),
            slots: std::array::from_fn(|_| QueueSlot {
                stamp: AtomicU32::new(lap),
                value: UnsafeCell::new(MaybeUninit::uninit()),
            }),
        },
    }
}
