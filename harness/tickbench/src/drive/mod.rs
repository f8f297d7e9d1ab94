//! Makes a tree on the board do things, and reads what it did.
//!
//! Behaviour and cost take separate runs. A *traced* run has leaves that report their calls. A
//! *counted* run has the benchmark leaves, which give the same answers again from a tape.

pub mod cases;
mod count;
mod moves;
mod observed;
mod subject;

pub use count::{Beat, Counted, count, repeat};
pub use moves::{Move, Slot, from_wire, to_wire};
pub use observed::{Observed, ScriptFault};
pub use subject::{Aim, Form, Subject, script_leaf};
