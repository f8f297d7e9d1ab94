//! A hierarchical state machine whose states can own trees.
//!
//! A tree is good at "how do I do this?", and a state machine at "which mode am I in?". Declare the
//! states and their nesting with [`states!`], say what each does by implementing [`Chart`], and run
//! them in a [`Machine`].
//!
//! The active state and its ancestors form a *path*, such as `[Driving, Cruising]`. An event is
//! offered to the innermost state first, and goes outwards until one takes it. A transition exits
//! the old path from the inside out, up to the part that both paths share, and then enters the new
//! path from the outside in. A state's tree is ticked while the state is active, and is reset when
//! the state exits, so no action outlives its mode. `docs/state-machine.md` has examples.
#![no_std]
#![warn(missing_debug_implementations, unnameable_types)]

mod chart;
mod machine;
mod state;
mod walk;

pub use chart::{Chart, Event, Priority, Response, Scope};
pub use machine::Machine;
pub use state::State;
#[doc(hidden)]
pub use state::{MOST_UNROLLED, ancestry, depth};
