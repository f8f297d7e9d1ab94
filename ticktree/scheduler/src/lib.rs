//! Decides when to tick a tree: on a period, or on events with the core asleep in between.
//!
//! Interrupts and threads [post](Events::post) to a static [`Events`]. The main loop calls
//! [`Scheduler::wait`], which sleeps until a tick is due and hands over the events. The loop then
//! ticks the tree, and shows it to [`Scheduler::follow`], so that the next sleep ends at the tree's
//! nearest deadline. The [`Mode`] says what makes a tick due.
//!
//! The scheduler owns no tree and reads no clock. It gets the time and its sleep from a
//! [`Platform`], so the same code runs on bare metal, under an RTOS and in a test.
//! `docs/scheduler.md` has examples.
#![no_std]
#![warn(missing_debug_implementations, unnameable_types)]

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
