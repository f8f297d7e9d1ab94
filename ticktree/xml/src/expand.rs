//! Each use of a subtree gets nodes and a blackboard scope of its own.

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use crate::blackboard::{BlackboardOptions, PortRoles, ProgramBuilder};
use ticktree_core::{ControlId, Hooks, LeafId, Node, NodeId};

use crate::normalise::UserNode;
use crate::parsed::{AUTOREMAP, CONDITIONS, HOOKS, NodeRole, ParsedNode, SHARED_BLACKBOARD, TEXTS};
use crate::scripting::builtin_node;
use crate::subtrees::ResolvedTree;
use crate::text::value_of;
use crate::{BoundLeaf, CustomControl, LeafKind, Port, Result, TreeNode};

/// A tree whose structure has not been checked, and whose scripts have not been compiled.
#[derive(Default)]
pub(crate) struct ExpandedTree<'a> {
    pub nodes: Vec<TreeNode>,
    /// What each node was made from.
    pub parsed: Vec<&'a ParsedNode>,
    pub leaves: Vec<BoundLeaf>,
    pub controls: Vec<CustomControl>,
    pub scripts: ProgramBuilder,
}

pub(crate) fn expand<'a>(
    resolved: &'a ResolvedTree,
    user_nodes: &'a HashMap<String, UserNode>,
    outside: &BlackboardOptions,
) -> Result<ExpandedTree<'a>> {
    let mut expander = Expander {
        tree: ExpandedTree {
            scripts: ProgramBuilder::new(outside),
            ..ExpandedTree::default()
        },
        user_nodes,
        subtrees: resolved.tops[1..].iter(),
        leaf_ids: HashMap::new(),
    };
    expander.node(&resolved.tops[0], None)?;
    expander.tree.check_inputs()?;
    Ok(expander.tree)
}

impl ExpandedTree<'_> {
    /// Gives each of the user's nodes the script that checks its inputs.
    fn check_inputs(&mut self) -> Result<()> {
        let leaves = self.leaves.iter().map(|it| (&*it.name, &*it.ports));
        let controls = self.controls.iter().map(|it| (&*it.name, &*it.ports));
        let roles = PortRoles::new(leaves.chain(controls));
        for (node, parsed) in self.nodes.iter_mut().zip(&self.parsed) {
            let ports = match node.node {
                Node::Action(leaf) | Node::Condition(leaf) => &self.leaves[leaf.index()].ports,
                Node::Custom(control) => &self.controls[control.index()].ports,
                _ => continue,
            };
            node.hooks.inputs = self.scripts.inputs(&parsed.type_name, ports, &roles)?;
        }
        Ok(())
    }
}

struct Expander<'a> {
    tree: ExpandedTree<'a>,
    user_nodes: &'a HashMap<String, UserNode<'a>>,
    subtrees: std::slice::Iter<'a, Rc<ParsedNode>>,
    leaf_ids: HashMap<(&'a str, Vec<Port>), LeafId>,
}

impl<'a> Expander<'a> {
    /// Meets scripts in the order in which they run, as an entry's first write gives its type.
    fn node(&mut self, parsed: &'a ParsedNode, parent: Option<NodeId>) -> Result<()> {
        let id = NodeId(self.tree.nodes.len() as u16);
        let mut hooks = Hooks::NONE;
        self.hooks(parsed, 0..CONDITIONS, &mut hooks)?;
        let node = self.kind(parsed, id)?;
        self.add(parsed, node, parent);
        if let NodeRole::SubTree = parsed.role {
            self.subtree(parsed, id)?;
        }
        for child in &parsed.children {
            self.node(child, Some(id))?;
        }
        self.hooks(parsed, CONDITIONS..HOOKS.len(), &mut hooks)?;
        self.tree.nodes[id.index()].hooks = hooks;
        Ok(())
    }

