//! Runs a tree as a goal that can be watched and cancelled.
//!
//! Firmware lists the trees that may be started with [`allowlist!`]. A [`Server`] starts one by name,
//! and each [`Server::poll`] ticks it and reports an [`Update`].
//!
//! Halting an action only *asks* a device to stop. So a goal that is cancelled, or misses its
//! deadline, does not end at once: the server waits until each action that ran confirms that its
//! device has stopped. If one does not confirm in time, the goal ends in [`End::SafeStop`], and no
//! other starts until the application clears that.
//!
//! ```text
//! start ──► running ──► Succeeded or Failed
//!              └─ cancel or deadline ──► stopping ──► Cancelled or DeadlinePassed
//!                                           └─ not confirmed in time ──► SafeStop
//! ```
//!
//! An [`Exchange`] helps an action to follow one command to a device that answers later.
//! `docs/workflows.md` has examples.
#![no_std]
#![warn(missing_debug_implementations, unnameable_types)]

mod allowlist;
mod exchange;
mod goal;
mod server;

pub use allowlist::{Allowlist, Workflow};
pub use exchange::{Acceptance, Exchange, Ticket};
pub use goal::{End, Feedback, GoalId, Percent, Rejection, Update};
pub use server::Server;
#[doc(hidden)]
pub use {allowlist::hook_masks, ticktree::Tree};
