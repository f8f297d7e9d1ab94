//! A trial as a case that `tickbench replay` reads.
//!
//! Each of its scripts becomes a real one. A script that gives a value reads an entry of its own,
//! which the steps write. One that is run for its effect stirs its number into the entry `log`.

use ticktree::{Node, Number, ScriptId, Status};
use ticktree_xml::XmlTree;

use super::Trial;
use crate::role::hooks_in_use;
use crate::trace::{Case, CaseOutcome, CaseStep, RootEntries};
use crate::{Act, Branch, ModelTree, PlayError, ScriptRole, Value, play};

/// As a condition, a number above 1 is a fault.
const FAULTY_TRUTH: i64 = 2;

impl Trial {
    /// The trial with real scripts, and with what the model does as the expected outcome.
    pub fn to_case(&self, id: String) -> Result<Case, PlayError> {
        let model_tree = ModelTree::from(&self.tree);
        let leaves = model_tree
            .nodes()
            .iter()
            .filter_map(|model_node| match model_node.node {
                Node::Action(leaf) => Some((format!("A{}", leaf.0), self.answers[&leaf].clone())),
                Node::Condition(leaf) => {
                    Some((format!("C{}", leaf.0), self.answers[&leaf].clone()))
                }
                _ => None,
            });
        let steps = self.steps.iter().enumerate().map(|(at, step)| CaseStep {
            advance: step.advance,
            set: self.entries_at(at),
            act: step.act,
            expected: CaseOutcome::default(),
        });
        let mut case = Case {
            id,
            xml: sketch(&self.tree).to_xml(),
            leaves: leaves.collect(),
            start: self.start,
            default_inputs: false,
            shipped: false,
            stateful_actions: false,
            steps: steps.collect(),
        };
        let outcomes = play(&case)?;
        for (step, outcome) in case.steps.iter_mut().zip(outcomes) {
            step.expected = outcome;
        }
        Ok(case)
    }

    /// The entries to write before a step: those whose value changes, or all on a fresh blackboard.
    fn entries_at(&self, step: usize) -> RootEntries {
        let fresh = step == 0 || self.steps[step - 1].act == Act::Reset;
        let entries = self.values.iter().filter_map(|(&script, (role, values))| {
            let value = values[step % values.len()];
            let changed = fresh || value != values[(step - 1) % values.len()];
            let (name, value) = match role {
                ScriptRole::Effect => return fresh.then(|| ("log".to_owned(), Value::Int(0))),
                ScriptRole::Number(_) => (entry(script), value.unwrap_or(1).into()),
                ScriptRole::Permit | ScriptRole::Override => (
                    entry(script),
                    value.map_or(FAULTY_TRUTH, |value| (value != 0).into()),
                ),
            };
            changed.then_some((name, Value::Int(value)))
        });
        entries.collect()
    }
}

fn entry(script: ScriptId) -> String {
    format!("v{}", script.0)
}

fn effect(script: ScriptId) -> String {
    format!("log = (log * 31 + {}) & 0xFFFF", script.0 + 1)
}

fn port(number: Number) -> String {
    match number {
        Number::Fixed(value) => value.to_string(),
        Number::Script(script) => format!("{{{}}}", entry(script)),
    }
}

fn status_word(status: Status) -> String {
    format!("{status:?}").to_uppercase()
}

fn sketch(branch: &Branch) -> XmlTree {
    let children: Vec<XmlTree> = branch.children.iter().map(sketch).collect();
    let element = |tag: &str| XmlTree::element(tag, children.clone());
    let sketch = match branch.node {
        Node::Script(script) => element("Script").with("code", effect(script)),
        Node::ScriptCondition(script) => element("ScriptCondition").with("code", entry(script)),
        Node::Sleep { msec } => element("Sleep").with("msec", port(msec)),
        Node::Timeout { msec } => element("Timeout").with("msec", port(msec)),
        Node::Delay { delay_msec } => element("Delay").with("delay_msec", port(delay_msec)),
        Node::Repeat { num_cycles } => element("Repeat").with("num_cycles", port(num_cycles)),
        Node::RetryUntilSuccessful { num_attempts } => {
            element("RetryUntilSuccessful").with("num_attempts", port(num_attempts))
        }
        Node::Parallel {
            success_count,
            failure_count,
        } => element("Parallel")
            .with("success_count", port(success_count))
            .with("failure_count", port(failure_count)),
        Node::ParallelAll { max_failures } => {
            element("ParallelAll").with("max_failures", port(max_failures))
        }
        Node::Precondition { test, otherwise } => element("Precondition")
            .with("if", entry(test))
            .with("else", status_word(otherwise)),
        Node::WhenUpdated {
            updated,
            otherwise: Status::Skipped,
        } => element("SkipUnlessUpdated").with("entry", entry(updated)),
        Node::WhenUpdated { updated, .. } => {
            element("WaitValueUpdate").with("entry", entry(updated))
        }
        Node::Loop { pop, if_empty, .. } => element("LoopInt")
            .with("queue", "4;5")
            .with("value", format!("{{item{}}}", pop.0))
            .with("if_empty", status_word(if_empty)),
        Node::Switch { select } => {
            let switch = element(&format!("Switch{}", children.len() - 1))
                .with("variable", port(Number::Script(select)));
            (1..children.len()).fold(switch, |switch, case| {
                switch.with(&format!("case_{case}"), case - 1)
            })
        }
        // A board has no control nodes of the user's.
        Node::PipelineSequence | Node::Custom(_) => element("PipelineSequence"),
        Node::RecoveryNode { number_of_retries } => {
            element("RecoveryNode").with("number_of_retries", number_of_retries)
        }
        Node::RoundRobin { wrap_around } => element("RoundRobin").with("wrap_around", wrap_around),
        // The loader rounds the period up.
        Node::RateController { period_msec } => {
            element("RateController").with("hz", 1000.0 / (f64::from(period_msec) - 0.5))
        }
        node => XmlTree::node(node, children),
    };
    hooks_in_use(branch.hooks).fold(sketch, |sketch, (name, role, script)| match role {
        ScriptRole::Effect => sketch.with(name, effect(script)),
        _ => sketch.with(name, entry(script)),
    })
}
