use tickbench_scenario::{Action, Project, ScenarioFile, TomlFile, TreeScenario, load};
use ticktree::{Answer, Millis, Status};

const CLEAN: &str = r#"name = "Tür öffnen"
tree = "door.xml"

[leaves]
"Öffnen" = ["RUNNING", "s"]
IsLocked = false

[[step]]
do = "tick-until"
status = "Success"
every_ms = 10
expect.calls = ["IsLocked", "Öffnen", "Öffnen"]
"#;

fn scenario(source: &TomlFile) -> TreeScenario {
    match load(source) {
        Ok(ScenarioFile::Tree(scenario)) => *scenario,
        other => panic!("{other:?}"),
    }
}

#[track_caller]
fn refused(text: &str, parts: &[&str]) {
    let message = load(&TomlFile::new("a.toml", text))
        .unwrap_err()
        .to_string();
    assert!(message.len() < 2000, "{message}");
    for part in parts {
        assert!(message.contains(part), "no {part:?} in:\n{message}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{CLEAN}");
    let saved: [Vec<u8>; 4] = [
        CLEAN.into(),
        CLEAN.replace('\n', "\r\n").into(),
        format!("\u{feff}{CLEAN}").into(),
        utf16.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("my door.toml");
    for bytes in saved {
        std::fs::write(&path, bytes).unwrap();
        let source = TomlFile::read(&path).unwrap();
        let scenario = scenario(&source);
        assert_eq!(scenario.name, "Tür öffnen");
        let answers: Vec<_> = scenario.start.leaves.values().map(|a| &a.0[..]).collect();
        assert_eq!(
            answers,
            [&[Answer::Failure][..], &[Answer::Running, Answer::Success]]
        );
        let until = Action::TickUntil {
            status: Some(Status::Success),
            max_ticks: 100,
            every: Millis(10),
        };
        assert_eq!(scenario.steps[0].action, until);
        assert_eq!(source.line(&scenario.steps[0].span), 9);
    }
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"tree = 'a.xml'\nname = 'T\xfcr'\n").unwrap();
    let message = TomlFile::read(file.path()).unwrap_err().to_string();
    assert!(
        message.contains(":2:") && message.contains("UTF-8"),
        "{message}"
    );
}

#[test]
fn a_misspelling_gets_a_suggestion() {
    refused(
        &CLEAN.replace("[leaves]", "[leafs]"),
        &["a.toml:4:", "`leaves`?"],
    );
    refused(
        &CLEAN.replace("expect.calls", "expect.cals"),
        &["a.toml:12:", "`calls`?"],
    );
    refused(
        &CLEAN.replace("tick-until", "tick-untill"),
        &["a.toml:9:", "`tick-until`?"],
    );
    refused(
        &CLEAN.replace("Success", "Sucess"),
        &["a.toml:10:", "`success`?"],
    );
    refused(
        &CLEAN.replace("RUNNING", "RUNING"),
        &["a.toml:5:", "`running`?"],
    );
}

#[test]
fn a_scenario_that_could_not_fail_is_refused() {
    refused("", &["names no tree"]);
    refused("tree = 'a.xml'", &["never ticks"]);
    refused(
        "tree = 'a.xml'\n[[step]]\ndo = 'tick'",
        &["expects nothing"],
    );
    refused(
        &CLEAN.replace("tick-until", "tick"),
        &["a.toml:10:", "expect.status"],
    );
}

#[test]
fn numbers_out_of_range_are_refused() {
    refused(
        &CLEAN.replace("every_ms = 10", "max_ticks = 0"),
        &["from 1 to 100000"],
    );
    refused(&CLEAN.replace("= 10", "= -1"), &["a whole number"]);
    refused(&CLEAN.replace("= 10", "= 4000000000"), &["24 days"]);
    refused(&CLEAN.replace("= false", "= []"), &["at least one answer"]);
}

#[test]
fn pasted_text_that_looks_right_is_explained() {
    refused("tree\u{a0}= 'a.xml'", &["no-break space"]);
    refused("tree = “a.xml”", &["curly"]);
}

#[test]
fn a_newer_format_is_named_before_its_keys_are_judged() {
    refused("new_key = 1\nformat = 2", &["reads format 1, not 2"]);
}

#[test]
fn a_huge_line_gets_a_short_message() {
    refused(&format!("{} = 1", "x".repeat(100_000)), &["unknown key"]);
}

#[test]
fn a_project_has_one_image() {
    let parse = |text| Project::parse(&TomlFile::new(Project::FILE_NAME, text));
    assert_eq!(parse("suite = ['a', 'b']").unwrap().suite.len(), 2);
    let message = parse("firmware = '.'\nelf = 'a.elf'")
        .unwrap_err()
        .to_string();
    assert!(message.contains("two images"), "{message}");
}
