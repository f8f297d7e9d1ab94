use std::{fs, path::Path};

use tickbench_reports::{render::Format, *};

use crate::sample::*;

const LEAST: &str = include_str!("../fixtures/format-1-least.json");

fn open(bytes: impl AsRef<[u8]>) -> Result<Vec<Results>, LoadError> {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("results.json");
    fs::write(&path, bytes).unwrap();
    Ok(Saved::load(&[path])?
        .into_iter()
        .map(|saved| saved.results)
        .collect())
}

#[test]
fn a_file_with_only_the_required_fields_opens_and_renders() {
    let runs = open(LEAST).unwrap();
    assert_eq!(Verdict::of(&runs), Verdict::Passed);
    for format in Format::ALL {
        assert_says(format.render(&runs), "flat");
    }
    let written: serde_json::Value = serde_json::from_str(&Format::Json.render(&runs)).unwrap();
    let given: serde_json::Value = serde_json::from_str(LEAST).unwrap();
    assert_eq!(written, given);
}

#[test]
fn what_is_saved_opens_the_same() {
    let runs = [
        everything("patrol"),
        Results {
            board: qemu(),
            ..run_of("flat", 1)
        },
    ];
    assert_eq!(open(Format::Json.render(&runs[..1])).unwrap(), runs[..1]);
    assert_eq!(open(Format::Json.render(&runs)).unwrap(), runs);
}

#[test]
fn a_file_that_windows_saved_opens_the_same() {
    let saved = format!("\u{feff}{}", LEAST.replace('\n', "\r\n"));
    let utf16: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(open(saved).unwrap(), open(LEAST).unwrap());
    assert_eq!(open(utf16).unwrap(), open(LEAST).unwrap());
}

#[test]
fn a_file_cut_anywhere_says_so() {
    for end in 1..LEAST.trim_end().len() {
        assert_says(
            open(&LEAST[..end]).unwrap_err(),
            "results.json: the file is cut short at line",
        );
    }
}

#[test]
fn other_bad_files_give_their_cause_in_a_short_message() {
    let huge = format!("\"{}\"", "x".repeat(100_000));
    for (file, cause) in [
        (String::new(), "is empty"),
        (" \n".into(), "is empty"),
        ("[]".into(), "is empty"),
        (
            r#"{"format": 2, "board": 7}"#.into(),
            "format 2, newer than the format 1",
        ),
        (r#"{"format": 0}"#.into(), "no format 0"),
        ("{}".into(), "missing field `format`"),
        ("<testsuites/>".into(), "at line 1, column 1"),
        (
            LEAST.replace("\"passed\"", "\"fine\""),
            "unknown variant `fine`",
        ),
        (LEAST.replace("\"passed\"", &huge), "xxx… at line"),
        (
            LEAST.replace("\"if-else\"", "\"compiled\""),
            "flat (compiled) is listed twice",
        ),
    ] {
        let message = open(file).unwrap_err().to_string();
        assert_says(&message, cause);
        assert!(message.len() < 400);
    }
}

#[test]
fn the_manual_is_true() {
    let page = include_str!("../../../docs/results.md");
    let example = page
        .split("```")
        .nth(1)
        .unwrap()
        .strip_prefix("json")
        .unwrap();
    assert_eq!(Verdict::of(&open(example).unwrap()), Verdict::Passed);

    let slower = text(&gated(run_of("flat", 150), &run_of("flat", 100)));
    let regression = slower
        .lines()
        .find(|line| line.starts_with("Regressed"))
        .unwrap();
    assert_says(include_str!("../../../docs/gates.md"), regression);
    for format in Format::ALL {
        assert_says(
            include_str!("../../../docs/reports.md"),
            &format!("| `{}`", format.name()),
        );
    }
}

/// The fixture is what `tickbench hil` wrote in the first release. Never write it again.
#[test]
fn a_real_format_1_file_opens_and_serves_as_a_baseline() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/format-1.json");
    let file = fs::read(&path).unwrap();
    let mut runs = open(&file).unwrap();
    let written: serde_json::Value = serde_json::from_str(&Format::Json.render(&runs)).unwrap();
    assert_eq!(
        written,
        serde_json::from_slice::<serde_json::Value>(&file).unwrap()
    );

    runs[0]
        .compare_with(&Baseline::load(&[path], Thresholds::default()).unwrap())
        .unwrap();
    assert_eq!(Verdict::of(&runs), Verdict::Passed);
    for format in Format::ALL {
        assert_says(format.render(&runs), "mixed-resume");
    }
}
