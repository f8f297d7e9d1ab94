//! Runs a tree as a goal that can be watched and cancelled.
#![no_std]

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
