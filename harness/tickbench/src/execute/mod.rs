//! Takes a history on a board, and reads what the tree did.
//!
//! Behaviour and cost take separate runs, because a leaf that reports its calls is slow.
//!
//! - A *traced* run ([`play()`]) has leaves that report each call. Scenarios, recorded cases, random
//!   trials and profiles all go through it. What it shows becomes the steps' expectations.
//! - A *counted* run ([`count()`]) has the benchmark leaves, which give the same answers again from a
//!   *tape*: a list in the board's RAM. The board counts the cycles of each tick, and the run fails
//!   if the calls, halts or statuses are not those that the steps expect.

mod cases;
mod count;
mod observed;
mod play;
mod subject;
mod wire;

pub use cases::check_case;
#[cfg(test)]
pub use cases::run_case;
pub use count::{HistoryCounts, count, repeat};
pub use observed::ObservedStep;
pub use play::{play, play_with_stand_ins};
pub use subject::{BoardSubject, RunMode, script_leaf};
pub use wire::{from_wire, wire_key, wire_set};
