//! Decides when to tick a tree: on a period, or on events with the core asleep in between.
#![no_std]

mod events;
mod mode;
mod queue;
mod scheduler;
mod sync;
#[cfg(feature = "systick")]
pub mod systick;
mod timers;
mod watched;

pub use events::{Event, Events, MAX_URGENT, Waker};
pub use mode::Mode;
pub use scheduler::{Next, Platform, Scheduler};
pub use watched::Watched;
