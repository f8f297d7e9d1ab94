//! Measures what trees and functions cost. `docs/measuring.md` gives the method.
//!
//! Every figure is taken over a history, and every form of a tree gets the same one. There are two
//! kinds of subject.
//!
//! - A tree from XML (`benchmark`) runs with our own cheap leaves, over a standard history
//!   (`workload`). Its worst tick is then searched for (`worst`).
//! - What a user's image registers (`registered`) runs with the user's real leaves, over the
//!   histories of the user's scenarios. Those leaves cannot be told what to answer, so the worst
//!   tick is an `estimate`.
//!
//! For both, `figures` counts the ticks and `profile` shares the cycles out among the nodes.

mod benchmark;
mod context;
pub mod estimate;
mod figures;
mod profile;
mod registered;
mod workload;
mod worst;

pub use benchmark::TreeBenchmark;
pub use context::{MeasureContext, MeasureOptions};
pub use figures::include_histories;
pub use registered::{Registered, measure_registered};
