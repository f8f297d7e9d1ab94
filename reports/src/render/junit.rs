//! JUnit XML. A CI server that reads only this file comes to the same verdict as the exit code.

use std::collections::HashMap;

use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use super::summary::{self, ReportedProblem};
use crate::{Results, Scenario, Verdict, gate::GateChange, text::visible};

pub fn render(runs: &[Results]) -> String {
    let mut report = Report::new("tickbench");
    report.add_test_suites(runs.iter().map(suite));
    report.to_string().expect("writing to memory cannot fail")
}

fn suite(run: &Results) -> TestSuite {
    let board = visible(&run.board.name);
    let mut suite = TestSuite::new(&board);
    let setup = summary::setup(run);
    suite.add_properties(
        setup
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str())),
    );
    let mut uses = HashMap::new();
    let mut add = |group: &'static str, name: &str, status| {
        // GitLab keeps only the first of two cases with one name, which could hide a failure.
        let name = match *uses
            .entry((group, visible(name)))
            .and_modify(|n| *n += 1)
            .or_insert(1)
        {
            1 => visible(name),
            n => format!("{} #{n}", visible(name)),
        };
        let mut case = TestCase::new(name, status);
        case.set_classname(format!("{board}.{group}"));
        suite.add_test_case(case);
    };

    for scenario in &run.scenarios {
        add("scenarios", &scenario.name, scenario_status(scenario));
        for skip in &scenario.skipped_checks {
            add(
                "checks",
                &format!("{}: {}", scenario.name, skip.check),
                skipped(&skip.reason),
            );
        }
    }
    if run.gate.is_none() {
        for measured in run.measured() {
            add(
                "benchmarks",
                &measured.subject.to_string(),
                TestCaseStatus::success(),
            );
        }
    }
    for change in run.changes() {
        let status = match ReportedProblem::of_change(&change, run.board.unit) {
            Some(problem) => unsuccessful(NonSuccessKind::Failure, &problem),
            None if matches!(change, GateChange::NotRun(_)) => {
                skipped("not in this part of the suite")
            }
            None => TestCaseStatus::success(),
        };
        add("benchmarks", &change.subject().to_string(), status);
        for left_out in change.not_compared() {
            let name = format!("{}: {}", change.subject(), left_out.what);
            add(
                "checks",
                &name,
                skipped(&format!("not compared: {}", left_out.reason)),
            );
        }
    }
    if let Some(problem) = ReportedProblem::of_run(run) {
        add(
            "run",
            "the run is complete",
            unsuccessful(NonSuccessKind::Error, &problem),
        );
    }
    let floors = summary::floors::all(run);
    if !floors.is_empty() {
        suite.set_system_out(floors.join("\n"));
    }
    let warnings = run.warnings.iter().map(ReportedProblem::of_warning);
    let warnings = warnings.map(|warning| format!("{}: {}", warning.label, warning.text()));
    let asides: Vec<_> = warnings.chain(summary::retries(run)).collect();
    if !asides.is_empty() {
        suite.set_system_err(asides.join("\n"));
    }
    suite
}

fn scenario_status(scenario: &Scenario) -> TestCaseStatus {
    match (ReportedProblem::of_scenario(scenario), scenario.verdict()) {
        (Some(problem), Verdict::RigFault) => unsuccessful(NonSuccessKind::Error, &problem),
        (Some(problem), _) => unsuccessful(NonSuccessKind::Failure, &problem),
        (None, Verdict::Passed) => TestCaseStatus::success(),
        (None, _) => skipped(&summary::remark(scenario)),
    }
}

fn unsuccessful(kind: NonSuccessKind, problem: &ReportedProblem) -> TestCaseStatus {
    let mut status = TestCaseStatus::non_success(kind);
    status.set_type(problem.label).set_message(&problem.summary);
    // Some servers show only the body, so it repeats the message.
    status.set_description(problem.text());
    status
}

fn skipped(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(visible(reason));
    status
}
