//! Warns wherever BehaviorTree.CPP 4.10 could do something else with a tree than Ticktree does.
//!
//! Each case is a slip of that library which no user would want on a chip. `docs/nodes.md` and
//! `docs/blackboard.md` list them.

use std::collections::HashMap;

use ticktree_core::{Node, NodeId, Number};

use crate::diagnostic::quoted;
use crate::outcomes::{RUNNING, SKIPPED};
use crate::{Definition, Diagnostic, TreeNode};

pub(crate) fn find(tree: &Definition) -> impl Iterator<Item = Diagnostic> {
    let restarts = tree
        .nodes()
        .iter()
        .flat_map(|node| stale_children(tree, node));
    emptied_entries(tree)
        .chain(falling_counts(tree))
        .chain(restarts)
}

fn emptied_entries(tree: &Definition) -> impl Iterator<Item = Diagnostic> {
    let program = tree.blackboard();
    let spans = program
        .emptying_sets
        .iter()
        .filter_map(|&it| program.span(it));
    spans.map(|span| {
        let message = "this `SetBlackboard` works on what a script made, and BehaviorTree.CPP 4.10 then leaves the entry empty";
        Diagnostic::warning(span, message).help("here it is written; to get that in both, use a `Script`")
    })
}

/// A count can fall under a running child if a leaf writes it, or if several scripts do.
fn falling_counts(tree: &Definition) -> impl Iterator<Item = Diagnostic> {
    let program = tree.blackboard();
    let mut writers = HashMap::new();
    for entry in program.footprints().into_iter().flat_map(|it| it.writes) {
        *writers.entry(entry).or_insert(0) += 1;
    }
    tree.nodes().iter().filter_map(move |node| {
        let (Node::Repeat { num_cycles: Number::Script(count) }
        | Node::RetryUntilSuccessful { num_attempts: Number::Script(count) }) = node.node
        else {
            return None;
        };
        let entry = &program.entries()[program.reads(count).first()?.index()];
        let own = usize::from(entry.starts_set);
        let varies = entry.leaf_writes || writers.get(&entry.id).is_some_and(|it| it + own > 1);
        (varies && tree.behaviours[node.children[0].index()].may(RUNNING)).then(|| {
            let name = quoted(&entry.name);
            let message = format!("if {name} falls to the rounds already made, this halts its running child, and BehaviorTree.CPP does not");
            Diagnostic::warning(&node.span, message).help("to get the same in both, copy the count before the loop starts")
        })
    })
}

/// The children that `node` ticks again without a reset, and that would keep something there.
fn stale_children<'a>(
    tree: &'a Definition,
    node: &'a TreeNode,
) -> impl Iterator<Item = Diagnostic> {
    let asked_again = match (node.node, &node.children[..]) {
        (Node::WhileDoElse, all) | (Node::IfThenElse, all @ [_, _]) => &all[..1],
        (Node::PipelineSequence | Node::RoundRobin { wrap_around: true }, all) => all,
        _ => &[],
    };
    asked_again.iter().map(|&child| tree.node(child)).filter_map(|child| {
        let may_skip = |id: &NodeId| tree.behaviours[id.index()].may(SKIPPED);
        let kept = match child.node {
            Node::Loop { .. } => "what is left of its queue",
            Node::Sequence | Node::Fallback | Node::AsyncSequence | Node::AsyncFallback | Node::SequenceWithMemory
                if child.children.iter().any(may_skip) => "its count of skipped children",
            _ => return None,
        };
        let name = quoted(&child.type_name);
        let message = format!("this {name} starts afresh each time that it is asked again, and in BehaviorTree.CPP it keeps {kept}");
        Some(Diagnostic::warning(&child.span, message).help("to get the same in both, put it in a `SubTree`"))
    })
}
