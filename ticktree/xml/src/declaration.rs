//! Reads a `<TreeNodesModel>`, in which a file declares the user's nodes and their ports.

use std::collections::HashMap;

use crate::blackboard::{DeclaredPort, Direction};
use crate::diagnostic::quoted;
use crate::element::{Element, is_name};
use crate::text::SpannedText;
use crate::warnings::Warnings;
use crate::{Diagnostic, LeafKind, Result, limits};

/// The five kinds of node that BehaviorTree.CPP tells apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ModelCategory {
    Leaf(LeafKind),
    Control,
    Decorator,
    SubTree,
}

impl ModelCategory {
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

pub(crate) const PORT_TAGS: [(&str, Direction); 4] = [
    ("input_port", Direction::Input),
    ("output_port", Direction::Output),
    ("inout_port", Direction::InOut),
    // Nav2's spelling.
    ("bidirectional_port", Direction::InOut),
];

/// What a file says of one of the user's nodes.
pub(crate) struct NodeDeclaration {
    pub id: SpannedText,
    pub category: ModelCategory,
    /// Sorted by name, each once.
    pub ports: Box<[DeclaredPort]>,
}

impl NodeDeclaration {
    pub fn port(&self, name: &str) -> Option<&DeclaredPort> {
        let found = self.ports.binary_search_by_key(&name, |port| &port.name);
        found.ok().map(|position| &self.ports[position])
    }
}

/// Adds the declarations of one `<TreeNodesModel>`.
pub(crate) fn read(
    model: &Element,
    declarations: &mut HashMap<String, NodeDeclaration>,
    warnings: &mut Warnings,
) -> Result<()> {
    for element in &model.children {
        let category = ModelCategory::of_tag(crate::version3::tag(element.tag()));
        if let (Some(category), Some(id)) = (category, element.get("ID")) {
            let ports = ports(element, warnings)?;
            let declaration = NodeDeclaration {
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
        return Err(Diagnostic::error(&excess.name.span, message));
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
        warnings.push(Diagnostic::warning(&name.span, message));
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
