//! Counts what one call costs, in time and in stack.

mod call;
#[cfg(target_os = "none")]
mod chip;
#[cfg(not(target_os = "none"))]
mod host;
#[cfg(target_os = "none")]
mod stack;

pub use call::{Call, address_on_chip};
#[cfg(not(target_os = "none"))]
pub use host::{Meter, PaintedStack, Stopwatch, undisturbed};
#[cfg(target_os = "none")]
pub use {
    chip::{Meter, Stopwatch, undisturbed},
    stack::PaintedStack,
};

/// What the firmware knows of the core's clock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Clock {
    /// The rate of the core and of SysTick.
    pub hz: Option<u32>,
    /// Under QEMU's `-icount`, the time that every instruction takes. Counts are then instructions.
    pub instruction_ns: Option<u32>,
}
