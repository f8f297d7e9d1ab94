//! Counting on a host: nanoseconds, and no stack.

use std::hint::black_box;
use std::time::Instant;

use tickbench_wire::{Count, Counter, Refusal};

use super::{Clock, ErasedCall};

#[derive(Clone, Copy)]
pub struct Meter {
    overhead: Count,
}

impl Meter {
    pub fn detect(_: Clock) -> Option<Self> {
        extern "C" fn empty() {}
        let raw = Self { overhead: 0 };
        let counts =
            (0..200).filter_map(|_| raw.count(ErasedCall::bare(black_box(empty)), None).ok());
        counts.min().map(|overhead| Self { overhead })
    }

    pub fn counter(&self) -> Counter {
        Counter::HostClock
    }

    #[inline(never)]
    pub fn count(&self, call: ErasedCall<'_>, _: Option<&PaintedStack>) -> Result<Count, Refusal> {
        let start = Instant::now();
        call.run();
        let count = Count::try_from(start.elapsed().as_nanos());
        Ok(count
            .map_err(|_| Refusal::CounterOverflow)?
            .saturating_sub(self.overhead))
    }

    pub fn keep_running(&self, work: impl FnOnce()) {
        work();
    }

    pub fn stopwatch(&self) -> Stopwatch {
        Stopwatch {
            started: Instant::now(),
        }
    }
}

pub struct Stopwatch {
    started: Instant,
}

impl Stopwatch {
    pub fn restart(&mut self) {
        self.started = Instant::now();
    }

    pub fn elapsed(&self) -> Count {
        Count::try_from(self.started.elapsed().as_nanos()).unwrap_or(Count::MAX)
    }
}

pub enum PaintedStack {}

impl PaintedStack {
    pub fn free_bytes() -> usize {
        0
    }

    pub fn paint() -> Option<Self> {
        None
    }

    pub fn used_bytes(&self) -> Result<Option<u32>, Refusal> {
        match *self {}
    }
}

pub fn undisturbed<R>(work: impl FnOnce() -> R) -> R {
    work()
}
