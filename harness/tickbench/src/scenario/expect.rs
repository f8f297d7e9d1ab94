//! Compares what a step did with what it expects.

use std::collections::HashMap;

use tickbench_model::{CallEvent, Value};
use tickbench_reports::Failure;
use tickbench_scenario::{Action, FaultWord, Located, ScenarioStep, StatusWord};
use ticktree::{LeafId, Status};

use super::names::HALT;
use crate::execute::{ObservedStep, from_wire};
use crate::tree::TreeNames;
use crate::verdicts;

use tickbench_wire as wire;

/// How many names of a long list a message shows.
const NAMES_SHOWN: usize = 16;

/// What the ticks, halts or resets of one step came to.
#[derive(Default)]
pub struct StepResult {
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
pub fn spell(names: &TreeNames, (leaf, event): (LeafId, CallEvent)) -> String {
    let prefix = if event == CallEvent::Halted { HALT } else { "" };
    format!("{prefix}{}", names.leaf_name(leaf))
}

/// The failure of a tick or halt that met a fault other than the one that its step expects.
pub fn check_fault(
    step: &ScenarioStep,
    names: &TreeNames,
    observed: &ObservedStep,
) -> Option<Failure> {
    let (fault, expected) = (observed.fault.as_ref()?, step.expect.fault);
    let (first, explained) = (FaultWord(fault.incident.fault), names.explain(fault));
    let (message, actual) = match fault.incident.later.map(FaultWord) {
        _ if expected != Some(first) => (explained, first),
        Some(later) => (format!("a second script faulted after {explained}"), later),
        None => return None,
    };
    let expected = expected.map_or("no fault".into(), |it| it.to_string());
    differs(&message, expected, actual)
}

/// The first expectation that does not hold. `last` is the latest tick, halt or reset, which may be
/// an earlier step's.
pub fn check(
    step: &ScenarioStep,
    seen: &StepResult,
    names: &TreeNames,
    last: &ObservedStep,
) -> Option<Failure> {
    let (expect, status) = (&step.expect, StatusWord(last.status));
    if let Action::TickUntil {
        status: awaited,
        max_ticks,
        ..
    } = step.action
        && !has_arrived(awaited, status.0)
    {
        let message = format!("the tree did not get there in {max_ticks} ticks");
        return match awaited {
            Some(awaited) => differs(&message, StatusWord(awaited), status),
            None => differs(&message, "any status but running", status),
        };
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
    let calls = || check_calls(expect.calls.as_deref()?, &seen.calls);
    let active = || check_active(expect.active.as_deref()?, names, last);
    let values = || seen.values.iter().find_map(check_value);
    calls().or_else(active).or_else(values)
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
fn check_active(
    expected: &[Located<String>],
    names: &TreeNames,
    last: &ObservedStep,
) -> Option<Failure> {
    let nodes = names.nodes();
    let running = last.active.iter().map(|node| node.index());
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
        let is_turn = |node: usize| names.is_leaf(node) == leaves;
        unnamed.retain(|&node| !(is_turn(node) && take(&nodes[node].name)));
        unnamed.retain(|&node| !(is_turn(node) && take(&nodes[node].type_name)));
    }
    if unused.values().all(|&left| left == 0)
        && !unnamed.iter().any(|&node| names.is_leaf(node))
        && expected.is_empty() == last.active.is_empty()
    {
        return None;
    }
    let has_leaf = running.iter().any(|&node| names.is_leaf(node));
    let is_shown = |node: &usize| names.is_leaf(*node) || !unnamed.contains(node) || !has_leaf;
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
    Some(verdicts::mismatch(message, expected, actual))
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
