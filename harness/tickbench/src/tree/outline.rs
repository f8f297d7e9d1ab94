//! The names behind the numbers that a board reports.

use std::collections::BTreeMap;

use tickbench_wire::Reply;
use ticktree::{LeafId, Node};
use ticktree_xml::Definition;

/// The names of a tree's nodes, leaves and values.
#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// By `NodeId`. Empty if the firmware does not name them.
    pub nodes: Vec<OutlineNode>,
    /// The values of the firmware's own context.
    pub context: Vec<String>,
    leaves: Vec<String>,
    leaves_by_name: BTreeMap<String, Vec<LeafId>>,
    root_entries: BTreeMap<u16, String>,
}

/// One node of an [`Outline`].
#[derive(Clone, Debug)]
pub struct OutlineNode {
    /// Its own name.
    pub name: String,
    /// The name of its kind, or a leaf's ID.
    pub type_name: String,
    /// `Action`, `Condition`, `SubTree` or the same as `type_name`. Empty if it is not known.
    pub kind: String,
    /// 0 for the root, and for every node of a tree whose shape is not known.
    pub depth: usize,
    /// Whether it is known to have no children.
    pub is_leaf: bool,
}

impl OutlineNode {
    /// Whether a scenario may call it this.
    pub fn is_called(&self, name: &str) -> bool {
        self.name == name || self.type_name == name
    }
}

impl Outline {
    pub(super) fn of(definition: &Definition) -> Self {
        let entries = definition
            .blackboard()
            .entries()
            .iter()
            .filter(|entry| entry.root && !entry.name.is_empty());
        let root_entries = entries
            .map(|entry| (entry.id.0, entry.name.clone()))
            .collect();
        let nodes = definition.nodes().iter().map(|node| OutlineNode {
            name: node.name.clone(),
            type_name: node.type_name.clone(),
            kind: match node.node {
                Node::Action(_) => "Action".into(),
                Node::Condition(_) => "Condition".into(),
                Node::SubTree => "SubTree".into(),
                _ => node.type_name.clone(),
            },
            depth: node.level - 1,
            is_leaf: node.children.is_empty(),
        });
        let mut outline = Self {
            nodes: nodes.collect(),
            root_entries,
            ..Self::default()
        };
        for leaf in definition.leaves() {
            outline.add_leaf(leaf.name.clone());
        }
        outline
    }

    /// From a board's answer to `Describe`. The shape and the entries come from `file`, the
    /// outline of the XML that the tree was built from.
    pub fn described(replies: Vec<Reply<String>>, file: Option<&Self>) -> Self {
        let (mut outline, mut node_names) = (Self::default(), Vec::new());
        for reply in replies {
            match reply {
                Reply::LeafName(name) => outline.add_leaf(name),
                Reply::NodeName(name) => node_names.push(name),
                Reply::Value { name, .. } => outline.context.push(name),
                _ => {}
            }
        }
        if let Some(file) = file {
            outline.nodes = file.nodes.clone();
            outline.root_entries = file.root_entries.clone();
        } else {
            let node = |name: String| OutlineNode {
                is_leaf: outline.leaves_by_name.contains_key(&name),
                type_name: name.clone(),
                kind: String::new(),
                depth: 0,
                name,
            };
            outline.nodes = node_names.into_iter().map(node).collect();
        }
        outline
    }

    fn add_leaf(&mut self, name: String) {
        let id = LeafId(self.leaves.len() as u16);
        self.leaves_by_name
            .entry(name.clone())
            .or_default()
            .push(id);
        self.leaves.push(name);
    }

    /// A leaf's name, or `?` if the firmware gave none.
    pub fn leaf_name(&self, leaf: LeafId) -> &str {
        self.leaves.get(leaf.index()).map_or("?", String::as_str)
    }

    /// Each name once.
    pub fn leaf_names(&self) -> impl Iterator<Item = &str> {
        self.leaves_by_name.keys().map(String::as_str)
    }

    /// Uses of one name are several leaves where their ports differ.
    pub fn leaves_named(&self, name: &str) -> &[LeafId] {
        self.leaves_by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The index of an entry of the root blackboard.
    pub fn entry(&self, name: &str) -> Option<u16> {
        let name = name.strip_prefix('@').unwrap_or(name);
        let mut entries = self.root_entries.iter();
        entries.find_map(|(&index, own)| (own == name).then_some(index))
    }

    /// The name of an entry, unless it belongs to a subtree.
    pub fn root_entry_name(&self, index: u16) -> Option<&str> {
        self.root_entries.get(&index).map(String::as_str)
    }

    /// The entries of the root blackboard.
    pub fn entry_names(&self) -> impl Iterator<Item = &str> {
        self.root_entries.values().map(String::as_str)
    }
}

/// The leaf that a node calls, if it calls one.
pub fn leaf_of(node: &Node) -> Option<LeafId> {
    match *node {
        Node::Action(leaf) | Node::Condition(leaf) => Some(leaf),
        _ => None,
    }
}
