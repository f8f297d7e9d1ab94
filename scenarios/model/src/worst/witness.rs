//! The result of a search, with its *witness*: a case that makes the worst tick happen again.

use ticktree::{Answer, Inspect, Instant, NodeId};

use crate::trace::{Case, CaseOutcome, CaseStep, LeafCall, entry_name};
use crate::worst::space::{SearchSpace, replay};
use crate::{CallEvent, LeafAnswers, Step, ValueKey, ValueWrite};

/// How far a worst tick can be trusted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Coverage {
    /// Every tick from every reachable state was measured.
    Exhaustive,
    /// It is the worst that was found, and no bound.
    Found,
    /// It is a measured tick plus [`LeafCosts`](super::LeafCosts).
    Estimate,
}

/// The costliest tick that a search led to.
#[derive(Clone, Debug)]
pub struct WorstTick {
    /// Its cost, in the board's unit.
    pub cost: u64,
    /// How far that can be trusted.
    pub coverage: Coverage,
    /// The history from a fresh tree. The last step is the worst tick.
    pub history: Vec<Step>,
    /// The calls and halts of that tick.
    pub path: Vec<(NodeId, CallEvent)>,
    /// The history as a case for `tickbench replay`.
    pub witness: Case,
}

impl WorstTick {
    /// Takes the history again on the model, to name the node behind each call.
    pub(super) fn new(
        space: &SearchSpace,
        cost: u64,
        coverage: Coverage,
        history: Vec<Step>,
    ) -> Self {
        let definition = space.definition;
        let name_call =
            |(node, event)| LeafCall::new(&definition.leaf(space.leaf(node)).name, event);
        let name_entry = |ValueWrite { key, value }: &ValueWrite| match *key {
            ValueKey::Entry(entry) => (entry_name(definition.blackboard(), entry), value.clone()),
            ValueKey::Context(_) => unreachable!("the search writes only entries"),
        };
        let (mut run, mut path) = (space.start(), Vec::new());
        let (mut leaves, mut steps) = (LeafAnswers::new(), Vec::new());
        for step in &history {
            path = replay(&mut run, step);
            let calls: Vec<LeafCall> = path.iter().copied().map(name_call).collect();
            for call in &calls {
                if let CallEvent::Answered(answer) = call.event {
                    leaves.entry(call.leaf.clone()).or_default().push(answer);
                }
            }
            let status = step.is_tick().then(|| run.tree.status());
            steps.push(CaseStep {
                advance: step.advance,
                set: step.set.iter().map(name_entry).collect(),
                act: step.act,
                expected: CaseOutcome {
                    calls,
                    status,
                    blackboard: None,
                },
            });
        }
        for name in definition.leaves().iter().map(|leaf| leaf.name.clone()) {
            leaves.entry(name).or_insert(vec![Answer::Success]);
        }
        let witness = Case {
            id: format!("worst-{}", definition.id()),
            xml: definition.to_xml(),
            leaves,
            start: Instant::ZERO,
            default_inputs: false,
            stateful_actions: definition.has_stateful_actions(),
            shipped: !definition.blackboard().is_empty(),
            steps,
        };
        Self {
            cost,
            coverage,
            history,
            path,
            witness,
        }
    }

    /// How many ticks the history has, the worst included.
    pub fn ticks(&self) -> usize {
        self.history.iter().filter(|step| step.is_tick()).count()
    }
}
