//! The board: a chip with a probe on its SWD pins and a serial port on its UART.

use std::io;
use std::time::Duration;

use probe_rs::probe::Probe;

use crate::Chip;
use crate::hardware::{Faults, SharedHardware};
use crate::probe::VirtualProbe;
use crate::pty::Pty;

/// An emulated Pico. Clones are handles to the same board.
///
/// It has no thread of its own: it runs a little on each transfer of its probe, and in
/// [`run_for`](Self::run_for). So the same calls always give the same results.
#[derive(Clone, Debug, Default)]
pub struct VirtualPico(SharedHardware);

impl VirtualPico {
    /// A board with blank flash.
    pub fn new() -> Self {
        Self::default()
    }

    /// A debug probe wired to this board, for probe-rs to attach to the chip `RP2040`.
    pub fn probe(&self) -> Probe {
        Probe::from_specific_probe(Box::new(VirtualProbe::new(self.0.clone())))
    }

    /// The path of the serial port that is wired to UART0.
    pub fn serial_port(&self) -> io::Result<String> {
        let mut board = self.0.lock();
        let pty = board.pty.take().map_or_else(Pty::open, Ok)?;
        Ok(board.pty.insert(pty).path())
    }

    /// Lets `duration` of board time pass.
    pub fn run_for(&self, duration: Duration) {
        let mut board = self.0.lock();
        board.exchange();
        board.chip.run_for(duration);
        board.exchange();
    }

    /// The board time since power-on.
    pub fn time(&self) -> Duration {
        self.0.lock().chip.time()
    }

    /// Replaces the board's faults.
    pub fn inject(&self, faults: Faults) {
        let mut board = self.0.lock();
        board.chip.flash_is_stuck = faults.flash_is_stuck;
        board.faults = faults;
    }

    /// Resets the whole chip behind the debugger's back, as a brown-out does.
    pub fn brown_out(&self) {
        self.0.lock().chip.reset_chip();
    }

    /// Reaches past the probe, for a test to plant or inspect something.
    pub fn with_chip<T>(&self, action: impl FnOnce(&mut Chip) -> T) -> T {
        action(&mut self.0.lock().chip)
    }
}
