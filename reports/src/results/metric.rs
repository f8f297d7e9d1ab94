//! The names of figures, and of what they were measured on.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Unit, keywords};

keywords! {
    /// A figure of a benchmark or a function. Smaller is better for each.
    Metric {
        First = "first",
        Min = "min",
        Mean = "mean",
        P50 = "p50",
        P99 = "p99",
        Max = "max",
        BusyMean = "busy_mean",
        BusyMax = "busy_max",
        Worst = "worst",
        Ram = "ram_bytes",
        Stack = "stack_bytes",
        Flash = "flash_bytes",
        InterpreterFlash = "interpreter_flash_bytes",
        ScriptFlash = "script_flash_bytes",
    }
}

impl Metric {
    /// Whether it is counted in the board's unit rather than in bytes.
    pub fn is_cost(self) -> bool {
        self <= Self::Worst
    }

    /// Whether it is one of the statistics of a tick or a call.
    pub fn is_tick(self) -> bool {
        self <= Self::Max
    }

    pub fn unit(self, of_costs: Unit) -> String {
        if self.is_cost() {
            of_costs.to_string()
        } else {
            "B".into()
        }
    }

    /// Its name for people; `Display` gives its name in files.
    pub fn label(self) -> String {
        match self {
            Self::BusyMean => "busy".into(),
            Self::BusyMax => "busy max".into(),
            Self::Ram => "RAM".into(),
            Self::Stack => "stack".into(),
            Self::Flash => "flash".into(),
            Self::InterpreterFlash => "interpreter flash".into(),
            Self::ScriptFlash => "script flash".into(),
            cost => cost.to_string(),
        }
    }
}

keywords! {
    /// What sort of code was measured.
    MeasuredKind {
        Tree = "tree",
        Function = "function",
    }
}

keywords! {
    /// Where a subject's code comes from.
    CodeOrigin {
        /// A tree file, measured with the benchmark leaves.
        Bare = "bare",
        /// An image registers it, with leaves of its own.
        Registered = "registered",
    }
}

/// What was measured. It is unique within a run.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MeasuredName {
    pub kind: MeasuredKind,
    pub name: String,
    /// A tree's engine or a function's variant; may be empty.
    pub variant: String,
}

impl fmt::Display for MeasuredName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.variant.as_str() {
            "" => f.write_str(&self.name),
            variant => write!(f, "{} ({variant})", self.name),
        }
    }
}
