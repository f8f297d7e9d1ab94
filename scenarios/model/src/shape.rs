//! A tree as plain data.

use std::fmt;
use std::ops::Range;

use ticktree::{BuildError, Builder, Entry, Hooks, Node, NodeId, ScriptId};
use ticktree_codegen::Graph;
use ticktree_xml::Definition;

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

/// An outline, one node a line.
impl fmt::Display for Branch {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let indent = out.width().unwrap_or(0);
        write!(out, "{:indent$}{:?}", "", self.node)?;
        for (name, script) in hooks_by_name(self.hooks) {
            write!(out, " {name}={}", script.0)?;
        }
        writeln!(out)?;
        self.children
            .iter()
            .try_for_each(|child| write!(out, "{child:0$}", indent + 2))
    }
}

/// Each hook that is set, under the name of its attribute.
pub(crate) fn hooks_by_name(hooks: Hooks) -> impl Iterator<Item = (&'static str, ScriptId)> {
    let all = [
        ("_failureIf", hooks.failure_if),
        ("_successIf", hooks.success_if),
        ("_skipIf", hooks.skip_if),
        ("_while", hooks.run_while),
        ("_onSuccess", hooks.on_success),
        ("_onFailure", hooks.on_failure),
        ("_post", hooks.post),
        ("_onHalted", hooks.on_halted),
    ];
    all.into_iter()
        .filter_map(|(name, script)| Some((name, script?)))
}

/// A node of a [`Shape`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    /// The kind of node.
    pub node: Node,
    /// Its pre- and post-conditions.
    pub hooks: Hooks,
    /// The root has none.
    pub parent: Option<NodeId>,
    /// From left to right.
    pub children: Vec<NodeId>,
}

/// A tree's nodes in pre-order, so that a [`NodeId`] is an index and the root is 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shape {
    places: Vec<Place>,
}

impl Shape {
    /// The root's id.
    pub const ROOT: NodeId = NodeId(0);

    /// Every node, in pre-order.
    pub fn places(&self) -> &[Place] {
        &self.places
    }

    /// Every id, in pre-order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.places.len() as u16).map(NodeId)
    }

    /// The indices of a node and of everything below it.
    pub fn span(&self, id: NodeId) -> Range<usize> {
        let last = std::iter::successors(Some(id), |&id| self[id].children.last().copied()).last();
        id.index()..last.unwrap_or(id).index() + 1
    }

    /// A copy of a node and everything below it, with each node and its hooks as `change` gives them.
    pub fn branch(&self, id: NodeId, change: &impl Fn(NodeId, &Place) -> (Node, Hooks)) -> Branch {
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
        let mut storage = vec![Entry::EMPTY; self.places.len()];
        let mut builder = Builder::new(&mut storage);
        for place in &self.places {
            let id = builder.add(place.parent, place.node)?;
            builder.set_hooks(id, place.hooks)?;
        }
        builder.set_root(Self::ROOT)?;
        Graph::lower(&mut builder)
    }

    fn add(&mut self, branch: &Branch, parent: Option<NodeId>) -> NodeId {
        let id = NodeId(
            self.places
                .len()
                .try_into()
                .expect("a tree's ids fit 16 bits"),
        );
        let Branch { node, hooks, .. } = *branch;
        self.places.push(Place {
            node,
            hooks,
            parent,
            children: Vec::new(),
        });
        for child in &branch.children {
            let child = self.add(child, Some(id));
            self.places[id.index()].children.push(child);
        }
        id
    }
}

impl From<&Branch> for Shape {
    fn from(root: &Branch) -> Self {
        let mut shape = Self { places: Vec::new() };
        shape.add(root, None);
        shape
    }
}

impl From<&Definition> for Shape {
    fn from(definition: &Definition) -> Self {
        let places = definition.nodes().iter().map(|node| Place {
            node: node.node,
            hooks: node.hooks,
            parent: node.parent,
            children: node.children.clone(),
        });
        Self {
            places: places.collect(),
        }
    }
}

impl std::ops::Index<NodeId> for Shape {
    type Output = Place;

    #[inline]
    fn index(&self, id: NodeId) -> &Place {
        &self.places[usize::from(id.0)]
    }
}
