use ticktree::ScriptId;
use ticktree_xml::blackboard::{
    Blackboard, Constant, Fault, MAX_NESTING, MAX_SCRIPT_BYTES, Purpose,
};

use crate::compile;

/// What a script leaves in `a`, or its fault.
fn run(code: &str) -> Result<Constant, Fault> {
    let program = compile(code, Purpose::Test).unwrap_or_else(|error| panic!("{code}: {error}"));
    let mut board = program.interpreter();
    let result = board.run(ScriptId(0));
    match board.take_fault() {
        Some(incident) if result.is_none() => Err(incident.fault),
        _ => Ok(board.get(program.find("a").unwrap().id).unwrap().into()),
    }
}

#[track_caller]
fn gives(code: &str, expected: impl Into<Constant>) {
    let (actual, expected) = (run(code).unwrap(), expected.into());
    assert!(actual.matches(&expected), "{code}: {actual}");
}

/// Checks a part of the message, and the text under each label.
#[track_caller]
fn refused(code: &str, message: &str, spans: &[&str]) {
    let error = compile(code, Purpose::Test).unwrap_err();
    assert!(error.message.contains(message), "{error:?}");
    let labels = error.spans.iter();
    let actual: Vec<_> = labels.map(|(span, _)| span.text()).collect();
    assert_eq!(actual, spans);
}

#[test]
fn operators_bind_as_in_behaviortree_cpp() {
    gives("a := 2 + 3 * 4 - 7 % 4", 11);
    gives("a := 6 ^ 3 & 1", 7);
    gives("a := 4 & 6 == 4", 1);
    gives("a := 1 ? 2 : 0 ? 3 : 4", 2);
    gives("a := 3 > 2 > 1", 1);
    gives("b := a := 010 a += 0x10;;", 26);
    gives("a := 1..'x' .. \"y'\" .. 7 / 2", "1xy'3.500000");
    gives("n := 0; a := 'n' .. n * -2", "n-0.000000");
    gives("n := 0; 0 && (n += 1); 1 || (n += 1); a := n", 2);
    gives("n := 1; a := n + (n += 1)", 3);
}

#[test]
fn what_would_throw_is_a_fault() {
    assert_eq!(run("a := b + 1"), Err(Fault::Unset));
    assert_eq!(run("a = 1"), Err(Fault::Unset));
    assert_eq!(run("n := 0; a := 1 / n"), Err(Fault::DivideByZero));
    assert_eq!(run("n := 0; a := 1 % n"), Err(Fault::DivideByZero));
    assert_eq!(run("a := 7; a /= 2"), Err(Fault::Fraction));
    assert_eq!(run("a := 65536; a *= a"), Err(Fault::Overflow));
    assert_eq!(run("a := 1e300; a *= a"), Err(Fault::Overflow));
    assert_eq!(run("s := 'x'; a := s > 1"), Err(Fault::NotANumber));
    let doubling = "a += a;".repeat(8);
    assert_eq!(run(&format!("a := 'x'; {doubling}")), Err(Fault::TooLong));
    gives("n := 65536; a := n * 1.0 * n", 4_294_967_296.0);
}

#[test]
fn bad_syntax_is_pointed_at() {
    refused("a :=", "ends where a value should be", &[""]);
    refused("a := +1", "needs a value", &["+"]);
    refused("a := (1", "`)`", &[""]);
    refused("a := 'open", "not closed", &["'"]);
    refused("a := 3abc", "not a number", &["3"]);
    refused("bb.count > 1", "`.`", &["."]);
    refused("{speed} > 1", "braces", &["{"]);
    refused("at_home(bb)", "functions", &["at_home"]);
    refused("a and b", "not an operator", &["and"]);
    refused("a + 1 = 2", "only an entry", &["a + 1"]);
}

#[test]
fn a_conflict_of_types_shows_both_places() {
    refused("a := 1; a = 'go'", "cannot hold", &["a = 'go'", "a := 1"]);
    refused("a := 'go'; a = 1", "cannot hold", &["a = 1", "a := 'go'"]);
    refused("a := 1; a = 0.5", "whole number", &["a = 0.5", "a := 1"]);
    refused(
        "a := 'go'; a * 2",
        "needs a number",
        &["a * 2", "a := 'go'"],
    );
    refused("a := 1; a == 'go'", "is not", &["a == 'go'", "a := 1"]);
    refused("a := n / 0", "division by zero", &["n / 0"]);
    refused("a := 1 .. 2", "a text on one side", &["1 .. 2"]);
}

#[test]
fn the_limits_hold_exactly() {
    let negated = |depth| format!("a := {}1", "-".repeat(depth - 1));
    gives(&negated(MAX_NESTING), -1);
    gives(&"a := 1; ".repeat(MAX_SCRIPT_BYTES / 8), 1);
    let too_much = [
        (negated(MAX_NESTING + 1), "nests"),
        ("(".repeat(10_000), "nests"),
        (format!("1{}", "+1".repeat(5_000)), "nests"),
        (format!("1{}", "<1".repeat(5_000)), "nests"),
        (";".repeat(MAX_SCRIPT_BYTES + 1), "limit"),
        (format!("a := '{}'", "x".repeat(256)), "256 bytes"),
    ];
    for (code, cause) in too_much {
        let error = compile(&code, Purpose::Test).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
    }
}
