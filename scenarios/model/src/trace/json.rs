//! The shape of a case in JSON, and the checks that a line must pass.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ticktree::{Instant, Millis, Status};

use super::call::{answer_letter, parse_answer, parse_calls, spell_calls, status_letter};
use super::{Case, CaseOutcome, CaseStep, FORMAT, RootEntries};
use crate::Act;

/// A board counts a leaf's answers in 16 bits.
const MOST_ANSWERS: usize = u16::MAX as usize;

#[derive(Serialize, Deserialize)]
#[serde(expecting = "a case: an object with `id`, `xml`, `leaves` and `steps`")]
pub(super) struct JsonCase {
    #[serde(default)]
    format: u32,
    id: String,
    xml: String,
    #[serde(default)]
    leaves: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "is_zero")]
    start_ms: u32,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    default_inputs: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    shipped: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    sync_actions: bool,
    steps: Vec<CaseStep>,
}

// A misspelt expectation that was ignored would let a wrong tree pass.
#[derive(Serialize, Deserialize)]
#[serde(
    deny_unknown_fields,
    expecting = "a step: an object with `do` and `calls`"
)]
pub(super) struct JsonStep {
    #[serde(rename = "do")]
    act: Act,
    #[serde(default, skip_serializing_if = "is_zero")]
    advance_ms: u32,
    #[serde(default, skip_serializing_if = "RootEntries::is_empty")]
    set: RootEntries,
    calls: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    blackboard: Option<RootEntries>,
}

fn is_zero(value: &u32) -> bool {
    *value == 0
}

impl TryFrom<JsonCase> for Case {
    type Error = String;

    fn try_from(case: JsonCase) -> Result<Self, String> {
        if case.steps.is_empty() {
            return Err("the case has no steps, so it would check nothing".into());
        }
        let leaves = case.leaves.into_iter().map(|(leaf, letters)| {
            let answers: Option<Vec<_>> = letters.chars().map(parse_answer).collect();
            match answers {
                Some(answers) if answers.len() > MOST_ANSWERS => Err(format!(
                    "leaf `{leaf:.40}` has {} answers, and the limit is {MOST_ANSWERS}: \
                     answers go round, so write a pattern once, or split the case",
                    answers.len()
                )),
                Some(answers) if !answers.is_empty() => Ok((leaf, answers)),
                _ => Err(format!(
                    "leaf `{leaf:.40}` answers `{letters:.40}`: write one or more of S, F and R"
                )),
            }
        });
        Ok(Self {
            id: case.id,
            xml: case.xml,
            leaves: leaves.collect::<Result<_, _>>()?,
            start: Instant(case.start_ms),
            default_inputs: case.default_inputs,
            shipped: case.shipped,
            stateful_actions: !case.sync_actions,
            steps: case.steps,
        })
    }
}

impl From<Case> for JsonCase {
    fn from(case: Case) -> Self {
        let leaves = case.leaves.into_iter();
        Self {
            format: FORMAT,
            id: case.id,
            xml: case.xml,
            leaves: leaves
                .map(|(leaf, answers)| (leaf, answers.into_iter().map(answer_letter).collect()))
                .collect(),
            start_ms: case.start.0,
            default_inputs: case.default_inputs,
            shipped: case.shipped,
            sync_actions: !case.stateful_actions,
            steps: case.steps,
        }
    }
}

impl TryFrom<JsonStep> for CaseStep {
    type Error = String;

    fn try_from(step: JsonStep) -> Result<Self, String> {
        let status = match (step.act, step.status) {
            (Act::Tick, Some(letter)) => Some(parse_status(&letter)?),
            (Act::Tick, None) => return Err("a tick needs a `status`: S, F, R or K".into()),
            (_, Some(_)) => return Err("only a tick has a `status`".into()),
            (_, None) => None,
        };
        Ok(Self {
            advance: Millis(step.advance_ms),
            set: step.set,
            act: step.act,
            expected: CaseOutcome {
                calls: parse_calls(&step.calls)?,
                status,
                blackboard: step.blackboard,
            },
        })
    }
}

fn parse_status(text: &str) -> Result<Status, String> {
    use Status::*;
    [Success, Failure, Running, Skipped]
        .into_iter()
        .find(|&status| text.to_ascii_uppercase().parse() == Ok(status_letter(status)))
        .ok_or_else(|| format!("`{text:.40}` is not a status: write S, F, R or K"))
}

impl From<CaseStep> for JsonStep {
    fn from(step: CaseStep) -> Self {
        let expected = step.expected;
        Self {
            act: step.act,
            advance_ms: step.advance.0,
            set: step.set,
            calls: spell_calls(&expected.calls),
            status: expected.status.map(|status| status_letter(status).into()),
            blackboard: expected.blackboard,
        }
    }
}
