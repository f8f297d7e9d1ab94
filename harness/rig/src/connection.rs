//! What the runner can do with a board, whichever machine is behind it.

use std::fmt;
use std::time::Duration;

use crate::Result;

/// Told the bytes programmed so far and the bytes to program.
pub type FlashProgressFn<'a> = &'a mut dyn FnMut(u64, u64);

/// An open board: [`load`](Self::load), [`reset`](Self::reset), then exchange bytes.
///
/// Every duration is **board time**. On `virtual-pico` that is the modelled clock, which moves
/// only inside these calls, so a timeout means the same on a busy computer as on an idle one.
/// No call blocks much longer than it is told to, so short timeouts keep a caller responsive.
pub trait Connection {
    /// Puts an ELF on the board, unless it is there already.
    fn load(&mut self, elf: &[u8], progress: FlashProgressFn<'_>) -> Result<Loaded>;

    /// Starts the loaded image afresh, and forgets every byte in flight.
    ///
    /// Bytes sent before the firmware has set up its UART are lost, so repeat a first request.
    fn reset(&mut self) -> Result<()>;

    /// Sends some of `bytes`, waiting up to `timeout` for room, and returns how many: 0 if there
    /// was none, as when the core has stopped or is itself waiting to send.
    fn send(&mut self, bytes: &[u8], timeout: Duration) -> Result<usize>;

    /// Receives what has arrived, waiting up to `timeout` for it, and returns how many bytes.
    /// After a 0, [`state`](Self::state) tells a busy core from a stopped one.
    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Result<usize>;

    /// Keeps the probe off the chip's bus for `duration`, because a poll would steal cycles from a
    /// count. Returns at once on a machine whose figures no poll can disturb.
    fn stay_quiet(&mut self, duration: Duration);

    /// The board time since the connection was opened.
    fn now(&self) -> Duration;

    /// What the core is doing. A running core is left running.
    fn state(&mut self) -> Result<CoreState>;

    /// Stops the core to see where it is, as after a timeout. Only a reset starts it again.
    fn halt(&mut self) -> Result<Registers>;

    /// Reads the memory of a stopped core, such as its stack or a panic message.
    fn read_memory(&mut self, address: u32, buffer: &mut [u8]) -> Result<()>;
}

/// What [`Connection::load`] had to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loaded {
    /// The image was written.
    Flashed,
    /// The board held this image already.
    AlreadyThere,
}

/// What a core is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoreState {
    /// It executes instructions.
    Running,
    /// It waits for an interrupt or an event.
    Sleeping,
    /// It took a HardFault. The registers are those of the code that faulted.
    HardFault(Registers),
    /// It faulted where no handler can run, as when the stack has left RAM.
    Lockup(Registers),
    /// It was reset, and not by [`Connection::reset`].
    Reset,
    /// It stopped at a `BKPT`, or by [`Connection::halt`].
    Halted(Registers),
}

/// Where a core was.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Registers {
    /// The instruction; 0 if a fault's frame could not be stacked.
    pub pc: u32,
    /// The link register, which often names the caller.
    pub lr: u32,
    /// The stack pointer. Below the stack's lowest address, it shows an overflow.
    pub sp: u32,
}

impl CoreState {
    /// Whether the firmware may still answer.
    pub fn is_alive(self) -> bool {
        matches!(self, Self::Running | Self::Sleeping)
    }

    /// Where a stopped core was.
    pub fn registers(self) -> Option<Registers> {
        match self {
            Self::HardFault(at) | Self::Lockup(at) | Self::Halted(at) => Some(at),
            Self::Running | Self::Sleeping | Self::Reset => None,
        }
    }
}

impl Registers {
    /// Where a core was when it took an exception, from the eight words that it stacked at `sp`.
    /// If they cannot be read, the handler's `pc` and `lr` say nothing, so only `sp` is given.
    pub(crate) fn unstacked(exc_return: u32, sp: u32, frame: Option<[u32; 8]>) -> Self {
        let Some([.., lr, pc, xpsr]) = frame else {
            return Self {
                sp,
                ..Self::default()
            };
        };
        let frame_bytes = if exc_return & 0x10 == 0 { 0x68 } else { 0x20 };
        let padding = xpsr >> 7 & 4;
        Self {
            pc,
            lr,
            sp: sp.wrapping_add(frame_bytes + padding),
        }
    }
}

impl fmt::Display for Registers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { pc, lr, sp } = self;
        write!(formatter, "PC {pc:#010x}, LR {lr:#010x}, SP {sp:#010x}")
    }
}

impl fmt::Display for CoreState {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Running => write!(formatter, "running"),
            Self::Sleeping => write!(formatter, "asleep"),
            Self::HardFault(at) => write!(formatter, "in a HardFault from {at}"),
            Self::Lockup(at) => write!(formatter, "locked up at {at}"),
            Self::Reset => write!(formatter, "just reset"),
            Self::Halted(at) => write!(formatter, "halted at {at}"),
        }
    }
}
