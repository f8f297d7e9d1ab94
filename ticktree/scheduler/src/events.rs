//! Where interrupts, threads and leaves leave events for the scheduler.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};

use crate::queue::RingQueue;
use crate::sync::{AtomicBool, fence};

/// The most kinds of event that can be urgent.
pub const MAX_URGENT: usize = 7;

/// A type of event.
pub trait Event: Copy + PartialEq + Send + 'static {
    /// The urgent events, most urgent first: at most [`MAX_URGENT`].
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
#[repr(C)] // The flags come first, within reach of Thumb's short offsets.
pub struct Events<E, const N: usize> {
    pub(crate) signals: WakeSignals,
    pub(crate) queue: RingQueue<E, N>,
}

#[derive(Debug)]
pub(crate) struct WakeSignals {
    pub(crate) ordinary: WakeFlag,
    pub(crate) urgent: [WakeFlag; MAX_URGENT],
    pub(crate) notify: Option<fn()>,
}

/// Says that something was posted. It takes only loads and stores, so on a Cortex-M0 too it needs
/// no critical section.
///
/// A raise may fall between the load and the store of `take`, and be wiped out. The two fences make
/// that harmless: the taker then sees all that was written before the raise.
#[derive(Debug)]
pub(crate) struct WakeFlag(pub(crate) AtomicBool);

impl WakeFlag {
    #[inline(always)]
    fn raise(&self) {
        fence(SeqCst);
        self.0.store(true, Relaxed);
    }

    #[inline(always)]
    fn is_raised(&self) -> bool {
        self.0.load(Relaxed)
    }

    #[inline(always)]
    fn take(&self) -> bool {
        let was_raised = self.is_raised();
        if was_raised {
            self.0.store(false, Relaxed);
            fence(SeqCst);
        }
        was_raised
    }
}

impl WakeSignals {
    #[inline(always)]
    fn raise(&self, flag: &WakeFlag) {
        flag.raise();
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
        if let Some((_, flag)) = self.urgent().find(|&(urgent, _)| urgent == event) {
            self.signals.raise(flag);
            return Ok(());
        }
        let queued = self.queue.push(event);
        self.waker().wake();
        queued
    }

    /// A handle that asks for a tick without leaving an event.
    pub const fn waker(&self) -> Waker<'_> {
        Waker(&self.signals)
    }

    #[inline(always)]
    fn urgent(&self) -> impl Iterator<Item = (E, &WakeFlag)> {
        E::URGENT.iter().copied().zip(&self.signals.urgent)
    }

    #[inline(always)]
    pub(crate) fn has_any(&self) -> bool {
        self.has_urgent() || self.signals.ordinary.is_raised()
    }

    #[inline(always)]
    pub(crate) fn has_urgent(&self) -> bool {
        self.urgent().any(|(_, flag)| flag.is_raised())
    }

    /// Hands over what is waiting, urgent events first.
    ///
    /// A poster sets its flag last and this clears the flags first, so whatever is missed here
    /// leaves a flag set.
    #[inline(always)]
    pub(crate) fn drain(&self, mut serve: impl FnMut(E)) {
        for (event, flag) in self.urgent() {
            if flag.take() {
                serve(event);
            }
        }
        if self.signals.ordinary.take() {
            // One queue's worth, so that a flood cannot hold the tick off.
            (0..N).map_while(|_| self.queue.pop()).for_each(serve);
        }
    }
}

/// Asks for a tick, from anywhere. It takes no queue slot, so it never fails.
#[derive(Clone, Copy, Debug)]
pub struct Waker<'a>(&'a WakeSignals);

impl Waker<'_> {
    /// Asks for a tick, as an ordinary event does.
    #[inline]
    pub fn wake(self) {
        self.0.raise(&self.0.ordinary);
    }
}

impl<E, const N: usize> core::fmt::Debug for Events<E, N> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Events").finish_non_exhaustive()
    }
}
