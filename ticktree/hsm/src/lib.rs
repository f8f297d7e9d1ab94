//! A hierarchical state machine whose states can own trees.
#![no_std]

mod chart;
mod machine;
mod state;
mod walk;

pub use chart::{Chart, Event, Priority, Response, Scope};
pub use machine::Machine;
pub use state::State;
#[doc(hidden)]
pub use state::{MOST_UNROLLED, ancestry, depth};
