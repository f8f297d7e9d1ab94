//! A script's fault fails its scenario, unless the step expects it.

use tickbench_reports::Outcome;

use crate::sandbox::Sandbox;

#[test]
fn a_fault_at_any_tick_fails_and_names_the_script_and_the_entry() {
    let sandbox = Sandbox::new();
    sandbox.lay("cases/script-fault");
    let named = [
        (
            "early",
            "in tick 108, the script at early.toml:1",
            "`n` is 2140000000",
        ),
        (
            "inv",
            "in tick 1, the script at inv.toml:1",
            "`temp` has no value",
        ),
        (
            "late",
            "in tick 1074, the script at late.toml:1",
            "`n` is 2146000000",
        ),
    ];
    for engine in ["table", "compiled"] {
        let ran = sandbox.run(&format!("hil . --engine {engine}"));
        ran.exits(1);
        let results = ran.results();
        assert_eq!(results.scenarios.len(), named.len());
        for (scenario, (name, script, entry)) in results.scenarios.iter().zip(named) {
            assert_eq!((&*scenario.name, scenario.outcome), (name, Outcome::Failed));
            let message = &scenario.failure.as_ref().unwrap().message;
            assert!(
                message.contains(script) && message.contains(entry),
                "{message}"
            );
        }
    }
    for format in ["text", "md", "html", "junit", "csv", "json"] {
        let ran = sandbox.run(&format!(
            "report target/tickbench/results.json --format {format}"
        ));
        ran.exits(1).says(&["late.toml:1", "2146000000", "temp"]);
    }
}

/// `n` overflows in the second tick, `d` can divide by zero after it, and a halt reads `unset`.
const TREE: &str = r#"<Fallback><Script code="n += 2000000000"/><Script code="r := 1.0 / d"/>
<Action ID="Wait" _onHalted="h := unset + 1"/></Fallback>"#;

#[test]
fn a_step_passes_only_with_the_fault_that_it_expects() {
    let cases = [
        ("the-one", "times = 2\nexpect.fault = 'overflow'", None),
        ("any-spelling", "times = 2\nexpect.fault = 'Overflow'", None),
        (
            "none-came",
            "expect.fault = 'overflow'",
            Some("no script faulted"),
        ),
        (
            "another-came",
            "times = 2\nexpect.fault = 'unset'",
            Some("(`overflow`)"),
        ),
        (
            "a-second-came",
            "times = 2\nblackboard.d = 0\nexpect.fault = 'overflow'",
            Some("a second script faulted"),
        ),
        (
            "in-the-next-step",
            "times = 2\nexpect.fault = 'overflow'\n[[step]]\ndo = 'tick'",
            Some("in tick 3,"),
        ),
        (
            "in-a-halt",
            "[[step]]\ndo = 'halt'\nexpect.status = 'idle'",
            Some("`unset` has no value"),
        ),
        (
            "in-a-reset",
            "[[step]]\ndo = 'reset'\nexpect.status = 'idle'",
            Some("in reset,"),
        ),
    ];
    let sandbox = Sandbox::new();
    sandbox.tree("tree.xml", TREE);
    for (name, rest, _) in cases {
        let start = "tree = 'tree.xml'\nblackboard = { n = 0, d = 1 }\n[[step]]\ndo = 'tick'";
        sandbox.write(&format!("{name}.toml"), format!("{start}\n{rest}\n"));
    }
    for engine in ["table", "compiled"] {
        let results = sandbox.run(&format!("hil . --engine {engine}")).results();
        for (name, _, cause) in cases {
            let scenario = results.scenarios.iter().find(|it| it.name == name).unwrap();
            match (cause, &scenario.failure) {
                (None, _) => assert_eq!(scenario.outcome, Outcome::Passed, "{scenario:?}"),
                (Some(cause), Some(failure)) if failure.message.contains(cause) => {}
                _ => panic!("{engine}: {scenario:?}"),
            }
        }
    }
    sandbox.edit("the-one.toml", "overflow", "overflw");
    let ran = sandbox.run("hil the-one.toml");
    ran.exits(2).says(&["the-one.toml:6", "overflow"]);
}

#[test]
fn a_fault_while_a_bare_tree_is_measured_is_in_the_results() {
    let sandbox = Sandbox::new();
    sandbox.tree("sum.xml", r#"<Script code="n += 2000000000"/>"#);
    let ran = sandbox.run("hil sum.xml --engine table");
    ran.exits(0).says(&["sum.xml:3", "`n` is 2000000000"]);
    assert!(ran.results().warnings[0].message.contains("overflow"));
}
