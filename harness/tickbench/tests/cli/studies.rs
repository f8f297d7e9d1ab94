//! Scenarios for studies, and `check` of a state machine.

use tickbench_reports::Outcome;

use crate::bundled::ON_THE_MODEL;
use crate::sandbox::{Ran, Sandbox, in_repository};

fn figure(scenario: &str, name: &str, variant: &str) -> f64 {
    let mut scenarios = ON_THE_MODEL.scenarios.iter();
    let figures = &scenarios.find(|it| it.name == scenario).unwrap().figures;
    let mut named = figures.iter().filter(|it| it.name == name);
    let found = named.find(|it| it.variant.as_deref() == Some(variant));
    found.unwrap_or_else(|| panic!("no {name}")).value
}

fn run(options: &str, scenario: &str) -> Ran {
    let sandbox = Sandbox::new();
    sandbox.write("mine.toml", scenario);
    sandbox.run(format!("hil mine.toml {options}").trim_end())
}

fn step(study: &str, keys: &str) -> Ran {
    run(
        "--board host",
        &format!("study = '{study}'\n[[step]]\n{keys}"),
    )
}

#[test]
fn the_six_studies_pass_on_the_model_with_no_check_skipped() {
    for name in [
        "patrol",
        "device-controller",
        "preview-boot",
        "workflows",
        "drive-assist",
        "event-wake",
    ] {
        let mut scenarios = ON_THE_MODEL.scenarios.iter();
        let study = scenarios.find(|it| it.name == name).unwrap();
        assert_eq!(study.outcome, Outcome::Passed, "{name}");
        assert_eq!(study.skipped_checks, [], "{name}");
    }
    assert!(figure("preview-boot", "boot time", "parallel") <= 850.0);
    assert_eq!(figure("preview-boot", "boot time", "serial"), 1600.0);
    let idle = |mode| figure("event-wake", "idle second: awake", mode);
    assert!(idle("event-driven") < idle("periodic"));
}

#[test]
fn the_state_machine_is_no_slower_than_statig() {
    for name in [
        "dispatch",
        "dispatch, two levels up",
        "transition",
        "transition across levels",
    ] {
        let [ours, statig] = ["ticktree", "statig"].map(|it| figure("state-machine", name, it));
        assert!(ours <= statig, "{name}: {ours} against {statig}");
    }
}

#[test]
fn a_failure_shows_the_step_and_expected_beside_actual() {
    for (expectation, parts) in [
        ("log = ['enter Error']", ["[enter Error]", "exit Idle"]),
        ("state = 'Running'", ["\"Running\"", "\"Initializing\""]),
        ("ticks = { min = 3 }", ["at least 3", "ticks = 2"]),
        ("ticks = { max = 'errors' }", ["at most 0", "`ticks`"]),
        ("values.erors = 0", ["no `erors`", "did you mean `errors`?"]),
    ] {
        let keys = format!("do = 'post'\nevent = 'start'\nms = 20\nexpect.{expectation}");
        let ran = step("device-controller", &keys);
        ran.exits(1).says(&["step 1", "mine.toml:3"]).says(&parts);
    }
}

#[test]
fn an_unknown_study_or_event_is_named() {
    let keys = "do = 'post'\nevent = 'strat'\nexpect.ticks = 0";
    let ran = step("device-controler", keys);
    ran.exits(2).says(&["did you mean `device-controller`?"]);
    let ran = step("device-controller", keys);
    ran.exits(1).says(&["refused `post strat`", "start, fault"]);
}

#[test]
fn a_check_of_cycles_on_the_host_is_skipped_and_is_no_pass() {
    let keys = "do = 'interrupt'\nevent = 'emergency'\nms = 5\nexpect.latency_cycles = { max = 1 }";
    let results = step("event-wake", keys).exits(4).results();
    let skipped = &results.scenarios[0].skipped_checks[0];
    assert_eq!(skipped.check, "latency_cycles");
    assert!(skipped.reason.contains("does not count cycles"));
}

#[test]
fn the_manuals_scenario_passes() {
    let page = std::fs::read_to_string(in_repository("docs/studies.md")).unwrap();
    let (_, example) = page.split_once("```toml\n").unwrap();
    run("--board host", example.split_once("```").unwrap().0).exits(0);
}

#[test]
fn check_validates_the_manuals_machine() {
    let page = std::fs::read_to_string(in_repository("docs/state-machine.md")).unwrap();
    let (_, example) = page.split_once("```json\n").unwrap();
    let json = example.split_once("```").unwrap().0;
    let sandbox = Sandbox::new();
    sandbox.write("good.json", json);
    sandbox.write("bad.JSON", json.replace("\"Driving\" }", "\"Drivng\" }"));
    let ran = sandbox.run("check good.json");
    ran.exits(0).says(&["DriveAssist: 3 states, 3 events"]);
    let ran = sandbox.run("check bad.JSON good.json");
    ran.exits(2)
        .says(&["bad.JSON:4:", "did you mean `Driving`?", "3 states"]);
    let ran = sandbox.run("check good.json --tree Parking");
    ran.exits(2).says(&["the root key is `DriveAssist`"]);
}
