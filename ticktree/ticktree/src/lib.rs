#![cfg_attr(feature = "macros", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "macros"), doc = "A `no_std` behavior tree engine.")]
#![no_std]
#![warn(missing_debug_implementations, unnameable_types)]

pub use ticktree_core::{
    Answer, Arity, BuildError, Builder, Children, Control, ControlId, DescriptionId, Entry, Hooks,
    Inspect, Instant, LeafId, MAX_DEPTH, MAX_NODES, Millis, Node, NodeId, Number, ScriptId, Status,
    Tree, nav2,
};
#[doc(hidden)]
pub use ticktree_core::{describe, support};
#[cfg(feature = "macros")]
pub use ticktree_macros::{table, tree};

/// The blackboard of a tree that comes from a file: its entries, and the faults of its scripts.
pub mod script {
    pub use ticktree_core::script::{Blackboard, EntryId, Fault, Incident, Output, Text, Value};
    // For generated code.
    #[doc(hidden)]
    pub use ticktree_core::script::{NumberType, Type, ops};
}

/// Trees as data: built at run time, kept in flash, or sent over a link.
///
/// ```
/// use ticktree::table::{self, Leaf, Leaves, TableTree, Word};
/// use ticktree::{Answer, Builder, Entry, Instant, LeafId, Node, Status, Tree};
///
/// struct Door { locked: bool, open: bool }
///
/// static LEAVES: Leaves<Door, 2> = Leaves::new([
///     Leaf::condition(|door| !door.locked),
///     Leaf::action(|door| { door.open = true; Answer::Success }),
/// ]);
///
/// let mut storage = [Entry::EMPTY; 3];
/// let mut builder = Builder::new(&mut storage);
/// let root = builder.add(None, Node::Sequence)?;
/// builder.add(Some(root), Node::Condition(LeafId(0)))?;
/// builder.add(Some(root), Node::Action(LeafId(1)))?;
/// builder.set_root(root)?;
///
/// let mut words = [Word::default(); 32];
/// let mut tree = TableTree::new(table::build(&mut builder, &mut words)?, &LEAVES, [0; 1])?;
/// let mut door = Door { locked: false, open: false };
/// assert_eq!(tree.tick(&mut door, Instant::ZERO), Status::Success);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub mod table {
    pub use ticktree_core::table::{
        BindError, Bindings, Cells, Leaf, Leaves, LoadError, Name, Need, ScriptSupport,
        StaticTable, Table, TableError, TableTree, Word, build,
    };
    // For generated code, and for the harness.
    #[doc(hidden)]
    pub use ticktree_core::table::{
        AppEntry, Firmware, Lender, Lent, Link, Links, LoadedTree, Method, OwnPort, OwnType,
        PortKind, PortOutput, PortSpec, PortValue, Ports, TreeUser, interface, seal,
    };
}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/engine.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
struct FrontPage;
