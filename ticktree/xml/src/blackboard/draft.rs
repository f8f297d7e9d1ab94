//! A blackboard whose names are resolved and whose types are not yet known.

use ticktree_core::script::{EntryId, Type};

use crate::Place;
use crate::blackboard::outside::Given;
use crate::blackboard::syntax::Expr;
use crate::blackboard::{Binding, PortType};
use crate::text::{Site, Text};

/// What the builder has learnt of one entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct DraftEntry {
    /// Its name in the scope that owns it. Empty for the memory of a node.
    pub name: String,
    pub root: bool,
    /// Where it is first named.
    pub site: Option<Site>,
    pub given: Option<Given>,
    /// The literal subtree port that it starts with.
    pub literal: Option<String>,
    /// The type that a port declares for it.
    pub declared: Option<(PortType, Place)>,
    /// The type that a built-in node needs it to have.
    pub needed: Option<(Type, Place)>,
    pub on_port: bool,
    pub leaf_writes: bool,
    pub tree_writes: bool,
    pub can_be_unset: bool,
    /// Whether a node asks if it was written.
    pub watched: bool,
}

/// What one script has to do.
#[derive(Clone, Debug)]
pub(crate) enum Job {
    /// Runs statements. A test gives the truth of the last.
    Code { statements: Vec<Expr>, test: bool },
    /// Gives an entry as a whole number.
    Count(EntryId),
    /// Writes an entry. False if it is to copy an entry that has no value.
    Set { to: EntryId, from: Binding },
    /// Removes an entry's value, if there is such an entry.
    Unset(Option<EntryId>),
    /// Whether the entry's write count differs from the one kept in `seen`.
    Updated { entry: EntryId, seen: EntryId },
    /// Gives the position of the first case that matches.
    Switch {
        variable: Binding,
        cases: Vec<Binding>,
    },
    /// Whether both sides have a value, and the values are equal.
    Check { sides: [Binding; 2], stored: Type },
    /// Prepares a queue.
    StartQueue(Queue),
    /// Moves a queue's next item to `value`. False if there is none.
    PopQueue {
        queue: Queue,
        item: Type,
        value: Option<EntryId>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Queue {
    pub items: Binding,
    /// The position in a literal queue, or what is left of an entry's text.
    pub rest: EntryId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Draft {
    pub entries: Vec<DraftEntry>,
    /// In tree order, by `ScriptId`.
    pub jobs: Vec<(Job, Text)>,
}
