//! One entry of a compiled blackboard.

use ticktree_core::script::WriteTracking;
use ticktree_core::script::{EntryId, NumberType, Type};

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
    /// What it is to a script.
    pub stored: Type,
    /// Its Rust type, if it is a number.
    pub number: Option<NumberType>,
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
    /// Whether one of the user's nodes may write it.
    pub leaf_writes: bool,
    /// What is kept of its writes.
    pub mark: WriteTracking,
    /// Whether it has a value before the first tick. An opaque one has no `start` to show that.
    pub starts_set: bool,
    /// Where it is first named. `None` if only the outside names it.
    pub span: Option<Span>,
    /// Whether it stands for a port that was left empty.
    pub(crate) unconnected: bool,
    /// Whether it is a text that only scripts write, and that no leaf reads.
    pub(crate) closed: bool,
}

impl BlackboardEntry {
    /// False, 0 or the empty text. An opaque entry takes `true`, which only says that it was written.
    pub fn default_input(&self) -> Constant {
        Constant::default_of(self.stored).unwrap_or(Constant::Bool(true))
    }

    /// Its type in Rust, or `text` or `opaque`.
    pub fn type_name(&self) -> &'static str {
        match (self.number, self.stored) {
            (Some(number), _) => number.name(),
            (None, Type::Text) => "text",
            (None, _) => "opaque",
        }
    }

    pub(crate) fn storage(&self) -> StorageType {
        let (stored, bytes) = (self.stored, self.capacity);
        match self.constant {
            true => StorageType::of(Type::Opaque),
            false => StorageType { stored, bytes }.kept_as(self.number),
        }
    }
}
