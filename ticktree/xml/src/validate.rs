//! The engine checks and lowers the tree, and its errors are told in the user's
//! terms.

use ticktree_codegen::Graph;
use ticktree_core::{BuildError, Node};

use crate::diagnostic::quoted;
use crate::expand::ExpandedTree;

use crate::text::Attribute;
use crate::{Diagnostic, Result, TreeNode, setting};

pub(crate) fn lower(tree: &ExpandedTree, stateful_actions: bool) -> Result<Graph> {
    let nodes: Vec<_> = tree
        .nodes
        .iter()
        .map(|it| (it.parent, it.node, it.hooks))
        .collect();
    Graph::from_nodes(&nodes, stateful_actions).map_err(|error| {
        let index = error.node().map_or(0, |node| node.index());
        let node = &tree.nodes[index];
        match error {
            BuildError::ChildCount { allowed, .. } => tree.parsed[index].wrong_child_count(allowed),
            BuildError::Threshold { threshold, .. } => {
                wrong_threshold(node, &tree.parsed[index].attributes, threshold)
            }
            _ => Diagnostic::error(&node.span, error.to_string()),
        }
    })
}

fn wrong_threshold(node: &TreeNode, attributes: &[Attribute], threshold: i32) -> Diagnostic {
    let holds_it = |found: &&Attribute| setting::real(&found.value) == Ok(threshold.into());
    let (span, name) = match attributes.iter().find(holds_it) {
        Some(found) => (&found.value.span, quoted(&found.name)),
        None => (&node.span, "threshold".to_owned()),
    };
    let children = node.children.len();
    let kind = quoted(&node.type_name);
    let noun = if children == 1 { "child" } else { "children" };
    let message =
        format!("a {name} of {threshold} does not fit: this {kind} has {children} {noun}");
    let all = if matches!(node.node, Node::ReactiveParallel { .. }) {
        ""
    } else {
        ", or -1 for all"
    };
    Diagnostic::error(span, message).help(format!("write a number from 1 to {children}{all}"))
}
