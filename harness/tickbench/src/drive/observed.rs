//! Sorts a board's replies into the steps that caused them.

use tickbench_model::trace::{Event, Value};
use tickbench_wire::{Count, Reply, Timing};
use ticktree::script::Incident;
use ticktree::{LeafId, NodeId, Status};

use super::from_wire;
use crate::board::Trouble;

/// What one tick, halt or reset did.
#[derive(Clone, Debug, Default)]
pub struct Observed {
    /// Calls and halts, in order.
    pub calls: Vec<(LeafId, Event)>,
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

/// A script's fault, and what may explain it.
#[derive(Clone, Debug)]
pub struct ScriptFault {
    /// Which script, and why.
    pub incident: Incident,
    /// The entries that had a value when the tick or halt ended.
    pub entries: Vec<(u16, Value)>,
}

impl Observed {
    /// The steps that ended, and what had been seen of one that did not.
    pub fn split(replies: Vec<Reply<String>>) -> (Vec<Self>, Self) {
        let (mut ended, mut step) = (Vec::new(), Self::default());
        for reply in replies {
            match reply {
                Reply::Called { leaf, answer } => step.calls.push((leaf, Event::Answered(answer))),
                Reply::Halted(leaf) => step.calls.push((leaf, Event::Halted)),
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
    pub fn all(replies: Vec<Reply<String>>, steps: usize) -> Result<Vec<Self>, Trouble> {
        let (ended, _) = Self::split(replies);
        if ended.len() != steps {
            return Err(Trouble::unexpected("one report for each step"));
        }
        Ok(ended)
    }
}
