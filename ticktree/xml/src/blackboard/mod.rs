//! Resolves, types and compiles the entries and scripts of a tree.
//!
//! A loader tells a [`Builder`] of each scope, port and script as it expands a tree.
//! [`Builder::finish`] then runs the stages in order:
//!
//! | Module | Job |
//! |---|---|
//! | `parse`, `scope` | Text to syntax, and names to entries |
//! | `infer` | A kind of value for each entry |
//! | `lower` | Syntax to typed steps, in integers wherever they give the answer that reals would |
//! | `flow` | Which entries may be used before they have a value. Checks on the others go |
//! | `bytecode`, `rust` | The two back ends, which only spell the steps |

mod builder;
mod bytecode;
mod constant;
mod draft;
mod entry;
mod flow;
mod infer;
mod inputs;
mod lower;
mod outside;
mod parse;
mod port;
mod program;
pub mod rust;
mod scope;
mod step;
mod symbols;
mod syntax;

pub(crate) use builder::Builder;
pub use constant::Constant;
pub use entry::Entry;
pub use inputs::{Footprint, Writable};
pub use outside::{Outside, Purpose};
pub use parse::{MAX_NESTING, MAX_SCRIPT_BYTES};
pub(crate) use port::DeclaredPort;
pub use port::{Binding, Direction, Port, PortType};
pub use program::{HostInterpreter, Program};
pub(crate) use scope::Scope;
pub use ticktree_core::script::bytecode::Mark;
pub use ticktree_core::script::{Blackboard, EntryId, Fault, Incident, Type, Value};

pub(crate) use lower::OPEN_TEXT_BYTES;
