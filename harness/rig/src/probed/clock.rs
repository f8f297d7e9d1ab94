//! Board time, and how to let some of it pass.

use std::time::{Duration, Instant};

use crate::VirtualPico;

pub(crate) enum BoardClock {
    /// A real board runs by itself, since this instant.
    Wall(Instant),
    /// The model runs only when it is asked to, and had run this long before.
    Model(VirtualPico, Duration),
}

impl BoardClock {
    pub(crate) fn wall() -> Self {
        Self::Wall(Instant::now())
    }

    pub(crate) fn model(pico: VirtualPico) -> Self {
        let start = pico.time();
        Self::Model(pico, start)
    }

    pub(super) fn now(&self) -> Duration {
        match self {
            Self::Wall(start) => start.elapsed(),
            Self::Model(pico, start) => pico.time() - *start,
        }
    }

    /// Waits between two polls, for an eighth of the time `waited` so far: a quick answer is seen
    /// quickly, and a slow one takes few polls.
    pub(super) fn pause(&self, waited: Duration) {
        let pause = (waited / 8).clamp(Duration::from_micros(20), Duration::from_millis(5));
        match self {
            Self::Wall(_) => std::thread::sleep(pause),
            Self::Model(pico, _) => pico.run_for(pause),
        }
    }
}
