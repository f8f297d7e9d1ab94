//! What is legal in a tree but rarely meant.

use ticktree_core::{Hooks, Node, NodeId, Number};

use crate::diagnostic::quoted;
use crate::outcomes::{FAILURE, NodeBehaviour, RUNNING, SKIPPED, SUCCESS, count, threshold};
use crate::{Definition, Diagnostic, TreeNode};

/// More rounds than this in one tick are worth a warning. Nav2's own trees make 14.
const MANY_ROUNDS: u64 = 100;

/// A node, with what it and its children may answer.
struct LintedNode<'a> {
    tree: &'a Definition,
    node: &'a TreeNode,
    own: NodeBehaviour,
    children: Vec<NodeBehaviour>,
}

fn linted_nodes(tree: &Definition) -> impl Iterator<Item = LintedNode<'_>> {
    let all = &tree.behaviours;
    tree.nodes()
        .iter()
        .enumerate()
        .map(move |(index, node)| LintedNode {
            tree,
            node,
            own: all[index],
            children: node
                .children
                .iter()
                .map(|child| all[child.index()])
                .collect(),
        })
}

pub(crate) fn find(tree: &Definition) -> impl Iterator<Item = Diagnostic> {
    let checks = [dead_branch, stuck_parallel, idle_timeout, shortened_period];
    linted_nodes(tree)
        .flat_map(move |linted| checks.map(|check| check(&linted)))
        .flatten()
        .chain(long_loops(tree))
}

impl Definition {
    /// For each node, how often one tick can come to it by the rounds of the `RecoveryNode`s
    /// above it. The counts of nested ones multiply, and stop at `u64::MAX`.
    ///
    /// Every other loop yields between its rounds, so its count adds nothing to a tick.
    pub fn rounds_per_tick(&self) -> Vec<u64> {
        let outcomes = &self.behaviours;
        let mut rounds = vec![1u64; self.nodes().len()];
        for (index, node) in self.nodes().iter().enumerate() {
            let own = match (node.node, &node.children[..]) {
                (Node::RecoveryNode { number_of_retries }, &[work, recovery])
                    if outcomes[work.index()].may(FAILURE)
                        && outcomes[recovery.index()].may(SUCCESS)
                        && !waits_before_success(self, recovery) =>
                {
                    number_of_retries as u64 + 1
                }
                _ => 1,
            };
            for child in &node.children {
                rounds[child.index()] = rounds[index].saturating_mul(own);
            }
        }
        rounds
    }

    /// Rules that this tree depends on and that often surprise, each at its first place. Unlike
    /// warnings, they hold for most well-made trees.
    pub fn notes(&self) -> Vec<Diagnostic> {
        let notes = [late_halt, kept_position].into_iter();
        notes
            .filter_map(|note| linted_nodes(self).find_map(|linted| note(&linted)))
            .collect()
    }
}

impl LintedNode<'_> {
    fn child(&self, position: usize) -> &TreeNode {
        self.tree.node(self.node.children[position])
    }

    fn warning(&self, says: &str, help: &str) -> Diagnostic {
        let message = format!("this {} {says}", quoted(&self.node.type_name));
        Diagnostic::warning(&self.node.span, message).help(help)
    }
}

fn shortened_period(linted: &LintedNode) -> Option<Diagnostic> {
    let help = "that is the longest time that a tree measures; `RunOnce` never repeats";
    (linted.node.node
        == Node::RateController {
            period_msec: i32::MAX,
        })
    .then(|| linted.warning("starts its child again after 24 days", help))
}

/// The engine's rules decide that a child is dead. This only words the reason.
fn dead_branch(linted: &LintedNode) -> Option<Diagnostic> {
    let (node, dead) = (linted.node, linted.own.dead_child?);
    let (child, last) = (linted.child(dead), linted.children.len() - 1);
    let message = format!("{} can never run", quoted(&child.type_name));
    let blame =
        |cause: &TreeNode, why| Diagnostic::warning(&child.span, &message).also(&cause.span, why);
    Some(match node.node {
        Node::Repeat { .. } | Node::RetryUntilSuccessful { .. } => {
            blame(node, "this makes no round").help("a count of -1 means for ever")
        }
        Node::Parallel { success_count, .. } => {
            threshold(success_count, last + 1).filter(|&needed| needed == 0)?;
            let why = "this needs no success, so it succeeds after its first child";
            blame(node, why).help("a count of -1 means all the children")
        }
        Node::TryCatch { catch_on_halt } if dead == last => {
            (!catch_on_halt).then(|| blame(node, "nothing before its last child fails"))?
        }
        Node::IfThenElse | Node::WhileDoElse if dead == 2 => {
            blame(linted.child(0), "this never fails")
        }
        Node::Fallback | Node::AsyncFallback | Node::ReactiveFallback => {
            blame(linted.child(dead - 1), "this never fails")
        }
        _ => blame(linted.child(dead.checked_sub(1)?), "this never succeeds"),
    })
}

