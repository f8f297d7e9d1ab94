//! Comparing what a tree did with what a case expects.

use super::{Case, CaseOutcome, LeafCall, RootEntries, spell_calls, status_letter};

/// How many calls a message shows on each side of the first that differs.
const CALLS_AROUND: usize = 8;

/// The first step of a case that did not go as expected.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("step {}: {difference}", step + 1)]
pub struct Mismatch {
    /// An index into [`Case::steps`]. The message counts from 1.
    pub step: usize,
    /// What was expected, and what came.
    pub difference: String,
}

impl Case {
    /// Compares the outcome of every step with the expected one.
    pub fn check(&self, outcomes: &[CaseOutcome]) -> Result<(), Mismatch> {
        for (step, (wanted, actual)) in self.steps.iter().zip(outcomes).enumerate() {
            if let Some(difference) = difference(&wanted.expected, actual) {
                return Err(Mismatch { step, difference });
            }
        }
        let (expected, actual) = (self.steps.len(), outcomes.len());
        if expected == actual {
            return Ok(());
        }
        Err(Mismatch {
            step: expected.min(actual),
            difference: format!("expected a step count of {expected}, got {actual}"),
        })
    }
}

/// The first way in which two outcomes differ, in words.
fn difference(expected: &CaseOutcome, actual: &CaseOutcome) -> Option<String> {
    if expected.calls != actual.calls {
        let pairs = expected.calls.iter().zip(&actual.calls);
        let same = pairs.take_while(|(a, b)| a == b).count();
        let [expected, actual] = [expected, actual].map(|it| excerpt(&it.calls, same));
        return Some(format!("expected calls {expected}, got {actual}"));
    }
    if expected.status != actual.status {
        let [expected, actual] = [expected, actual].map(|it| or_none(it.status.map(status_letter)));
        return Some(format!("expected status {expected}, got {actual}"));
    }
    let (expected, empty) = (expected.blackboard.as_ref()?, RootEntries::new());
    let actual = actual.blackboard.as_ref().unwrap_or(&empty);
    let name = expected.keys().chain(actual.keys()).find(|&name| {
        let both = expected.get(name).zip(actual.get(name));
        !both.is_some_and(|(expected, actual)| expected.matches(actual))
    })?;
    let [expected, actual] = [expected, actual].map(|it| or_none(it.get(name)));
    Some(format!(
        "expected entry `{name}` to be {expected}, got {actual}"
    ))
}

fn or_none(value: Option<impl ToString>) -> String {
    value.map_or("none".into(), |value| value.to_string())
}

fn excerpt(calls: &[LeafCall], around: usize) -> String {
    let start = around.saturating_sub(CALLS_AROUND);
    let end = calls.len().min(around + CALLS_AROUND);
    let before = if start > 0 { "… " } else { "" };
    let after = if end < calls.len() { " …" } else { "" };
    format!("[{before}{}{after}]", spell_calls(&calls[start..end]))
}
