//! The board: a chip with a probe on its SWD pins and a serial port on its UART.

use std::io;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use probe_rs::probe::Probe;

use crate::Chip;
use crate::probe::VirtualProbe;
use crate::pty::Pty;

/// An emulated Pico. Clones are handles to the same board.
///
/// It has no thread of its own: it runs a little on each transfer of its probe, and in
/// [`run_for`](Self::run_for). So the same calls always give the same results.
#[derive(Clone, Default)]
pub struct VirtualPico(Arc<Mutex<Board>>);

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
pub(crate) struct Board {
    pub(crate) chip: Chip,
    pub(crate) faults: Faults,
    pub(crate) core1_is_halted: bool,
    pty: Option<Pty>,
}

impl VirtualPico {
    /// A board with blank flash.
    pub fn new() -> Self {
        Self::default()
    }

    /// A debug probe wired to this board, for probe-rs to attach to the chip `RP2040`.
    pub fn probe(&self) -> Probe {
        Probe::from_specific_probe(Box::new(VirtualProbe::new(self.clone())))
    }

    /// The path of the serial port that is wired to UART0.
    pub fn serial_port(&self) -> io::Result<String> {
        let mut board = self.lock();
        let pty = board.pty.take().map_or_else(Pty::open, Ok)?;
        Ok(board.pty.insert(pty).path())
    }

    /// Lets `duration` of board time pass.
    pub fn run_for(&self, duration: Duration) {
        let mut board = self.lock();
        board.exchange();
        board.chip.run_for(duration);
        board.exchange();
    }

    /// The board time since power-on.
    pub fn time(&self) -> Duration {
        self.lock().chip.time()
    }

    /// Replaces the board's faults.
    pub fn inject(&self, faults: Faults) {
        let mut board = self.lock();
        board.chip.flash_is_stuck = faults.flash_is_stuck;
        board.faults = faults;
    }

    /// Resets the whole chip behind the debugger's back, as a brown-out does.
    pub fn brown_out(&self) {
        self.lock().chip.reset_chip();
    }

    /// Puts bytes on the UART's line that the firmware did not send.
    pub fn line_noise(&self, bytes: &[u8]) {
        self.lock().chip.uart().sent.extend(bytes);
    }

    /// Reaches past the probe, for a test to plant or inspect something.
    pub fn with_chip<T>(&self, action: impl FnOnce(&mut Chip) -> T) -> T {
        action(&mut self.lock().chip)
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Board> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl std::fmt::Debug for VirtualPico {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("VirtualPico")
    }
}

impl Board {
    pub(crate) fn has_come(&self, time: Option<Duration>) -> bool {
        time.is_some_and(|time| self.chip.time() >= time)
    }

    fn exchange(&mut self) {
        if self.has_come(self.faults.port_removed_at) {
            self.pty = None;
        }
        match &mut self.pty {
            Some(pty) => pty.exchange(self.chip.uart()),
            None => self.chip.uart().sent.clear(),
        }
    }
}
