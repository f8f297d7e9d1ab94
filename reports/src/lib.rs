//! The results of a Tickbench run, their gates and their renderers.
//!
//! A run fills in a [`Results`]. Everything else here reads only that value, so any report can be
//! made again from a saved `results.json`.

mod out_dir;
mod results;
mod verdict;

pub use out_dir::{OutDir, WriteError};
pub use results::*;
pub use verdict::Verdict;
