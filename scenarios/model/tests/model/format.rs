use std::path::Path;

use tickbench_model::Value;
use tickbench_model::trace::{self, Case, CaseOutcome};
use ticktree::{Instant, Status};

const CASE: &str = r#"{"format":1,"id":"a","xml":"<root/>","leaves":{"Go on":"RS"},"start_ms":4294967295,"steps":[{"do":"tick","advance_ms":2,"set":{"n":3,"x":3.0},"calls":"Go on:R","status":"R","blackboard":{"b":true}},{"do":"reset","calls":"Go on:H"}]}"#;

fn parse(text: &str) -> Result<Vec<Case>, String> {
    let cases = trace::parse(Path::new("cases.jsonl"), text).map_err(|error| error.to_string())?;
    Ok(cases.into_iter().map(|(_, case)| case).collect())
}

#[test]
fn a_case_is_written_as_it_was_read() {
    let cases = parse(CASE).unwrap();
    assert_eq!(trace::to_jsonl(&cases), format!("{CASE}\n"));
    assert_eq!(cases[0].steps[0].expected.calls[0].leaf, "Go on");
    assert_eq!(cases[0].timed_steps().next().unwrap().0, Instant(1));
}

#[test]
fn recordings_survive_a_round_trip() {
    let cases = crate::recorded("btcpp-scripts");
    assert_eq!(cases.len(), 302);
    assert_eq!(parse(&trace::to_jsonl(&cases)).unwrap(), cases);
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    assert_eq!(parse(&format!("\u{feff}{CASE}\r\n\r\n")), parse(CASE));
}

#[test]
fn errors_give_the_file_the_line_and_the_cause() {
    let huge = format!("\"{}\"", "x".repeat(100_000));
    for (from, to, cause) in [
        ("\"RS\"", "\"RX\"", "one or more of S, F and R"),
        ("\"RS\"", "\"\"", "one or more of S, F and R"),
        ("on:R", "on:Q", "`Go on:Q` is not a call"),
        ("on:R", "on", "`Go on` is not a call"),
        (",\"status\":\"R\"", "", "a tick needs a `status`"),
        ("\"status\":\"R\"", "\"status\":\"I\"", "not a status"),
        (
            "\"blackboard\"",
            "\"blackbord\"",
            "unknown field `blackbord`",
        ),
        ("\"reset\"", &huge, "unknown variant"),
        ("\"format\":1", "\"format\":2", "update Tickbench"),
        ("}]}", "", "one whole case"),
        ("\"steps\":[", "\"steps\":[],\"other\":[", "no steps"),
    ] {
        let error = parse(&format!("{CASE}\n\n{}", CASE.replace(from, to))).unwrap_err();
        assert!(error.starts_with("cases.jsonl:3:"), "{error}");
        assert!(error.contains(cause) && error.len() < 400, "{error}");
    }
}

#[test]
fn each_kind_of_difference_is_named() {
    let case = &parse(CASE).unwrap()[0];
    let check = |change: fn(&mut Vec<CaseOutcome>)| {
        let mut outcomes = case
            .steps
            .iter()
            .map(|step| step.expected.clone())
            .collect();
        change(&mut outcomes);
        case.check(&outcomes).err().map(|error| error.to_string())
    };
    assert_eq!(
        check(|all| all[0].blackboard = Some([("b".into(), Value::Real(1.0))].into())),
        None
    );
    assert_eq!(
        check(|all| all[0].blackboard = None).unwrap(),
        "step 1: expected entry `b` to be true, got none"
    );
    assert_eq!(
        check(|all| all[0].status = Some(Status::Skipped)).unwrap(),
        "step 1: expected status R, got K"
    );
    assert_eq!(
        check(|all| all[1].calls.clear()).unwrap(),
        "step 2: expected calls [Go on:H], got []"
    );
    assert_eq!(
        check(|all| all.truncate(1)).unwrap(),
        "step 2: expected a step count of 2, got 1"
    );
}

#[test]
fn a_real_is_read_to_its_last_bit() {
    let mut rng = fastrand::Rng::with_seed(1);
    for real in (0..2000).map(|_| rng.f64() * 1000.0) {
        let cases = parse(&CASE.replace("3.0", &format!("{real:?}"))).unwrap();
        assert_eq!(cases[0].steps[0].set["x"], Value::Real(real));
    }
}

#[test]
fn values_match_only_if_they_are_exactly_equal() {
    use Value::*;
    const LARGE: i64 = 1 << 53;
    for (a, b, expected) in [
        (Int(3), Real(3.0), true),
        (Bool(true), Int(1), true),
        (Real(0.0), Real(-0.0), true),
        (Int(LARGE), Real(LARGE as f64), true),
        (Int(3), Real(3.5), false),
        (Real(0.3), Real(0.1 + 0.2), false),
        (Int(LARGE), Int(LARGE + 1), false),
        (Int(LARGE + 1), Real(LARGE as f64), false),
        (Int(i64::MAX), Real(i64::MAX as f64), false),
        (Int(0), Real(f64::NAN), false),
        (Bool(true), Text("true".into()), false),
    ] {
        assert_eq!([a.matches(&b), b.matches(&a)], [expected; 2], "{a}, {b}");
    }
}
