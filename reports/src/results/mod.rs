//! What a run found: the types behind `results.json`.
//!
//! Users keep these files as baselines. A field may be added if it has a default; any other change
//! needs a new [`FORMAT`].

mod benchmark;
pub(crate) mod gate;
pub(crate) mod metric;
mod run;
mod scenario;

pub use benchmark::*;
pub use gate::{Gate, Threshold, Thresholds};
pub use run::*;
pub use scenario::*;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// The version of `results.json` that this release writes, and the newest that it opens.
pub const FORMAT: u32 = 1;

/// A count in the board's [`Unit`]: cycles, instructions or nanoseconds.
pub type Cost = u64;

/// A size in bytes.
pub type Bytes = u64;

/// One run on one board.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Results {
    /// The version of the file's layout.
    pub format: u32,
    /// Where the figures come from.
    pub board: Board,
    /// Present when the run ended before all of its work was done.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partial: Option<Partial>,
    /// What was built, and which part of the suite ran.
    #[serde(default, skip_serializing_if = "Run::is_blank")]
    pub run: Run,
    /// The scenarios, in the order in which they ran.
    pub scenarios: Vec<Scenario>,
    /// One entry for each tree and engine.
    pub benchmarks: Vec<Benchmark>,
    /// Timed code that is not a tree.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub functions: Vec<Function>,
    /// What stopped nothing, but may not be what the user meant.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Warning>,
    /// The baseline that the run is held to; see [`Results::compare_with`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gate: Option<Gate>,
}

/// Something that a run met and went on from, such as a doubtful line in a tree file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    /// The scenario, tree, file or flag that it concerns.
    pub about: String,
    /// What was met, with its file and line if it has them.
    pub message: String,
}

impl Results {
    /// Adds a warning, unless the run has it already.
    pub fn warn(&mut self, about: impl Into<String>, message: impl Into<String>) {
        let warning = Warning {
            about: about.into(),
            message: message.into(),
        };
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// A run on `board` in which nothing has happened yet.
    pub fn new(board: Board) -> Self {
        Self {
            format: FORMAT,
            board,
            partial: None,
            run: Run::default(),
            scenarios: Vec::new(),
            benchmarks: Vec::new(),
            functions: Vec::new(),
            warnings: Vec::new(),
            gate: None,
        }
    }

    /// Whether the run did all the work that it was given.
    pub(crate) fn is_complete(&self) -> bool {
        self.partial.is_none() && self.scenarios.iter().all(|s| s.outcome != Outcome::Error)
    }

    pub(crate) fn scenario_names(&self) -> BTreeSet<String> {
        self.scenarios.iter().map(|it| it.name.clone()).collect()
    }

    /// What is known of the things that move a figure when the code under test stays the same.
    pub(crate) fn conditions(&self) -> Vec<(&'static str, String)> {
        let (board, run) = (&self.board, &self.run);
        let conditions = [
            ("chip", board.chip.clone()),
            (
                "clock",
                board.clock_hz.map(|hz| format!("{} MHz", hz as f64 / 1e6)),
            ),
            ("counter", board.counter.clone()),
            ("wait states", board.wait_states.map(|n| n.to_string())),
            ("code placement", board.placement.clone()),
            ("compiler", run.compiler.clone()),
            ("target", run.target.clone()),
            ("profile", run.profile.clone()),
            ("Tickbench version", run.tickbench.clone()),
        ];
        conditions
            .into_iter()
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }
}

/// Declares an enum whose variants have one spelling, in files and in reports alike.
macro_rules! keywords {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $word:literal,)+ }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub enum $name {
            $($(#[$doc])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            /// The word that the file has for it.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }
    };
}
pub(crate) use keywords;