fn stuck_parallel(linted: &LintedNode) -> Option<Diagnostic> {
    let children = linted.children.len();
    let never_ends = || {
        let help = "too few of its children can succeed, and too few can fail";
        (!linted.own.may(SUCCESS | FAILURE)).then(|| linted.warning("can never finish", help))
    };
    let help = "a count of -1 means all the children";
    match linted.node.node {
        Node::Parallel { failure_count, .. } if threshold(failure_count, children) == Some(0) => {
            Some(linted.warning("allows 0 failures, so it may fail when no child has", help))
        }
        Node::ParallelAll { max_failures } if threshold(max_failures, children) == Some(0) => {
            let help = "it fails when the failures reach `max_failures`; 1 allows none";
            Some(linted.warning("always fails", help))
        }
        Node::Parallel {
            success_count: Number::Fixed(needed @ 1..),
            failure_count,
        } => {
            let failures = threshold(failure_count, children)?;
            never_ends().or_else(|| skips_stall(linted, needed as usize, failures))
        }
        Node::Parallel { .. } | Node::ParallelAll { .. } | Node::ReactiveParallel { .. } => {
            never_ends()
        }
        _ => None,
    }
}

/// With a `success_count` above zero, a skipped child counts neither way.
fn skips_stall(linted: &LintedNode, needed: usize, failure_count: usize) -> Option<Diagnostic> {
    let children = linted.children.len();
    let skipped = count(&linted.children, SKIPPED).min(children - 1);
    let harmless = (failure_count - 1)
        .min(children - needed)
        .min(count(&linted.children, FAILURE));
    (skipped > 0 && children - skipped < needed + harmless).then(|| {
        let help = "a skipped child counts as a success only if `success_count` is negative";
        linted.warning("may never finish while a child is skipped", help)
    })
}

fn idle_timeout(linted: &LintedNode) -> Option<Diagnostic> {
    let is_idle =
        matches!(linted.node.node, Node::Timeout { .. }) && !linted.children[0].may(RUNNING);
    is_idle.then(|| linted.warning("can never expire", "its child never answers Running"))
}

/// Whether a node that starts afresh is sure to answer Running before it can succeed.
fn waits_before_success(tree: &Definition, id: NodeId) -> bool {
    let node = tree.node(id);
    let waits = |&child: &NodeId| waits_before_success(tree, child);
    node.hooks == Hooks::NONE
        && match node.node {
            Node::Sleep {
                msec: Number::Fixed(1..),
            }
            | Node::Delay { .. } => true,
            Node::Sequence | Node::SubTree => node.children.iter().any(waits),
            _ => false,
        }
}

/// Points at the innermost of the nested nodes that together make many rounds.
fn long_loops(tree: &Definition) -> Vec<Diagnostic> {
    let (nodes, rounds) = (tree.nodes(), tree.rounds_per_tick());
    let mut most_below = rounds.clone();
    for (index, node) in nodes.iter().enumerate().rev() {
        let below = node.children.iter().map(|child| most_below[child.index()]);
        most_below[index] = below.max().unwrap_or(rounds[index]);
    }
    let warning = |(index, node): (usize, &TreeNode)| {
        let (outer, total) = (rounds[index], rounds[node.children.first()?.index()]);
        (total > outer && total == most_below[index] && total > MANY_ROUNDS).then(|| {
            let name = quoted(&node.type_name);
            let bound = if total == u64::MAX { "over " } else { "" };
            let nested = if outer > 1 {
                ", with the retries of those around it"
            } else {
                ""
            };
            let message =
                format!("this {name} can go round {bound}{total} times in one tick{nested}");
            Diagnostic::warning(&node.span, message).help(
                "rounds in which no child answers Running all happen at once; lower \
                 `number_of_retries`, or put a `Sleep` in the recovery",
            )
        })
    };
    nodes.iter().enumerate().filter_map(warning).collect()
}

fn late_halt(linted: &LintedNode) -> Option<Diagnostic> {
    let is_reactive = matches!(
        linted.node.node,
        Node::ReactiveSequence | Node::ReactiveFallback
    );
    (is_reactive && count(&linted.children, RUNNING) > 1).then(|| {
        let message =
            "a child that takes over here is called before the one that it interrupts is halted";
        Diagnostic::note(&linted.node.span, message)
    })
}

fn kept_position(linted: &LintedNode) -> Option<Diagnostic> {
    (linted.node.node == Node::SequenceWithMemory).then(|| {
        let message =
            "a `SequenceWithMemory` keeps its position through a halt; only a reset rewinds it";
        Diagnostic::note(&linted.node.span, message)
    })
}
