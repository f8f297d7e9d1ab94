//! Deadline arithmetic on a clock that wraps.

use ticktree::{Instant, Millis};

/// A timer whose deadlines are whole periods from its origin, however late each is served.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PeriodicTimer {
    /// The last deadline that was served.
    pub(crate) origin: Instant,
}

impl PeriodicTimer {
    pub(crate) fn deadline(self, period: Millis) -> Instant {
        self.origin + period
    }

    /// Moves past every deadline that a tick at `now` served.
    pub(crate) fn serve(&mut self, period: Millis, now: Instant) {
        let elapsed = now.since(self.origin).0;
        let late = match elapsed.checked_sub(period.0) {
            None => return,
            // The usual case, which spares a Cortex-M0 the division.
            Some(late) if late < period.0 => late,
            Some(late) => late.checked_rem(period.0).unwrap_or(0),
        };
        self.origin = self.origin + Millis(elapsed - late);
    }
}

pub(crate) fn earlier(a: Option<Instant>, b: Option<Instant>) -> Option<Instant> {
    match (a, b) {
        (Some(first), Some(second)) if first.has_reached(second) => b,
        _ => a.or(b),
    }
}
