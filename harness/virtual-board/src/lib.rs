//! An emulated RP2040 that probe-rs sees as a debug probe.
//!
//! [`VirtualPico`] is the board: unmodified probe-rs attaches to its [`probe`](VirtualPico::probe),
//! flashes it with the chip's own algorithm and talks RTT. [`Chip`] is the timed core alone, for
//! tests that step through instructions or count the cycles of one call.
//!
//! `rp2040-emu` executes the instructions. Their cost, the interrupts, the timers, the UART, the
//! boot ROM and the debug logic are ours. Cycles are those of a Cortex-M0+ at zero wait states: the
//! model has no flash cache, no bus contention and no second core.

mod chip;
mod hardware;
mod peripherals;
mod pico;
mod probe;
mod pty;

pub use chip::{Chip, ChipError, ChipState, CountedCall, Exception};
pub use hardware::Faults;
pub use pico::VirtualPico;
