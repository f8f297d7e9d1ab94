//! Collects a tree's nodes in storage that the caller supplies, and checks its structure.

use core::fmt;

use crate::{Arity, Entry, Hooks, Node, NodeId, Number, Status};

/// The most nodes in a tree.
pub const MAX_NODES: usize = 32_000;

/// The most levels in a tree. Building recurses once for each.
pub const MAX_DEPTH: u16 = 256;

/// Leaf ids lie below this.
pub(crate) const LEAF_ID_LIMIT: u16 = 1 << 15;

/// Why a tree cannot be built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[expect(missing_docs, reason = "each variant's text explains its fields")]
#[non_exhaustive]
pub enum BuildError {
    /// The storage, or [`MAX_NODES`], has room for only `capacity` nodes.
    Full { capacity: usize },
    /// The tree would have more than [`MAX_DEPTH`] levels below `parent`.
    TooDeep { parent: NodeId },
    /// No node has this id.
    UnknownNode { node: NodeId },
    /// No root was set.
    NoRoot,
    /// The root has a parent.
    RootHasParent { node: NodeId },
    /// This node has no parent and is not the root, so it would never run.
    Detached { node: NodeId },
    /// The node has `found` children, which its kind does not allow.
    ChildCount {
        node: NodeId,
        found: u16,
        allowed: Arity,
    },
    /// The node's threshold can never be met by its `children`.
    Threshold {
        node: NodeId,
        threshold: i32,
        children: u16,
    },
    /// The node would answer `Idle`, which no tick may do.
    IdleAnswer { node: NodeId },
    /// The node's leaf id is 32,768 or more.
    LeafIdTooLarge { node: NodeId },
    /// The tree's state needs more than 65,535 cells.
    TooMuchState,
    /// A table cannot bound the work of so many `TryCatch` nodes inside each other's catch.
    TooManyCalls,
    /// The table needs `needed` words, and has room for `available`.
    TableFull { needed: usize, available: usize },
}

impl BuildError {
    /// The node at fault, if one is.
    pub const fn node(&self) -> Option<NodeId> {
        match *self {
            Self::TooDeep { parent: node }
            | Self::RootHasParent { node }
            | Self::Detached { node }
            | Self::ChildCount { node, .. }
            | Self::Threshold { node, .. }
            | Self::LeafIdTooLarge { node }
            | Self::IdleAnswer { node } => Some(node),
            _ => None,
        }
    }
}

impl fmt::Display for BuildError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Full { capacity } => write!(f, "there is room for only {capacity} nodes"),
            Self::TooDeep { .. } => write!(f, "the tree has more than {MAX_DEPTH} levels"),
            Self::UnknownNode { node } => write!(f, "there is no node {}", node.0),
            Self::NoRoot => f.write_str("the tree has no root"),
            Self::RootHasParent { .. } => f.write_str("the root has a parent"),
            Self::Detached { .. } => f.write_str("this node has no parent and is not the root"),
            Self::ChildCount { found, allowed, .. } => {
                write!(f, "this node takes {allowed}, and has {found}")
            }
            Self::Threshold {
                threshold,
                children,
                ..
            } => write!(
                f,
                "a threshold of {threshold} does not fit {children} children"
            ),
            Self::IdleAnswer { .. } => f.write_str("a node cannot answer Idle"),
            Self::LeafIdTooLarge { .. } => write!(f, "a leaf id must be below {LEAF_ID_LIMIT}"),
            Self::TooMuchState => f.write_str("the tree keeps more than 128 KB of state"),
            Self::TooManyCalls => {
                f.write_str("`catch_on_halt` is nested too deeply in other catches")
            }
            Self::TableFull { needed, available } => {
                write!(
                    f,
                    "the table needs {needed} words, and has room for {available}"
                )
            }
        }
    }
}

impl core::error::Error for BuildError {}

impl fmt::Display for Arity {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.min, self.max) {
            (0, 0) => f.write_str("no children"),
            (1, 1) => f.write_str("one child"),
            (1, u16::MAX) => f.write_str("at least one child"),
            (min, u16::MAX) => write!(f, "at least {min} children"),
            (min, max) => write!(f, "{min} to {max} children"),
        }
    }
}

