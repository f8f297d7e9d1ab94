//! Compares what a step did with what it expects.

use std::collections::HashMap;

use tickbench_model::trace::{Event, Value};
use tickbench_reports::Failure;
use tickbench_scenario::{Action, FaultWord, Located, StatusWord, Step};
use tickbench_wire as wire;
use ticktree::{LeafId, Status};
use ticktree_xml::NodeInfo;

use super::names::HALT;
use crate::drive::{Observed, from_wire};
use crate::tree::Outline;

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
    pub values: Vec<(String, Value, wire::Value<String>)>,
    /// Whether it met the fault that it expects.
    pub met_fault: bool,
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

/// Whether a scenario may call a node this.
pub fn is_called(node: &NodeInfo, name: &str) -> bool {
    node.name == name || node.type_name == name
}

/// The failure of a tick or halt that met a fault other than the one that its step expects.
pub fn check_fault(step: &Step, outline: &Outline, observed: &Observed) -> Option<Failure> {
    let (fault, expected) = (observed.fault.as_ref()?, step.expect.fault);
    let (first, explained) = (FaultWord(fault.incident.fault), outline.explain(fault));
    let (message, actual) = match fault.incident.later.map(FaultWord) {
        _ if expected != Some(first) => (explained, first),
        Some(later) => (format!("a second script faulted after {explained}"), later),
        None => return None,
    };
    let expected = expected.map_or("no fault".into(), |it| it.to_string());
    differs(&message, expected, actual)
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
    if let Some(expected) = expect.fault.filter(|_| !seen.met_fault) {
        return differs("no script faulted", expected, "no fault");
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

/// Each name stands for one running node, and each running leaf needs a name.
fn check_active(expected: &[Located<String>], seen: &Seen<'_>) -> Option<Failure> {
    let (outline, nodes) = (seen.outline, seen.outline.nodes());
    let running = seen.last.active.iter().map(|node| node.index());
    let running: Vec<usize> = running.filter(|&node| node < nodes.len()).collect();
    let expected: Vec<String> = expected.iter().map(Located::to_string).collect();

    let mut unused: HashMap<&str, usize> = HashMap::new();
    for name in &expected {
        *unused.entry(name).or_default() += 1;
    }
    let mut take = |name: &str| {
        let left = unused.get_mut(name).filter(|left| **left > 0);
        left.map(|left| *left -= 1).is_some()
    };
    let mut unnamed = running.clone();
    for leaves in [true, false] {
        let is_turn = |node: usize| outline.is_leaf(node) == leaves;
        unnamed.retain(|&node| !(is_turn(node) && take(&nodes[node].name)));
        unnamed.retain(|&node| !(is_turn(node) && take(&nodes[node].type_name)));
    }
    if unused.values().all(|&left| left == 0)
        && !unnamed.iter().any(|&node| outline.is_leaf(node))
        && expected.is_empty() == seen.last.active.is_empty()
    {
        return None;
    }
    let has_leaf = running.iter().any(|&node| outline.is_leaf(node));
    let is_shown = |node: &usize| outline.is_leaf(*node) || !unnamed.contains(node) || !has_leaf;
    let shown = running.iter().copied().filter(is_shown);
    let actual: Vec<String> = shown.map(|node| nodes[node].name.clone()).collect();
    differs(
        "the active nodes differ",
        list(&expected, 0),
        list(&actual, 0),
    )
}

fn check_value((name, expected, actual): &(String, Value, wire::Value<String>)) -> Option<Failure> {
    let value = from_wire(actual.clone());
    let holds = match (expected, actual) {
        (&Value::Real(wide), &wire::Value::Single(narrow)) if narrow.is_finite() => {
            wide as f32 == narrow
        }
        _ => value.as_ref().is_some_and(|value| expected.matches(value)),
    };
    if holds {
        return None;
    }
    let actual = value.map_or("no value".into(), |value| value.to_string());
    differs(&format!("`{name}` differs"), expected, actual)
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
