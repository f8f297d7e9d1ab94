//! How large a tree may be. Past a limit, loading stops at once.

/// Nodes in a tree, after its subtrees are expanded.
pub const NODES: usize = 20_000;

/// Levels in a tree, after its subtrees are expanded. The top node is level 1.
pub const LEVELS: usize = 200;

/// Bytes in one file, and in the attributes of a tree after its subtrees are expanded.
pub const FILE_BYTES: usize = 16 << 20;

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
