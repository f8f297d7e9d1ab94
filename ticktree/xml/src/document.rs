//! One file's elements are sorted into trees, includes and declarations.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::declaration::{self, NodeDeclaration};
use crate::diagnostic::SourceFile;
use crate::diagnostic::{nearest, quoted};
use crate::element::{self, Element, SHAPE_OF_A_FILE};
use crate::text::SpannedText;
use crate::version3::FormatVersion;
use crate::warnings::Warnings;
use crate::{Diagnostic, Result, Span, version3};

const SECTIONS: [&str; 3] = ["BehaviorTree", "TreeNodesModel", "include"];
/// What BehaviorTree.CPP calls the first tree that has no ID.
const UNNAMED_TREE: &str = "BehaviorTree_0";

/// A `<BehaviorTree>`.
pub(crate) struct TreeElement {
    pub id: SpannedText,
    pub element: Element,
}

pub(crate) struct Include {
    pub path: SpannedText,
    pub package: Option<SpannedText>,
}

pub(crate) struct Document {
    pub root: Span,
    pub version: FormatVersion,
    pub main: Option<SpannedText>,
    pub trees: Vec<TreeElement>,
    pub includes: Vec<Include>,
    pub declarations: HashMap<String, NodeDeclaration>,
    pub warnings: Warnings,
}

impl Document {
    pub fn parse(source: &Arc<SourceFile>, parts: &mut usize) -> Result<Self> {
        let (root, rest) = element::parse(source, parts)?;
        if root.tag() != "root" {
            let message = format!("the top element is {}, not `root`", quoted(root.tag()));
            return Err(Diagnostic::error(&root.tag, message).help(SHAPE_OF_A_FILE));
        }
        let main = root.get("main_tree_to_execute");
        let mut document = Self {
            root: root.tag.clone(),
            version: version(&root)?,
            main: main.filter(|main| !main.is_empty()).cloned(),
            trees: Vec::new(),
            includes: Vec::new(),
            declarations: HashMap::new(),
            warnings: Warnings::default(),
        };
        document.warn_of_slips(&root);
        if let Some(rest) = rest {
            let warning = Diagnostic::warning(&rest, "everything after `</root>` is ignored");
            let help =
                "move it inside `<root>`, or remove it; a comment cannot hold another comment";
            document.warnings.push(warning.help(help));
        }
        for section in root.children {
            document.add(section)?;
        }
        Ok(document)
    }

    pub fn path(&self) -> &Path {
        self.root.path()
    }

    /// The folder in which its relative includes lie.
    pub fn folder(&self) -> PathBuf {
        self.path().parent().unwrap_or(Path::new("")).to_owned()
    }

    fn warn_of_slips(&mut self, root: &Element) {
        for name in root.attributes.iter().map(|attribute| &attribute.name) {
            let meant = nearest(name, ["BTCPP_format", "main_tree_to_execute"]);
            if let Some(meant) = meant.filter(|&meant| meant != name.as_str()) {
                let message = format!("the attribute {} is ignored", quoted(name));
                let warning = Diagnostic::warning(&name.span, message);
                self.warnings
                    .push(warning.help(format!("did you mean `{meant}`?")));
            }
        }
        if let Some(text) = &root.text {
            self.warnings.push(stray_text(text));
        }
    }

    fn add(&mut self, section: Element) -> Result<()> {
        match section.tag() {
            "BehaviorTree" => {
                let unnamed = || SpannedText::from(section.tag.clone()).respelt(UNNAMED_TREE);
                let id = section.get("ID").cloned().unwrap_or_else(unnamed);
                let element = section;
                self.trees.push(TreeElement { id, element });
            }
            "TreeNodesModel" => {
                declaration::read(&section, &mut self.declarations, &mut self.warnings)?
            }
            "include" => {
                let path = section.get("path").filter(|path| !path.is_empty());
                let path = path.cloned().ok_or_else(|| {
                    Diagnostic::error(&section.tag, "this `include` has no `path`")
                        .help(r#"write `<include path="other.xml"/>`"#)
                })?;
                let package = section.get("ros_pkg").cloned();
                self.includes.push(Include { path, package });
            }
            _ if self.warnings.is_full() => {}
            tag => {
                let help = "`root` holds `BehaviorTree`, `TreeNodesModel` and `include`";
                let message = format!("{} is ignored here", quoted(tag));
                self.warnings.push(
                    Diagnostic::warning(&section.tag, message)
                        .help(help)
                        .did_you_mean(tag, SECTIONS),
                );
            }
        }
        Ok(())
    }
}

pub(crate) fn stray_text(text: &Span) -> Diagnostic {
    Diagnostic::warning(text, "this text is not a node, and is ignored")
        .help("a node is written `<Name/>`, and a comment `<!-- … -->`")
}

fn version(root: &Element) -> Result<FormatVersion> {
    let Some(format) = root.get("BTCPP_format") else {
        return Ok(version3::guess(root));
    };
    match format.trim().split('.').next() {
        Some("3") => Ok(FormatVersion::Three),
        Some("4") => Ok(FormatVersion::Four),
        _ => {
            let message = format!("format {} is not one that we read", quoted(format));
            Err(Diagnostic::error(&format.span, message).help("`BTCPP_format` is 3 or 4"))
        }
    }
}
