//! Comparing what a tree did with what a case expects.

use std::fmt;

use ticktree::Status;

use super::{Call, Case, Entries, Outcome, Value, spell_calls, status_letter};

/// How many calls a message shows on each side of the first that differs.
const CALLS_AROUND: usize = 8;

/// The first step of a case that did not go as expected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("step {}: {difference}", step + 1)]
pub struct Mismatch {
    /// An index into [`Case::steps`]. The message counts from 1.
    pub step: usize,
    /// What differed.
    pub difference: Difference,
}

/// How a step differed from what was expected.
#[derive(Clone, Debug, PartialEq)]
#[allow(missing_docs, reason = "the fields say what they are")]
pub enum Difference {
    /// The run ended before this step, or went on after the last.
    StepCount { expected: usize, actual: usize },
    /// Other leaves were called or halted.
    Calls {
        expected: Vec<Call>,
        actual: Vec<Call>,
    },
    /// The tick gave another answer.
    Status {
        expected: Option<Status>,
        actual: Option<Status>,
    },
    /// An entry has another value, or none.
    Entry {
        name: String,
        expected: Option<Value>,
        actual: Option<Value>,
    },
}

impl Case {
    /// Compares the outcome of every step with the expected one.
    pub fn check(&self, outcomes: &[Outcome]) -> Result<(), Mismatch> {
        for (step, (wanted, actual)) in self.steps.iter().zip(outcomes).enumerate() {
            if let Some(difference) = wanted.expected.difference(actual) {
                return Err(Mismatch { step, difference });
            }
        }
        let (expected, actual) = (self.steps.len(), outcomes.len());
        if expected == actual {
            return Ok(());
        }
        Err(Mismatch {
            step: expected.min(actual),
            difference: Difference::StepCount { expected, actual },
        })
    }
}

impl Outcome {
    /// The first way in which `actual` differs from this, the expected outcome.
    pub fn difference(&self, actual: &Self) -> Option<Difference> {
        if self.calls != actual.calls {
            return Some(Difference::Calls {
                expected: self.calls.clone(),
                actual: actual.calls.clone(),
            });
        }
        if self.status != actual.status {
            return Some(Difference::Status {
                expected: self.status,
                actual: actual.status,
            });
        }
        let empty = Entries::new();
        entry_difference(
            self.blackboard.as_ref()?,
            actual.blackboard.as_ref().unwrap_or(&empty),
        )
    }
}

fn entry_difference(expected: &Entries, actual: &Entries) -> Option<Difference> {
    expected.keys().chain(actual.keys()).find_map(|name| {
        match (expected.get(name), actual.get(name)) {
            (Some(expected), Some(actual)) if expected.matches(actual) => None,
            (expected, actual) => Some(Difference::Entry {
                name: name.clone(),
                expected: expected.cloned(),
                actual: actual.cloned(),
            }),
        }
    })
}

impl fmt::Display for Difference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fn or_none(value: Option<impl ToString>) -> String {
            value.map_or("none".into(), |value| value.to_string())
        }
        let (what, expected, actual) = match self {
            Self::StepCount { expected, actual } => (
                "a step count of".into(),
                expected.to_string(),
                actual.to_string(),
            ),
            Self::Calls { expected, actual } => {
                let same = expected
                    .iter()
                    .zip(actual)
                    .take_while(|(a, b)| a == b)
                    .count();
                (
                    "calls".into(),
                    excerpt(expected, same),
                    excerpt(actual, same),
                )
            }
            Self::Status { expected, actual } => (
                "status".into(),
                or_none(expected.map(status_letter)),
                or_none(actual.map(status_letter)),
            ),
            Self::Entry {
                name,
                expected,
                actual,
            } => (
                format!("entry `{name}` to be"),
                or_none(expected.as_ref()),
                or_none(actual.as_ref()),
            ),
        };
        write!(out, "expected {what} {expected}, got {actual}")
    }
}

fn excerpt(calls: &[Call], around: usize) -> String {
    let start = around.saturating_sub(CALLS_AROUND);
    let end = calls.len().min(around + CALLS_AROUND);
    let before = if start > 0 { "… " } else { "" };
    let after = if end < calls.len() { " …" } else { "" };
    format!("[{before}{}{after}]", spell_calls(&calls[start..end]))
}
