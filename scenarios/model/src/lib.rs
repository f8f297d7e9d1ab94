//! What a tree should do, worked out on the host with no board.
//!
//! The crate answers three questions.
//!
//! - **What does this tree do?** The reference [`Model`] states the rule of every node a second
//!   time, in the simplest way, and shares no logic with the engine. [`trace`] reads recordings of
//!   BehaviorTree.CPP, which the model is held to.
//! - **Does the engine do the same?** [`random`] grows trees and histories to compare the two on,
//!   and shrinks any that shows a difference.
//! - **Which tick is the slowest?** [`worst`] searches for it, with a board to count the cycles.
//!
//! All three work on a *history*: a list of [`Step`]s from a fresh tree. [`HostRun`] takes those
//! steps on this computer. The `tickbench` crate takes the same steps on a board.

mod history;
mod host;
mod leaves;
mod play;
pub mod random;
mod reference;
mod role;
pub mod trace;
mod tree;
mod value;
pub mod worst;

pub use history::{Act, CallEvent, Step, ValueKey, ValueWrite};
pub use host::{HostBindings, HostLeaves, HostRun, ModelRun, output_entries};
pub use leaves::{LeafAnswers, ReplayedLeaves};
pub use play::{PlayError, play, play_on_table};
pub use reference::{Model, Visit};
pub use role::ScriptRole;
pub use tree::{Branch, ModelNode, ModelTree, leaf_of};
pub use value::Value;
