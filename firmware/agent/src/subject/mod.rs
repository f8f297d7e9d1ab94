//! The things that firmware offers to the host.

mod function;
mod if_else;
mod study;
mod tree;

pub use function::{FunctionSubject, function, raw_function};
pub use if_else::{IfElse, Plain};
pub use study::{Study, study};
pub(crate) use tree::BuiltTree;
pub use tree::{TreeSubject, tree, tree_on_tape};