/// Builds a tree at run time, one node after another.
#[derive(Debug)]
pub struct Builder<'storage> {
    storage: &'storage mut [Entry],
    len: usize,
    root: Option<NodeId>,
    pub(crate) stateful_actions: bool,
}

impl<'storage> Builder<'storage> {
    /// A builder with room for one node in each entry.
    pub const fn new(storage: &'storage mut [Entry]) -> Self {
        Self {
            storage,
            len: 0,
            root: None,
            stateful_actions: false,
        }
    }

    /// Makes every finished action repeat its answer until it is reset, as a `StatefulActionNode`
    /// of BehaviorTree.CPP does. Otherwise one that finished in its first call is called again.
    pub const fn set_stateful_actions(&mut self, are_stateful: bool) {
        self.stateful_actions = are_stateful;
    }

    /// How many nodes have been added.
    pub const fn node_count(&self) -> u16 {
        self.len as u16
    }

    /// Adds a node as the last child of `parent`, or with no parent if it is to be the root.
    pub fn add(&mut self, parent: Option<NodeId>, node: Node) -> Result<NodeId, BuildError> {
        let capacity = self.storage.len().min(MAX_NODES);
        if self.len == capacity {
            return Err(BuildError::Full { capacity });
        }
        let id = NodeId(self.node_count());
        let mut entry = Entry {
            node,
            depth: 1,
            ..Entry::EMPTY
        };
        if let Some(parent) = parent {
            let above = self.entry(parent)?;
            if above.depth == MAX_DEPTH {
                return Err(BuildError::TooDeep { parent });
            }
            above.children += 1;
            entry.depth = above.depth + 1;
            entry.previous = above.last_child.replace(id);
        }
        self.storage[self.len] = entry;
        self.len += 1;
        Ok(id)
    }

    /// Gives a node its pre- and post-conditions.
    pub fn set_hooks(&mut self, node: NodeId, hooks: Hooks) -> Result<(), BuildError> {
        self.entry(node)?.hooks = hooks;
        Ok(())
    }

    /// Says which node is ticked first.
    pub fn set_root(&mut self, node: NodeId) -> Result<(), BuildError> {
        if self.entry(node)?.depth != 1 {
            return Err(BuildError::RootHasParent { node });
        }
        self.root = Some(node);
        Ok(())
    }

    /// Checks that the nodes form one tree that can run, and returns its root.
    pub fn check(&self) -> Result<NodeId, BuildError> {
        let root = self.root.ok_or(BuildError::NoRoot)?;
        for (node, entry) in (0..).map(NodeId).zip(&self.storage[..self.len]) {
            if entry.depth == 1 && node != root {
                return Err(BuildError::Detached { node });
            }
            check_node(node, entry)?;
        }
        Ok(root)
    }

    pub(crate) fn entries(&mut self) -> &mut [Entry] {
        &mut self.storage[..self.len]
    }

    fn entry(&mut self, node: NodeId) -> Result<&mut Entry, BuildError> {
        self.entries()
            .get_mut(node.index())
            .ok_or(BuildError::UnknownNode { node })
    }
}

fn check_node(node: NodeId, entry: &Entry) -> Result<(), BuildError> {
    let (children, allowed) = (entry.children, entry.node.arity());
    if !(allowed.min..=allowed.max).contains(&children) {
        return Err(BuildError::ChildCount {
            node,
            found: children,
            allowed,
        });
    }
    let within = |number: Number, least: i32| match number {
        Number::Fixed(threshold) if !(least..=children.into()).contains(&threshold) => {
            Err(BuildError::Threshold {
                node,
                threshold,
                children,
            })
        }
        _ => Ok(()),
    };
    match entry.node {
        Node::Action(leaf) | Node::Condition(leaf) if leaf.0 >= LEAF_ID_LIMIT => {
            Err(BuildError::LeafIdTooLarge { node })
        }
        Node::ReactiveParallel { threshold } => within(Number::Fixed(threshold.into()), 1),
        Node::Parallel {
            success_count,
            failure_count,
        } => within(success_count, i32::MIN).and(within(failure_count, i32::MIN)),
        Node::ParallelAll { max_failures } => within(max_failures, i32::MIN),
        kind if kind.answer_without_child() == Some(Status::Idle) => {
            Err(BuildError::IdleAnswer { node })
        }
        _ => Ok(()),
    }
}
