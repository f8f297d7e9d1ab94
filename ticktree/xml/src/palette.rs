//! Writes a `<TreeNodesModel>` for a tree: the list of the user's nodes and their ports, from which
//! Groot makes its palette.

use std::collections::BTreeMap;
use std::fmt::Write;

use crate::blackboard::{Binding, Direction};
use crate::declaration::{ModelCategory, PORT_TAGS};
use crate::parsed::is_hook;
use crate::text::start_tag;
use crate::{Definition, Port, builtin};

impl Definition {
    /// A file that declares the user's leaves and control nodes. Groot imports it as its palette.
    pub fn to_tree_nodes_model(&self) -> String {
        tree_nodes_model([self])
    }
}

/// A file that declares the user's leaves and control nodes in all of these trees.
pub fn tree_nodes_model<'a>(trees: impl IntoIterator<Item = &'a Definition>) -> String {
    let mut nodes = NodesByName::new();
    for tree in trees {
        collect(tree, &mut nodes);
    }
    format!("<root BTCPP_format=\"4\">\n{}</root>\n", write(&nodes))
}

/// The declarations that a tree needs in order to load again with the same ports.
pub(crate) fn of_declared_ports(tree: &Definition) -> String {
    let mut nodes = NodesByName::new();
    collect(tree, &mut nodes);
    nodes.retain(|name, (_, ports)| {
        ports.retain(|_, port| port.direction != Direction::Undeclared);
        !ports.is_empty() || builtin::is_our_addition(name)
    });
    if nodes.is_empty() {
        String::new()
    } else {
        write(&nodes)
    }
}

type NodesByName<'a> = BTreeMap<&'a str, (ModelCategory, BTreeMap<String, Port>)>;

fn collect<'a>(tree: &'a Definition, nodes: &mut NodesByName<'a>) {
    let mut add = |name: &'a str, category, ports: &[Port]| {
        let known = nodes.entry(name).or_insert((category, BTreeMap::new()));
        if category == ModelCategory::Control {
            known.0 = category;
        }
        for port in ports {
            // An undeclared port may be an output if any use binds it to an entry.
            let kept = known
                .1
                .entry(port.name.clone())
                .or_insert_with(|| port.clone());
            if let Binding::Entry(_) = port.binding {
                kept.clone_from(port);
            }
        }
    };
    for leaf in tree.leaves() {
        add(&leaf.name, ModelCategory::Leaf(leaf.kind), &leaf.ports);
    }
    let category = |is_decorator| match is_decorator {
        true => ModelCategory::Decorator,
        false => ModelCategory::Control,
    };
    for control in tree.controls() {
        let is_decorator = tree.node(control.node).children.len() == 1;
        add(&control.name, category(is_decorator), &control.ports);
    }
    // Groot does not know Nav2's nodes either.
    for node in tree.nav2_nodes() {
        let settings = node.attributes.iter().filter(|(name, _)| !is_hook(name));
        let ports = settings.map(|(name, value)| Port {
            name: name.clone(),
            direction: Direction::Undeclared,
            declared: None,
            binding: Binding::Literal(value.clone()),
            default: None,
            span: node.span.clone(),
        });
        add(
            &node.type_name,
            category(node.node.arity().max == 1),
            &Vec::from_iter(ports),
        );
    }
}

fn write(nodes: &NodesByName) -> String {
    let mut xml = String::from("  <TreeNodesModel>\n");
    for (name, (category, ports)) in nodes {
        let start = start_tag(category.tag(), [("ID", *name)]);
        if ports.is_empty() {
            let _ = writeln!(xml, "    {start}/>");
            continue;
        }
        let _ = writeln!(xml, "    {start}>");
        for port in ports.values() {
            let direction = match (port.direction, &port.binding) {
                (Direction::Undeclared, Binding::Entry(_)) => Direction::InOut,
                (Direction::Undeclared, Binding::Literal(_)) => Direction::Input,
                (declared, _) => declared,
            };
            let tag = PORT_TAGS.iter().find(|(_, known)| *known == direction);
            let attributes = [
                ("name", Some(&port.name)),
                (
                    "type",
                    port.declared.as_ref().map(|declared| &declared.name),
                ),
                ("default", port.default.as_ref()),
            ];
            let attributes = attributes.into_iter();
            let attributes = attributes.filter_map(|(name, value)| Some((name, value?.as_str())));
            let _ = writeln!(
                xml,
                "      {}/>",
                start_tag(tag.map_or("", |tag| tag.0), attributes)
            );
        }
        let _ = writeln!(xml, "    </{}>", category.tag());
    }
    xml + "  </TreeNodesModel>\n"
}
