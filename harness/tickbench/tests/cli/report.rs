//! `tickbench report`, on saved files and with no board.

use std::fs::read_to_string;

use tickbench_reports::render::Format;

use crate::sandbox::{Sandbox, in_repository};

fn fixture() -> String {
    read_to_string(in_repository("reports/tests/fixtures/format-1-least.json")).unwrap()
}

/// A folder with each file that the manual names.
fn with_results() -> Sandbox {
    let shard = |index: u32| {
        let run = format!(r#""run": {{ "shard": {{ "index": {index}, "count": 2 }} }}, "board""#);
        (fixture().replace("\"board\"", &run))
            .replace("flat", &format!("tree {index}"))
            .replace("patrol", &format!("scenario {index}"))
    };
    let qemu = (fixture().replace("virtual-pico", "qemu-m3")).replace(
        "\"model\", \"unit\": \"cycles\"",
        "\"qemu\", \"unit\": \"instructions\"",
    );
    let sandbox = Sandbox::new();
    sandbox
        .write("results.json", fixture())
        .write("main.json", fixture());
    sandbox
        .write("shard-1.json", shard(1))
        .write("shard-2.json", shard(2));
    sandbox.write("qemu.json", qemu);
    sandbox
}

#[test]
fn the_commands_in_the_manual_run() {
    let sandbox = with_results();
    for page in ["docs/reports.md", "docs/gates.md"] {
        let page = read_to_string(in_repository(page)).unwrap();
        let lines = page
            .lines()
            .filter_map(|line| line.strip_prefix("tickbench "));
        let commands: Vec<_> = lines.filter(|line| line.starts_with("report")).collect();
        assert!(!commands.is_empty());
        for command in commands {
            sandbox
                .run(command.split(" > ").next().unwrap())
                .exits(0)
                .says(&["compiled"]);
        }
    }
}

#[test]
fn the_workflow_uses_options_that_exist() {
    let workflow = read_to_string(in_repository("docs/github-workflow.yml")).unwrap();
    let commands: Vec<_> = workflow
        .lines()
        .filter_map(|l| l.split_once("run: tickbench "))
        .collect();
    assert_eq!(commands.len(), 3);
    for (_, command) in commands {
        let command = command.replace("\"$GITHUB_RUN_NUMBER\"", "1");
        Sandbox::new().run(&format!("{command} --list")).exits(0);
    }
}

#[test]
fn no_format_hides_a_broken_gate_or_a_failure() {
    let sandbox = with_results();
    sandbox.write("slower.json", fixture().replace("110.5", "120.5"));
    sandbox.write("failed.json", fixture().replace("passed", "failed"));
    for format in Format::ALL.iter().map(|format| format.name()) {
        let gated = format!("report slower.json --baseline main.json --format {format}");
        sandbox
            .run(&gated)
            .exits(3)
            .says(&["Regressed: flat (compiled): mean 110.5 → 120.5"]);
        sandbox
            .run(&format!("{gated} --cycles-threshold 10%"))
            .exits(0);
        sandbox
            .run(&format!("report failed.json --format {format}"))
            .exits(1);
    }
    let saved = sandbox
        .run("report slower.json --baseline main.json --format json")
        .stdout;
    sandbox
        .write("saved.json", saved)
        .run("report saved.json")
        .exits(3);
}

#[test]
fn what_cannot_be_used_exits_2_and_prints_no_report() {
    let sandbox = with_results();
    sandbox
        .write("empty.json", "")
        .write("cut.json", &fixture()[..200]);
    sandbox.write("newer.json", r#"{ "format": 2 }"#);
    for (arguments, cause) in [
        ("absent.json", "absent.json: cannot read it"),
        ("empty.json", "is empty"),
        ("cut.json", "cut short"),
        ("newer.json", "newer than"),
        (
            "results.json --baseline cut.json",
            "baseline cut.json: the file is cut short",
        ),
        ("results.json --baseline qemu.json", "cannot be compared"),
        ("shard-1.json", "missing shard 2/2"),
        ("shard-1.json shard-2.json shard-2.json", "given twice"),
    ] {
        let ran = sandbox.run(&format!("report {arguments}"));
        assert_eq!(ran.exits(2).says(&[cause]).stdout, "");
    }
}
