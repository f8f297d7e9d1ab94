//! What a tree should do: recorded traces, a reference model, and random trees to try it on.

mod host;
mod play;
pub mod random;
mod reference;
mod role;
mod shape;
pub mod trace;
pub mod worst;

pub use host::{HostBindings, Leaves};
pub use play::{PlayError, play, play_on_table};
pub use reference::{Model, Visit};
pub use role::Role;
pub use shape::{Branch, Place, Shape};
