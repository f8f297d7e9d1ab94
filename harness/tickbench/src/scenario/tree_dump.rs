//! Draws a tree with what each node did in one tick, halt or reset, for a failure.

use std::collections::BTreeSet;

use tickbench_model::CallEvent;
use tickbench_scenario::StatusWord;
use ticktree::{NodeId, Status};

use super::expect;
use super::follower::NodeReport;
use crate::execute::ObservedStep;
use crate::tree::TreeNames;

/// A larger tree is drawn in part.
const MAX_LINES: usize = 60;
/// A leaf that was called more often shows its last calls.
const CALLS_SHOWN: usize = 4;

/// What is known of one node.
#[derive(Clone, Default)]
struct NodeState {
    /// Its last answer.
    answer: Option<Status>,
    was_running: bool,
    is_running: bool,
    /// The places of its calls and halts among all of them, from 1.
    calls: Vec<usize>,
    /// Whether the last of those was a halt.
    was_halted: bool,
}

/// One line for each node, and then the calls in order. `before` were running before `last`.
///
/// With no `account`, only what the board itself said is drawn.
pub fn draw(
    names: &TreeNames,
    before: &[NodeId],
    last: &ObservedStep,
    account: Option<&NodeReport>,
) -> Vec<String> {
    let nodes = names.nodes();
    let states = states(names, before, last, account);
    let shown = choose(names, &states);
    let name = |index: usize| {
        let node = &nodes[index];
        let name = match node.name == node.type_name {
            true => node.name.clone(),
            false => format!("{} {:?}", node.type_name, node.name),
        };
        format!("{}{name:.60}", "  ".repeat(node.depth))
    };
    let widths = shown.iter().map(|&index| name(index).chars().count());
    let width = widths.max().unwrap_or(0);
    let otherwise = match account {
        Some(_) => "idle",
        None => "not running",
    };
    let line = |&index: &usize| {
        let state = states[index].words();
        let state = state.as_deref().unwrap_or(otherwise);
        format!("{:width$}  {state}", name(index))
    };
    let mut lines: Vec<String> = shown.iter().map(line).collect();
    if shown.len() < nodes.len() {
        lines.push(format!("… and {} more nodes", nodes.len() - shown.len()));
    }
    let call = |(number, &(leaf, event)): (usize, _)| {
        let call = expect::spell(names, (leaf, event));
        match event {
            CallEvent::Answered(answer) => format!("{number} {call} {}", StatusWord(answer.into())),
            CallEvent::Halted => format!("{number} {call}"),
        }
    };
    let calls: Vec<String> = (1..).zip(&last.calls).map(call).collect();
    if !calls.is_empty() {
        let calls = expect::list(&calls, usize::MAX);
        lines.push(format!("Calls in order: {calls}"));
    }
    lines
}

fn states(
    names: &TreeNames,
    before: &[NodeId],
    last: &ObservedStep,
    account: Option<&NodeReport>,
) -> Vec<NodeState> {
    let mut states = vec![NodeState::default(); names.nodes().len()];
    let mut update = |node: NodeId, change: &dyn Fn(&mut NodeState)| {
        states.get_mut(node.index()).map(change);
    };
    for &node in &last.active {
        update(node, &|state| state.is_running = true);
    }
    if let Some(account) = account {
        for &node in before {
            update(node, &|state| state.was_running = true);
        }
        for &(node, status) in &account.answers {
            update(node, &|state| state.answer = Some(status));
        }
    }
    for (index, &(leaf, event)) in last.calls.iter().enumerate() {
        let caller = account.map(|account| account.callers[index]);
        let Some(node) = caller.or_else(|| only_use(names, names.leaf_name(leaf))) else {
            continue;
        };
        update(node, &|state| {
            state.calls.push(index + 1);
            state.was_halted = event == CallEvent::Halted;
            if let (CallEvent::Answered(answer), None) = (event, account) {
                state.answer = Some(answer.into());
            }
        });
    }
    if last.status != Status::Idle {
        update(NodeId(0), &|state| state.answer = Some(last.status));
    }
    states
}

/// The node of a leaf that is used once.
fn only_use(names: &TreeNames, leaf: &str) -> Option<NodeId> {
    let nodes = names.nodes().iter().enumerate();
    let mut uses = nodes.filter(|&(index, node)| node.type_name == leaf && names.is_leaf(index));
    let (index, _) = uses.next()?;
    uses.next().is_none().then_some(NodeId(index as u16))
}

impl NodeState {
    /// `None` if nothing happened to it, as far as is known.
    fn words(&self) -> Option<String> {
        let state = match self.answer {
            _ if self.is_running => "running".to_owned(),
            Some(Status::Running) => "running, then halted".into(),
            Some(answer) if self.was_halted => format!("halted, {}", StatusWord(answer)),
            Some(answer) if self.calls.is_empty() => StatusWord(answer).to_string(),
            Some(answer) => format!("answered {}", StatusWord(answer)),
            None if self.was_running || self.was_halted => "halted".into(),
            None => return None,
        };
        let earlier = self.calls.len().saturating_sub(CALLS_SHOWN);
        let numbers: Vec<String> = self.calls[earlier..].iter().map(usize::to_string).collect();
        Some(match (self.calls.len(), numbers.join(", ")) {
            (0, _) => state,
            (1, number) => format!("{state} (call {number})"),
            (2..=CALLS_SHOWN, numbers) => format!("{state} (calls {numbers})"),
            (_, numbers) => format!("{state} (calls …, {numbers})"),
        })
    }
}

/// The nodes to draw: all of a small tree, or else those that tell most, each with every node above it.
fn choose(names: &TreeNames, states: &[NodeState]) -> BTreeSet<usize> {
    if states.len() <= MAX_LINES {
        return (0..states.len()).collect();
    }
    let mut wanted: Vec<usize> = (0..states.len()).rev().collect();
    wanted.retain(|&index| index == 0 || states[index].words().is_some());
    // What a tick ended on comes last in the tree, and is seldom a success.
    wanted.sort_by_key(|&index| {
        let state = &states[index];
        (!state.is_running, state.answer == Some(Status::Success))
    });
    let (parents, mut shown) = (names.parents(), BTreeSet::new());
    for index in wanted {
        if shown.len() < MAX_LINES {
            shown.extend(std::iter::successors(Some(index), |&node| parents[node]));
        }
    }
    shown
}
