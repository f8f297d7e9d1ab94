//! What happened in a scenario.

use serde::{Deserialize, Serialize};

use super::{Cost, keywords};

keywords! {
    /// How a scenario ended.
    Outcome {
        /// Every check that the board can make held.
        Passed = "passed",
        /// A check or a budget did not hold, or the firmware faulted, panicked or hung.
        Failed = "failed",
        /// The rig failed, so nothing is known of the scenario.
        Error = "error",
        /// It did not run.
        Skipped = "skipped",
    }
}

/// One scenario's result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenario {
    /// Its name.
    pub name: String,
    /// How it ended. `Failed` with a broken budget and no `failure` means that only budgets broke.
    pub outcome: Outcome,
    /// The file that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// Why it was skipped, or what the rig fault was.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// What the firmware did wrong.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
    /// Each budget that was checked, kept or broken.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub budgets: Vec<Budget>,
    /// Each check that this board cannot make.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub skipped_checks: Vec<SkippedCheck>,
    /// What it measured, such as a boot time.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<Figure>,
    /// Its ticks and halts, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub timeline: Vec<Moment>,
}

impl Scenario {
    /// A result with no detail.
    pub fn new(name: impl Into<String>, outcome: Outcome) -> Self {
        Self {
            name: name.into(),
            outcome,
            file: None,
            reason: None,
            failure: None,
            budgets: Vec::new(),
            skipped_checks: Vec::new(),
            figures: Vec::new(),
            timeline: Vec::new(),
        }
    }

    /// The budgets that were exceeded.
    pub fn broken_budgets(&self) -> impl Iterator<Item = &Budget> {
        self.budgets.iter().filter(|budget| budget.is_broken())
    }
}

/// What the firmware did wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    /// The check that did not hold, or the fault with its function and source line.
    pub message: String,
    /// The step, in words, with its place in the file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<String>,
    /// What the step expected.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected: Option<String>,
    /// What happened.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual: Option<String>,
    /// Lines to show as they are, such as the tree with each node's state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub detail: Vec<String>,
}

/// A limit that a scenario sets, beside what was measured.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Budget {
    /// What is limited, such as `tick` or `stack`.
    pub name: String,
    /// The most that is allowed.
    pub limit: u64,
    /// What was measured.
    pub actual: u64,
    /// The unit of both, such as `cycles` or `B`.
    pub unit: String,
}

impl Budget {
    /// Whether the limit was exceeded.
    pub fn is_broken(&self) -> bool {
        self.actual > self.limit
    }
}

/// A check that the board cannot make.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SkippedCheck {
    /// The check.
    pub check: String,
    /// Why not.
    pub reason: String,
}

/// A named measurement. Figures of one scenario with the same name are shown side by side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// What was measured, such as `boot time`.
    pub name: String,
    /// Which of several designs gave it, such as `serial` or `event-driven`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// The measurement; finite.
    pub value: f64,
    /// Its unit, such as `ms`; empty for a count.
    #[serde(default)]
    pub unit: String,
}

/// One tick or halt of a scenario.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Moment {
    /// What was done, such as `tick 3` or `halt`.
    pub label: String,
    /// The tree's clock.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time_ms: Option<u64>,
    /// The root's answer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<Reply>,
    /// What it cost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost: Option<Cost>,
    /// The leaves that were called or halted, in order.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub calls: Vec<Call>,
    /// Anything else that happened, such as an event or a change of state.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
}

/// One call or halt of a node.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The node's name.
    pub name: String,
    /// Its index in [`Benchmark::nodes`](super::Benchmark::nodes), on a worst path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<usize>,
    /// What came of it.
    pub reply: Reply,
}

keywords! {
    /// What came of a call.
    Reply {
        /// It succeeded.
        Success = "success",
        /// It failed.
        Failure = "failure",
        /// It is still at work.
        Running = "running",
        /// It was skipped.
        Skipped = "skipped",
        /// It was halted.
        Halted = "halted",
    }
}
