//! How large a tree may be. Past a limit, loading stops at once.

use crate::{Diagnostic, Span};

/// Nodes in a tree, after its subtrees are expanded.
pub const NODES: usize = 20_000;

/// Levels in a tree, after its subtrees are expanded. The top node is level 1.
pub const LEVELS: usize = 200;

/// Bytes in one file, and in the attributes of a tree after its subtrees are expanded.
pub const FILE_BYTES: usize = crate::diagnostic::MAX_FILE_BYTES;

/// Attributes on one element, and ports that `TreeNodesModel` gives one node.
pub const ATTRIBUTES_PER_ELEMENT: usize = 1_000;

/// Attributes in a tree, after its subtrees are expanded.
pub const ATTRIBUTES: usize = 300_000;

/// Files that are loaded together.
pub const FILES: usize = 2_000;

/// Bytes in all the files that are loaded together.
pub const TOTAL_BYTES: usize = 64 << 20;

/// Elements and attributes in all the files that are loaded together.
pub const TOTAL_PARTS: usize = 600_000;

/// Warnings that are kept for one tree. A last one says that there are more.
pub const WARNINGS: usize = 100;

pub(crate) fn too_deep(span: &Span) -> Diagnostic {
    let message = format!("the tree is deeper than the limit of {} levels", LEVELS);
    Diagnostic::error(span, message).help("a subtree's levels count where it is used")
}

pub(crate) fn too_many_nodes(span: &Span) -> Diagnostic {
    let message = format!("the tree is larger than the limit of {} nodes", NODES);
    Diagnostic::error(span, message).help("a subtree's nodes count once for each use")
}

pub(crate) fn too_many_attributes(span: &Span) -> Diagnostic {
    let (count, size) = (ATTRIBUTES, FILE_BYTES >> 20);
    let message = format!("the tree passes the limit of {count} attributes or {size} MB");
    Diagnostic::error(span, message).help("a subtree counts once for each use")
}
