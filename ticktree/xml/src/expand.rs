//! The fifth stage: each use of a subtree gets nodes and a blackboard scope of its own.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::blackboard::{self as blackboard, Builder, Direction, Outline, Outside, Program, Scope};
use ticktree_core::{ControlId, Hooks, LeafId, Node, NodeId};

use crate::item::{AUTOREMAP, CONDITIONS, HOOKS, Item, Role, SHARED_BLACKBOARD};
use crate::normalise::UserNode;
use crate::scripting::{Origins, Settings};
use crate::survey::Surveyed;
use crate::text::value_of;
use crate::{CustomControl, Leaf, LeafKind, Port, Result, Supply, TreeNode};

/// A tree whose structure has not been checked, and whose scripts have not been compiled.
#[derive(Default)]
pub(crate) struct Expanded<'a> {
    pub nodes: Vec<TreeNode>,
    /// What each node was made from.
    pub items: Vec<&'a Item>,
    pub leaves: Vec<Leaf>,
    pub controls: Vec<CustomControl>,
    pub origins: Origins,
    builder: Builder,
}

pub(crate) fn expand<'a>(
    surveyed: &'a Surveyed,
    user_nodes: &'a HashMap<String, UserNode>,
    outside: &Outside,
) -> Result<Expanded<'a>> {
    let mut expander = Expander {
        tree: Expanded {
            builder: Builder::new(outside),
            ..Expanded::default()
        },
        user_nodes,
        subtrees: surveyed.subtrees.iter(),
        leaf_ids: HashMap::new(),
    };
    expander.node(&surveyed.top, None, Scope::ROOT)?;
    Ok(expander.tree)
}

impl Expanded<'_> {
    /// Types the entries and compiles the scripts. The structure must have been checked.
    pub fn compile_scripts(&mut self) -> Result<Program> {
        let of_leaves: Vec<_> = self
            .leaves
            .iter()
            .map(|leaf| resolved(&leaf.ports))
            .collect();
        let of_controls: Vec<_> = self
            .controls
            .iter()
            .map(|control| resolved(&control.ports))
            .collect();
        let outlines = self.nodes.iter().map(|node| Outline {
            node: node.node,
            hooks: node.hooks,
            children: &node.children,
            ports: match node.node {
                Node::Action(leaf) | Node::Condition(leaf) => &of_leaves[leaf.index()],
                Node::Custom(control) => &of_controls[control.index()],
                _ => &[],
            },
        });
        let program = std::mem::take(&mut self.builder).finish(&outlines.collect::<Vec<_>>());
        program.map_err(|error| self.origins.diagnostic(error, &self.nodes[0].place))
    }
}

fn resolved(ports: &[Port]) -> Vec<blackboard::Port> {
    ports.iter().map(|port| port.resolved.clone()).collect()
}

struct Expander<'a> {
    tree: Expanded<'a>,
    user_nodes: &'a HashMap<String, UserNode<'a>>,
    subtrees: std::slice::Iter<'a, Rc<Item>>,
    leaf_ids: HashMap<(&'a str, Vec<blackboard::Port>), LeafId>,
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

    fn settings(&mut self, item: &'a Item, scope: Scope) -> Settings<'_> {
        Settings {
            item,
            scope,
            builder: &mut self.tree.builder,
            origins: &mut self.tree.origins,
        }
    }

    fn hooks(
        &mut self,
        item: &'a Item,
        scope: Scope,
        which: Range<usize>,
        hooks: &mut Hooks,
    ) -> Result<()> {
        let mut settings = self.settings(item, scope);
        for position in which {
            let (name, field) = HOOKS[position];
            if let Some(code) = value_of(&item.hooks, name) {
                let script = if position < CONDITIONS {
                    settings.test(code)
                } else {
                    settings.effect(code)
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
        let values = item.subtree_ports().map(|port| &port.value);
        self.settings(item, outer)
            .call(values, |builder, outer, values| {
                let names = item.subtree_ports().map(|port| port.name.as_str());
                builder.subtree(outer, autoremap, names.zip(values.iter().copied()))
            })
    }

    fn kind(&mut self, item: &'a Item, id: NodeId, scope: Scope) -> Result<Node> {
        let supply = match item.role {
            Role::Builtin(builtin) => return (builtin.read)(&mut self.settings(item, scope)),
            Role::SubTree => return Ok(Node::SubTree),
            Role::Leaf => return self.leaf(item, scope),
            Role::Custom => Supply::Missing,
            Role::Shipped(kind) => {
                let setting = item
                    .attributes
                    .first()
                    .map_or(&item.type_name, |only| &only.value);
                Supply::Shipped(kind.read(setting)?)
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
            .entry((&item.type_name, resolved(&ports)))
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
        let mut settings = self.settings(item, scope);
        let mut ports = Vec::with_capacity(item.attributes.len());
        for attribute in &item.attributes {
            let declared = declaration.and_then(|found| found.port(&attribute.name));
            let direction = declared.map_or(Direction::Undeclared, |port| port.direction);
            let type_name = declared.and_then(|port| port.type_name.as_deref());
            let resolved = settings.call([&attribute.value], |builder, scope, values| {
                builder.port(scope, &attribute.name, values[0], direction, type_name)
            })?;
            ports.push(Port {
                resolved,
                default: declared
                    .and_then(|port| port.default.as_deref())
                    .map(str::to_owned),
            });
        }
        ports.sort_by(|left, right| left.resolved.name.cmp(&right.resolved.name));
        Ok(ports)
    }
}
