//! Loads BehaviorTree.CPP files and turns them into Ticktree trees.
//!
//! ```
//! use ticktree_xml::{Definition, Options};
//!
//! let xml = r#"<root BTCPP_format="4"><BehaviorTree ID="Main">
//!     <Sequence><Condition ID="DoorOpen"/><Enter/></Sequence>
//! </BehaviorTree></root>"#;
//! let tree = Definition::parse(xml, &Options::default())?;
//! assert_eq!(tree.leaves()[1].name, "Enter");
//! # Ok::<(), ticktree_xml::Diagnostic>(())
//! ```
//!
//! A build script needs only [`generate::Build`], which loads a file and writes its Rust. This crate
//! is a build dependency of firmware, so it knows nothing of the harness.
//!
//! # From a file to a tree
//!
//! `load.rs` runs these stages in order. Each refuses bad input with a [`Diagnostic`].
//!
//! | Module | What it does |
//! |---|---|
//! | `files`, `element` | Reads a file and its includes, as XML elements that remember where they stand |
//! | `document`, `declaration` | Sorts a file into trees, includes and the declarations of the user's nodes |
//! | `library` | Decides which tree an ID means, when several files are given |
//! | `normalise` | Gives each node one spelling and fills in its defaults. `version3` knows the old spellings |
//! | `subtrees` | Finds every subtree, and checks the limits before anything large is built |
//! | `expand`, `scripting` | Copies each subtree to where it is used, and makes the engine's nodes |
//! | `validate` | Has the engine check the tree and lower it to a graph of ops |
//! | [`blackboard`] | Gives the entries their types, and compiles the scripts |
//! | `outcomes`, `hazards` | Warns of what is legal but rarely meant, such as a branch that can never run |
//!
//! The result is a [`Definition`]. [`generate`] turns it into Rust, and `xml_tree` back into XML.
//!
//! The names and settings of the built-in nodes are not here but in `ticktree_core::node_table`.

mod attributes;
pub mod blackboard;
mod builtin;
mod control;
mod dataflow;
mod declaration;
mod definition;
mod description;
pub mod diagnostic;
mod differences;
mod document;
mod element;
mod expand;
mod files;
pub mod generate;
mod hazards;
mod library;
pub mod limits;
mod load;
mod misspelt;
mod normalise;
mod options;
mod outcomes;
mod palette;
mod parsed;
mod scripting;
mod setting;
mod warnings;
mod xml_tree;

mod subtrees;
mod text;
mod validate;
mod version3;

pub use blackboard::Port;
pub use control::CustomControl;
pub use definition::{BoundLeaf, Definition, LeafKind, TreeNode};
pub use description::{Description, TreeSource};
pub use diagnostic::{Diagnostic, Severity, Span, printable};
pub use options::{Options, Substitution};
pub use palette::tree_nodes_model;
pub use ticktree_codegen::{EntryInfo, NodeCategory, NodeInfo};
pub use xml_tree::XmlTree;

/// A value, or why a tree does not load.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;
