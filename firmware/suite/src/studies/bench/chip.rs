//! The board on any Cortex-M. SysTick is the clock, and plays the outside world: at the times
//! that a scenario gives, it pends PendSV, which stands for a device's interrupt.

use core::sync::atomic::Ordering::Relaxed;
use core::sync::atomic::{AtomicBool, AtomicU32};

use cortex_m::peripheral::SCB;
use cortex_m_rt::exception;
use tickbench_agent::Output;
use ticktree::{Instant, Millis};
pub use ticktree_scheduler::systick::Stamp;
use ticktree_scheduler::systick::{self, SysTickClock};
use ticktree_scheduler::{Mode, Platform};

use super::report::{Latency, RunTotals};
use super::{Events, Scheduler, Signal, Stimulus, earliest};

static EVENTS: Events = Events::new();

/// What the handlers share with the main loop. They have one priority, so neither interrupts the
/// other, and the main loop writes only while they are masked or off.
struct Shared {
    is_emergency: AtomicBool,
    /// The last emergency, or the oldest sample, that no leaf has reacted to. No stamp has zero remaining.
    unanswered_remaining: AtomicU32,
    unanswered_end: AtomicU32,
    refused: AtomicU32,
    next_at: AtomicU32,
    every: AtomicU32,
    times_left: AtomicU32,
}

static SHARED: Shared = Shared {
    is_emergency: AtomicBool::new(false),
    unanswered_remaining: AtomicU32::new(0),
    unanswered_end: AtomicU32::new(0),
    refused: AtomicU32::new(0),
    next_at: AtomicU32::new(0),
    every: AtomicU32::new(0),
    times_left: AtomicU32::new(0),
};

#[exception]
fn SysTick() {
    raise_if_due(systick::on_interrupt());
}

#[exception]
fn PendSV() {
    let entry = stamp();
    if SHARED.is_emergency.load(Relaxed) {
        await_reaction(entry);
        // An urgent event is never handed back.
        let _ = EVENTS.post(Signal::Emergency);
    } else {
        post_sample(entry);
    }
}

#[inline(always)]
fn await_reaction(entry: Stamp) {
    SHARED.unanswered_remaining.store(entry.remaining, Relaxed);
    SHARED.unanswered_end.store(entry.end.0, Relaxed);
}

#[inline(never)]
fn post_sample(entry: Stamp) {
    if SHARED.unanswered_remaining.load(Relaxed) == 0 {
        await_reaction(entry);
    }
    if EVENTS.post(Signal::Sample).is_err() {
        (SHARED.refused).store(SHARED.refused.load(Relaxed) + 1, Relaxed);
    }
    if SHARED.every.load(Relaxed) == 0 {
        raise_if_due(Instant(SHARED.next_at.load(Relaxed)));
    }
}

fn next_interrupt() -> Option<Instant> {
    (SHARED.times_left.load(Relaxed) > 0).then(|| Instant(SHARED.next_at.load(Relaxed)))
}

fn raise_if_due(now: Instant) {
    if let Some(at) = next_interrupt().filter(|&at| now.has_reached(at)) {
        let next = at + Millis(SHARED.every.load(Relaxed));
        SHARED.next_at.store(next.0, Relaxed);
        (SHARED.times_left).store(SHARED.times_left.load(Relaxed) - 1, Relaxed);
        SCB::set_pendsv();
    }
}

/// Interrupts and ticks come just after a count has ended, so a glance will do.
#[inline(always)]
pub fn stamp() -> Stamp {
    Stamp::glance()
}

/// The queue, rid of whatever the last study left in it.
pub fn empty_events() -> &'static Events {
    let _ = Scheduler::new(&EVENTS, Mode::on_events()).poll(Instant::ZERO, drop);
    &EVENTS
}

pub(super) struct StudyBoard {
    clock: SysTickClock,
    end: Instant,
    started: Stamp,
    asleep_cycles: u32,
    cycles_per_ms: u32,
}

impl StudyBoard {
    pub fn start(
        _: &'static Events,
        now: Instant,
        end: Instant,
        stimulus: Option<Stimulus>,
        output: &mut Output,
    ) -> Result<Self, &'static str> {
        const NO_RATE: &str = "the firmware does not know this chip's clock rate";
        let Some(hz) = output.clock_hz() else {
            output.unavailable("study", NO_RATE);
            return Err(NO_RATE);
        };
        SHARED.unanswered_remaining.store(0, Relaxed);
        SHARED.refused.store(0, Relaxed);
        if let Some(stimulus) = stimulus {
            (SHARED.is_emergency).store(stimulus.signal == Signal::Emergency, Relaxed);
            SHARED.next_at.store(stimulus.at.0, Relaxed);
            SHARED.every.store(stimulus.every.0, Relaxed);
            SHARED.times_left.store(stimulus.times, Relaxed);
        }
        // SAFETY: the agent leaves SysTick alone during a command, and sets it up afresh for each count.
        let timer = unsafe { cortex_m::Peripherals::steal() }.SYST;
        let mut board = Self {
            clock: SysTickClock::start(timer, hz, now),
            end,
            started: Stamp::now(),
            asleep_cycles: 0,
            cycles_per_ms: hz / 1000,
        };
        board.raise_what_is_due();
        Ok(board)
    }

    pub fn stop(self, tally: &mut RunTotals) {
        let cycles = self.clock.cycles_between(self.started, Stamp::now());
        self.clock.stop();
        SHARED.times_left.store(0, Relaxed);
        tally.awake_cycles = cycles.wrapping_sub(self.asleep_cycles);
        tally.refused = SHARED.refused.load(Relaxed);
    }

    pub fn note_reaction(&mut self, reaction: Stamp, tally: &mut RunTotals) {
        let interrupt = cortex_m::interrupt::free(|_| {
            let remaining = SHARED.unanswered_remaining.load(Relaxed);
            SHARED.unanswered_remaining.store(0, Relaxed);
            let end = Instant(SHARED.unanswered_end.load(Relaxed));
            Stamp { end, remaining }
        });
        let cycles = self.clock.cycles_between(interrupt, reaction);
        // An interrupt that came after the reaction is not what the leaf reacted to.
        if interrupt.remaining != 0 && cycles.cast_signed() > 0 {
            let ms = (cycles + self.cycles_per_ms / 2) / self.cycles_per_ms;
            tally.latency = tally.latency.max(Some(Latency { ms, cycles }));
        }
    }

    /// For an interrupt whose time came while no alarm was set for it.
    #[cold]
    fn raise_what_is_due(&mut self) {
        let now = self.clock.now();
        cortex_m::interrupt::free(|_| raise_if_due(now));
    }
}

impl Platform for StudyBoard {
    #[inline(always)]
    fn now(&mut self) -> Instant {
        self.clock.now()
    }

    #[inline(always)]
    fn sleep(&mut self, alarm: Option<Instant>, has_work: impl FnOnce() -> bool) {
        let alarm = earliest(self.end, [alarm, next_interrupt()]);
        let mut has_slept = false;
        self.clock.sleep_with(Some(alarm), has_work, |clock| {
            let before = Stamp::now_masked();
            cortex_m::asm::wfi();
            let asleep = clock.cycles_between(before, Stamp::now_masked());
            self.asleep_cycles = self.asleep_cycles.wrapping_add(asleep);
            has_slept = true;
        });
        if !has_slept {
            self.raise_what_is_due();
        }
    }
}
