//! Recorded traces, in both forms, on the host and on the virtual board.

use std::path::PathBuf;

use crate::sandbox::{Sandbox, in_repository};

const CASE: &str = r#"{"id":"one","xml":"<root BTCPP_format='4'><BehaviorTree ID='Main'><Go/></BehaviorTree></root>","leaves":{"Go":"R"},"steps":[{"do":"tick","calls":"Go:R","status":"R"},{"do":"halt","calls":"Go:H"}]}"#;

fn recordings() -> Vec<PathBuf> {
    let files = std::fs::read_dir(in_repository("scenarios/model/tests/traces")).unwrap();
    let mut files: Vec<PathBuf> = files.map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension() == Some("jsonl".as_ref()));
    files.sort();
    files
}

/// Replays one of every `stride` recorded cases, starting with number `first`.
fn recordings_pass(board: &str, engine: &str, first: usize, stride: usize) {
    let all: String = recordings()
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap())
        .collect();
    assert!(all.lines().count() > 1500);
    let cases: Vec<&str> = all.lines().skip(first).step_by(stride).collect();
    let line = format!("replay cases.jsonl --board {board} --engine {engine}");
    let ran = Sandbox::new()
        .write("cases.jsonl", cases.join("\n"))
        .run(&line);
    assert_eq!(
        ran.exits(0).stdout,
        format!("{} passed, 0 failed\n", cases.len())
    );
}

#[test]
fn every_table_on_the_host() {
    recordings_pass("host", "table", 0, 1);
}

#[test]
fn every_table_on_the_virtual_board() {
    recordings_pass("virtual-pico", "table", 0, 1);
}

#[test]
fn a_quarter_compiled_on_the_host() {
    recordings_pass("host", "compiled", 0, 4);
}

#[test]
fn a_quarter_compiled_on_the_virtual_board() {
    recordings_pass("virtual-pico", "compiled", 2, 4);
}

#[test]
#[ignore = "compiles 3,000 trees, which takes two minutes: run it with --ignored"]
fn every_case_compiled_on_both() {
    recordings_pass("host", "compiled", 0, 1);
    recordings_pass("virtual-pico", "compiled", 0, 1);
}

#[test]
fn a_mismatch_is_named_and_counted() {
    let wrong = CASE.replace("one", "two").replace("Go:H", "");
    let ran = Sandbox::new()
        .write("a.jsonl", format!("{CASE}\n{wrong}\n"))
        .run("replay a.jsonl --board host");
    ran.exits(1).says(&["a.jsonl:2: two: step 2", "Go:H"]);
    assert_eq!(ran.stdout.lines().last(), Some("1 passed, 1 failed"));
}

#[test]
fn an_empty_or_cut_file_is_not_a_pass() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.jsonl", "\n")
        .run("replay a.jsonl --board host")
        .exits(4);
    sandbox
        .write("a.jsonl", &CASE[..90])
        .run("replay a.jsonl --board host")
        .exits(2)
        .says(&["a.jsonl:1:"]);
}

#[test]
fn a_real_of_17_digits_is_exact() {
    let case = |expected: &str| {
        let xml = "<root BTCPP_format='4'><BehaviorTree ID='Main'><Script code='x := 0.1 + 0.2'/></BehaviorTree></root>";
        format!(
            r#"{{"id":"sum","xml":"{xml}","steps":[{{"do":"tick","calls":"","status":"S","blackboard":{{"x":{expected}}}}}]}}"#
        )
    };
    for (expected, code) in [("0.30000000000000004", 0), ("0.3", 1)] {
        let sandbox = Sandbox::new();
        sandbox
            .write("c.jsonl", case(expected))
            .run("replay c.jsonl --board host")
            .exits(code);
    }
}

#[test]
fn a_leaf_has_up_to_65535_answers() {
    let replay = |answers| {
        let case = CASE.replace(r#""Go":"R""#, &format!(r#""Go":"{}""#, "R".repeat(answers)));
        Sandbox::new().write("c.jsonl", case).run("replay c.jsonl")
    };
    replay(65_535).exits(0);
    replay(66_000)
        .exits(2)
        .says(&["c.jsonl:1", "66000 answers", "65535"]);
}
