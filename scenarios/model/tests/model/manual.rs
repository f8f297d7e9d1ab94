//! The examples of the manual show what the model and the engine do.

use std::collections::BTreeMap;

use tickbench_model::trace::{Case, CaseOutcome, CaseStep, LeafCall, status_letter};
use tickbench_model::{Act, CallEvent, Value, play, play_on_table};
use ticktree::{Instant, Millis, Status};

const PAGE: &str = include_str!("../../../../docs/nodes.md");

fn blocks(language: &str) -> Vec<&'static str> {
    let fenced = PAGE.split("```").skip(1).step_by(2);
    fenced
        .filter_map(|block| block.strip_prefix(language))
        .collect()
}

fn step(line: &str) -> CaseStep {
    let (mut advance, mut act) = (Millis(0), None);
    let (mut before, mut after) = (BTreeMap::new(), BTreeMap::new());
    let mut expected = CaseOutcome::default();
    let statuses = [
        Status::Success,
        Status::Failure,
        Status::Running,
        Status::Skipped,
    ];
    for word in line.split_whitespace().filter(|&word| word != "->") {
        if let Some(time) = word.strip_prefix('+') {
            advance = Millis(time.parse().unwrap());
        } else if let Some((name, value)) = word.split_once('=') {
            let entries = if act.is_none() {
                &mut before
            } else {
                &mut after
            };
            entries.insert(name.to_owned(), Value::Int(value.parse().unwrap()));
        } else if act.is_none() {
            act = Some(serde_json::from_value::<Act>(word.into()).unwrap());
        } else if let Some(status) = statuses
            .into_iter()
            .find(|&status| word.parse() == Ok(status_letter(status)))
        {
            expected.status = Some(status);
        } else {
            expected.calls.push(word.parse().unwrap());
        }
    }
    expected.blackboard = Some(after);
    CaseStep {
        advance,
        set: before,
        act: act.unwrap(),
        expected,
    }
}

fn case(tree: &str, run: &str) -> Case {
    let steps: Vec<CaseStep> = run.trim().lines().map(step).collect();
    let mut leaves = BTreeMap::<_, Vec<_>>::new();
    for LeafCall { leaf, event } in steps.iter().flat_map(|step| &step.expected.calls) {
        if let CallEvent::Answered(answer) = *event {
            leaves.entry(leaf.clone()).or_default().push(answer);
        }
    }
    Case {
        id: tree.into(),
        xml: format!(
            r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{tree}</BehaviorTree></root>"#
        ),
        leaves,
        start: Instant::ZERO,
        default_inputs: false,
        shipped: false,
        stateful_actions: false,
        steps,
    }
}

#[test]
fn every_example_runs_as_shown() {
    let (trees, runs) = (blocks("xml"), blocks("text"));
    assert_eq!(trees.len(), runs.len());
    assert!(trees.len() >= 25);
    for case in trees.iter().zip(runs).map(|(tree, run)| case(tree, run)) {
        for play in [play, play_on_table] {
            let mut outcomes = play(&case).unwrap_or_else(|error| panic!("{error}"));
            // An example shows only the entries that it is about.
            for (outcome, step) in outcomes.iter_mut().zip(&case.steps) {
                let shown = step.expected.blackboard.as_ref().unwrap();
                outcome
                    .blackboard
                    .get_or_insert_default()
                    .retain(|name, _| shown.contains_key(name));
            }
            case.check(&outcomes)
                .unwrap_or_else(|mismatch| panic!("{}{mismatch}", case.id));
        }
    }
}

#[test]
fn the_example_of_the_trace_format_passes() {
    let page = include_str!("../../../../docs/traces.md");
    let json = page
        .split("```")
        .find_map(|block| block.strip_prefix("json"))
        .unwrap();
    let case: Case = serde_json::from_str(json).unwrap();
    case.check(&play_on_table(&case).unwrap()).unwrap();
}
