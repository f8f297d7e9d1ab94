//! Counts what one call costs, in time and in stack.
//!
//! A few instructions of assembly read the counter, call the function, and read the counter again.
//! They are the same for every function, because an [`ErasedCall`] hides its types. Counting an
//! empty function with them gives their own cost, which is taken off every later count.
//!
//! For the stack, the same assembly first moves the stack pointer to a painted stretch of memory.
//! The lowest word that has lost its paint afterwards shows how deep the call went.

mod call;
#[cfg(target_os = "none")]
mod chip;
#[cfg(not(target_os = "none"))]
mod host;
#[cfg(target_os = "none")]
mod stack;

pub use call::{ErasedCall, address_on_chip, counted};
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
