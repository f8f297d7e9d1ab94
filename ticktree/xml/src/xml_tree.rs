//! Trees built in code, and trees written back as XML.

use std::collections::{HashMap, HashSet};
use std::fmt::{self, Display, Write};

use ticktree_core::node_table::write_node;
use ticktree_core::{Node, NodeId};

use crate::text::start_tag;
use crate::{Definition, Options, Result, palette};

/// The ID of the tree to run in the XML that we write.
const MAIN: &str = "Main";

/// A tree as a plain value, to build or change in code. Nothing is checked until [`XmlTree::load`].
///
/// ```
/// use ticktree::Node;
/// use ticktree_xml::XmlTree;
///
/// let guarded = [XmlTree::condition("Clear"), XmlTree::action("Drive")];
/// let tree = XmlTree::node(Node::ReactiveSequence, guarded).load()?;
/// assert_eq!(tree.nodes().len(), 3);
/// # Ok::<(), ticktree_xml::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct XmlTree {
    /// The element's name.
    pub tag: String,
    /// Its attributes, unescaped.
    pub attributes: Vec<(String, String)>,
    /// Its children. A `SubTree` has its tree's top node as its child.
    pub children: Vec<XmlTree>,
}

impl XmlTree {
    /// Any element. Give it its attributes by [`XmlTree::with`].
    pub fn element(tag: &str, children: impl IntoIterator<Item = Self>) -> Self {
        Self {
            tag: tag.to_owned(),
            attributes: Vec::new(),
            children: children.into_iter().collect(),
        }
    }

    /// One of the user's actions.
    pub fn action(name: &str) -> Self {
        Self::element("Action", []).with("ID", name)
    }

    /// One of the user's conditions.
    pub fn condition(name: &str) -> Self {
        Self::element("Condition", []).with("ID", name)
    }

    /// A built-in node. Action `n` is named `An` and condition `n` is named `Cn`; loading numbers
    /// the leaves afresh.
    ///
    /// # Panics
    /// If the node holds a `ScriptId` or a `ControlId`, which mean nothing outside their own tree.
    /// Write those by [`XmlTree::element`].
    pub fn node(node: Node, children: impl IntoIterator<Item = Self>) -> Self {
        let mut xml_tree = Self::element("", children);
        let mut set = |name: &str, value: &dyn Display| {
            xml_tree.attributes.push((name.into(), value.to_string()))
        };
        let tag = match node {
            Node::Action(leaf) => {
                set("ID", &format!("A{}", leaf.0));
                "Action"
            }
            Node::Condition(leaf) => {
                set("ID", &format!("C{}", leaf.0));
                "Condition"
            }
            _ => write_node(&node, set).expect("the node holds a script or a control"),
        };
        xml_tree.tag = tag.into();
        xml_tree
    }

    /// Sets an attribute: a setting, a port, a script such as `_skipIf`, or `name`.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        self.attributes.retain(|(known, _)| known != name);
        self.attributes.push((name.to_owned(), value.to_string()));
        self
    }

    /// Checks it and expands it, as for a file.
    pub fn load(&self) -> Result<Definition> {
        Definition::parse(&self.to_xml(), &Options::default())
    }

    /// A file of its own, whose tree to run is `Main`.
    pub fn to_xml(&self) -> String {
        self.to_xml_with("")
    }

    fn to_xml_with(&self, declarations: &str) -> String {
        let mut writer = XmlWriter::default();
        writer.taken.insert(MAIN.to_owned());
        let main = tree(MAIN, &writer.body(std::slice::from_ref(self)));
        let root = start_tag(
            "root",
            [("BTCPP_format", "4"), ("main_tree_to_execute", MAIN)],
        );
        format!("{root}>\n{main}{}{declarations}</root>\n", writer.subtrees)
    }
}

impl Definition {
    /// One version 4 file that loads as the same tree, with no include and no option.
    pub fn to_xml(&self) -> String {
        self.xml_tree_of(Self::ROOT)
            .to_xml_with(&palette::of_declared_ports(self))
    }

    fn xml_tree_of(&self, id: NodeId) -> XmlTree {
        let node = self.node(id);
        let children = node.children.iter().map(|&child| self.xml_tree_of(child));
        let long = match node.node {
            Node::Action(_) => Some("Action"),
            Node::Condition(_) => Some("Condition"),
            Node::SubTree => Some("SubTree"),
            Node::Custom(_) => Some("Control"),
            _ => None,
        };
        let mut xml_tree = match long {
            Some(tag) => XmlTree::element(tag, children).with("ID", &node.type_name),
            None => XmlTree::element(&node.type_name, children),
        };
        if node.name != node.type_name {
            xml_tree = xml_tree.with("name", &node.name);
        }
        xml_tree.attributes.extend_from_slice(&node.attributes);
        xml_tree
    }
}

/// Prints as XML.
impl fmt::Debug for Definition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_xml())
    }
}

#[derive(Default)]
struct XmlWriter {
    /// The `<BehaviorTree>` of each subtree so far.
    subtrees: String,
    /// The ID given to each wished ID and body, so that equal subtrees are written once.
    ids: HashMap<(String, String), String>,
    taken: HashSet<String>,
}

impl XmlWriter {
    fn body(&mut self, nodes: &[XmlTree]) -> String {
        let mut xml = String::new();
        for node in nodes {
            self.node(node, 2, &mut xml);
        }
        xml
    }

    fn node(&mut self, node: &XmlTree, level: usize, xml: &mut String) {
        let attributes = node
            .attributes
            .iter()
            .map(|(name, value)| (&**name, &**value));
        let indent = "  ".repeat(level);
        if node.tag == "SubTree" && !node.children.is_empty() {
            let wished = attributes.clone().find(|(name, _)| *name == "ID");
            let id = self.subtree(wished.map_or("Sub", |(_, id)| id), &node.children);
            let others = attributes.filter(|(name, _)| *name != "ID");
            let start = start_tag("SubTree", [("ID", &*id)].into_iter().chain(others));
            let _ = writeln!(xml, "{indent}{start}/>");
        } else if node.children.is_empty() {
            let _ = writeln!(xml, "{indent}{}/>", start_tag(&node.tag, attributes));
        } else {
            let _ = writeln!(xml, "{indent}{}>", start_tag(&node.tag, attributes));
            for child in &node.children {
                self.node(child, level + 1, xml);
            }
            let _ = writeln!(xml, "{indent}</{}>", node.tag);
        }
    }

    fn subtree(&mut self, wished: &str, top: &[XmlTree]) -> String {
        let key = (wished.to_owned(), self.body(top));
        if let Some(id) = self.ids.get(&key) {
            return id.clone();
        }
        let mut id = wished.to_owned();
        while !self.taken.insert(id.clone()) {
            id = format!("{id}_{}", self.taken.len());
        }
        self.subtrees += &tree(&id, &key.1);
        self.ids.insert(key, id.clone());
        id
    }
}

fn tree(id: &str, body: &str) -> String {
    let start = start_tag("BehaviorTree", [("ID", id)]);
    format!("  {start}>\n{body}  </BehaviorTree>\n")
}
