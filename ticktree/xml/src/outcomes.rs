//! What each node of a tree may answer, and which of its children it never ticks.
//!
//! Both come from the node's own rule. Each node is lowered by itself, over stand-in actions that may
//! answer what its real children may, and [`crate::dataflow`] finds the paths through that small
//! graph. A node is thus judged apart from its parents, and gets its warnings even in a dead branch.
//!
//! A set of answers may be too large. It is never too small, unless a script faults.

use std::collections::HashMap;

use ticktree_codegen::Graph;
use ticktree_core::{Hooks, LeafId, Node, NodeId, Number, Op, ScriptId, StateSlot, Status, stored};

use crate::dataflow::{self, EntrySet};

/// A set of statuses, one bit each.
pub(crate) type Outcomes = u8;

pub(crate) const SUCCESS: Outcomes = 1 << Status::Success as u8;
pub(crate) const FAILURE: Outcomes = 1 << Status::Failure as u8;
pub(crate) const RUNNING: Outcomes = 1 << Status::Running as u8;
pub(crate) const SKIPPED: Outcomes = 1 << Status::Skipped as u8;

/// Every script may be true or false, so it does not matter which one a small graph runs.
const ANY_SCRIPT: ScriptId = ScriptId(0);

/// What one node may do.
#[derive(Clone, Copy, Default)]
pub(crate) struct NodeBehaviour {
    answers: Outcomes,
    /// The position of the first child that it never ticks.
    pub dead_child: Option<usize>,
}

impl NodeBehaviour {
    /// Whether it may give any of these answers.
    pub fn may(self, these: Outcomes) -> bool {
        self.answers & these != 0
    }
}

/// Takes each node with its hooks and children, parents first, and says what each may do.
pub(crate) fn of_tree<'a>(
    nodes: impl DoubleEndedIterator<Item = (Node, Hooks, &'a [NodeId])> + ExactSizeIterator,
) -> Vec<NodeBehaviour> {
    // Large trees repeat a few shapes.
    let mut cache = HashMap::new();
    let mut of = |node, hooks, children: &[NodeBehaviour]| {
        let answers: Vec<_> = children.iter().map(|child| child.answers).collect();
        *cache
            .entry((node, hooks, answers))
            .or_insert_with(|| of_node(node, hooks, children))
    };
    let mut all = vec![NodeBehaviour::default(); nodes.len()];
    for (index, (node, hooks, children)) in nodes.enumerate().rev() {
        let children: Vec<_> = children.iter().map(|child| all[child.index()]).collect();
        let mut own = of(without_id(node), Hooks::NONE, &children);
        own.answers &= allowed_by_counts(node, &children).unwrap_or(Outcomes::MAX);
        if hooks.has_conditions() {
            own.answers = of(Node::SubTree, preconditions(hooks), &[own]).answers;
        }
        all[index] = own;
    }
    all
}

/// The commonest nodes with ids, made equal for the cache.
fn without_id(node: Node) -> Node {
    match node {
        Node::Action(_) => Node::Action(LeafId(0)),
        Node::Condition(_) => Node::Condition(LeafId(0)),
        Node::Script(_) => Node::Script(ANY_SCRIPT),
        Node::ScriptCondition(_) => Node::ScriptCondition(ANY_SCRIPT),
        _ => node,
    }
}

/// The hooks that can change an answer, made equal in the same way.
fn preconditions(hooks: Hooks) -> Hooks {
    Hooks {
        failure_if: hooks.failure_if.and(Some(ANY_SCRIPT)),
        success_if: hooks.success_if.and(Some(ANY_SCRIPT)),
        skip_if: hooks.skip_if.or(hooks.run_while).and(Some(ANY_SCRIPT)),
        ..Hooks::NONE
    }
}

