//! What the generator of a tree says about it, for tools that have only the firmware's file.
//!
//! A board reports numbers: node 3 is running, script 1 faulted, entry 0 holds 90. The
//! [`Description`] gives them their names. It is written by the code that chose the numbers, so the
//! two cannot disagree.
//!
//! In the file it is one run of ASCII: `ticktree.1.`, the id, `.`, the description as JSON, and
//! `;`. The id and the JSON are in hexadecimal, so that no name needs escaping on its way through
//! rustc and the assembler. `ticktree::describe!` puts that text in a section that is not flashed.

use std::hash::{DefaultHasher, Hasher};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// One tree. `Source` is what it was made from, if that was a file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Description<Source> {
    /// By `NodeId`, which is pre-order.
    pub nodes: Vec<NodeInfo>,
    /// By `EntryId`.
    pub entries: Vec<EntryInfo>,
    /// By `ScriptId`.
    pub scripts: Vec<ScriptInfo>,
    /// `None` for a tree that is written in Rust.
    pub source: Option<Source>,
}

/// One node of a [`Description`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NodeInfo {
    /// Its own name.
    pub name: String,
    /// The name of its kind, or the ID of a leaf or a subtree.
    pub type_name: String,
    /// Which of the kinds that a tree file names by `ID` it is, if any.
    pub category: Option<NodeCategory>,
    /// 0 for the root.
    pub depth: usize,
}

/// The kinds of node that the user names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum NodeCategory {
    Action,
    Condition,
    SubTree,
}

impl NodeCategory {
    /// The category of a node.
    pub fn of(node: ticktree_core::Node) -> Option<Self> {
        use ticktree_core::Node;
        match node {
            Node::Action(_) => Some(Self::Action),
            Node::Condition(_) => Some(Self::Condition),
            Node::SubTree => Some(Self::SubTree),
            _ => None,
        }
    }
}

/// One blackboard entry of a [`Description`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryInfo {
    /// Its name in the scope that owns it. Empty if it is a node's own memory.
    pub name: String,
    /// Whether the main tree owns it, so that the application can reach it.
    pub root: bool,
    /// A number's type in Rust, or `text` or `opaque`.
    pub type_name: String,
}

/// One script of a [`Description`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScriptInfo {
    /// `file:line`
    pub place: String,
    /// What the user wrote.
    pub text: String,
    /// The entries that it reads or writes.
    pub entries: Vec<u16>,
}

impl<Source> Default for Description<Source> {
    fn default() -> Self {
        Self {
            nodes: Vec::new(),
            entries: Vec::new(),
            scripts: Vec::new(),
            source: None,
        }
    }
}

impl<Source: Serialize> Description<Source> {
    /// A Rust expression of type `fn() -> DescriptionId`, which carries it into the firmware's file.
    pub fn to_rust(&self) -> String {
        let json = serde_json::to_vec(self).expect("a description is JSON");
        let mut hasher = DefaultHasher::new();
        hasher.write(&json);
        let id = hasher.finish();
        let (heading, text) = (heading(id), hex::encode(json));
        format!("::ticktree::describe!({id}u64, \"{heading}{text};\")")
    }
}

impl<Source: DeserializeOwned> Description<Source> {
    /// Finds the description with this id in a firmware's file.
    pub fn find(file: &[u8], id: u64) -> Option<Self> {
        let heading = heading(id);
        let rest = &file[memchr::memmem::find(file, heading.as_bytes())? + heading.len()..];
        let json = hex::decode(&rest[..memchr::memchr(b';', rest)?]).ok()?;
        serde_json::from_slice(&json).ok()
    }
}

/// The 1 is the version of the format.
fn heading(id: u64) -> String {
    format!("ticktree.1.{id:016x}.")
}
