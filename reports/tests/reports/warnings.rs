//! What every report that people read must say.

use tickbench_reports::{render::Format, *};

use crate::sample::*;

#[track_caller]
fn all_say(results: &Results, parts: &[&str]) {
    for format in [
        Format::Text,
        Format::Markdown,
        Format::Html,
        Format::Junit,
        Format::Csv,
    ] {
        let report = render(format, results);
        parts.iter().for_each(|part| assert_says(&report, part));
    }
}

#[test]
fn a_warning_is_shown_and_fails_nothing() {
    let mut results = run_of("flat", 100);
    results.warn(
        "typo.xml",
        "unknown node AlwaysFailur\ndid you mean AlwaysFailure?",
    );
    all_say(
        &results,
        &["typo.xml", "unknown node AlwaysFailur", "did you mean"],
    );
    assert_says(text(&results), "Passed: 1 benchmark measured, 1 warning");
}

#[test]
fn many_warnings_are_cut_with_a_count() {
    let mut results = run_of("flat", 100);
    (0..80).for_each(|n| results.warn("tree", format!("doubt {n}")));
    for format in [Format::Text, Format::Markdown, Format::Html] {
        let report = render(format, &results);
        assert_eq!(report.matches("doubt").count(), 50);
        assert_says(report, "and 30 more");
    }
}

#[test]
fn a_failure_is_shown_whole() {
    let mut results = Results::new(pico());
    let failure = Failure {
        message: "a script faulted\nspeed has no value".into(),
        detail: vec!["line 7 of the tree".into(), "half := speed / 2".into()],
        ..Failure::default()
    };
    results.scenarios.push(Scenario {
        failure: Some(failure),
        ..Scenario::new("late", Outcome::Failed)
    });
    all_say(
        &results,
        &[
            "a script faulted",
            "speed has no value",
            "line 7 of the tree",
            "half := speed / 2",
        ],
    );
}

#[test]
fn floors_say_what_they_miss() {
    let mut results = run_of("flat", 100);
    results.benchmarks[0].worst = Some(worst(200, Coverage::Estimate));
    all_say(
        &results,
        &[
            "halts that no scenario ran",
            "reserved but never written",
            "function pointers",
        ],
    );
    assert_says(text(&results), "estimate (floor)");

    let mut results = Results::new(pico());
    let held = Budget {
        name: "stack (compiled)".into(),
        ..budget(64, 36)
    };
    results.scenarios.push(Scenario {
        budgets: vec![held],
        ..Scenario::new("shallow", Outcome::Passed)
    });
    all_say(&results, &["A stack budget is held to a floor"]);
}
