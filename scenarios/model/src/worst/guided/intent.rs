//! What a step of a candidate means to do.

use std::rc::Rc;

use ticktree::Millis;

use super::policy::Policy;
use crate::ValueWrite;
use crate::worst::SearchSpace;

/// What a step is to do, in terms that still make sense from another state.
#[derive(Clone)]
pub struct StepIntent {
    pub policy: Policy,
    /// The calls after which the leaves drop the policy and try to end the tick.
    pub patience: usize,
    pub wait: ClockAdvance,
    /// Written if the tree is fresh. An input that is left out has no value.
    pub defaults: Rc<[ValueWrite]>,
    /// Written after those.
    pub set: Vec<ValueWrite>,
}

impl StepIntent {
    /// One that follows a policy at once, with every input at its default.
    pub fn new(space: &SearchSpace, policy: Policy) -> Self {
        Self {
            policy,
            patience: space.limit.calls * 7 / 8,
            wait: ClockAdvance::Not,
            defaults: space.defaults.clone(),
            set: Vec::new(),
        }
    }
}

/// How far the clock moves before a step.
#[derive(Clone, Copy)]
pub enum ClockAdvance {
    Not,
    /// To the deadline of this rank, from the nearest, or to the last if there are fewer.
    Deadline(usize),
    /// To just before that deadline.
    ShortOf(usize),
    For(Millis),
}
