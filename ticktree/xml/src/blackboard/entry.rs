//! One entry of a compiled blackboard.

use ticktree_core::script::bytecode::WriteTracking;
use ticktree_core::script::{EntryId, Type};

use crate::Span;
use crate::blackboard::step::StorageType;
use crate::blackboard::{Constant, PortType};

/// One entry, after all remapping.
#[derive(Clone, Debug, PartialEq)]
pub struct BlackboardEntry {
    /// Its id, which is also its position in [`Program::entries`](super::Program::entries).
    pub id: EntryId,
    /// Its name in the scope that owns it. Empty if it is a node's own memory.
    pub name: String,
    /// Whether the main tree's scope owns it.
    pub root: bool,
    /// How its value is stored.
    pub stored: Type,
    /// The most bytes that it holds, if it is a text.
    pub capacity: usize,
    /// The type that a port declares for it.
    pub declared: Option<PortType>,
    /// The value that it has before the first tick.
    pub start: Option<Constant>,
    /// The text of the literal subtree port that gives `start`.
    pub literal: Option<String>,
    /// Whether nothing can change `start`. Such an entry takes no memory, and reads as opaque.
    pub constant: bool,
    /// Whether it is an input: scripts may use it before it has a value, or they use it and a leaf
    /// may write it.
    pub input: bool,
    /// Whether something other than a script may write it: the application can write any root
    /// entry, and an input has to come from somewhere.
    pub writable: bool,
    /// Whether something in the tree can give it a value.
    pub written: bool,
    /// What is kept of its writes.
    pub mark: WriteTracking,
    /// Whether it has a value before the first tick. An opaque one has no `start` to show that.
    pub starts_set: bool,
    /// Where it is first named. `None` if only the outside names it.
    pub span: Option<Span>,
    /// Whether it is a text that only scripts write, and that no leaf reads.
    pub(crate) closed: bool,
}

impl BlackboardEntry {
    /// False, 0 or the empty text. An opaque entry takes `true`, which only says that it was written.
    pub fn default_input(&self) -> Constant {
        Constant::default_of(self.stored).unwrap_or(Constant::Bool(true))
    }

    pub(crate) fn storage(&self) -> StorageType {
        match self.constant {
            true => StorageType::of(Type::Opaque),
            false => StorageType {
                stored: self.stored,
                bytes: self.capacity,
            },
        }
    }
}
