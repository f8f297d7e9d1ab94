//! Random trees and histories, and how to shrink one that fails.
//!
//! A [`TreeRecipe`] grows a tree. A [`Trial`] adds what its leaves and scripts give, and a history.
//! [`Trial::run`] takes that history on the model or on either form of the engine, and the outcomes
//! must be equal. If they are not, [`shrink()`] takes nodes and steps away for as long as they differ.
//!
//! Everything follows from a seed. Each tree draws on its own few kinds of node, since a fault that
//! needs three kinds to meet would hardly ever show in a tree that mixed all of them.

mod context;
mod grow;
mod shrink;
mod spell;
mod trial;

pub use context::{RandomControl, TrialBindings, TrialContext, TrialEvent, TrialOutcome};
pub use grow::{Branching, TreeRecipe};
pub use shrink::shrink;
pub use trial::Trial;
pub(crate) use trial::weighted_answer;
