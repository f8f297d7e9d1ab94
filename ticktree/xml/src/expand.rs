//! The fifth stage: each use of a subtree gets nodes and a blackboard scope of its own.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;
use ticktree_core::node_table::NodeForm;

use crate::blackboard::{Builder, Outside, Scope};
use ticktree_core::{ControlId, Hooks, LeafId, Node, NodeId};

use crate::item::{AUTOREMAP, CONDITIONS, HOOKS, Item, Role, SHARED_BLACKBOARD};
use crate::normalise::UserNode;
use crate::scripting::builtin_node;
use crate::survey::Surveyed;
use crate::text::value_of;
use crate::{CustomControl, Leaf, LeafKind, Port, Result, Shipped, Supply, TreeNode};

/// A tree whose structure has not been checked, and whose scripts have not been compiled.
#[derive(Default)]
pub(crate) struct Expanded<'a> {
    pub nodes: Vec<TreeNode>,
    /// What each node was made from.
    pub items: Vec<&'a Item>,
    pub leaves: Vec<Leaf>,
    pub controls: Vec<CustomControl>,
    pub scripts: Builder,
}

pub(crate) fn expand<'a>(
    surveyed: &'a Surveyed,
    user_nodes: &'a HashMap<String, UserNode>,
    outside: &Outside,
) -> Result<Expanded<'a>> {
    let mut expander = Expander {
        tree: Expanded {
            scripts: Builder::new(outside),
            ..Expanded::default()
        },
        user_nodes,
        subtrees: surveyed.subtrees.iter(),
        leaf_ids: HashMap::new(),
    };
    expander.node(&surveyed.top, None, Scope::ROOT)?;
    Ok(expander.tree)
}

struct Expander<'a> {
    tree: Expanded<'a>,
    user_nodes: &'a HashMap<String, UserNode<'a>>,
    subtrees: std::slice::Iter<'a, Rc<Item>>,
    leaf_ids: HashMap<(&'a str, Vec<Port>), LeafId>,
}

impl<'a> Expander<'a> {
    /// Meets scripts in the order in which they run, as an entry's first write gives its type.
    fn node(&mut self, item: &'a Item, parent: Option<NodeId>, scope: Scope) -> Result<()> {
        let id = NodeId(self.tree.nodes.len() as u16);
        let mut hooks = Hooks::NONE;
        self.hooks(item, scope, 0..CONDITIONS, &mut hooks)?;
        let node = self.kind(item, id, scope)?;
        self.add(item, node, parent);
        if let Role::SubTree = item.role {
            let top = self
                .subtrees
                .next()
                .expect("the survey found every subtree");
            let inner = self.scope_of_subtree(item, scope)?;
            self.node(top, Some(id), inner)?;
        }
        for child in &item.children {
            self.node(child, Some(id), scope)?;
        }
        self.hooks(item, scope, CONDITIONS..HOOKS.len(), &mut hooks)?;
        self.tree.nodes[id.index()].hooks = hooks;
        Ok(())
    }

    fn add(&mut self, item: &'a Item, node: Node, parent: Option<NodeId>) {
        let attributes = item.attributes.iter().chain(&item.hooks);
        let nodes = &mut self.tree.nodes;
        let id = NodeId(nodes.len() as u16);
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
        self.tree.items.push(item);
    }

    fn hooks(
        &mut self,
        item: &'a Item,
        scope: Scope,
        which: Range<usize>,
        hooks: &mut Hooks,
    ) -> Result<()> {
        for position in which {
            let (name, field) = HOOKS[position];
            if let Some(code) = value_of(&item.hooks, name) {
                let script = if position < CONDITIONS {
                    self.tree.scripts.test(scope, code)
                } else {
                    self.tree.scripts.effect(scope, code)
                };
                *field(hooks) = Some(script?);
            }
        }
        Ok(())
    }

    fn scope_of_subtree(&mut self, item: &'a Item, outer: Scope) -> Result<Scope> {
        if item.flag(SHARED_BLACKBOARD)? {
            return Ok(outer);
        }
        let autoremap = item.flag(AUTOREMAP)?;
        self.tree
            .scripts
            .subtree(outer, autoremap, item.subtree_ports())
    }

    fn kind(&mut self, item: &'a Item, id: NodeId, scope: Scope) -> Result<Node> {
        let supply = match item.role {
            Role::SubTree => return Ok(Node::SubTree),
            Role::Leaf => return self.leaf(item, scope),
            Role::Custom => Supply::Missing,
            Role::Ours(kind) => {
                if let Some(node) = builtin_node(kind, item, scope, &mut self.tree.scripts)? {
                    return Ok(node);
                }
                let setting = item
                    .attributes
                    .first()
                    .map_or(&item.type_name, |only| &only.value);
                let shipped = Shipped::read(kind, setting)?;
                if let NodeForm::Nav2(arity) = kind.form {
                    item.check_child_count(arity)?;
                }
                Supply::Shipped(shipped)
            }
        };
        let control = CustomControl {
            name: item.type_name.to_string(),
            node: id,
            ports: self.ports(item, scope)?,
            supply,
        };
        self.tree.controls.push(control);
        Ok(Node::Custom(ControlId(self.tree.controls.len() as u16 - 1)))
    }

    fn leaf(&mut self, item: &'a Item, scope: Scope) -> Result<Node> {
        let kind = self.user_nodes[&*item.type_name].leaf_kind();
        let ports = self.ports(item, scope)?;
        let leaves = &mut self.tree.leaves;
        let id = *self
            .leaf_ids
            .entry((&item.type_name, ports.clone()))
            .or_insert_with(|| {
                leaves.push(Leaf {
                    name: item.type_name.to_string(),
                    kind,
                    ports,
                    place: item.type_name.place.clone(),
                });
                LeafId(leaves.len() as u16 - 1)
            });
        Ok(match kind {
            LeafKind::Action => Node::Action(id),
            LeafKind::Condition => Node::Condition(id),
        })
    }

    fn ports(&mut self, item: &'a Item, scope: Scope) -> Result<Vec<Port>> {
        let declaration = self
            .user_nodes
            .get(&*item.type_name)
            .and_then(|known| known.declaration);
        let mut ports = Vec::with_capacity(item.attributes.len());
        for attribute in &item.attributes {
            let declared = declaration.and_then(|found| found.port(&attribute.name));
            ports.push(self.tree.scripts.port(scope, attribute, declared)?);
        }
        ports.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(ports)
    }
}
