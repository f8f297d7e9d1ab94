//! A history in the forms that people and `tickbench replay` read.

use std::collections::BTreeMap;

use crate::trace::{self, Act, Call, Case, Event, Outcome};
use ticktree::{Answer, Inspect, Instant, NodeId};

use crate::worst::{Setting, Step, Subject};

/// The calls and halts of the last step.
pub fn path(subject: &Subject, history: &[Step]) -> Vec<(NodeId, Event)> {
    let mut run = subject.start();
    history.iter().fold(Vec::new(), |_, step| run.replay(step))
}

/// The history as a case that expects what the model does.
pub fn case(subject: &Subject, history: &[Step]) -> Case {
    let definition = subject.definition;
    let name = |node| definition.leaf(subject.leaf(node)).name.clone();
    let entry = |setting: &Setting| {
        (
            trace::entry_name(definition.blackboard(), setting.entry),
            setting.value.as_value().into(),
        )
    };
    let mut run = subject.start();
    let mut leaves: BTreeMap<String, Vec<Answer>> = BTreeMap::new();
    let mut steps = Vec::new();
    for step in history {
        let events = run.replay(step).into_iter();
        let calls: Vec<Call> = events
            .map(|(node, event)| Call {
                leaf: name(node),
                event,
            })
            .collect();
        for call in &calls {
            if let Event::Answered(answer) = call.event {
                leaves.entry(call.leaf.clone()).or_default().push(answer);
            }
        }
        let status = (step.act == Act::Tick).then(|| run.model.status());
        steps.push(trace::Step {
            advance: step.advance,
            set: step.set.iter().map(entry).collect(),
            act: step.act,
            expected: Outcome {
                calls,
                status,
                blackboard: None,
            },
        });
    }
    for leaf in definition.leaves() {
        leaves
            .entry(leaf.name.clone())
            .or_insert(vec![Answer::Success]);
    }
    Case {
        id: format!("worst-{}", definition.id()),
        xml: definition.to_xml(),
        leaves,
        start: Instant::ZERO,
        default_inputs: false,
        shipped: !definition.blackboard().is_empty(),
        steps,
    }
}
