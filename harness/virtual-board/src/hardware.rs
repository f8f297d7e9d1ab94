//! What is on the board, shared between its handle and its probe.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use crate::Chip;
use crate::pty::Pty;

/// What is wrong with the board, for tests of whatever drives it. By default, nothing.
#[derive(Clone, Copy, Debug, Default)]
pub struct Faults {
    /// Erasing and programming report success and change nothing.
    pub flash_is_stuck: bool,
    /// While the core sleeps, the probe reads memory as zeros, as on some STM32s.
    pub zeros_in_sleep: bool,
    /// While the core sleeps, the probe's accesses to memory end in WAIT.
    pub waits_in_sleep: bool,
    /// The chip no longer answers the probe from this board time on.
    pub swd_cut_at: Option<Duration>,
    /// The serial port disappears at this board time.
    pub port_removed_at: Option<Duration>,
}

#[derive(Default)]
pub(crate) struct Hardware {
    pub(crate) chip: Chip,
    pub(crate) faults: Faults,
    pub(crate) core1_is_halted: bool,
    pub(crate) pty: Option<Pty>,
}

impl Hardware {
    pub(crate) fn has_come(&self, time: Option<Duration>) -> bool {
        time.is_some_and(|time| self.chip.time() >= time)
    }

    pub(crate) fn exchange(&mut self) {
        if self.has_come(self.faults.port_removed_at) {
            self.pty = None;
        }
        match &mut self.pty {
            Some(pty) => pty.exchange(self.chip.uart()),
            None => self.chip.uart().sent.clear(),
        }
    }
}

/// Clones are handles to the same hardware.
#[derive(Clone, Default)]
pub(crate) struct SharedHardware(Arc<Mutex<Hardware>>);

impl SharedHardware {
    pub(crate) fn lock(&self) -> MutexGuard<'_, Hardware> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for SharedHardware {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("Hardware")
    }
}
