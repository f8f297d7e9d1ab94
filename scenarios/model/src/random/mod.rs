//! Random trees and histories, and how to shrink one that fails.
//!
//! Everything follows from a seed. Each tree draws on its own few kinds of node, since a fault that
//! needs three kinds to meet would hardly ever show in a tree that mixed all of them.

mod grow;
mod scripted;
mod shrink;
mod spell;
mod trial;

pub use grow::{Outline, Recipe};
pub use scripted::{Logged, Puppet, Scripted, ScriptedBindings};
pub use shrink::shrink;
pub use trial::{Move, Seen, Trial};
