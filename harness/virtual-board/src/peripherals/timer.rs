//! The RP2040's 64-bit microsecond timer and its four alarms, which are IRQs 0 to 3.

use super::Write;

const TIMEHW: u32 = 0x00;
const TIMELW: u32 = 0x04;
const TIMEHR: u32 = 0x08;
const TIMELR: u32 = 0x0c;
const ALARM0: u32 = 0x10;
const ARMED: u32 = 0x20;
const TIMERAWH: u32 = 0x24;
const TIMERAWL: u32 = 0x28;
const INTR: u32 = 0x34;
const INTE: u32 = 0x38;
const INTF: u32 = 0x3c;
const INTS: u32 = 0x40;

/// Every `now` is the chip's time in microseconds.
#[derive(Default)]
pub(super) struct TimerPeripheral {
    /// The chip's time at which the count was, or would have been, zero.
    origin: u64,
    latched_high: u32,
    written_low: u32,
    targets: [u32; 4],
    /// The chip's time at which each armed alarm fires.
    due: [Option<u64>; 4],
    raised: u32,
    enabled: u32,
    forced: u32,
}

impl TimerPeripheral {
    pub(super) fn starting_at(now: u64) -> Self {
        Self {
            origin: now,
            ..Self::default()
        }
    }

    pub(super) fn advance(&mut self, now: u64) {
        for (alarm, due) in self.due.iter_mut().enumerate() {
            self.raised |= u32::from(due.take_if(|due| *due <= now).is_some()) << alarm;
        }
    }

    pub(super) fn next_alarm(&self) -> Option<u64> {
        self.due.iter().flatten().min().copied()
    }

    pub(super) fn interrupts(&self) -> u32 {
        (self.raised & self.enabled | self.forced) & 0xf
    }

    pub(super) fn read(&mut self, offset: u32, now: u64) -> u32 {
        self.advance(now);
        let count = now.wrapping_sub(self.origin);
        match offset {
            TIMEHR => self.latched_high,
            TIMELR => {
                self.latched_high = (count >> 32) as u32;
                count as u32
            }
            ALARM0..ARMED => self.targets[(offset - ALARM0) as usize / 4],
            ARMED => (0..4)
                .map(|alarm| u32::from(self.due[alarm].is_some()) << alarm)
                .sum(),
            TIMERAWH => (count >> 32) as u32,
            TIMERAWL => count as u32,
            INTR => self.raised,
            INTE => self.enabled,
            INTF => self.forced,
            INTS => self.interrupts(),
            _ => 0,
        }
    }

    pub(super) fn write(&mut self, offset: u32, write: Write, now: u64) {
        match offset {
            TIMELW => self.written_low = write.value,
            TIMEHW => {
                self.origin =
                    now.wrapping_sub(u64::from(write.value) << 32 | u64::from(self.written_low));
                self.due =
                    std::array::from_fn(|alarm| self.due[alarm].map(|_| self.time_of(alarm, now)));
            }
            ALARM0..ARMED => {
                let alarm = (offset - ALARM0) as usize / 4;
                self.targets[alarm] = write.applied_to(self.targets[alarm]);
                self.due[alarm] = Some(self.time_of(alarm, now));
            }
            ARMED => (0..4)
                .filter(|alarm| write.value >> alarm & 1 != 0)
                .for_each(|alarm| self.due[alarm] = None),
            INTR => self.raised &= !write.value,
            INTE => self.enabled = write.applied_to(self.enabled),
            INTF => self.forced = write.applied_to(self.forced),
            _ => {}
        }
    }

    /// An alarm waits for the low word to equal its target, so one just missed waits 72 minutes.
    fn time_of(&self, alarm: usize, now: u64) -> u64 {
        now + u64::from(self.targets[alarm].wrapping_sub(now.wrapping_sub(self.origin) as u32))
    }
}
