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
//! `load.rs` runs the stages: `element`, `document`, `normalise`, `survey`, `expand`, `validate`
//! and `hazards`. This crate is a build dependency of firmware, so it knows nothing of the harness.

mod attributes;
pub mod blackboard;
mod builtin;
mod control;
mod dataflow;
mod declaration;
mod definition;
mod description;
pub mod diagnostic;
mod document;
mod element;
mod expand;
mod files;
pub mod generate;
mod hazards;
mod item;
mod library;
pub mod limits;
mod load;
mod normalise;
mod options;
mod outcomes;
mod palette;
mod scripting;
mod setting;
mod sketch;
mod warnings;

mod survey;
mod text;
mod validate;
mod version3;

pub use blackboard::Port;
pub use control::{CustomControl, Shipped, Supply};
pub use definition::{Definition, Leaf, LeafKind, TreeNode};
pub use description::{Description, TreeSource};
pub use diagnostic::{Diagnostic, Place, Severity, printable};
pub use options::{Options, Substitution};
pub use palette::tree_nodes_model;
pub use sketch::Sketch;

pub use ticktree_codegen::{Category, NodeInfo};

/// A value, or why a tree does not load.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;
