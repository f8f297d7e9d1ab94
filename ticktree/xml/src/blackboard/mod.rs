//! Compiles the blackboard of a tree: its entries, and the scripts that use them.
//!
//! In BehaviorTree.CPP the blackboard is a map from names to values of any type, and scripts are
//! interpreted from their text. A microcontroller has no room for either. So every name is resolved
//! while the tree is loaded, every entry gets one type and a fixed size, and every script becomes a
//! short list of typed steps. The result is a [`Program`].
//!
//! This is what happens to the script `count += 1; count > 3`:
//!
//! | Module | What it does | In the example |
//! |---|---|---|
//! | `parse`, `scope` | Reads the text, and follows each name through the subtrees' remappings | `count` is entry 0 |
//! | `infer` | Finds a kind of value for each entry | A whole number |
//! | `port_reads` | Adds an entry for each port that takes a value in another type | |
//! | `lower` | Makes typed steps | Check that it has a value, add, store, compare |
//! | `flow` | Drops the checks that cannot fail | The check goes if `count := 0` always runs first |
//! | `table`, `rust` | Write the same steps for a table, and for compiled code | |
//!
//! While the loader expands a tree, it tells `builder` of each subtree, port and script. The stages
//! from `infer` on need the whole tree, and `Program::compile` runs them. `inputs` serves the search
//! for the slowest tick: it says which entries and values steer the scripts.

mod builder;
mod constant;
mod entry;
mod flow;
mod infer;
mod inputs;
mod lower;
mod options;
mod parse;
mod port;
mod port_reads;
mod program;
#[doc(hidden)]
pub mod rust;
mod scope;
mod step;
mod symbols;
mod syntax;
mod table;
mod untyped;

pub(crate) use builder::ProgramBuilder;
pub use constant::Constant;
pub use entry::BlackboardEntry;
pub use inputs::{ScriptFootprint, WritableEntry};
pub(crate) use lower::OPEN_TEXT_BYTES;
pub use options::{BlackboardOptions, LeafPorts, Purpose};
pub use parse::{MAX_NESTING, MAX_SCRIPT_BYTES};
pub(crate) use port::DeclaredPort;
pub use port::{Binding, Direction, Port, PortType};
pub(crate) use port_reads::PortRoles;
pub use program::Program;
pub(crate) use table::DataLayout;
pub use table::HostInterpreter;
pub use ticktree_core::script::{
    Blackboard, EntryId, Fault, Incident, NumberType, Type, Value, WriteTracking,
};
