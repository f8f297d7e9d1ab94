//! A tree as plain data, with no names and no XML.
//!
//! It comes in two layouts. A [`Branch`] owns its children, so it is easy to grow, cut and graft: the
//! random generator, the shrinker and tests build those. A [`ModelTree`] is flat and indexed by
//! [`NodeId`], which is what the model runs. One is made from a branch or from a loaded file.

use std::fmt;
use std::ops::Range;

use ticktree::{BuildError, Hooks, LeafId, Node, NodeId, ScriptId};
use ticktree_codegen::Graph;
use ticktree_xml::Definition;

use crate::role::{ScriptRole, hooks_in_use, own_scripts};

/// A node with everything below it. Tests and generators build trees from these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Branch {
    /// The kind of node.
    pub node: Node,
    /// Its pre- and post-conditions.
    pub hooks: Hooks,
    /// Its children, from left to right.
    pub children: Vec<Branch>,
}

impl Branch {
    /// A node with no hooks.
    pub fn new(node: Node, children: impl Into<Vec<Self>>) -> Self {
        Self {
            node,
            hooks: Hooks::NONE,
            children: children.into(),
        }
    }

    /// How many nodes it has, itself included.
    pub fn size(&self) -> usize {
        1 + self.children.iter().map(Self::size).sum::<usize>()
    }
}

/// One node a line, indented by its depth.
impl fmt::Display for Branch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let indent = out.width().unwrap_or(0);
        write!(out, "{:indent$}{:?}", "", self.node)?;
        for (name, _, script) in hooks_in_use(self.hooks) {
            write!(out, " {name}={}", script.0)?;
        }
        writeln!(out)?;
        self.children
            .iter()
            .try_for_each(|child| write!(out, "{child:0$}", indent + 2))
    }
}

/// The leaf that a node calls, if it calls one.
pub fn leaf_of(node: Node) -> Option<LeafId> {
    match node {
        Node::Action(leaf) | Node::Condition(leaf) => Some(leaf),
        _ => None,
    }
}

/// A node of a [`ModelTree`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelNode {
    /// The kind of node.
    pub node: Node,
    /// Its pre- and post-conditions.
    pub hooks: Hooks,
    /// The root has none.
    pub parent: Option<NodeId>,
    /// From left to right.
    pub children: Vec<NodeId>,
}

impl ModelNode {
    /// Every script that the node carries: its own first, and then its hooks.
    pub fn scripts(&self) -> Vec<(ScriptId, ScriptRole)> {
        let hooks = hooks_in_use(self.hooks).map(|(_, role, script)| (script, role));
        let own = own_scripts(self.node, self.children.len() as i32);
        let inputs = self.hooks.inputs.map(|script| (script, ScriptRole::Effect));
        own.into_iter()
            .flatten()
            .chain(inputs)
            .chain(hooks)
            .collect()
    }
}

/// A tree's nodes in pre-order, so that a [`NodeId`] is an index and the root is 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModelTree {
    nodes: Vec<ModelNode>,
    /// See [`ticktree::Builder::set_stateful_actions`].
    pub(crate) stateful_actions: bool,
}

impl ModelTree {
    /// The root's id.
    pub const ROOT: NodeId = NodeId(0);

    /// A loaded tree in which each leaf has the id of its node. Several nodes can share one leaf, and
    /// this way a call says which of them made it.
    pub fn numbered_by_node(definition: &Definition) -> Self {
        Self::from(definition).with_leaf_ids(|node| LeafId(node.0))
    }

    /// The same tree with a new id for the leaf of each node that has one, asked for in pre-order.
    pub fn with_leaf_ids(mut self, mut id_of: impl FnMut(NodeId) -> LeafId) -> Self {
        for (id, model_node) in self.ids().zip(&mut self.nodes) {
            if let Node::Action(leaf) | Node::Condition(leaf) = &mut model_node.node {
                *leaf = id_of(id);
            }
        }
        self
    }

    /// Every node, in pre-order.
    pub fn nodes(&self) -> &[ModelNode] {
        &self.nodes
    }

    /// Every id, in pre-order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u16).map(NodeId)
    }

    /// The indices of a node and of everything below it.
    pub fn span(&self, id: NodeId) -> Range<usize> {
        let last = std::iter::successors(Some(id), |&id| self[id].children.last().copied()).last();
        id.index()..last.unwrap_or(id).index() + 1
    }

    /// A copy of a node and everything below it, with each node and its hooks as `change` gives them.
    pub fn branch(
        &self,
        id: NodeId,
        change: &impl Fn(NodeId, &ModelNode) -> (Node, Hooks),
    ) -> Branch {
        let (node, hooks) = change(id, &self[id]);
        let children = self[id].children.iter();
        Branch {
            node,
            hooks,
            children: children.map(|&child| self.branch(child, change)).collect(),
        }
    }

    /// The tree as the engine lowers it.
    pub fn graph(&self) -> Result<Graph, BuildError> {
        let nodes = self.nodes.iter().map(|it| (it.parent, it.node, it.hooks));
        Graph::from_nodes(&Vec::from_iter(nodes), self.stateful_actions)
    }

    fn add(&mut self, branch: &Branch, parent: Option<NodeId>) -> NodeId {
        let id = NodeId(u16::try_from(self.nodes.len()).expect("a tree's ids fit 16 bits"));
        let Branch { node, hooks, .. } = *branch;
        self.nodes.push(ModelNode {
            node,
            hooks,
            parent,
            children: Vec::new(),
        });
        for child in &branch.children {
            let child = self.add(child, Some(id));
            self.nodes[id.index()].children.push(child);
        }
        id
    }
}

impl From<&Branch> for ModelTree {
    fn from(root: &Branch) -> Self {
        let mut model_tree = Self {
            nodes: Vec::new(),
            stateful_actions: false,
        };
        model_tree.add(root, None);
        model_tree
    }
}

impl From<&Definition> for ModelTree {
    fn from(definition: &Definition) -> Self {
        let nodes = definition.nodes().iter().map(|node| ModelNode {
            node: node.node,
            hooks: node.hooks,
            parent: node.parent,
            children: node.children.clone(),
        });
        Self {
            nodes: nodes.collect(),
            stateful_actions: definition.has_stateful_actions(),
        }
    }
}

impl std::ops::Index<NodeId> for ModelTree {
    type Output = ModelNode;

    #[inline]
    fn index(&self, id: NodeId) -> &ModelNode {
        &self.nodes[usize::from(id.0)]
    }
}
