//! A blackboard whose names are resolved and whose types are not yet known.

use std::collections::BTreeMap;

use ticktree_core::ScriptId;
use ticktree_core::script::{EntryId, NumberType, Type};

use crate::Span;
use crate::blackboard::options::ExternalEntry;
use crate::blackboard::port_reads::PortConversions;
use crate::blackboard::syntax::Expr;
use crate::blackboard::{Binding, BlackboardEntry, LeafPorts, PortType};
use crate::text::{LazySpan, SpannedText};

/// What the builder has learnt of one entry.
#[derive(Clone, Debug, Default)]
pub(crate) struct UntypedEntry {
    /// Its name in the scope that owns it. Empty for the memory of a node.
    pub name: String,
    pub root: bool,
    /// Where it is first named.
    pub site: Option<LazySpan>,
    pub given: Option<ExternalEntry>,
    /// The literal subtree port that it starts with.
    pub literal: Option<String>,
    /// Whether that literal is a text whatever it spells, as in version 3.
    pub literal_is_text: bool,
    /// The type that a port declares for it. That of a port that writes it goes first.
    pub declared: Option<(PortType, Span)>,
    /// Whether `declared` is from such a port.
    pub declared_by_writer: bool,
    /// The smallest number that holds what those ports write or, with no writer, read.
    pub number: Option<NumberType>,
    /// The numbers and texts that declared inputs read it as.
    pub read_as: Vec<(PortType, Span)>,
    /// Whether a port of no declared type has it.
    pub on_untyped_port: bool,
    /// The type that a built-in node needs it to have.
    pub needed: Option<(Type, Span)>,
    pub on_port: bool,
    pub leaf_writes: bool,
    pub tree_writes: bool,
    /// Whether the code of a script assigns to it.
    pub assigned: bool,
    pub text: OnlyText,
    pub can_be_unset: bool,
    /// Whether a node asks if it was written.
    pub watched: bool,
}

/// Whether the tree gives an entry the same text every time. Such an entry can serve as a setting.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) enum OnlyText {
    #[default]
    Unwritten,
    Always(String),
    Varies,
}

impl UntypedEntry {
    /// Notes a write by a script or a built-in node, with its value if that is a constant text.
    pub fn note_write(&mut self, text: Option<&str>) {
        self.tree_writes = true;
        self.text = match (&self.text, text) {
            (OnlyText::Unwritten, Some(text)) => OnlyText::Always(text.into()),
            (OnlyText::Always(known), Some(text)) if known == text => return,
            _ => OnlyText::Varies,
        };
    }

    /// Whether it is a subtree's port that Groot left empty, and that nothing writes.
    pub fn is_unconnected(&self, stored: Type) -> bool {
        let is_empty = self.literal.as_deref() == Some("") && stored != Type::Text;
        is_empty && !self.tree_writes && !self.leaf_writes
    }

    /// The one text that it can hold, by all that is known so far.
    pub fn only_text(&self) -> Option<&str> {
        let is_open = self.leaf_writes || self.can_be_unset || self.given.is_some();
        match &self.text {
            OnlyText::Always(text) if !is_open => Some(text),
            _ => None,
        }
    }
}

/// What one script has to do.
#[derive(Clone, Debug)]
pub(crate) enum ScriptTask {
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
        /// Whether two texts must be the same, as in version 3, and not only the same number.
        as_texts: bool,
    },
    /// Whether both sides have a value, and the values are equal.
    Check { sides: [Binding; 2], stored: Type },
    /// Comes before a call of one of the user's nodes: checks and converts its inputs, and notes
    /// the writes of a stand-in.
    Inputs {
        inputs: Vec<(EntryId, Option<PortType>)>,
        stand_in_outputs: Vec<EntryId>,
    },
    /// Prepares a queue.
    StartQueue(LoopQueue),
    /// Moves a queue's next item to `value`. False if there is none.
    PopQueue {
        queue: LoopQueue,
        item: Type,
        value: Option<EntryId>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct LoopQueue {
    pub items: Binding,
    /// The position in a literal queue, or what is left of an entry's text.
    pub rest: EntryId,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct UntypedProgram {
    pub entries: Vec<UntypedEntry>,
    /// The named numbers that the application defines.
    pub constants: BTreeMap<String, i32>,
    pub leaf_ports: LeafPorts,
    pub conversions: PortConversions,
    /// In tree order, by `ScriptId`.
    pub tasks: Vec<(ScriptTask, SpannedText)>,
}

impl UntypedProgram {
    /// Each `SetBlackboard` after which BehaviorTree.CPP 4.10 leaves its entry with no value: one that
    /// writes a literal over what a script made, or that copies a script's text.
    pub fn emptying_sets(&self, typed: &[BlackboardEntry]) -> Vec<ScriptId> {
        let is_made_by_script = |entry: EntryId| {
            let entry = &self.entries[entry.index()];
            entry.assigned
                && entry.declared.is_none()
                && entry.needed.is_none()
                && entry.literal.is_none()
        };
        let empties = |task: &ScriptTask| match *task {
            ScriptTask::Set {
                to,
                from: Binding::Literal(_),
            } => is_made_by_script(to),
            ScriptTask::Set {
                from: Binding::Entry(from),
                ..
            } => is_made_by_script(from) && typed[from.index()].stored == Type::Text,
            _ => false,
        };
        let tasks = (0..).map(ScriptId).zip(&self.tasks);
        tasks
            .filter(|(_, (task, _))| empties(task))
            .map(|it| it.0)
            .collect()
    }
}
