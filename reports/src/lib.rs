//! The results of a Tickbench run, their gates and their renderers.
//!
//! A run fills in a [`Results`]. Everything else here reads only that value, so any report can be
//! made again from a saved `results.json`.
//!
//! ```
//! use tickbench_reports::{Benchmark, Board, Engine, Results, Source, Stats, Unit, Verdict, render};
//!
//! let mut results = Results::new(Board::new("virtual-pico", Source::Model, Unit::Cycles));
//! let tick = Stats::from_counts(140, [(136, 999)]).unwrap();
//! results.benchmarks.push(Benchmark::new("flat", Engine::Compiled, tick));
//!
//! assert_eq!(results.verdict(), Verdict::Passed);
//! assert!(render::terminal(&results, render::Terminal::default()).contains("modelled"));
//! ```

mod baseline;
mod filters;
mod gate;
mod load;
mod measured;
mod merge;
pub mod render;
mod results;
mod text;
mod verdict;

pub use baseline::{Baseline, BaselineError};
pub use filters::Filters;
pub use load::{LoadError, Saved};
pub use merge::{MergeError, merge};
pub use results::*;
pub use verdict::Verdict;
