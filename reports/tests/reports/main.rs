//! The crate as the runner and the `report` command use it.

mod browser;
mod comparable;
mod files;
mod formats;
mod gates;
mod hostile;
mod merging;
mod sample;
mod terminal;
mod verdicts;
mod warnings;
