//! A tree on the host, with its subtrees expanded.

use std::path::{Path, PathBuf};

use crate::blackboard::{Port, Program};
use ticktree_codegen::Graph;
use ticktree_core::{Hooks, LeafId, Node, NodeId};

use crate::outcomes::NodeBehaviour;
use crate::warnings::Warnings;
use crate::{CustomControl, Diagnostic, Span};

/// A valid tree: every node has the children and settings that its kind needs.
#[derive(Clone)]
pub struct Definition {
    pub(crate) id: String,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) nodes: Vec<TreeNode>,
    pub(crate) leaves: Vec<BoundLeaf>,
    pub(crate) controls: Vec<CustomControl>,
    pub(crate) graph: Graph,
    pub(crate) undecided_wrap: Option<Span>,
    pub(crate) stateful_actions: bool,
    pub(crate) blackboard: Program,
    /// By `NodeId`, what each node may do.
    pub(crate) behaviours: Vec<NodeBehaviour>,
    pub(crate) substituted: Vec<(String, String)>,
    pub(crate) unused_trees: Vec<String>,
    pub(crate) warnings: Warnings,
}

/// One node of a [`Definition`].
#[derive(Clone, Debug)]
pub struct TreeNode {
    /// Its kind and settings.
    pub node: Node,
    /// Its pre- and post-conditions.
    pub hooks: Hooks,
    /// Its `name` attribute, or else its `type_name`.
    pub name: String,
    /// The name of its kind, such as `Sequence`, or the ID of a leaf or a subtree.
    pub type_name: String,
    /// Its settings, ports and scripts, as version 4 spells them and with defaults filled in.
    pub attributes: Vec<(String, String)>,
    /// `None` for the root.
    pub parent: Option<NodeId>,
    /// From left to right.
    pub children: Vec<NodeId>,
    /// Its level. The root's is 1.
    pub level: usize,
    /// Where it is written. The uses of a subtree share their places.
    pub span: Span,
}

/// Whether a leaf may answer Running.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum LeafKind {
    /// It may, and it can be halted.
    Action,
    /// It may not.
    Condition,
}

/// One of the user's actions or conditions, bound to its ports.
///
/// Uses of one name are one leaf unless their ports differ. All leaves of a name have one kind.
#[derive(Clone, Debug)]
pub struct BoundLeaf {
    /// Its ID in the file.
    pub name: String,
    /// Action or condition.
    pub kind: LeafKind,
    /// Those that are given or have a default, by name.
    pub ports: Vec<Port>,
    /// Its first use.
    pub span: Span,
}

impl Definition {
    /// The root is always the first node.
    pub const ROOT: NodeId = NodeId(0);

    /// The tree's `ID`.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The file that was named in order to load it.
    pub fn path(&self) -> &Path {
        &self.files[0]
    }

    /// Every file that it was read from, includes too.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// The nodes in pre-order, indexed by [`NodeId`].
    pub fn nodes(&self) -> &[TreeNode] {
        &self.nodes
    }

    /// One node.
    pub fn node(&self, id: NodeId) -> &TreeNode {
        &self.nodes[id.index()]
    }

    /// The leaves in the order of their first use, indexed by [`LeafId`].
    pub fn leaves(&self) -> &[BoundLeaf] {
        &self.leaves
    }

    /// One leaf.
    pub fn leaf(&self, id: LeafId) -> &BoundLeaf {
        &self.leaves[id.index()]
    }

    /// The uses of control nodes that are not built in, indexed by [`ticktree_core::ControlId`].
    pub fn controls(&self) -> &[CustomControl] {
        &self.controls
    }

    /// The first use of each control node that the firmware must supply.
    pub fn missing_controls(&self) -> Vec<&CustomControl> {
        let mut seen = std::collections::HashSet::new();
        self.controls
            .iter()
            .filter(|control| seen.insert(&control.name))
            .collect()
    }

    /// Fails, naming them, if there are control nodes that the firmware must supply.
    pub fn require_controls(&self) -> Result<(), Diagnostic> {
        let missing = self.missing_controls();
        let Some(first) = missing.first() else {
            return Ok(());
        };
        let names = crate::diagnostic::listed(missing.iter().map(|control| &control.name));
        let node = self.node(first.node);
        let ours = if node.children.len() == 1 {
            "ForceSuccess"
        } else {
            "Sequence"
        };
        let theirs = crate::printable(&first.name);
        let message = format!("the tree uses control nodes that we do not have: {names}");
        let hint = crate::diagnostic::nearest(
            &first.name,
            crate::builtin::names().filter(|name| crate::builtin::find(name).is_some()),
        )
        .map_or(String::new(), |meant| {
            format!("did you mean `{meant}`? If not, ")
        });
        Err(Diagnostic::error(&node.span, message).help(format!(
            "{hint}implement `ticktree::Control` in your firmware, or name a stand-in: `--as {theirs}={ours}`"
        )))
    }

    /// Refuses a tree with a `RoundRobin` that may or may not be meant to wrap round. Call it before
    /// a verdict or firmware depends on the tree.
    pub fn require_wrap_choice(&self) -> Result<(), Diagnostic> {
        let message = "releases of Nav2 differ in whether this `RoundRobin` wraps round";
        match &self.undecided_wrap {
            Some(span) => {
                Err(Diagnostic::error(span, message).help(crate::control::HOW_TO_CHOOSE_WRAP))
            }
            None => Ok(()),
        }
    }

    /// Each use of one of Nav2's four control nodes.
    pub fn nav2_nodes(&self) -> impl Iterator<Item = &TreeNode> {
        use Node::{PipelineSequence, RateController, RecoveryNode, RoundRobin};
        self.nodes.iter().filter(|it| {
            matches!(
                it.node,
                PipelineSequence | RecoveryNode { .. } | RoundRobin { .. } | RateController { .. }
            )
        })
    }

    /// Whether it was loaded with [`Options::stateful_actions`](crate::Options::stateful_actions).
    pub fn has_stateful_actions(&self) -> bool {
        self.stateful_actions
    }

    /// The tree lowered by the engine, from which both forms are made.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Its entries and scripts, compiled.
    pub fn blackboard(&self) -> &Program {
        &self.blackboard
    }

    /// The substitutions that were made, as (theirs, ours).
    pub fn substituted(&self) -> &[(String, String)] {
        &self.substituted
    }

    /// The IDs of the trees in its own file that it does not use.
    pub fn unused_trees(&self) -> &[String] {
        &self.unused_trees
    }

    /// How many levels it has.
    pub fn depth(&self) -> usize {
        self.nodes.iter().map(|node| node.level).max().unwrap_or(0)
    }

    /// What is legal in it but may not be meant.
    pub fn warnings(&self) -> &[Diagnostic] {
        self.warnings.as_slice()
    }
}
