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

fn every_recording_passes(board: &str, engine: &str) {
    let files = recordings();
    let cases: usize = files
        .iter()
        .map(|file| std::fs::read_to_string(file).unwrap().lines().count())
        .sum();
    assert!(cases > 1500);
    let mut args = vec!["replay", "--board", board, "--engine", engine];
    args.extend(files.iter().map(|file| file.to_str().unwrap()));
    assert_eq!(
        Sandbox::new().run_args(&args).exits(0).stdout,
        format!("{cases} passed, 0 failed\n")
    );
}

#[test]
fn tables_on_the_host() {
    every_recording_passes("host", "table");
}

#[test]
fn tables_on_the_virtual_board() {
    every_recording_passes("virtual-pico", "table");
}

#[test]
fn compiled_on_the_host() {
    every_recording_passes("host", "compiled");
}

#[test]
fn compiled_on_the_virtual_board() {
    every_recording_passes("virtual-pico", "compiled");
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
