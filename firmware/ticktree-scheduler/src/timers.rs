//! Deadline arithmetic on a clock that wraps.

use ticktree::{Instant, Millis};

/// A timer whose deadlines are whole periods from its origin, however late each is served.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    /// The last deadline that was served.
    pub(crate) origin: Instant,
}

impl Grid {
    pub(crate) fn deadline(self, period: Millis) -> Instant {
        self.origin + period
    }

    /// Moves past every deadline that a tick at `now` served, and returns how many there were.
    pub(crate) fn serve(&mut self, period: Millis, now: Instant) -> u32 {
        let elapsed = now.since(self.origin).0;
        let served = match elapsed.checked_sub(period.0) {
            None => 0,
            // The usual case, which spares a Cortex-M0 the division.
            Some(late) if late < period.0 => 1,
            Some(_) => elapsed.checked_div(period.0).unwrap_or(0),
        };
        self.origin = match period {
            Millis(0) => now,
            _ => self.origin + Millis(served * period.0),
        };
        served
    }
}

pub(crate) fn earlier(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    match (a, b) {
        (Some(first), Some(second)) if first.has_reached(second) => b,
        _ => a.or(b),
    }
}
