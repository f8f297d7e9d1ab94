//! Time is an argument: the engine reads no clock.

use core::ops::Add;

/// A reading of the caller's millisecond clock. The clock may start anywhere and may wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Instant(pub u32);

/// A length of time in milliseconds, up to 2³¹ − 1 (24 days).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Millis(pub u32);

impl Instant {
    /// The reading to pass to a tree that has no timer.
    pub const ZERO: Self = Self(0);

    /// The time from `earlier` to this reading.
    pub const fn since(self, earlier: Self) -> Millis {
        Millis(self.0.wrapping_sub(earlier.0))
    }

    /// Whether this reading is at or after `deadline`. The two must lie within 24 days.
    pub const fn has_reached(self, deadline: Self) -> bool {
        self.since(deadline).0 as i32 >= 0
    }
}

impl Add<Millis> for Instant {
    type Output = Self;

    fn add(self, time: Millis) -> Self {
        Self(self.0.wrapping_add(time.0))
    }
}
