//! Each kind of expectation and budget passes when it is right and fails when it is wrong: on
//! stand-ins and on a project's own leaves, in both forms.

use tickbench_reports::Outcome;

use crate::projects::Project;
use crate::sandbox::Sandbox;

const TREE: &str = r#"<ReactiveSequence><Condition ID="PathIsClear"/>
<ForceSuccess><Script code="laps += 1; share := 1.0 / parts; mode := 'go'"/></ForceSuccess>
<Action ID="Drive"/><Action ID="Report"/></ReactiveSequence>"#;

/// Keys of a step that ticks once: what is right, and what is wrong.
const EXPECTATIONS: &[(&str, &str)] = &[
    ("expect.status = 'running'", "expect.status = 'success'"),
    ("expect.ticks = 1", "expect.ticks = 2"),
    (
        "expect.calls = ['PathIsClear', 'Drive']",
        "expect.calls = ['Drive', 'PathIsClear']",
    ),
    (
        "expect.calls = ['PathIsClear', 'Drive']",
        "expect.calls = ['PathIsClear', 'halt Drive']",
    ),
    (
        "expect.calls = ['PathIsClear', 'Drive']",
        "expect.calls = []",
    ),
    ("expect.active = ['Drive']", "expect.active = ['Report']"),
    (
        "expect.active = ['Drive']",
        "expect.active = ['Drive', 'Drive']",
    ),
    ("expect.active = ['Drive']", "expect.active = []"),
    (
        "expect.active = ['ReactiveSequence', 'Drive']",
        "expect.active = ['ForceSuccess', 'Drive']",
    ),
    ("expect.blackboard.laps = 1", "expect.blackboard.laps = 0"),
    (
        "expect.blackboard.share = 0.25",
        "expect.blackboard.share = 0.25000000000000006",
    ),
    (
        "expect.blackboard.mode = 'go'",
        "expect.blackboard.mode = 'Go'",
    ),
    (
        "blackboard.parts = 0\nexpect.fault = 'divide-by-zero'",
        "expect.fault = 'divide-by-zero'",
    ),
    (
        "blackboard.parts = 0\nexpect.fault = 'divide-by-zero'",
        "blackboard.parts = 0\nexpect.fault = 'unset'",
    ),
    ("expect.ticks = 1", "blackboard.parts = 0\nexpect.ticks = 1"),
    (
        "[[step]]\ndo = 'tick-until'\nstatus = 'running'",
        "[[step]]\ndo = 'tick-until'\nstatus = 'failure'\nmax_ticks = 2",
    ),
    ("[budget]\ncycles = 100000", "[budget]\ncycles = 20"),
    ("[budget]\nram_bytes = 1000", "[budget]\nram_bytes = 8"),
    ("[budget]\nstack_bytes = 1000", "[budget]\nstack_bytes = 4"),
];

const ON_A_CONTEXT: &[(&str, &str)] = &[
    (
        "expect.context.motor_on = true",
        "expect.context.motor_on = false",
    ),
    (
        "expect.context.steps_left = 4",
        "expect.context.steps_left = 5",
    ),
    (
        "context.single = 0.1\nexpect.context.single = 0.1",
        "context.single = 0.1\nexpect.context.single = 0.1001",
    ),
    (
        "context.double = 16777216.0\nexpect.context.double = 16777216.0",
        "context.double = 16777216.0\nexpect.context.double = 16777217.0",
    ),
];

fn check(sandbox: &Sandbox, heading: &str, pairs: &[(&str, &str)]) {
    let start = format!("{heading}\nblackboard = {{ laps = 0, parts = 4 }}\n[[step]]\ndo = 'tick'");
    for (number, (right, wrong)) in pairs.iter().enumerate() {
        sandbox.write(
            &format!("x/right-{number}.toml"),
            format!("{start}\n{right}"),
        );
        sandbox.write(
            &format!("x/wrong-{number}.toml"),
            format!("{start}\n{wrong}"),
        );
    }
    for engine in ["table", "compiled"] {
        let results = sandbox
            .run(&format!("hil x --engine {engine}"))
            .exits(1)
            .results();
        assert_eq!(results.scenarios.len(), 2 * pairs.len());
        for scenario in results.scenarios {
            let due = match scenario.name.starts_with("right") {
                true => Outcome::Passed,
                false => Outcome::Failed,
            };
            assert_eq!(scenario.outcome, due, "{engine}: {scenario:?}");
        }
    }
}

#[test]
fn on_stand_ins() {
    let sandbox = Sandbox::new();
    sandbox.tree("tree.xml", TREE);
    check(
        &sandbox,
        "tree = '../tree.xml'\nleaves.Drive = 'running'",
        EXPECTATIONS,
    );
}

#[test]
fn on_a_projects_own_leaves() {
    let tables = r#"&tree("patrol", "table", || (robot::PatrolBindings::start(), Robot::new())),
&tree("patrol", "table", || (robot::PatrolBindings::start(), Traced(Robot::new()))),
// Any function"#;
    let project = Project::released();
    project
        .tree("trees/patrol.xml", TREE)
        .write("build.rs", r#"fn main() { ticktree_xml::generate::Build::new("trees/patrol.xml").with_table().run() }"#)
        .edit("src/robot.rs", "pub reports: u32,", "pub reports: u32, pub single: f32, pub double: f64,")
        .edit("src/robot.rs", "reports: 0,", "reports: 0, single: 0.0, double: 0.0,")
        .edit("src/main.rs", "    reports,", "    reports, single, double,")
        .edit("src/main.rs", "// Any function", tables);
    check(
        &project,
        "tree = 'patrol'",
        &[EXPECTATIONS, ON_A_CONTEXT].concat(),
    );
}
