//! The two ways to make leaves answer on the host: from a list for each name, or in call order.

use std::collections::{BTreeMap, HashMap};
use std::iter::Cycle;
use std::slice;

use ticktree::{Answer, LeafId, NodeId};
use ticktree_xml::{Definition, LeafKind};

use crate::host::answer_of;
use crate::{CallEvent, HostLeaves};

/// Each leaf's answers by its name, one a call, round and round. A leaf that has none succeeds.
pub type LeafAnswers = BTreeMap<String, Vec<Answer>>;

/// Leaves that answer from [`LeafAnswers`], as the stand-ins on a board do.
pub(crate) struct NamedLeaves<'a> {
    definition: &'a Definition,
    answers: HashMap<&'a str, Cycle<slice::Iter<'a, Answer>>>,
    /// The calls and halts so far.
    pub calls: Vec<(LeafId, CallEvent)>,
}

impl<'a> NamedLeaves<'a> {
    pub fn new(definition: &'a Definition, answers: &'a LeafAnswers) -> Self {
        let answers = answers
            .iter()
            .map(|(name, list)| (&**name, list.iter().cycle()));
        Self {
            definition,
            answers: answers.collect(),
            calls: Vec::new(),
        }
    }

    pub fn next_answer(&mut self, leaf: LeafId) -> Answer {
        let answers = self.answers.get_mut(&*self.definition.leaf(leaf).name);
        *answers.and_then(Iterator::next).unwrap_or(&Answer::Success)
    }
}

impl HostLeaves for NamedLeaves<'_> {
    fn call(&mut self, leaf: LeafId, kind: LeafKind) -> Answer {
        let answer = answer_of(kind, self.next_answer(leaf));
        self.calls.push((leaf, CallEvent::Answered(answer)));
        answer
    }

    fn halt(&mut self, leaf: LeafId) {
        self.calls.push((leaf, CallEvent::Halted));
    }
}

/// Leaves that give the answers of a [`Step`](crate::Step) again, in call order. The tree must be
/// [numbered by node](crate::ModelTree::numbered_by_node), so that each call says where it comes from.
pub struct ReplayedLeaves<'a> {
    answers: slice::Iter<'a, Answer>,
    /// The calls and halts so far.
    pub calls: Vec<(NodeId, CallEvent)>,
}

impl<'a> ReplayedLeaves<'a> {
    /// Calls beyond these answers get `Running`, which ends every loop.
    pub fn new(answers: &'a [Answer]) -> Self {
        let (answers, calls) = (answers.iter(), Vec::new());
        Self { answers, calls }
    }
}

impl HostLeaves for ReplayedLeaves<'_> {
    fn call(&mut self, LeafId(node): LeafId, _: LeafKind) -> Answer {
        let answer = self.answers.next().copied().unwrap_or(Answer::Running);
        self.calls.push((NodeId(node), CallEvent::Answered(answer)));
        answer
    }

    fn halt(&mut self, LeafId(node): LeafId) {
        self.calls.push((NodeId(node), CallEvent::Halted));
    }
}
