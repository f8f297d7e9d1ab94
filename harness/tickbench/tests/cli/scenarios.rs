//! Scenario files: what passes, what fails, and what is refused.

use tickbench_reports::Outcome;

use crate::sandbox::{Ran, Sandbox, in_repository};

const TREE: &str = r#"<ReactiveSequence>
<Condition ID="IsClear"/>
<Sequence name="trip"><Action ID="Öffnen"/><Action ID="Drive"/></Sequence>
</ReactiveSequence>"#;

const SCENARIO: &str = r#"tree = "my door.xml"

[leaves]
Drive = "RUNNING"

[[step]]
do = "tick"
expect.status = "Running"
expect.calls = ["IsClear", "Öffnen", "Drive"]
expect.active = ["Drive", "trip"]

[[step]]
do = "tick"
leaves.IsClear = false
expect.calls = ["IsClear", "halt Drive"]
"#;

fn with_scenario(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.tree("my door.xml", TREE).write("door.toml", text);
    sandbox
}

fn on_host(text: &str) -> Ran {
    with_scenario(text).run("hil door.toml --board host")
}

#[test]
fn one_file_gives_one_timeline_on_every_kind_of_board() {
    let on_host = on_host(SCENARIO).exits(0).results().scenarios;
    assert_eq!(on_host[0].timeline.len(), 2);
    for board in ["virtual-pico", "qemu-m3"] {
        let ran = with_scenario(SCENARIO).run(&format!("hil door.toml --board {board}"));
        assert_eq!(ran.exits(0).results().scenarios, on_host, "{board}");
    }
}

#[test]
fn crlf_and_a_byte_order_mark_change_nothing() {
    let saved = format!("\u{feff}{}", SCENARIO.replace('\n', "\r\n"));
    assert_eq!(
        on_host(&saved).exits(0).results().scenarios,
        on_host(SCENARIO).results().scenarios
    );
}

#[test]
fn a_failure_shows_the_step_both_sides_and_the_tree() {
    let ran = on_host(&SCENARIO.replace("\"Running\"", "\"success\""));
    ran.exits(1).says(&[
        "step 1, tick, at door.toml:7",
        "Sequence \"trip\" running",
        "Öffnen answered success",
    ]);
    let failure = ran.results().scenarios.remove(0).failure.unwrap();
    assert_eq!(
        (failure.expected.as_deref(), failure.actual.as_deref()),
        (Some("success"), Some("running"))
    );
}

#[test]
fn every_kind_of_expectation_can_fail() {
    for (from, to, message) in [
        (
            "\"halt Drive\"",
            "\"Drive\"",
            "the calls differ from call 2 on",
        ),
        (", \"halt Drive\"", "", "the calls differ from call 2 on"),
        (
            "[\"Drive\", \"trip\"]",
            "[\"trip\"]",
            "the active nodes differ",
        ),
        (
            "[\"Drive\", \"trip\"]",
            "[\"Drive\", \"Öffnen\"]",
            "the active nodes differ",
        ),
        ("[\"Drive\", \"trip\"]", "[]", "the active nodes differ"),
        (
            "expect.status = \"Running\"",
            "expect.ticks = 2",
            "the number of ticks differs",
        ),
        (
            "\"tick\"\nexpect.status",
            "\"tick-until\"\nexpect.status",
            "did not get there in 100 ticks",
        ),
    ] {
        on_host(&SCENARIO.replace(from, to))
            .exits(1)
            .says(&[message]);
    }
}

#[test]
fn a_misspelt_name_is_refused_with_a_suggestion() {
    on_host(&SCENARIO.replace("Drive = ", "Drvie = "))
        .exits(2)
        .says(&["door.toml:4:", "did you mean `Drive`?"]);
    on_host(&SCENARIO.replace("halt Drive", "halt drive"))
        .exits(2)
        .says(&["door.toml:15:", "`Drive`?"]);
    on_host(&SCENARIO.replace("\"trip\"", "\"trap\""))
        .exits(2)
        .says(&["door.toml:10:", "`trip`?"]);
    on_host(&SCENARIO.replace("false", "\"running\""))
        .exits(2)
        .says(&["a condition cannot be running"]);
    on_host(&SCENARIO.replace("my door", "gone"))
        .exits(2)
        .says(&["door.toml:1:", "no file gone.xml"]);
}

