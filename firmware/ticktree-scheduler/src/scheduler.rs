//! When the next tick is due.

use ticktree::{Inspect, Instant, Millis, Status};

use crate::timers::{Grid, earlier};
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

/// What the last tick asked for.
#[derive(Clone, Copy)]
struct Requests {
    running: bool,
    yielded: bool,
    deadline: Option<Instant>,
}

impl Requests {
    const NONE: Self = Self {
        running: false,
        yielded: false,
        deadline: None,
    };
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    NeverTicked,
    /// The timers have yet to take the last tick into account. That is left until after the tick,
    /// to keep the way from an urgent event to the tree short.
    Ticked,
    Waiting,
}

/// Decides when to tick. It reads no clock and owns no tree.
pub struct Scheduler<'a, E, const N: usize> {
    events: &'a Events<E, N>,
    phase: Phase,
    requests: Requests,
    last_tick: Instant,
    mode: Mode,
    period: Option<Grid>,
    helper: Option<Grid>,
    timer: Option<Instant>,
    missed_periods: u32,
}

impl<'a, E: Event, const N: usize> Scheduler<'a, E, N> {
    /// A scheduler that serves `events`. Give each scheduler a queue of its own.
    pub const fn new(events: &'a Events<E, N>, mode: Mode) -> Self {
        Self {
            events,
            phase: Phase::NeverTicked,
            requests: Requests::NONE,
            last_tick: Instant::ZERO,
            mode,
            period: None,
            helper: None,
            timer: None,
            missed_periods: 0,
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
        } else if self.phase == Phase::Ticked {
            self.settle();
        }
        self.events.drain(serve);
        self.phase = Phase::Ticked;
        self.requests = Requests::NONE;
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
        self.requests.running = true;
    }

    /// Asks for a tick within `time` of the last one, as a tree's deadline does. Zero yields.
    pub fn tick_after(&mut self, time: Millis) {
        if time == Millis(0) {
            self.requests.yielded = true;
        } else {
            self.requests.deadline = earlier(self.requests.deadline, Some(self.last_tick + time));
        }
    }

    /// Sets or clears a one-shot timer, which ticks in any mode and outlasts earlier ticks.
    pub fn set_timer(&mut self, at: Option<Instant>) {
        self.settle();
        self.timer = at;
    }

    /// Changes the period, or gives an event-driven scheduler one. The new period counts from the
    /// last periodic deadline.
    pub fn set_period(&mut self, period: Millis) {
        self.settle();
        self.mode.period = Some(period);
    }

    /// How many periodic ticks were left out because the one before came over a period late.
    pub fn missed_periods(&mut self) -> u32 {
        self.settle();
        self.missed_periods
    }

    /// Retires the deadlines that the last tick served.
    #[inline(never)]
    fn settle(&mut self) {
        if self.phase != Phase::Ticked {
            return;
        }
        self.phase = Phase::Waiting;
        let tick = self.last_tick;
        self.timer = self.timer.filter(|&at| !tick.has_reached(at));
        if let Some(period) = self.mode.period {
            let grid = self.period.get_or_insert(Grid { origin: tick });
            let missed = grid.serve(period, tick).saturating_sub(1);
            self.missed_periods = self.missed_periods.saturating_add(missed);
        }
        if let (Some(grid), Some(interval)) = (&mut self.helper, self.mode.helper) {
            grid.serve(interval, tick);
        }
    }

    #[inline(never)]
    fn next_due(&mut self, now: Instant) -> Option<Instant> {
        self.settle();
        let mut due = self.timer;
        if let Some(period) = self.mode.period {
            due = earlier(
                due,
                Some(self.period.map_or(now, |grid| grid.deadline(period))),
            );
        }
        match self.mode.helper {
            Some(interval) if self.requests.running => {
                let origin = self.last_tick;
                let grid = self.helper.get_or_insert(Grid { origin });
                due = earlier(due, Some(grid.deadline(interval)));
            }
            _ => self.helper = None,
        }
        if self.mode.on_events {
            due = earlier(due, self.requests.deadline);
            if self.requests.yielded || self.events.has_any() {
                due = earlier(due, Some(self.earliest_event_tick(now)));
            }
        }
        due
    }

    #[inline]
    fn earliest_event_tick(&self, now: Instant) -> Instant {
        // Elapsed times are compared, as the last tick may lie more than half the clock's range back.
        if self.phase != Phase::NeverTicked && now.since(self.last_tick) < self.mode.min_interval {
            self.last_tick + self.mode.min_interval
        } else {
            now
        }
    }
}
