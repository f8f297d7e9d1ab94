//! The `.jsonl` format that `tickbench replay` reads: one [`Case`] a line.
//!
//! A case is a history in its stored form. It carries its tree as XML, and it calls leaves and
//! entries by name. Recordings of BehaviorTree.CPP, shrunk random trials and *witnesses* (the steps
//! that lead to a worst tick) all use it. [`Case::history`] gives the steps to take, and
//! [`Case::check`] compares what they showed with what the case expects.

mod call;
mod case;
mod compare;
mod file;
mod json;

pub use call::{LeafCall, answer_letter, spell_calls, status_letter};
pub use case::{Case, CaseOutcome, CaseStep, FORMAT, RootEntries, entry_name};
pub use compare::Mismatch;
pub use file::{TraceError, parse, read, to_jsonl};
