//! Where interrupts, threads and leaves leave events for the scheduler.

use core::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::queue::Queue;
use crate::sync::AtomicU32;

/// A type of event.
pub trait Event: Copy + PartialEq + Send + 'static {
    /// The urgent events, most urgent first: at most 31.
    ///
    /// Each has a flag of its own in place of a queue slot, so it cannot be lost. Posting one
    /// again before it is served has no further effect.
    const URGENT: &'static [Self] = &[];
}

/// The event of a program that only ever calls [`Waker::wake`].
impl Event for () {}

/// Events that wait for a tick: up to `N` ordinary ones, and every urgent one.
///
/// Any number of interrupts, threads and signal handlers may post at once, and none of them waits.
pub struct Events<E, const N: usize> {
    pub(crate) signals: Signals,
    pub(crate) queue: Queue<E, N>,
}

pub(crate) struct Signals {
    /// [`ORDINARY`], and above it one bit for each urgent event.
    pub(crate) pending: AtomicU32,
    pub(crate) notify: Option<fn()>,
}

const ORDINARY: u32 = 1;

impl Signals {
    #[inline(always)]
    fn raise(&self, bit: u32) {
        self.pending.fetch_or(bit, Release);
        if let Some(notify) = self.notify {
            notify();
        }
    }
}

impl<E: Event, const N: usize> Events<E, N> {
    /// Leaves an event and asks for a tick.
    ///
    /// # Errors
    /// Hands an ordinary event back if the queue is full. The tick is asked for all the same.
    #[inline]
    pub fn post(&self, event: E) -> Result<(), E> {
        if let Some(rank) = E::URGENT.iter().position(|&urgent| urgent == event) {
            self.signals.raise(2 << rank);
            return Ok(());
        }
        let queued = self.queue.push(event);
        self.signals.raise(ORDINARY);
        queued
    }

    /// A handle that asks for a tick without leaving an event.
    pub const fn waker(&self) -> Waker<'_> {
        Waker(&self.signals)
    }

    #[inline(always)]
    pub(crate) fn has_any(&self) -> bool {
        self.signals.pending.load(Relaxed) != 0
    }

    #[inline(always)]
    pub(crate) fn has_urgent(&self) -> bool {
        self.signals.pending.load(Relaxed) > ORDINARY
    }

    /// Hands over what is waiting, urgent events first.
    ///
    /// A poster sets its flag last and this clears the flags first, so whatever is missed here
    /// leaves a flag set.
    #[inline(always)]
    pub(crate) fn drain(&self, mut serve: impl FnMut(E)) {
        let pending = self.signals.pending.swap(0, Acquire);
        for (rank, &event) in E::URGENT.iter().enumerate() {
            if pending & (2 << rank) != 0 {
                serve(event);
            }
        }
        if pending & ORDINARY != 0 {
            // One queue's worth, so that a flood cannot hold the tick off.
            (0..N).map_while(|_| self.queue.pop()).for_each(serve);
        }
    }
}

/// Asks for a tick, from anywhere. It takes no queue slot, so it never fails.
#[derive(Clone, Copy)]
pub struct Waker<'a>(&'a Signals);

impl Waker<'_> {
    /// Asks for a tick, as an ordinary event does.
    #[inline]
    pub fn wake(self) {
        self.0.raise(ORDINARY);
    }
}
