//! The fifth stage: each use of a subtree gets nodes of its own.

use std::collections::HashMap;
use std::rc::Rc;

use ticktree::{ControlId, Hooks, LeafId, Node, NodeId};

use crate::element::{Text, value_of};
use crate::item::{Item, Role};
use crate::normalise::UserNode;
use crate::survey::Surveyed;
use crate::{CustomControl, Leaf, LeafKind, Port, Result, Supply, TreeNode};

/// A tree whose structure has not been checked.
#[derive(Default)]
pub(crate) struct Expanded<'a> {
    pub nodes: Vec<TreeNode>,
    /// What each node was made from.
    pub items: Vec<&'a Item>,
    pub leaves: Vec<Leaf>,
    pub controls: Vec<CustomControl>,
}

pub(crate) fn expand<'a>(
    surveyed: &'a Surveyed,
    user_nodes: &'a HashMap<String, UserNode>,
) -> Result<Expanded<'a>> {
    let mut expander = Expander {
        tree: Expanded::default(),
        user_nodes,
        subtrees: surveyed.subtrees.iter(),
        leaf_ids: HashMap::new(),
    };
    expander.node(&surveyed.top, None)?;
    Ok(expander.tree)
}

/// The attributes of a built-in node, each of which is present.
pub(crate) struct Settings<'a> {
    item: &'a Item,
}

impl<'a> Settings<'a> {
    pub fn get(&self, name: &str) -> &'a Text {
        value_of(&self.item.attributes, name).expect("normalising fills in every attribute")
    }
}

struct Expander<'a> {
    tree: Expanded<'a>,
    user_nodes: &'a HashMap<String, UserNode<'a>>,
    subtrees: std::slice::Iter<'a, Rc<Item>>,
    leaf_ids: HashMap<(&'a str, Vec<(String, String)>), LeafId>,
}

impl<'a> Expander<'a> {
    fn node(&mut self, item: &'a Item, parent: Option<NodeId>) -> Result<()> {
        let id = NodeId(self.tree.nodes.len() as u16);
        let node = self.kind(item, id)?;
        let attributes = item.attributes.iter().chain(&item.hooks);
        self.tree.items.push(item);
        let nodes = &mut self.tree.nodes;
        nodes.push(TreeNode {
            node,
            hooks: Hooks::NONE,
            name: item.name.as_ref().unwrap_or(&item.type_name).to_string(),
            type_name: item.type_name.to_string(),
            attributes: attributes
                .map(|given| (given.name.to_string(), given.value.to_string()))
                .collect(),
            parent,
            children: Vec::with_capacity(item.children.len()),
            level: parent.map_or(1, |parent| nodes[parent.index()].level + 1),
            place: item.type_name.place.clone(),
        });
        if let Some(parent) = parent {
            nodes[parent.index()].children.push(id);
        }
        if let Role::SubTree = item.role {
            let top = self
                .subtrees
                .next()
                .expect("the survey found every subtree");
            return self.node(top, Some(id));
        }
        item.children
            .iter()
            .try_for_each(|child| self.node(child, Some(id)))
    }

    fn kind(&mut self, item: &'a Item, id: NodeId) -> Result<Node> {
        Ok(match item.role {
            Role::Builtin(builtin) => (builtin.read)(&mut Settings { item })?,
            Role::SubTree => Node::SubTree,
            Role::Leaf => self.leaf(item),
            Role::Custom => self.control(item, id, Supply::Missing),
            Role::Shipped(kind) => {
                let setting = item
                    .attributes
                    .first()
                    .map_or(&item.type_name, |only| &only.value);
                self.control(item, id, Supply::Shipped(kind.read(setting)?))
            }
        })
    }

    fn leaf(&mut self, item: &'a Item) -> Node {
        let kind = self.user_nodes[&*item.type_name].leaf_kind();
        let ports = self.ports(item);
        let key = ports
            .iter()
            .map(|port| (port.name.clone(), port.value.clone()))
            .collect();
        let leaves = &mut self.tree.leaves;
        let id = *self
            .leaf_ids
            .entry((&item.type_name, key))
            .or_insert_with(|| {
                leaves.push(Leaf {
                    name: item.type_name.to_string(),
                    kind,
                    ports,
                    place: item.type_name.place.clone(),
                });
                LeafId(leaves.len() as u16 - 1)
            });
        match kind {
            LeafKind::Action => Node::Action(id),
            LeafKind::Condition => Node::Condition(id),
        }
    }

    fn control(&mut self, item: &Item, node: NodeId, supply: Supply) -> Node {
        let control = CustomControl {
            name: item.type_name.to_string(),
            node,
            ports: self.ports(item),
            supply,
        };
        self.tree.controls.push(control);
        Node::Custom(ControlId(self.tree.controls.len() as u16 - 1))
    }

    fn ports(&self, item: &Item) -> Vec<Port> {
        let declaration = self
            .user_nodes
            .get(&*item.type_name)
            .and_then(|known| known.declaration);
        let ports = item.attributes.iter().map(|attribute| {
            let declared = declaration.and_then(|found| found.port(&attribute.name));
            let text = |text: &Option<Text>| text.as_deref().map(str::to_owned);
            Port {
                name: attribute.name.to_string(),
                value: attribute.value.to_string(),
                direction: declared.map(|port| port.direction),
                type_name: declared.and_then(|port| text(&port.type_name)),
                default: declared.and_then(|port| text(&port.default)),
                place: attribute.value.place.clone(),
            }
        });
        let mut ports: Vec<_> = ports.collect();
        ports.sort_by(|left, right| left.name.cmp(&right.name));
        ports
    }
}
