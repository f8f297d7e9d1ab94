//! A history that shares its start with others.
//!
//! The search makes many thousands of histories that differ only in their last steps. Each is a linked
//! list from its last step backwards, so to add a step copies nothing.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use super::intent::StepIntent;
use crate::{Act, Step, Value, Visit};

/// One thing that happened to one node in a step: an answer that it gave, a halt, or a fault.
pub type NodeEvent = u32;

/// Marks are below this many times the number of nodes.
pub const MARKS_A_NODE: usize = 8;
/// These follow the statuses among a node's marks.
pub const HALTED: usize = 6;
const FAULTED: usize = 7;

/// Each once, from the nodes that a step visited, that it halted, and whose scripts faulted.
pub fn marks(visits: &[Visit], halted: &[usize], faulted: &[usize]) -> Vec<NodeEvent> {
    let answered = visits
        .iter()
        .map(|it| (it.node.index(), it.status as usize));
    let halted = halted.iter().map(|&node| (node, HALTED));
    let faulted = faulted.iter().map(|&node| (node, FAULTED));
    let all = answered.chain(halted).chain(faulted);
    let mut marks: Vec<_> = all
        .map(|(node, what)| (node * MARKS_A_NODE + what) as NodeEvent)
        .collect();
    marks.sort();
    marks.dedup();
    marks.shrink_to_fit();
    marks
}

#[derive(Clone)]
pub struct SharedHistory {
    last: Option<Rc<HistoryLink>>,
    pub steps: usize,
    /// Its share of the board's budget.
    pub work: u64,
    /// Whether every step is one that a board can be given.
    pub is_measurable: bool,
}

struct HistoryLink {
    earlier: SharedHistory,
    step: Step,
    intent: StepIntent,
    marks: Vec<NodeEvent>,
}

impl Default for SharedHistory {
    fn default() -> Self {
        Self {
            last: None,
            steps: 0,
            work: 0,
            is_measurable: true,
        }
    }
}

impl SharedHistory {
    pub fn push(&mut self, step: Step, work: u64, intent: &StepIntent, marks: Vec<NodeEvent>) {
        *self = Self {
            steps: self.steps + 1,
            work: self.work + work,
            is_measurable: self.is_measurable,
            last: Some(Rc::new(HistoryLink {
                earlier: std::mem::take(self),
                step,
                intent: intent.clone(),
                marks,
            })),
        };
    }

    /// What the last step was, and meant to do.
    pub fn last(&self) -> Option<(Act, &StepIntent)> {
        self.last.as_ref().map(|link| (link.step.act, &link.intent))
    }

    pub fn last_calls(&self) -> usize {
        self.last.as_ref().map_or(0, |link| link.step.answers.len())
    }

    /// Those of the last step.
    pub fn marks(&self) -> &[NodeEvent] {
        self.last.as_ref().map_or(&[], |link| &link.marks)
    }

    /// The history up to each of its steps, from the last to the first.
    pub fn backwards(&self) -> impl Iterator<Item = &Self> {
        let all = std::iter::successors(Some(self), |it| Some(&it.last.as_ref()?.earlier));
        all.take(self.steps)
    }

    fn links(&self) -> Vec<&HistoryLink> {
        let mut links: Vec<_> = self.backwards().flat_map(|it| it.last.as_deref()).collect();
        links.reverse();
        links
    }

    /// What each step meant to do, from the first to the last.
    pub fn intents(&self) -> Vec<(Act, &StepIntent)> {
        let links = self.links().into_iter();
        links.map(|link| (link.step.act, &link.intent)).collect()
    }

    pub fn to_vec(&self) -> Vec<Step> {
        let links = self.links().into_iter();
        links.map(|link| link.step.clone()).collect()
    }

    /// The same for histories that a board cannot tell apart.
    pub fn fingerprint(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        for HistoryLink { step, .. } in self.links() {
            (step.advance, step.act, &step.answers).hash(&mut hasher);
            for assignment in &step.set {
                assignment.key.hash(&mut hasher);
                match &assignment.value {
                    Value::Text(text) => text.hash(&mut hasher),
                    number => number.as_number().map(f64::to_bits).hash(&mut hasher),
                }
            }
        }
        hasher.finish()
    }
}

/// Dropping a long trail link by link keeps the stack shallow.
impl Drop for SharedHistory {
    fn drop(&mut self) {
        while let Some(mut link) = self.last.take().and_then(Rc::into_inner) {
            self.last = link.earlier.last.take();
        }
    }
}
