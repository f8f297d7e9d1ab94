//! A history that shares its start with others.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use crate::Visit;
use crate::trace::Act;
use ticktree_xml::blackboard::Constant;

use super::moment::Intent;
use crate::worst::Step;

/// One thing that happened to one node in a step: an answer that it gave, a halt, or a fault.
pub type Mark = u32;

/// Marks are below this many times the number of nodes.
pub const MARKS_A_NODE: usize = 8;
/// These follow the statuses among a node's marks.
pub const HALTED: usize = 6;
const FAULTED: usize = 7;

/// Each once, from the nodes that a step visited, that it halted, and whose scripts faulted.
pub fn marks(visits: &[Visit], halted: &[usize], faulted: &[usize]) -> Vec<Mark> {
    let answered = visits
        .iter()
        .map(|it| (it.node.index(), it.status as usize));
    let halted = halted.iter().map(|&node| (node, HALTED));
    let faulted = faulted.iter().map(|&node| (node, FAULTED));
    let all = answered.chain(halted).chain(faulted);
    let mut marks: Vec<_> = all
        .map(|(node, what)| (node * MARKS_A_NODE + what) as Mark)
        .collect();
    marks.sort();
    marks.dedup();
    marks.shrink_to_fit();
    marks
}

#[derive(Clone)]
pub struct Trail {
    last: Option<Rc<Link>>,
    pub steps: usize,
    /// Its share of the board's budget.
    pub work: u64,
    /// Whether every step is one that a board can be given.
    pub is_measurable: bool,
}

struct Link {
    earlier: Trail,
    step: Step,
    intent: Intent,
    marks: Vec<Mark>,
}

impl Default for Trail {
    fn default() -> Self {
        Self {
            last: None,
            steps: 0,
            work: 0,
            is_measurable: true,
        }
    }
}

impl Trail {
    pub fn push(&mut self, step: Step, intent: &Intent, marks: Vec<Mark>) {
        *self = Self {
            steps: self.steps + 1,
            work: self.work + step.work,
            is_measurable: self.is_measurable,
            last: Some(Rc::new(Link {
                earlier: std::mem::take(self),
                step,
                intent: intent.clone(),
                marks,
            })),
        };
    }

    /// What the last step was, and meant to do.
    pub fn last(&self) -> Option<(Act, &Intent)> {
        self.last.as_ref().map(|link| (link.step.act, &link.intent))
    }

    pub fn last_calls(&self) -> usize {
        self.last.as_ref().map_or(0, |link| link.step.answers.len())
    }

    /// Those of the last step.
    pub fn marks(&self) -> &[Mark] {
        self.last.as_ref().map_or(&[], |link| &link.marks)
    }

    /// The history up to each of its steps, from the last to the first.
    pub fn backwards(&self) -> impl Iterator<Item = &Self> {
        let all = std::iter::successors(Some(self), |it| Some(&it.last.as_ref()?.earlier));
        all.take(self.steps)
    }

    fn links(&self) -> Vec<&Link> {
        let mut links: Vec<_> = self.backwards().flat_map(|it| it.last.as_deref()).collect();
        links.reverse();
        links
    }

    /// What each step meant to do, from the first to the last.
    pub fn intents(&self) -> Vec<(Act, &Intent)> {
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
        for Link { step, .. } in self.links() {
            (step.advance, step.act, &step.answers).hash(&mut hasher);
            for setting in &step.set {
                setting.entry.hash(&mut hasher);
                match &setting.value {
                    Constant::Text(text) => text.hash(&mut hasher),
                    number => number
                        .as_value()
                        .to_real()
                        .map(f64::to_bits)
                        .hash(&mut hasher),
                }
            }
        }
        hasher.finish()
    }
}

/// Dropping a long trail link by link keeps the stack shallow.
impl Drop for Trail {
    fn drop(&mut self) {
        while let Some(mut link) = self.last.take().and_then(Rc::into_inner) {
            self.last = link.earlier.last.take();
        }
    }
}
