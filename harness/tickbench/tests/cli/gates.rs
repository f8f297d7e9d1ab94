//! Baselines and budgets.

use crate::sandbox::Sandbox;

const MEASURE: &str = "hil a.xml b.xml --engine table";
const GATED: &str = "--baseline base/results.json";

fn with_baseline() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .tree("a.xml", "<Sequence><A/></Sequence>")
        .tree("b.xml", "<Sequence><A/></Sequence>");
    sandbox.run(&format!("{MEASURE} --out base")).exits(0);
    sandbox
}

#[test]
fn a_planted_slowdown_exits_3_and_is_named() {
    let sandbox = with_baseline();
    sandbox.run(&format!("{MEASURE} {GATED}")).exits(0);

    sandbox.tree(
        "b.xml",
        "<Sequence><A/><Condition ID='Planted'/></Sequence>",
    );
    sandbox
        .run(&format!("{MEASURE} {GATED}"))
        .exits(3)
        .says(&["b (table)"]);
    let junit = std::fs::read_to_string(sandbox.path("target/tickbench/junit.xml")).unwrap();
    assert_eq!(junit.matches("<failure").count(), 1, "{junit}");
}

#[test]
fn a_vanished_tree_breaks_the_gate_and_another_board_is_refused() {
    let sandbox = with_baseline();
    sandbox
        .run(&format!("hil a.xml --engine table {GATED}"))
        .exits(3)
        .says(&["b (table)"]);
    sandbox
        .run(&format!("{MEASURE} --board qemu-m3 {GATED}"))
        .exits(2);
}

#[test]
fn a_baseline_may_be_the_file_that_the_run_replaces() {
    with_baseline()
        .run(&format!("{MEASURE} --out base {GATED}"))
        .exits(0);
}

#[test]
fn a_broken_budget_exits_3_unless_a_scenario_failed() {
    let sandbox = Sandbox::new();
    let scenario = |budget: &str, status: &str| {
        format!(
            "tree = 'a.xml'\nbudget = {{ {budget} }}\nstep = [{{ do = 'tick', expect.status = '{status}' }}]"
        )
    };
    sandbox.tree("a.xml", "<A/>");
    for budget in ["cycles", "ram_bytes", "stack_bytes"] {
        let results = sandbox
            .write("s.toml", scenario(&format!("{budget} = 1"), "success"))
            .run("hil s.toml")
            .exits(3)
            .results();
        let exact = format!("{budget} = {}", results.scenarios[0].budgets[0].actual);
        sandbox
            .write("s.toml", scenario(&exact, "success"))
            .run("hil s.toml")
            .exits(0);
    }
    sandbox
        .write("s.toml", scenario("cycles = 1", "success"))
        .write("t.toml", scenario("", "failure"));
    sandbox.run("hil s.toml t.toml").exits(1);
}