#[test]
fn a_check_that_the_board_cannot_make_is_skipped_with_its_reason() {
    let budget = "[budget]\ncycles = 1\n";
    let result = on_host(&format!("{SCENARIO}{budget}"))
        .exits(0)
        .results()
        .scenarios
        .remove(0);
    assert_eq!(
        result.skipped_checks[0].reason,
        "host counts ns, not cycles"
    );

    let nothing_else = on_host(&format!(
        "tree = 'my door.xml'\n{budget}[[step]]\ndo = 'tick'"
    ));
    assert_eq!(
        nothing_else.exits(4).results().scenarios[0].outcome,
        Outcome::Skipped
    );
}

#[test]
fn filters_and_shards_choose_from_a_folder() {
    let sandbox = with_scenario(SCENARIO);
    sandbox
        .write("dock.toml", SCENARIO)
        .write("sub/gate.toml", SCENARIO.replace("my door", "../my door"));
    assert_eq!(
        sandbox.run("hil . --list").exits(0).stdout,
        "scenario dock\nscenario door\nscenario gate\n"
    );
    assert_eq!(
        sandbox.run("hil . --list --filter DO --shard 2/2").stdout,
        "scenario door\n"
    );
    sandbox.run("hil . --board host --filter nothing").exits(4);
    sandbox
        .run("hil . --shard 0/2")
        .exits(2)
        .says(&["K from 1 to N"]);

    for part in [1, 2] {
        sandbox
            .run(&format!("hil . --board host --shard {part}/2 --out {part}"))
            .exits(0);
    }
    sandbox
        .run("report 1/results.json 2/results.json")
        .exits(0)
        .says(&["3 scenarios"]);
    sandbox.run("report 1/results.json").exits(2);
}

#[test]
fn two_scenarios_of_one_name_are_refused() {
    let sandbox = with_scenario(SCENARIO);
    sandbox.write("other.toml", format!("name = 'door'\n{SCENARIO}"));
    sandbox
        .run("hil . --board host")
        .exits(2)
        .says(&["door.toml", "other.toml"]);
}

#[test]
fn a_project_file_gives_the_suite_and_the_board() {
    let sandbox = with_scenario(SCENARIO);
    sandbox.write("tickbench.toml", "suite = ['door.toml']\nboard = 'host'");
    assert_eq!(sandbox.run("hil").exits(0).results().board.name, "host");
    sandbox
        .write("tickbench.toml", "suite = []")
        .run("hil")
        .exits(4);
    sandbox
        .write("tickbench.toml", "suit = []")
        .run("hil")
        .exits(2)
        .says(&["`suite`?"]);
}

#[test]
fn a_refused_run_leaves_no_earlier_results_looking_current() {
    let sandbox = with_scenario(SCENARIO);
    assert!(
        sandbox
            .run("hil door.toml --board host")
            .exits(0)
            .has_results()
    );
    assert!(
        !sandbox
            .write("door.toml", "tree = ")
            .run("hil door.toml --board host")
            .exits(2)
            .has_results()
    );
    assert!(!sandbox.path("target/tickbench/junit.xml").exists());
}

/// Each fenced block that follows a line of the form `name`: is that file.
#[test]
fn the_examples_in_the_manual_pass() {
    let manual = std::fs::read_to_string(in_repository("docs/scenarios.md"))
        .unwrap()
        .replace('\r', "");
    let sandbox = Sandbox::new();
    let parts: Vec<&str> = manual.split("```").collect();
    for pair in parts.chunks_exact(2) {
        if let Some(text) = pair[0].trim_end().strip_suffix("`:") {
            sandbox.write(
                text.rsplit('`').next().unwrap(),
                pair[1].split_once('\n').unwrap().1,
            );
        }
    }
    let results = sandbox.run("hil").exits(0).results();
    assert_eq!(results.scenarios.len(), 2);
    assert_eq!(
        results.scenarios.iter().flat_map(|it| &it.budgets).count(),
        3
    );

    let manual = std::fs::read_to_string(in_repository("docs/ci.md")).unwrap();
    let commands: Vec<&str> = manual
        .lines()
        .filter_map(|line| line.strip_prefix("tickbench "))
        .collect();
    assert!(!commands.is_empty());
    for command in commands {
        sandbox.run(command).exits(0);
    }
}

#[test]
fn the_stored_schemas_are_current() {
    for kind in ["scenario", "project"] {
        let file = format!("docs/schemas/{kind}.schema.json");
        let stored = std::fs::read_to_string(in_repository(&file)).unwrap();
        let printed = Sandbox::new().run(&format!("schema {kind}")).stdout;
        assert!(
            stored.lines().eq(printed.lines()),
            "run `cargo xtask schema {kind} > {file}`"
        );
    }
}
