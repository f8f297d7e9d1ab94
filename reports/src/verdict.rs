//! The one answer that a run gives, and its exit code.

use crate::{Outcome, Results, Scenario, Stop, gate::GateChange};

/// The answer of a run. A later variant outranks an earlier one, so `max` combines two.
///
/// Failures and broken gates outrank a rig fault, so that a retry cannot hide them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    /// Something passed, and nothing went wrong.
    Passed,
    /// No scenario passed and nothing was measured.
    NothingRan,
    /// The rig failed; it is safe to try again.
    RigFault,
    /// A budget or the baseline was broken.
    GateBroken,
    /// The firmware did not build.
    BuildFailed,
    /// An argument or an input was refused.
    BadInput,
    /// A scenario failed.
    Failed,
    /// The user stopped the run.
    Interrupted,
}

impl Verdict {
    /// The answer of several runs together.
    pub fn of(runs: &[Results]) -> Self {
        runs.iter()
            .map(Results::verdict)
            .max()
            .unwrap_or(Self::NothingRan)
    }

    /// The process's exit code.
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::GateBroken => 3,
            Self::NothingRan => 4,
            Self::RigFault => 5,
            Self::BuildFailed => 101,
            Self::Interrupted => 130,
        }
    }
}

impl From<Verdict> for std::process::ExitCode {
    fn from(verdict: Verdict) -> Self {
        verdict.exit_code().into()
    }
}

impl From<Stop> for Verdict {
    fn from(stop: Stop) -> Self {
        match stop {
            Stop::Interrupted => Self::Interrupted,
            Stop::RigFault => Self::RigFault,
            Stop::BuildFailed => Self::BuildFailed,
            Stop::BadInput => Self::BadInput,
        }
    }
}

impl Scenario {
    /// What this scenario alone would make of a run.
    pub fn verdict(&self) -> Verdict {
        let over_budget = self.broken_budgets().next().is_some();
        match self.outcome {
            _ if self.failure.is_some() && self.outcome != Outcome::Error => Verdict::Failed,
            _ if over_budget => Verdict::GateBroken,
            Outcome::Failed => Verdict::Failed,
            Outcome::Error => Verdict::RigFault,
            Outcome::Skipped => Verdict::NothingRan,
            Outcome::Passed => Verdict::Passed,
        }
    }
}

impl Results {
    /// The answer of this run.
    pub fn verdict(&self) -> Verdict {
        let scenarios = self.scenarios.iter().map(Scenario::verdict);
        let something_ran = !self.benchmarks.is_empty()
            || !self.functions.is_empty()
            || scenarios.clone().any(|verdict| verdict == Verdict::Passed);
        let at_best = if something_ran {
            Verdict::Passed
        } else {
            Verdict::NothingRan
        };
        scenarios
            .filter(|&verdict| verdict != Verdict::NothingRan)
            .chain(self.partial.as_ref().map(|partial| partial.reason.into()))
            .chain(
                self.changes()
                    .iter()
                    .any(GateChange::breaks_gate)
                    .then_some(Verdict::GateBroken),
            )
            .fold(at_best, Verdict::max)
    }
}
