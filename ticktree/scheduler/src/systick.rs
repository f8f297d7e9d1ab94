//! A millisecond clock and sleep for any Cortex-M core, with no interrupt every millisecond.
//!
//! SysTick counts down to the next alarm, or for as long as it can. A steady period reuses the
//! reload value and loses nothing. Moving the alarm restarts the counter, which loses the few
//! cycles between reading and writing it.
//!
//! SysTick stops in most chips' deep sleep modes: there, implement [`Platform`] on a low-power timer.

use core::sync::atomic::Ordering::{Relaxed, SeqCst};
use core::sync::atomic::{AtomicU32, compiler_fence};

use cortex_m::peripheral::syst::SystClkSource;
use cortex_m::peripheral::{SCB, SYST};
use ticktree::{Instant, Millis};

use crate::Platform;

/// The time at which the counter next reaches zero.
static END: AtomicU32 = AtomicU32::new(0);
/// How many milliseconds the count after that one lasts.
static NEXT_SPAN: AtomicU32 = AtomicU32::new(0);

/// Call this from the `SysTick` exception handler. It returns the time.
#[inline]
pub fn on_interrupt() -> Instant {
    let now = Instant(END.load(Relaxed));
    END.store((now + Millis(NEXT_SPAN.load(Relaxed))).0, Relaxed);
    now
}

/// A reading of the clock to the cycle, which is cheap to take and is worked out later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Stamp {
    /// When the count ends.
    pub end: Instant,
    /// The counter's value.
    pub remaining: u32,
}

impl Stamp {
    /// Reads the clock, with interrupts enabled.
    #[inline(always)]
    pub fn now() -> Self {
        loop {
            let stamp = Self::glance();
            compiler_fence(SeqCst);
            // Zero belongs to neither count: the handler may or may not have run.
            if stamp.remaining != 0 && END.load(Relaxed) == stamp.end.0 {
                return stamp;
            }
        }
    }

    /// Reads the clock in two loads. The reading is wrong if the count is just ending.
    #[inline(always)]
    pub fn glance() -> Self {
        let end = Instant(END.load(Relaxed));
        compiler_fence(SeqCst);
        let remaining = SYST::get_current();
        Self { end, remaining }
    }

    /// Reads the clock while interrupts are masked.
    pub fn now_masked() -> Self {
        let before = Self::now();
        if !SCB::is_pendst_pending() {
            return before;
        }
        Self {
            end: before.end + Millis(NEXT_SPAN.load(Relaxed)),
            ..Self::now()
        }
    }
}

/// The clock. It is used from thread mode, with interrupts enabled.
pub struct SysTickClock {
    cycles_per_ms: u32,
    /// 2³² / `cycles_per_ms`, rounded down.
    reciprocal: u32,
    longest_span: u32,
    timer: SYST,
}

impl SysTickClock {
    /// Starts the clock at `now`, on a core that runs at a whole number of kilohertz, from 1 MHz.
    pub fn start(mut timer: SYST, core_hz: u32, now: Instant) -> Self {
        let cycles_per_ms = (core_hz / 1000).max(1000);
        // The counter has 24 bits, and `ms_left` has eight for its result.
        let longest_span = ((1 << 24) / cycles_per_ms).min(255);
        timer.disable_counter();
        SCB::clear_pendst();
        END.store((now + Millis(longest_span)).0, Relaxed);
        NEXT_SPAN.store(longest_span, Relaxed);
        timer.set_clock_source(SystClkSource::Core);
        timer.set_reload(longest_span * cycles_per_ms - 1);
        timer.clear_current();
        timer.enable_interrupt();
        timer.enable_counter();
        Self {
            cycles_per_ms,
            reciprocal: u32::MAX / cycles_per_ms,
            longest_span,
            timer,
        }
    }

    /// Stops the clock and gives the timer back.
    pub fn stop(mut self) -> SYST {
        self.timer.disable_interrupt();
        self.timer.disable_counter();
        SCB::clear_pendst();
        self.timer
    }

    /// The cycles from one reading to a later one, modulo 2³².
    pub fn cycles_between(&self, from: Stamp, to: Stamp) -> u32 {
        (to.end.since(from.end).0.wrapping_mul(self.cycles_per_ms))
            .wrapping_add(from.remaining)
            .wrapping_sub(to.remaining)
    }

    /// [`Platform::sleep`] with `idle` in place of `WFI`. It is called with interrupts masked, and
    /// may return at any time: an empty one suits a chip whose debug port dies during sleep.
    #[inline(always)]
    pub fn sleep_with(
        &mut self,
        alarm: Option<Instant>,
        has_work: impl FnOnce() -> bool,
        idle: impl FnOnce(&Self),
    ) {
        // A masked interrupt still ends WFI, and its handler runs when the mask is lifted.
        cortex_m::interrupt::free(|_| {
            if !has_work() && self.arm(alarm) {
                idle(self);
            }
        });
    }

    /// `cycles / cycles_per_ms + 1` for one count, without the division that a Cortex-M0 lacks.
    #[inline(always)]
    fn ms_left(&self, cycles: u32) -> u32 {
        // This is right, or one short. The sign of the difference says which.
        let estimate = (((cycles >> 8) * self.reciprocal) >> 24) + 1;
        estimate + ((estimate * self.cycles_per_ms - 1).wrapping_sub(cycles) >> 31)
    }

    /// Makes the count end at the alarm, or as late as it can. False if there is no time to sleep.
    #[inline(never)]
    fn arm(&mut self, alarm: Option<Instant>) -> bool {
        // Ample for this function, so that the counter cannot reach zero while it is being changed.
        let margin = self.cycles_per_ms / 4;
        let remaining = SYST::get_current();
        if SCB::is_pendst_pending() || remaining == 0 {
            return false;
        }
        let end = Instant(END.load(Relaxed));
        let ms_left = self.ms_left(remaining);
        let now = Instant(end.0.wrapping_sub(ms_left));
        let span = match alarm {
            Some(alarm) if now.has_reached(alarm) => return false,
            Some(alarm) => alarm.since(now).0.min(self.longest_span),
            None => self.longest_span,
        };
        let is_far = span == self.longest_span;
        if span == ms_left || remaining < margin || (is_far && ms_left > span / 2) {
            return true;
        }
        let change = span.wrapping_sub(ms_left).wrapping_mul(self.cycles_per_ms);
        if remaining.wrapping_add(change) < margin {
            return false;
        }
        self.timer
            .set_reload(SYST::get_current().wrapping_add(change));
        self.timer.clear_current();
        while SYST::get_current() == 0 {}
        self.timer.set_reload(span * self.cycles_per_ms - 1);
        END.store((now + Millis(span)).0, Relaxed);
        NEXT_SPAN.store(span, Relaxed);
        true
    }
}

impl Platform for SysTickClock {
    #[inline(always)]
    fn now(&mut self) -> Instant {
        let Stamp { end, remaining } = Stamp::now();
        Instant(end.0.wrapping_sub(self.ms_left(remaining)))
    }

    #[inline(always)]
    fn sleep(&mut self, alarm: Option<Instant>, has_work: impl FnOnce() -> bool) {
        self.sleep_with(alarm, has_work, |_| cortex_m::asm::wfi());
    }
}

impl core::fmt::Debug for SysTickClock {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("SysTickClock").finish_non_exhaustive()
    }
}
