//! Compares what a step did with what it expects.

use tickbench_model::trace::{Event, Value};
use tickbench_reports::Failure;
use tickbench_scenario::{Action, Located, StatusWord, Step};
use ticktree::{LeafId, Status};

use super::names::HALT;
use crate::drive::Observed;
use crate::tree::{Outline, OutlineNode};

/// How many names of a long list a message shows.
const NAMES_SHOWN: usize = 16;

/// What a step did.
pub struct Seen<'a> {
    pub outline: &'a Outline,
    /// The latest tick, halt or reset, which may be an earlier step's.
    pub last: &'a Observed,
    pub ticks: u32,
    pub calls: Vec<String>,
    /// Each expected value by name, and what was there.
    pub values: Vec<(String, Value, Option<Value>)>,
}

/// Whether `tick-until` may stop.
pub fn has_arrived(awaited: Option<Status>, status: Status) -> bool {
    awaited.map_or(status != Status::Running, |awaited| status == awaited)
}

/// A call or halt as a scenario writes it.
pub fn spell(outline: &Outline, (leaf, event): (LeafId, Event)) -> String {
    let prefix = if event == Event::Halted { HALT } else { "" };
    format!("{prefix}{}", outline.leaf_name(leaf))
}

/// The first expectation that does not hold.
pub fn check(step: &Step, seen: &Seen<'_>) -> Option<Failure> {
    let (expect, status) = (&step.expect, StatusWord(seen.last.status));
    if let Action::TickUntil {
        status: awaited,
        max_ticks,
        ..
    } = step.action
        && !has_arrived(awaited, status.0)
    {
        let awaited = awaited.map_or("any status but running".into(), |it| {
            StatusWord(it).to_string()
        });
        return differs(
            &format!("the tree did not get there in {max_ticks} ticks"),
            awaited,
            status,
        );
    }
    if let Some(expected) = expect.status.filter(|&expected| expected != status) {
        return differs("the status differs", expected, status);
    }
    if let Some(expected) = expect.ticks.filter(|&expected| expected != seen.ticks) {
        return differs("the number of ticks differs", expected, seen.ticks);
    }
    (expect
        .calls
        .as_deref()
        .and_then(|expected| check_calls(expected, &seen.calls)))
    .or_else(|| check_active(expect.active.as_deref()?, seen))
    .or_else(|| seen.values.iter().find_map(check_value))
}

fn check_calls(expected: &[Located<String>], actual: &[String]) -> Option<Failure> {
    let expected: Vec<String> = expected.iter().map(Located::to_string).collect();
    if expected == actual {
        return None;
    }
    let same = expected
        .iter()
        .zip(actual)
        .take_while(|(a, b)| a == b)
        .count();
    differs(
        &format!("the calls differ from call {} on", same + 1),
        list(&expected, same),
        list(actual, same),
    )
}

fn check_active(expected: &[Located<String>], seen: &Seen<'_>) -> Option<Failure> {
    let running = seen.last.active.iter();
    let running: Vec<&OutlineNode> = running
        .filter_map(|node| seen.outline.nodes.get(node.index()))
        .collect();
    let is_named = |node: &OutlineNode| expected.iter().any(|name| node.is_called(name));
    let all_run = expected
        .iter()
        .all(|name| running.iter().any(|node| node.is_called(name)));
    let none_left_out = running.iter().all(|node| is_named(node) || !node.is_leaf);
    if all_run && none_left_out && expected.is_empty() == seen.last.active.is_empty() {
        return None;
    }
    let expected: Vec<String> = expected.iter().map(Located::to_string).collect();
    let has_leaf = running.iter().any(|node| node.is_leaf);
    let shown = running
        .iter()
        .filter(|node| node.is_leaf || is_named(node) || !has_leaf);
    let actual: Vec<String> = shown.map(|node| node.name.clone()).collect();
    differs(
        "the active nodes differ",
        list(&expected, 0),
        list(&actual, 0),
    )
}

fn check_value((name, expected, actual): &(String, Value, Option<Value>)) -> Option<Failure> {
    match (expected, actual) {
        (_, Some(actual)) if expected.matches(actual) => None,
        // An `f32` holds 0.1 only as nearly as it can.
        (Value::Real(expected), Some(Value::Real(actual)))
            if f64::from(*expected as f32) == *actual =>
        {
            None
        }
        _ => {
            let actual = actual.as_ref().map_or("no value".into(), Value::to_string);
            differs(&format!("`{name}` differs"), expected, actual)
        }
    }
}

fn differs(message: &str, expected: impl ToString, actual: impl ToString) -> Option<Failure> {
    Some(Failure {
        message: message.to_owned(),
        expected: Some(expected.to_string()),
        actual: Some(actual.to_string()),
        ..Failure::default()
    })
}

/// The names, or those around one of them if there are many.
pub fn list(names: &[String], around: usize) -> String {
    if names.is_empty() {
        return "none".into();
    }
    let start = if names.len() > NAMES_SHOWN {
        around.min(names.len()).saturating_sub(NAMES_SHOWN / 2)
    } else {
        0
    };
    let end = names.len().min(start + NAMES_SHOWN);
    let before = if start > 0 { "…, " } else { "" };
    let after = if end < names.len() { ", …" } else { "" };
    format!("{before}{}{after}", names[start..end].join(", "))
}
