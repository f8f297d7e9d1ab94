//! SysTick, brought up to date only when someone looks.

use crate::peripherals::Clocks;

const CSR: u32 = 0xe000_e010;
const RVR: u32 = 0xe000_e014;
const CVR: u32 = 0xe000_e018;
const ENABLE: u32 = 1 << 0;
const TICKINT: u32 = 1 << 1;
const CORE_CLOCK: u32 = 1 << 2;
const COUNTFLAG: u32 = 1 << 16;

#[derive(Clone, Copy)]
pub(super) struct Now<'a> {
    pub(super) cycles: u64,
    pub(super) clocks: &'a Clocks,
}

#[derive(Default)]
pub(super) struct SysTick {
    control: u32,
    reload: u32,
    value: u32,
    /// The cycle at which `value` was right.
    updated: u64,
}

impl SysTick {
    /// Counts up to `now`, and tells whether that raised the interrupt.
    pub(super) fn advance(&mut self, now: Now<'_>) -> bool {
        let since = std::mem::replace(&mut self.updated, now.cycles).min(now.cycles);
        let ticks = match self.control & (ENABLE | CORE_CLOCK) {
            ENABLE => now.clocks.micros_at(now.cycles) - now.clocks.micros_at(since),
            0 | CORE_CLOCK => return false,
            _ => now.cycles - since,
        };
        let reaches_zero = self.ticks_to_zero().is_some_and(|due| ticks >= due);
        self.value = match ticks.checked_sub(u64::from(self.value) + 1) {
            None => self.value - ticks as u32,
            Some(after_reload) => {
                self.reload - (after_reload % (u64::from(self.reload) + 1)) as u32
            }
        };
        if reaches_zero {
            self.control |= COUNTFLAG;
        }
        reaches_zero && self.control & TICKINT != 0
    }

    /// Only the step from 1 to 0 counts: a counter that stands at 0 first reloads.
    fn ticks_to_zero(&self) -> Option<u64> {
        match (self.value, self.reload) {
            (0, 0) => None,
            (0, reload) => Some(u64::from(reload) + 1),
            (value, _) => Some(value.into()),
        }
    }

    pub(super) fn next_interrupt(&self, now: Now<'_>) -> Option<u64> {
        let ticks = self
            .ticks_to_zero()
            .filter(|_| self.control & (ENABLE | TICKINT) == ENABLE | TICKINT)?;
        Some(match self.control & CORE_CLOCK {
            0 => now
                .clocks
                .cycle_at((now.clocks.micros_at(now.cycles) + ticks) * 1000),
            _ => now.cycles + ticks,
        })
    }

    pub(super) fn read(&mut self, register: u32) -> u32 {
        match register {
            CSR => {
                let control = self.control;
                self.control &= !COUNTFLAG;
                control
            }
            RVR => self.reload,
            CVR => self.value,
            _ => 0,
        }
    }

    pub(super) fn write(&mut self, register: u32, value: u32) {
        match register {
            CSR => {
                self.control = self.control & COUNTFLAG | value & (ENABLE | TICKINT | CORE_CLOCK)
            }
            RVR => self.reload = value & 0xff_ffff,
            CVR => {
                self.value = 0;
                self.control &= !COUNTFLAG;
            }
            _ => {}
        }
    }
}