fn of_node(node: Node, hooks: Hooks, children: &[NodeBehaviour]) -> NodeBehaviour {
    let stand_ins = children.iter().zip(0..).map(|(child, id)| {
        let run_while = child.may(SKIPPED).then_some(ANY_SCRIPT);
        (
            Some(NodeId(0)),
            Node::Action(LeafId(id)),
            Hooks {
                run_while,
                ..Hooks::NONE
            },
        )
    });
    let nodes: Vec<_> = [(None, node, hooks)].into_iter().chain(stand_ins).collect();
    let Ok(graph) = Graph::from_nodes(&nodes, false) else {
        // The stand-ins can need more state than the real children do.
        return NodeBehaviour {
            answers: SUCCESS | FAILURE | RUNNING | SKIPPED,
            dead_child: None,
        };
    };

    let flow = dataflow::analyse(&graph, &EntrySet::default(), |op, known| {
        let is_taken = match op {
            Op::Action { leaf, .. } if let Some(child) = children.get(leaf.index()) => {
                [SUCCESS, FAILURE, RUNNING].map(|answer| child.may(answer))
            }
            Op::Script { .. } => [true, true, false],
            _ => [true; 3],
        };
        is_taken.map(|is_taken| is_taken.then(|| known.clone()))
    });

    let mut is_ticked = vec![false; children.len().max(1)];
    for (op, known) in graph.ops.iter().zip(&flow.at_op) {
        if let Op::Action { leaf, .. } | Op::Poll { leaf, .. } = op {
            is_ticked[leaf.index()] |= known.is_some();
        }
    }
    // The root stores each of its answers in its cursor.
    let stores = flow
        .at_store
        .keys()
        .filter(|(cell, _)| *cell == StateSlot::ROOT.cell);
    NodeBehaviour {
        answers: stores.fold(0, |all, &(_, value)| all | 1 << stored::status(value) as u8),
        dead_child: (0..children.len()).find(|&child| !is_ticked[child]),
    }
}

/// The answers that a parallel node's thresholds leave possible. The graph analysis cannot count,
/// and this only sharpens what it found.
fn allowed_by_counts(node: Node, children: &[NodeBehaviour]) -> Option<Outcomes> {
    let (all, some) = (children.len(), |these| count(children, these));
    let (succeeds, fails, runs) = match node {
        Node::ReactiveParallel { threshold } => {
            let needed = usize::from(threshold);
            (
                some(SUCCESS | SKIPPED) >= needed,
                some(FAILURE) > all - needed,
                some(RUNNING) > 0,
            )
        }
        Node::Parallel {
            success_count,
            failure_count,
        } => {
            let needed = threshold(success_count, all)?;
            let fatal = threshold(failure_count, all)?.min(all + 1 - needed);
            let skips_count = matches!(success_count, Number::Fixed(..0));
            let successes = some(if skips_count {
                SUCCESS | SKIPPED
            } else {
                SUCCESS
            });
            (
                successes >= needed,
                some(FAILURE) >= fatal,
                some(RUNNING | SKIPPED) > 0,
            )
        }
        Node::ParallelAll { .. } => {
            let all_end = some(!RUNNING) == all;
            (all_end, all_end, some(RUNNING) > 0)
        }
        _ => return None,
    };
    let when = |holds: bool, answer: Outcomes| if holds { answer } else { 0 };
    Some(
        when(succeeds, SUCCESS)
            | when(fails, FAILURE)
            | when(runs, RUNNING)
            | when(some(SKIPPED) == all, SKIPPED),
    )
}

/// How many of the children may give one of these answers.
pub(crate) fn count(children: &[NodeBehaviour], these: Outcomes) -> usize {
    children.iter().filter(|child| child.may(these)).count()
}

/// A threshold as a number of children, unless it comes from an entry.
pub(crate) fn threshold(number: Number, children: usize) -> Option<usize> {
    match number {
        Number::Fixed(count @ 0..) => Some(count as usize),
        Number::Fixed(count) => Some((children + 1).saturating_sub(count.unsigned_abs() as usize)),
        Number::Script(_) => None,
    }
}
