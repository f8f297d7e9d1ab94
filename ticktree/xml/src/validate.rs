//! The sixth stage: the engine checks and lowers the tree, and its errors are told in the user's
//! terms.

use ticktree_codegen::Graph;
use ticktree_core::{Arity, BuildError, Builder, Entry, Node};

use crate::diagnostic::quoted;
use crate::expand::Expanded;
use crate::item::Item;
use crate::text::Attribute;
use crate::{Diagnostic, Result, Supply, TreeNode, setting};

pub(crate) fn lower(tree: &Expanded) -> Result<Graph> {
    for control in &tree.controls {
        let node = tree.items[control.node.index()];
        if let Supply::Shipped(shipped) = &control.supply
            && let arity = shipped.arity()
            && !(arity.min.into()..=arity.max.into()).contains(&node.children.len())
        {
            return Err(wrong_child_count(node, arity));
        }
    }
    build(&tree.nodes).map_err(|error| {
        let index = error.node().map_or(0, |node| node.index());
        let node = &tree.nodes[index];
        match error {
            BuildError::ChildCount { allowed, .. } => wrong_child_count(tree.items[index], allowed),
            BuildError::Threshold { threshold, .. } => {
                wrong_threshold(node, &tree.items[index].attributes, threshold)
            }
            _ => Diagnostic::error(&node.place, error.to_string()),
        }
    })
}

fn build(nodes: &[TreeNode]) -> Result<Graph, BuildError> {
    let mut storage = vec![Entry::EMPTY; nodes.len()];
    let mut builder = Builder::new(&mut storage);
    for node in nodes {
        let id = builder.add(node.parent, node.node)?;
        builder.set_hooks(id, node.hooks)?;
    }
    builder.set_root(crate::Definition::ROOT)?;
    Graph::lower(&mut builder)
}

pub(crate) fn wrong_child_count(node: &Item, arity: Arity) -> Diagnostic {
    let takes = match (arity.min, arity.max) {
        (0, 0) => "no child".to_owned(),
        (1, 1) => "exactly one child".to_owned(),
        (min, max) if min == max => format!("exactly {min} children"),
        (min, max) if min + 1 == max => format!("{min} or {max} children"),
        _ => arity.to_string(),
    };
    let (name, count) = (&*node.type_name, node.children.len());
    let help = if arity.max == 0 {
        "end its tag with `/>`, and put it in a `<Sequence>` with the others".to_owned()
    } else if count < arity.min.into() {
        format!("put its children between `<{name}>` and `</{name}>`")
    } else {
        "put the nodes that belong together in a `<Sequence>`".to_owned()
    };
    let message = format!("{} takes {takes}, but has {count}", quoted(name));
    Diagnostic::error(&node.type_name.place, message).help(help)
}

fn wrong_threshold(node: &TreeNode, attributes: &[Attribute], threshold: i32) -> Diagnostic {
    let holds_it = |found: &&Attribute| setting::real(&found.value) == Ok(threshold.into());
    let (place, name) = match attributes.iter().find(holds_it) {
        Some(found) => (&found.value.place, quoted(&found.name)),
        None => (&node.place, "threshold".to_owned()),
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
    Diagnostic::error(place, message).help(format!("write a number from 1 to {children}{all}"))
}
