//! Baselines and budgets.

use crate::files::contents;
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
fn a_baseline_that_the_run_would_replace_is_refused() {
    let sandbox = with_baseline();
    sandbox.run(&format!("{MEASURE} --out base")).exits(0);
    sandbox.tree("b.xml", "<Sequence><A/><Condition ID='Slower'/></Sequence>");
    let mut spellings = vec![
        "base/results.json",
        "./base/../base/results.json",
        "base/results.previous.json",
    ];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("base", sandbox.path("folder")).unwrap();
        std::os::unix::fs::symlink("base/results.json", sandbox.path("link.json")).unwrap();
        spellings.extend(["folder/results.json", "link.json"]);
    }
    let before = contents(&sandbox, "base");
    for baseline in spellings {
        let ran = sandbox.run(&format!("{MEASURE} --out base --baseline {baseline}"));
        ran.exits(2).says(&[baseline, "would replace it"]);
        assert_eq!(contents(&sandbox, "base"), before);
    }
}

#[test]
fn a_filter_in_any_letter_case_misses_what_has_vanished() {
    let sandbox = Sandbox::new();
    sandbox
        .tree("dock_a.xml", "<A/>")
        .tree("dock_b.xml", "<A/>");
    sandbox
        .run("hil dock_a.xml dock_b.xml --engine table --out base")
        .exits(0);
    let run = |filter| {
        sandbox.run(&format!(
            "hil dock_a.xml --engine table {GATED} --filter {filter}"
        ))
    };
    run("Dock").exits(3).says(&["Vanished: dock_b (table)"]);
    run("dock_B").exits(3).says(&["Vanished: dock_b (table)"]);
    run("dock_A").exits(0);
}

#[test]
fn merged_shards_miss_what_has_vanished() {
    let sandbox = with_baseline();
    sandbox.tree("c.xml", "<A/>");
    for part in [1, 2] {
        let line = format!("hil a.xml c.xml --engine table {GATED} --shard {part}/2 --out {part}");
        sandbox.run(&line).exits(0);
    }
    let merged = sandbox.run("report 1/results.json 2/results.json");
    merged.exits(3).says(&["Vanished: b (table)"]);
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
