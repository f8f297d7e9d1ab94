use std::path::PathBuf;

use ticktree::{Node, NodeId};
use ticktree_xml::{Definition, Diagnostic, Options};

/// A version 4 file whose main tree, on line 2, is `body`. `rest` follows on line 4.
pub fn file(body: &str, rest: &str) -> String {
    let start = r#"<root BTCPP_format="4" main_tree_to_execute="Main"><BehaviorTree ID="Main">"#;
    format!("{start}\n{body}\n</BehaviorTree>\n{rest}</root>\n")
}

pub fn tree(id: &str, body: &str) -> String {
    format!(r#"<BehaviorTree ID="{id}">{body}</BehaviorTree>"#)
}

pub fn parse(xml: &str) -> Result<Definition, Diagnostic> {
    Definition::parse(xml, &Options::default())
}

#[track_caller]
pub fn load(body: &str) -> Definition {
    parse(&file(body, "")).unwrap()
}

/// The tree in one line, such as `Sequence(Ready? Go)`. A condition has the `?`.
pub fn shape(tree: &Definition) -> String {
    fn of(tree: &Definition, id: NodeId) -> String {
        let node = tree.node(id);
        let children: Vec<_> = node.children.iter().map(|&child| of(tree, child)).collect();
        match node.node {
            Node::Condition(_) => format!("{}?", node.type_name),
            _ if children.is_empty() => node.type_name.clone(),
            _ => format!("{}({})", node.type_name, children.join(" ")),
        }
    }
    of(tree, Definition::ROOT)
}

/// Checks the user's text that a diagnostic points at, and a part of what it says.
#[track_caller]
pub fn assert_points(diagnostic: &Diagnostic, at: &str, says: &str) {
    assert_eq!(diagnostic.span().unwrap().text(), at, "{diagnostic}");
    let said = format!(
        "{} {}",
        diagnostic.message,
        diagnostic.help.as_deref().unwrap_or("")
    );
    assert!(said.contains(says), "{says:?} is not in\n{diagnostic}");
}

#[track_caller]
pub fn assert_warns_once(tree: &Definition, at: &str, says: &str) {
    assert_eq!(tree.warnings().len(), 1, "{:#?}", tree.warnings());
    assert_points(&tree.warnings()[0], at, says);
}

/// A folder that is removed when the test ends.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }
}
