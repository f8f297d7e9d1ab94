//! Machines in JSON: what is refused and where, what is accepted, and the Rust that results.

use std::fs;
use std::path::Path;

use ticktree_chart::{ChartFile, MAX_NAMES};
use ticktree_hsm::{Event, Priority, State};

include!("awkward.generated");

const DOOR: &str = r#"{ "Door": [
{ "StateName": "Shut", "Parent": "*", "Transition": [
{ "Event": "Push", "Priority": 1, "Key": "by hand", "Target": "Ajar" } ] },
{ "StateName": "Open", "Parent": "*", "Transition": [] },
{ "StateName": "Ajar", "Parent": "Open", "Transition": [] }
] }"#;

fn edited(from: &str, to: &str) -> Result<ChartFile, ticktree_chart::Diagnostic> {
    assert!(DOOR.contains(from));
    ChartFile::parse("door.json", &DOOR.replacen(from, to, 1), Some("Door"))
}

fn door() -> String {
    edited("", "").unwrap().to_rust()
}

#[test]
#[rustfmt::skip]
fn an_error_points_at_its_place() {
    let second_push = r#"{ "Event": "Push", "Target": "Open" }, { "Event""#;
    for (from, to, line, text, cause) in [
        (r#""Ajar" }"#, r#""Ajr" }"#, 3, r#""Ajr""#, "did you mean `Ajar`?"),
        (r#""Parent": "Open""#, r#""Parent": "None""#, 5, r#""None""#, "unknown state `None`"),
        (r#""StateName": "Ajar""#, r#""StateName": "Shut""#, 5, r#""Shut""#, "declared twice"),
        (r#""StateName": "Ajar""#, r#""StateName": "shut""#, 5, r#""shut""#, "look alike"),
        (r#""Open", "Parent": "*""#, r#""Open", "Parent": "Ajar""#, 4, r#""Ajar""#, "cycle: `Open`, `Ajar`"),
        (r#""Parent": "Open""#, r#""Parent": "Ajar""#, 5, r#""Ajar""#, "cycle: `Ajar`"),
        ("Door", "Gate", 1, r#""Gate""#, "the root key is `Gate`, not `Door`"),
        ("\n] }", "\n], \"Gate\": [] }", 6, r#""Gate""#, "second root key"),
        (DOOR, "[]", 1, "[]", "no root key"),
        (DOOR, r#"{"Door": []}"#, 1, "[]", "list of states"),
        (DOOR, "", 1, "", "not JSON"),
        (r#"{ "Event""#, second_push, 3, r#""Push""#, "two transitions for `Push`"),
        ("Priority", "Priorty", 3, r#""Priorty""#, "did you mean `Priority`?"),
        ("Key", "Event", 3, r#""Event""#, "given twice"),
        (": 1,", ": 1.5,", 3, "1.5", "whole number"),
        (": 1,", ": 3000000000,", 3, "3000000000", "whole number"),
        (r#""*""#, "null", 2, "null", "`Parent` is missing"),
        (r#""Shut""#, r#""*""#, 2, r#""*""#, "is no name"),
        ("[] }\n", "[] },\n", 6, "]", "no comma before"),
    ] {
        let error = edited(from, to).unwrap_err();
        let span = error.span().unwrap();
        assert_eq!((span.line(), span.text()), (line, text), "{error}");
        assert!(error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn other_spellings_give_the_same_machine() {
    for (from, to) in [
        (": 1,", r#": "1","#),
        (": 1,", ": 1.0,"),
        (r#""Ajar" }"#, r#""Ajar " }"#),
        (r#", "Transition": [] "#, ""),
        ("[] ", "null"),
    ] {
        assert_eq!(edited(from, to).unwrap().to_rust(), door());
    }
}

#[test]
fn a_file_saved_on_windows_gives_the_same_machine() {
    let text = format!("\u{feff}{}", DOOR.replace('\n', "\r\n"));
    let utf16 = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let file = tempfile::NamedTempFile::new().unwrap();
    for bytes in [text.into_bytes(), utf16] {
        fs::write(&file, bytes).unwrap();
        assert_eq!(
            ChartFile::load(file.path(), None).unwrap().to_rust(),
            door()
        );
    }
    fs::write(&file, b"{\"T\xfcr\": []}").unwrap();
    let error = ChartFile::load(file.path(), None).unwrap_err();
    assert_eq!(error.message, "this is not UTF-8");
}

#[test]
fn entering_a_parent_reaches_no_child() {
    assert_eq!(edited("", "").unwrap().warnings(), []);
    let warnings = edited(r#""Ajar" }"#, r#""Open" }"#).unwrap().warnings();
    assert_eq!(warnings.len(), 1);
    assert_eq!(warnings[0].message, "no transition reaches `Ajar`");
}

#[test]
fn states_nest_to_any_depth_up_to_the_limit_on_their_number() {
    let nested = |count: usize| {
        let states: String = (1..count)
            .map(|n| format!(r#",{{"StateName": "S{n}", "Parent": "S{}"}}"#, n - 1))
            .collect();
        let text = format!(r#"{{"Deep": [{{"StateName": "S0", "Parent": "*"}}{states}]}}"#);
        ChartFile::parse("deep.json", &text, None)
    };
    let deepest = nested(MAX_NAMES).unwrap().lineage(MAX_NAMES - 1).count();
    assert_eq!(deepest, MAX_NAMES);
    let error = nested(MAX_NAMES + 1).unwrap_err().to_string();
    assert!(error.contains("limit of 4096 states") && error.len() < 600);
}

/// `UPDATE_EXPECT=1` refreshes the Rust that this file includes.
#[test]
fn the_included_rust_is_current() {
    let json = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/chart/awkward.json");
    let rust = ChartFile::load(&json, None).unwrap().to_rust();
    let stored = json.with_extension("generated");
    if std::env::var_os("UPDATE_EXPECT").is_some() {
        fs::write(&stored, &rust).unwrap();
    }
    assert_eq!(fs::read_to_string(stored).unwrap(), rust);
}

#[test]
fn awkward_names_stay_text() {
    let &[first, gear, overtaking] = AwkwardNamesState::ALL else {
        panic!("three states are declared");
    };
    assert_eq!(AwkwardNamesState::INITIAL.name(), "self");
    assert_eq!(overtaking.path(), [gear, AwkwardNamesState::Überholen]);
    let event = AwkwardNamesEvent::CompileError;
    assert_eq!(event.name(), r#""}); compile_error!(""#);
    assert_eq!(event.declared(first), Some((gear, -3, r#"\" */"#)));
}

#[test]
fn a_priority_is_that_of_the_nearest_transition() {
    use AwkwardNamesState::{_2ndGear, _Self, Überholen};
    let priorities =
        |event: AwkwardNamesEvent| [_Self, _2ndGear, Überholen].map(|state| event.priority(state));
    assert_eq!(priorities(AwkwardNamesEvent::_ALL), [5, 1, 1].map(Priority));
    assert_eq!(
        priorities(AwkwardNamesEvent::CompileError),
        [Priority(-3); 3]
    );
    assert_eq!(AwkwardNamesEvent::_ALL.target(Überholen), None);
}
