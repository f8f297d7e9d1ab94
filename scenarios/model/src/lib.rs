//! What a tree should do: recorded traces, a reference model, and random trees to try it on.

pub mod random;
mod reference;
mod role;
mod shape;
pub mod trace;

pub use reference::{Model, Visit};
pub use role::Role;
pub use shape::{Branch, Place, Shape};