    fn add(&mut self, parsed: &'a ParsedNode, node: Node, parent: Option<NodeId>) {
        let attributes = parsed.attributes.iter().chain(&parsed.hooks);
        let nodes = &mut self.tree.nodes;
        let id = NodeId(nodes.len() as u16);
        nodes.push(TreeNode {
            node,
            hooks: Hooks::NONE,
            name: parsed
                .name
                .as_ref()
                .unwrap_or(&parsed.type_name)
                .to_string(),
            type_name: parsed.type_name.to_string(),
            attributes: attributes
                .map(|given| (given.name.to_string(), given.value.to_string()))
                .collect(),
            parent,
            children: Vec::with_capacity(parsed.children.len()),
            level: parent.map_or(1, |parent| nodes[parent.index()].level + 1),
            span: parsed.type_name.span.clone(),
        });
        if let Some(parent) = parent {
            nodes[parent.index()].children.push(id);
        }
        self.tree.parsed.push(parsed);
    }

    fn hooks(
        &mut self,
        parsed: &'a ParsedNode,
        which: Range<usize>,
        hooks: &mut Hooks,
    ) -> Result<()> {
        for position in which {
            let (name, field) = HOOKS[position];
            if let Some(code) = value_of(&parsed.hooks, name) {
                let script = if position < CONDITIONS {
                    self.tree.scripts.test(code)
                } else {
                    self.tree.scripts.effect(code)
                };
                *field(hooks) = Some(script?);
            }
        }
        Ok(())
    }

    fn subtree(&mut self, parsed: &'a ParsedNode, id: NodeId) -> Result<()> {
        let top = self.subtrees.next().expect("every subtree was resolved");
        if parsed.flag(SHARED_BLACKBOARD)? {
            return self.node(top, Some(id));
        }
        let autoremap = parsed.flag(AUTOREMAP)?;
        self.tree
            .scripts
            .enter_subtree(autoremap, parsed.flag(TEXTS)?, parsed.subtree_ports())?;
        self.node(top, Some(id))?;
        self.tree.scripts.leave_subtree();
        Ok(())
    }

    fn kind(&mut self, parsed: &'a ParsedNode, id: NodeId) -> Result<Node> {
        match parsed.role {
            NodeRole::SubTree => return Ok(Node::SubTree),
            NodeRole::Leaf => return self.leaf(parsed),
            NodeRole::Ours(kind) => return builtin_node(kind, parsed, &mut self.tree.scripts),
            NodeRole::Custom => {}
        }
        let control = CustomControl {
            name: parsed.type_name.to_string(),
            node: id,
            ports: self.ports(parsed)?,
        };
        self.tree.controls.push(control);
        Ok(Node::Custom(ControlId(self.tree.controls.len() as u16 - 1)))
    }

    fn leaf(&mut self, parsed: &'a ParsedNode) -> Result<Node> {
        let kind = self.user_nodes[&*parsed.type_name].leaf_kind();
        let ports = self.ports(parsed)?;
        let leaves = &mut self.tree.leaves;
        let id = *self
            .leaf_ids
            .entry((&parsed.type_name, ports.clone()))
            .or_insert_with(|| {
                leaves.push(BoundLeaf {
                    name: parsed.type_name.to_string(),
                    kind,
                    ports,
                    span: parsed.type_name.span.clone(),
                });
                LeafId(leaves.len() as u16 - 1)
            });
        Ok(match kind {
            LeafKind::Action => Node::Action(id),
            LeafKind::Condition => Node::Condition(id),
        })
    }

    fn ports(&mut self, parsed: &'a ParsedNode) -> Result<Vec<Port>> {
        let declaration = self
            .user_nodes
            .get(&*parsed.type_name)
            .and_then(|known| known.declaration);
        let mut ports = Vec::with_capacity(parsed.attributes.len());
        for attribute in &parsed.attributes {
            let declared = declaration.and_then(|found| found.port(&attribute.name));
            ports.push(self.tree.scripts.port(attribute, declared)?);
        }
        ports.sort_by(|left, right| left.name.cmp(&right.name));
        Ok(ports)
    }
}
