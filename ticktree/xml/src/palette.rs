//! `<TreeNodesModel>`: the list of the user's nodes and their ports, from which Groot makes its
//! palette.

use std::collections::{BTreeMap, HashMap};
use std::fmt::Write;

use crate::blackboard::{Binding, Direction};

use crate::diagnostic::{Warnings, quoted};
use crate::element::{Element, is_name};
use crate::sketch::start_tag;
use crate::text::Text;
use crate::{Definition, Diagnostic, LeafKind, Port, Result, Supply, limits};

/// The five kinds of node that BehaviorTree.CPP tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Category {
    Leaf(LeafKind),
    Control,
    Decorator,
    SubTree,
}

impl Category {
    pub const ALL: [(&str, Self); 5] = [
        ("Action", Self::Leaf(LeafKind::Action)),
        ("Condition", Self::Leaf(LeafKind::Condition)),
        ("Control", Self::Control),
        ("Decorator", Self::Decorator),
        ("SubTree", Self::SubTree),
    ];

    pub fn of_tag(tag: &str) -> Option<Self> {
        let found = Self::ALL.iter().find(|(name, _)| *name == tag);
        found.map(|&(_, category)| category)
    }

    pub fn tag(self) -> &'static str {
        let found = Self::ALL.iter().find(|(_, category)| *category == self);
        found.map_or("", |&(tag, _)| tag)
    }
}

const PORT_TAGS: [(&str, Direction); 4] = [
    ("input_port", Direction::Input),
    ("output_port", Direction::Output),
    ("inout_port", Direction::InOut),
    // Nav2's spelling.
    ("bidirectional_port", Direction::InOut),
];

/// What a file says of one of the user's nodes.
pub(crate) struct Declaration {
    pub id: Text,
    pub category: Category,
    /// Sorted by name, each once.
    pub ports: Box<[DeclaredPort]>,
}

impl Declaration {
    pub fn port(&self, name: &str) -> Option<&DeclaredPort> {
        let found = self.ports.binary_search_by_key(&name, |port| &port.name);
        found.ok().map(|position| &self.ports[position])
    }
}

pub(crate) struct DeclaredPort {
    pub name: Text,
    pub direction: Direction,
    pub type_name: Option<Text>,
    pub default: Option<Text>,
}

/// Adds the declarations of one `<TreeNodesModel>`.
pub(crate) fn read(
    model: &Element,
    declarations: &mut HashMap<String, Declaration>,
    warnings: &mut Warnings,
) -> Result<()> {
    for element in &model.children {
        let category = Category::of_tag(crate::version3::tag(element.tag()));
        if let (Some(category), Some(id)) = (category, element.get("ID")) {
            let ports = ports(element, warnings)?;
            let declaration = Declaration {
                id: id.clone(),
                category,
                ports,
            };
            declarations.entry(id.to_string()).or_insert(declaration);
        } else if !warnings.is_full() {
            let message = format!("{} declares no node, and is ignored", quoted(element.tag()));
            let help = r#"write `<Action ID="Name"><input_port name="port"/></Action>`"#;
            warnings.push(Diagnostic::warning(&element.tag, message).help(help));
        }
    }
    Ok(())
}

fn ports(node: &Element, warnings: &mut Warnings) -> Result<Box<[DeclaredPort]>> {
    let mut ports: Vec<_> = node.children.iter().filter_map(port).collect();
    if let Some(excess) = ports.get(limits::ATTRIBUTES_PER_ELEMENT) {
        let message = format!(
            "this node passes the limit of {} ports",
            limits::ATTRIBUTES_PER_ELEMENT
        );
        return Err(Diagnostic::error(&excess.name.place, message));
    }
    // Groot lists a subtree's flags among its ports.
    ports.retain(|port| !port.name.starts_with('_'));
    let is_unusable =
        |port: &mut DeclaredPort| !is_name(&port.name) || matches!(&*port.name, "name" | "ID");
    for DeclaredPort { name, .. } in ports.extract_if(.., is_unusable) {
        let message = format!(
            "no port can be named {}, so this one is ignored",
            quoted(&name)
        );
        warnings.push(Diagnostic::warning(&name.place, message));
    }
    ports.sort_by(|left, right| left.name.cmp(&right.name));
    ports.dedup_by(|left, right| *left.name == *right.name);
    Ok(ports.into())
}

/// `None` for what editors keep beside the ports, such as `<description>` and `<MetadataFields>`.
fn port(element: &Element) -> Option<DeclaredPort> {
    let &(_, direction) = PORT_TAGS.iter().find(|(tag, _)| *tag == element.tag())?;
    let filled = |name| element.get(name).filter(|value| !value.is_empty()).cloned();
    Some(DeclaredPort {
        name: filled("name")?,
        direction,
        type_name: filled("type"),
        default: filled("default"),
    })
}

impl Definition {
    /// A file that declares the user's leaves and control nodes. Groot imports it as its palette.
    pub fn to_tree_nodes_model(&self) -> String {
        tree_nodes_model([self])
    }
}

/// A file that declares the user's leaves and control nodes in all of these trees.
pub fn tree_nodes_model<'a>(trees: impl IntoIterator<Item = &'a Definition>) -> String {
    let mut nodes = Nodes::new();
    for tree in trees {
        collect(tree, &mut nodes);
    }
    format!("<root BTCPP_format=\"4\">\n{}</root>\n", write(&nodes))
}

/// The declarations that a tree needs in order to load again with the same ports.
pub(crate) fn of_declared_ports(tree: &Definition) -> String {
    let mut nodes = Nodes::new();
    collect(tree, &mut nodes);
    nodes.retain(|_, (_, ports)| {
        ports.retain(|_, port| port.resolved.direction != Direction::Undeclared);
        !ports.is_empty()
    });
    if nodes.is_empty() {
        String::new()
    } else {
        write(&nodes)
    }
}

type Nodes<'a> = BTreeMap<&'a str, (Category, BTreeMap<&'a str, &'a Port>)>;

fn collect<'a>(tree: &'a Definition, nodes: &mut Nodes<'a>) {
    let mut add = |name: &'a str, category, ports: &'a [Port]| {
        let known = nodes.entry(name).or_insert((category, BTreeMap::new()));
        if category == Category::Control {
            known.0 = category;
        }
        for port in ports {
            // An undeclared port may be an output if any use binds it to an entry.
            let kept = known.1.entry(&port.resolved.name).or_insert(port);
            if let Binding::Entry(_) = port.resolved.binding {
                *kept = port;
            }
        }
    };
    for leaf in tree.leaves() {
        add(&leaf.name, Category::Leaf(leaf.kind), &leaf.ports);
    }
    for control in tree.controls() {
        let is_decorator = match &control.supply {
            Supply::Shipped(shipped) => shipped.arity().max == 1,
            Supply::Missing => tree.node(control.node).children.len() == 1,
        };
        let category = if is_decorator {
            Category::Decorator
        } else {
            Category::Control
        };
        add(&control.name, category, &control.ports);
    }
}

fn write(nodes: &Nodes) -> String {
    let mut xml = String::from("  <TreeNodesModel>\n");
    for (name, (category, ports)) in nodes {
        let start = start_tag(category.tag(), [("ID", *name)]);
        if ports.is_empty() {
            let _ = writeln!(xml, "    {start}/>");
            continue;
        }
        let _ = writeln!(xml, "    {start}>");
        for Port {
            resolved: port,
            default,
        } in ports.values()
        {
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
                ("default", default.as_ref()),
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
