//! When the next tick is due.

use ticktree::{Inspect, Instant, Millis, Status};

use crate::timers::{PeriodicTimer, earlier};
use crate::{Event, Events, Mode};

/// A clock, and a way to sleep.
pub trait Platform {
    /// Reads the clock.
    fn now(&mut self) -> Instant;

    /// Sleeps until `alarm` or the next post, and not at all if `has_work` is true.
    ///
    /// A post that comes after `has_work` was called must end the sleep. On a Cortex-M, mask
    /// interrupts, call it, execute `WFI` and unmask. Returning early does no harm.
    fn sleep(&mut self, alarm: Option<Instant>, has_work: impl FnOnce() -> bool);
}

/// What [`Scheduler::poll`] asks of its caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use]
pub enum Next {
    /// Tick now.
    Tick,
    /// Poll again after the next post, or at this time if there is one.
    Sleep(Option<Instant>),
}

/// What the last tick left behind. It is one word, so that a tick resets it with one store.
#[derive(Clone, Copy, Debug)]
#[repr(C, align(4))]
struct LastTick {
    phase: TickPhase,
    running: bool,
    yielded: bool,
    has_deadline: bool,
}

impl LastTick {
    const fn new(phase: TickPhase) -> Self {
        Self {
            phase,
            running: false,
            yielded: false,
            has_deadline: false,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum TickPhase {
    NeverTicked,
    /// The timers have yet to take the last tick into account. That is left until after the tick,
    /// to keep the way from an urgent event to the tree short.
    Ticked,
    Waiting,
}

/// Decides when to tick. It reads no clock and owns no tree.
#[derive(Debug)]
pub struct Scheduler<'a, E, const N: usize> {
    events: &'a Events<E, N>,
    last: LastTick,
    deadline: Instant,
    last_tick: Instant,
    mode: Mode,
    period: Option<PeriodicTimer>,
    helper: Option<PeriodicTimer>,
    timer: Option<Instant>,
}

impl<'a, E: Event, const N: usize> Scheduler<'a, E, N> {
    /// A scheduler that serves `events`. Give each scheduler a queue of its own.
    pub const fn new(events: &'a Events<E, N>, mode: Mode) -> Self {
        Self {
            events,
            last: LastTick::new(TickPhase::NeverTicked),
            deadline: Instant::ZERO,
            last_tick: Instant::ZERO,
            mode,
            period: None,
            helper: None,
            timer: None,
        }
    }

    /// Sleeps until a tick is due, hands every waiting event to `serve`, and returns the time.
    #[inline]
    pub fn wait(&mut self, platform: &mut impl Platform, mut serve: impl FnMut(E)) -> Instant {
        loop {
            let now = platform.now();
            match self.poll(now, &mut serve) {
                Next::Tick => return now,
                Next::Sleep(alarm) => self.sleep(platform, now, alarm),
            }
        }
    }

    /// Says whether a tick is due. If it is, every waiting event is handed to `serve` first.
    #[inline(always)]
    pub fn poll(&mut self, now: Instant, serve: impl FnMut(E)) -> Next {
        if !self.events.has_urgent() {
            let due = self.next_due(now);
            if !due.is_some_and(|due| now.has_reached(due)) {
                return Next::Sleep(due);
            }
        }
        self.events.drain(serve);
        self.last = LastTick::new(TickPhase::Ticked);
        self.last_tick = now;
        Next::Tick
    }

    /// The sleep of [`wait`](Self::wait), for a loop that calls [`poll`](Self::poll) itself.
    /// `now` is the time of that poll.
    #[inline(always)]
    pub fn sleep(&self, platform: &mut impl Platform, now: Instant, alarm: Option<Instant>) {
        let events = self.events;
        // An ordinary event is no reason to stay awake if the alarm comes no later than its tick.
        let is_covered = !self.mode.on_events
            || alarm.is_some_and(|alarm| self.earliest_event_tick(now).has_reached(alarm));
        platform.sleep(alarm, || match is_covered {
            true => events.has_urgent(),
            false => events.has_any(),
        });
    }

    /// Notes what a tree waits for. Call it after each tick, once for each tree.
    #[inline]
    pub fn follow(&mut self, tree: &(impl Inspect + ?Sized)) {
        if tree.status() == Status::Running {
            self.keep_ticking();
        }
        if let Some(time) = tree.wake_after() {
            self.tick_after(time);
        }
    }

    /// Keeps the helper timer going until the next tick, as a running tree does.
    pub fn keep_ticking(&mut self) {
        self.last.running = true;
    }

    /// Asks for a tick within `time` of the last one, as a tree's deadline does. Zero yields.
    pub fn tick_after(&mut self, time: Millis) {
        if time == Millis(0) {
            self.last.yielded = true;
        } else {
            let deadline = self.last_tick + time;
            if !self.last.has_deadline || self.deadline.has_reached(deadline) {
                (self.deadline, self.last.has_deadline) = (deadline, true);
            }
        }
    }

    /// Sets or clears a one-shot timer, which ticks in any mode and outlasts earlier ticks.
    pub fn set_timer(&mut self, at: Option<Instant>) {
        self.retire_deadlines();
        self.timer = at;
    }

    /// Changes the period, or gives an event-driven scheduler one. The new period counts from the
    /// last periodic deadline.
    pub fn set_period(&mut self, period: Millis) {
        self.retire_deadlines();
        self.mode.period = Some(period);
    }

    /// Retires the deadlines that the last tick served.
    #[inline(never)]
    fn retire_deadlines(&mut self) {
        if self.last.phase != TickPhase::Ticked {
            return;
        }
        self.last.phase = TickPhase::Waiting;
        let tick = self.last_tick;
        self.timer = self.timer.filter(|&at| !tick.has_reached(at));
        if let Some(period) = self.mode.period {
            let periodic = self.period.get_or_insert(PeriodicTimer { origin: tick });
            periodic.serve(period, tick);
        }
        if let (Some(periodic), Some(interval)) = (&mut self.helper, self.mode.helper) {
            periodic.serve(interval, tick);
        }
    }

    #[inline(never)]
    fn next_due(&mut self, now: Instant) -> Option<Instant> {
        self.retire_deadlines();
        let mut due = self.timer;
        if let Some(period) = self.mode.period {
            due = earlier(
                due,
                Some(
                    self.period
                        .map_or(now, |periodic| periodic.deadline(period)),
                ),
            );
        }
        match self.mode.helper {
            Some(interval) if self.last.running => {
                let origin = self.last_tick;
                let periodic = self.helper.get_or_insert(PeriodicTimer { origin });
                due = earlier(due, Some(periodic.deadline(interval)));
            }
            _ => self.helper = None,
        }
        if self.mode.on_events {
            due = earlier(due, self.last.has_deadline.then_some(self.deadline));
            if self.last.yielded || self.events.has_any() {
                due = earlier(due, Some(self.earliest_event_tick(now)));
            }
        }
        due
    }

    #[inline]
    fn earliest_event_tick(&self, now: Instant) -> Instant {
        // Elapsed times are compared, as the last tick may lie more than half the clock's range back.
        if self.last.phase != TickPhase::NeverTicked
            && now.since(self.last_tick) < self.mode.min_interval
        {
            self.last_tick + self.mode.min_interval
        } else {
            now
        }
    }
}
