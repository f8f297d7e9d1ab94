//! A history: the list of steps that a tree takes from its fresh state.
//!
//! A scenario, a recorded trace, a random trial, a benchmark's workload and the way to a worst tick
//! are all a `[Step]` by the time that they run. The files that hold them use names, and are
//! translated as they are played. A [`Step`] uses the numbers that the tree itself uses.

use serde::{Deserialize, Serialize};
use ticktree::script::EntryId;
use ticktree::{Answer, Instant, Millis, Status, Tree};
use ticktree_xml::blackboard::Program;

use crate::value::Value;

/// One tick, halt or reset: what happens before it, and what is expected of it.
///
/// The expectations are filled in by a first run, on the model or on a board. A later run that
/// counts cycles gives the leaves the same answers, and must show the same halts and status.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// How far the clock moves first. The clock wraps.
    pub advance: Millis,
    /// What is written first, in order.
    pub set: Vec<ValueWrite>,
    /// What is done.
    pub act: Act,
    /// The leaves' answers, in the order of their calls.
    pub answers: Vec<Answer>,
    /// How many actions are halted.
    pub halts: u32,
    /// The tree's status afterwards, if it is known.
    pub status: Option<Status>,
}

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    /// [`ticktree::Tree::tick`]
    Tick,
    /// [`ticktree::Tree::halt`]
    Halt,
    /// [`ticktree::Tree::reset`]
    Reset,
}

impl Act {
    /// Does it to a tree. Only a tick has an answer.
    pub fn apply<C>(self, tree: &mut dyn Tree<C>, context: &mut C, now: Instant) -> Option<Status> {
        match self {
            Self::Tick => return Some(tree.tick(context, now)),
            Self::Halt => tree.halt(context, now),
            Self::Reset => tree.reset(context, now),
        }
        None
    }
}

/// What happened to a leaf.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CallEvent {
    /// It was called, and gave this answer.
    Answered(Answer),
    /// It was halted.
    Halted,
}

/// A value that is written from outside the tree.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueWrite {
    /// Where it goes.
    pub key: ValueKey,
    /// What is written.
    pub value: Value,
}

/// Where a value is written or read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ValueKey {
    /// A blackboard entry.
    Entry(EntryId),
    /// A value of the firmware's own context, by name. Only a board has these.
    Context(String),
}

impl Step {
    /// A step that writes nothing and has no expectations yet.
    pub fn new(advance: Millis, act: Act) -> Self {
        Self {
            advance,
            set: Vec::new(),
            act,
            answers: Vec::new(),
            halts: 0,
            status: None,
        }
    }

    /// Adds the calls, the halts and the status that a run of this step showed.
    pub fn expect(&mut self, events: impl IntoIterator<Item = CallEvent>, status: Option<Status>) {
        self.status = status;
        for event in events {
            match event {
                CallEvent::Answered(answer) => self.answers.push(answer),
                CallEvent::Halted => self.halts += 1,
            }
        }
    }

    /// Whether it ticks the tree. Only a tick has its cycles counted.
    pub fn is_tick(&self) -> bool {
        self.act == Act::Tick
    }
}

impl ValueWrite {
    /// A write to a blackboard entry.
    pub fn entry(entry: EntryId, value: impl Into<Value>) -> Self {
        let (key, value) = (ValueKey::Entry(entry), value.into());
        Self { key, value }
    }

    /// The first value of each entry that a tree reads before it sets it.
    pub fn defaults(program: &Program) -> Vec<Self> {
        let defaults = program.default_inputs().into_iter();
        defaults
            .map(|(entry, value)| Self::entry(entry, value))
            .collect()
    }

    /// Puts it last in a list, in place of any other write to its key.
    pub(crate) fn replace_in(self, list: &mut Vec<Self>) {
        list.retain(|other| other.key != self.key);
        list.push(self);
    }
}
