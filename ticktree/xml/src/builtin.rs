//! Looks up the names of a tree file in the engine's table of nodes.

use ticktree_core::node_table::{NODE_KINDS, NodeForm, NodeKind};

use crate::text::start_tag;

/// The nodes that we have: those that are built in, and Nav2's. A `SubTree` is not among them,
/// because in a file it is a reference to another tree.
fn all() -> impl Iterator<Item = &'static NodeKind> {
    NODE_KINDS.iter().filter(|kind| kind.name != "SubTree")
}

pub(crate) fn names<'a>() -> impl Iterator<Item = &'a str> {
    all().map(|kind| kind.name)
}

pub(crate) fn find_ours(name: &str) -> Option<&'static NodeKind> {
    all().find(|kind| kind.name == name)
}

/// A built-in node. Nav2's nodes differ in that a user's own node of the same name comes first.
pub(crate) fn find(name: &str) -> Option<&'static NodeKind> {
    find_ours(name).filter(|kind| kind.form != NodeForm::Nav2)
}

/// Whether BehaviorTree.CPP lacks this built-in node, so that a user may have one of the same name.
pub(crate) fn is_our_addition(name: &str) -> bool {
    matches!(name, "ReactiveParallel" | "RepeatPerTick")
}

/// The start tag of a node with all its attributes, to show the accepted form.
pub(crate) fn example(kind: &NodeKind) -> String {
    start_tag(
        kind.name,
        kind.settings.iter().map(|it| (it.name, it.value)),
    ) + ">"
}
