//! The scheduler's settings.

use ticktree::Millis;

/// What causes a tick. An urgent event causes one at once, in any mode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Mode {
    pub(crate) on_events: bool,
    pub(crate) period: Option<Millis>,
    pub(crate) min_interval: Millis,
    pub(crate) helper: Option<Millis>,
}

impl Mode {
    /// Ticks at once and then every `period`. Ordinary events, yields and the tree's deadlines
    /// wait for the next tick.
    pub const fn periodic(period: Millis) -> Self {
        Self {
            on_events: false,
            period: Some(period),
            min_interval: Millis(0),
            helper: None,
        }
    }

    /// Ticks on events, yields and the tree's deadlines, and every 10 ms while the tree runs.
    pub const fn on_events() -> Self {
        Self {
            on_events: true,
            period: None,
            min_interval: Millis(0),
            helper: Some(Millis(10)),
        }
    }

    /// Puts off the tick for an ordinary event or a yield until this long after the last tick.
    /// Timers and deadlines keep their times.
    pub const fn min_interval(self, min_interval: Millis) -> Self {
        Self {
            min_interval,
            ..self
        }
    }

    /// Sets the helper timer, which ticks while something is Running. `None` suits a tree whose
    /// actions all post an event when they finish.
    pub const fn while_running(self, helper: Option<Millis>) -> Self {
        Self { helper, ..self }
    }
}
