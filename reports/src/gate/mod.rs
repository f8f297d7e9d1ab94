//! Holding a run to an earlier one.
//!
//! A run keeps its baseline's figures and its thresholds, not the outcome of comparing them. So a
//! saved run gives the same verdict again, and merged shards can tell which benchmark has vanished.

mod change;
mod comparable;

pub(crate) use change::{FigureChange, GateChange};
pub(crate) use comparable::NotCompared;
