//! The things that firmware offers to the host.

mod function;
mod if_else;
mod study;
mod tree;

pub use function::{FunctionSubject, function, raw_function};
pub use if_else::{IfElse, Plain};
pub use study::{Output, Study, study};
use tickbench_wire::{Refusal, SubjectInfo};
pub(crate) use tree::BuiltTree;
pub use tree::{TreeSubject, tree, tree_on_tape};

use crate::Session;

/// Something that the host can select and run.
///
/// A subject is built on the stack each time that it is selected, so all of them share one RAM.
pub trait Subject {
    /// How it is listed.
    fn info(&self) -> SubjectInfo<&'static str>;

    /// Builds it, and serves the host until that selects another.
    fn serve(&self, session: Session<'_, '_>) -> Result<(), Refusal>;
}
