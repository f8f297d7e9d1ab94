//! Sorts a board's replies into the steps that caused them.

use tickbench_model::{CallEvent, Step, Value};
use tickbench_wire::{Count, Reply, Timing};
use ticktree::{LeafId, NodeId, Status};

use super::from_wire;
use crate::board::AttemptError;
use crate::tree::ScriptFault;

/// What one tick, halt or reset did.
#[derive(Clone, Debug, Default)]
pub struct ObservedStep {
    /// Calls and halts, in order.
    pub calls: Vec<(LeafId, CallEvent)>,
    /// In a profiling run: one for each of `calls`, and one for the end.
    pub timings: Vec<Timing>,
    /// The tree's status afterwards.
    pub status: Status,
    /// What a counted tick cost.
    pub count: Option<Count>,
    /// The running nodes, if they were asked for.
    pub active: Vec<NodeId>,
    /// The entries that have a value, if they were asked for.
    pub entries: Vec<(u16, Value)>,
    /// The first script that faulted.
    pub fault: Option<ScriptFault>,
}

impl ObservedStep {
    /// Makes `step` expect what it was seen to do.
    pub fn record_in(&self, step: &mut Step) {
        step.expect(self.calls.iter().map(|call| call.1), Some(self.status));
    }

    /// The steps that ended, and what had been seen of one that did not.
    pub fn split(replies: Vec<Reply<String>>) -> (Vec<Self>, Self) {
        let (mut ended, mut step) = (Vec::new(), Self::default());
        for reply in replies {
            match reply {
                Reply::Called { leaf, answer } => {
                    step.calls.push((leaf, CallEvent::Answered(answer)))
                }
                Reply::Halted(leaf) => step.calls.push((leaf, CallEvent::Halted)),
                Reply::Timing(timing) => step.timings.push(timing),
                Reply::Active(node) => step.active.push(node),
                Reply::Entry { index, value } => step
                    .entries
                    .extend(from_wire(value).map(|value| (index, value))),
                Reply::ScriptFault(incident) => {
                    let entries = std::mem::take(&mut step.entries);
                    step.fault = Some(ScriptFault { incident, entries });
                }
                Reply::Stepped { status, count, .. } => {
                    (step.status, step.count) = (status, count);
                    ended.push(std::mem::take(&mut step));
                }
                _ => {}
            }
        }
        (ended, step)
    }

    /// Exactly `steps` steps.
    pub fn all(replies: Vec<Reply<String>>, steps: usize) -> Result<Vec<Self>, AttemptError> {
        let (ended, _) = Self::split(replies);
        if ended.len() != steps {
            return Err(AttemptError::unexpected("one report for each step"));
        }
        Ok(ended)
    }
}
