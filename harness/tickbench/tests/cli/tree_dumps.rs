//! The tree dump of a failure shows what each use of a node did.

use tickbench_reports::Results;

use crate::sandbox::Sandbox;

/// The tree dump of a scenario's failure, with two spaces between a node and its state.
pub fn tree_dump(results: &Results, scenario: &str) -> Vec<String> {
    let scenario = results
        .scenarios
        .iter()
        .find(|it| it.name == scenario)
        .unwrap();
    let tidy = |line: &String| {
        let (indent, text) = line.split_at(line.len() - line.trim_start().len());
        let parts: Vec<&str> = text
            .split("  ")
            .map(str::trim)
            .filter(|it| !it.is_empty())
            .collect();
        format!("{indent}{}", parts.join("  "))
    };
    scenario
        .failure
        .as_ref()
        .unwrap()
        .detail
        .iter()
        .map(tidy)
        .collect()
}

/// Both forms draw the same.
fn draw(sandbox: &Sandbox, steps: &str) -> Vec<String> {
    sandbox.write(
        "wrong.toml",
        format!("tree = 'tree.xml'\ntree_id = 'Main'\n{steps}\nexpect.ticks = 9"),
    );
    let [table, compiled] = ["table", "compiled"].map(|engine| {
        let ran = sandbox.run(&format!("hil wrong.toml --engine {engine}"));
        tree_dump(&ran.exits(1).results(), "wrong")
    });
    assert_eq!(table, compiled);
    table
}

#[test]
fn near_misses_fail_and_each_call_of_a_leaf_has_its_own_answer() {
    let sandbox = Sandbox::new();
    let results = sandbox.lay("cases/small").run("hil .").exits(1).results();
    assert_eq!(
        tree_dump(&results, "same-leaf-twice"),
        [
            "Sequence  failure",
            "  A  answered success (call 1)",
            "  A  answered failure (call 2)",
            "Calls in order: 1 A success, 2 A failure"
        ]
    );
    assert_eq!(
        tree_dump(&results, "active-twice")[..3],
        [
            "Parallel  running",
            "  A  running (call 1)",
            "  A  answered success (call 2)"
        ]
    );
    assert_eq!(tree_dump(&results, "near-value"), ["Script  success"]);
}

#[test]
fn a_subtree_that_is_used_twice_has_two_states() {
    let sandbox = Sandbox::new();
    let main = r#"<ReactiveSequence><ScriptCondition code="safe"/><Sequence>
<SubTree ID="Leg"/><SubTree ID="Leg"/></Sequence></ReactiveSequence>"#;
    sandbox.tree(
        "tree.xml",
        &format!("{main}</BehaviorTree><BehaviorTree ID=\"Leg\"><Move/>"),
    );
    let steps = "leaves.Move = ['S', 'R']\nblackboard.safe = true
[[step]]\ndo = 'tick'\n[[step]]\ndo = 'tick'\nblackboard.safe = false";
    assert_eq!(
        draw(&sandbox, steps),
        [
            "ReactiveSequence  failure",
            "  ScriptCondition  failure",
            "  Sequence  halted",
            "    Leg  idle",
            "      Move  idle",
            "    Leg  halted",
            "      Move  halted (call 1)",
            "Calls in order: 1 halt Move"
        ]
    );
}

#[test]
fn a_large_tree_is_drawn_in_part_with_every_parent() {
    let sandbox = Sandbox::new();
    let many = "<Step/>".repeat(100);
    let last = "<Inverter><ForceSuccess><Last/></ForceSuccess></Inverter>";
    sandbox.tree(
        "tree.xml",
        &format!("<Sequence><Sequence>{many}</Sequence>{last}{many}</Sequence>"),
    );
    let lines = draw(&sandbox, "[[step]]\ndo = 'tick'");
    assert_eq!(lines[..2], ["Sequence  failure", "  Sequence  success"]);
    assert_eq!(
        lines[lines.len() - 6..lines.len() - 1],
        [
            "    Step  answered success (call 100)",
            "  Inverter  failure",
            "    ForceSuccess  success",
            "      Last  answered success (call 101)",
            "… and 145 more nodes"
        ]
    );
}
