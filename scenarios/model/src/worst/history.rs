//! The steps that lead to a tick.

use crate::Leaves;
use crate::trace::{Act, Event};
use ticktree::script::EntryId;
use ticktree::{Answer, LeafId, Millis, Status};
use ticktree_xml::blackboard::Constant;

/// One tick, halt or reset, with what happens before and during it.
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    /// How far the clock moves first.
    pub advance: Millis,
    /// The entries that are written first.
    pub set: Vec<Setting>,
    /// What is done.
    pub act: Act,
    /// The leaves' answers, in the order of their calls.
    pub answers: Vec<Answer>,
    /// How many actions are halted, so that a board which does otherwise is noticed.
    pub halts: u32,
    /// The tree's status afterwards, for the same purpose.
    pub status: Status,
    /// Its share of the board's [`Budget`](crate::worst::Budget).
    pub(crate) work: u64,
}

/// A value that is written to an entry from outside.
#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    /// The entry.
    pub entry: EntryId,
    /// The value.
    pub value: Constant,
}

impl Setting {
    /// Puts it last in a list, in place of any other for its entry.
    pub(crate) fn replace_in(self, settings: &mut Vec<Self>) {
        settings.retain(|other| other.entry != self.entry);
        settings.push(self);
    }
}

/// Gives a step's answers to the leaves, and notes what happens to them.
pub(crate) struct Tape<'a> {
    answers: std::slice::Iter<'a, Answer>,
    pub events: Vec<(LeafId, Event)>,
}

impl<'a> Tape<'a> {
    pub fn new(answers: &'a [Answer]) -> Self {
        Self {
            answers: answers.iter(),
            events: Vec::new(),
        }
    }
}

impl Leaves for Tape<'_> {
    fn action(&mut self, leaf: LeafId) -> Answer {
        let answer = self.answers.next().copied().unwrap_or(Answer::Success);
        self.events.push((leaf, Event::Answered(answer)));
        answer
    }

    fn condition(&mut self, leaf: LeafId) -> bool {
        self.action(leaf) == Answer::Success
    }

    fn halt(&mut self, leaf: LeafId) {
        self.events.push((leaf, Event::Halted));
    }
}
