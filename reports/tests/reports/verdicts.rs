use tickbench_reports::{Outcome::*, *};

use crate::sample::*;

fn exit(outcomes: &[Outcome], change: impl FnOnce(&mut Results)) -> u8 {
    let mut results = Results::new(pico());
    results.scenarios = outcomes
        .iter()
        .map(|&outcome| Scenario::new("s", outcome))
        .collect();
    change(&mut results);
    let code = results.verdict().exit_code();
    let junit = render(render::Format::Junit, &results);
    let red = junit.contains("<failure") || junit.contains("<error");
    assert_eq!(red, code != 0, "JUnit disagrees with exit {code}:\n{junit}");
    code
}

fn stop(reason: Stop) -> impl FnOnce(&mut Results) {
    move |results| {
        results.partial = Some(Partial {
            reason,
            cause: String::new(),
        })
    }
}

#[test]
fn a_run_passes_only_if_something_did() {
    assert_eq!(exit(&[], |_| ()), 4);
    assert_eq!(exit(&[Skipped], |_| ()), 4);
    assert_eq!(exit(&[Skipped, Passed], |_| ()), 0);
    assert_eq!(
        exit(&[], |r| r.benchmarks = run_of("flat", 1).benchmarks),
        0
    );
}

#[test]
fn a_rig_fault_hides_neither_a_failure_nor_a_broken_budget() {
    let overspend = |results: &mut Results| results.scenarios[0].budgets.push(budget(10, 11));
    assert_eq!(exit(&[Passed, Error], |_| ()), 5);
    assert_eq!(exit(&[Failed, Error], |_| ()), 1);
    assert_eq!(exit(&[Failed, Error], overspend), 3);
    assert_eq!(exit(&[Failed, Failed], overspend), 1);
    assert_eq!(exit(&[Failed], stop(Stop::RigFault)), 1);
}

#[test]
fn a_budget_may_be_used_in_full() {
    assert_eq!(
        exit(&[Passed], |r| r.scenarios[0].budgets.push(budget(10, 10))),
        0
    );
}

#[test]
fn a_partial_run_never_passes() {
    assert_eq!(exit(&[Passed], stop(Stop::RigFault)), 5);
    assert_eq!(exit(&[Passed], stop(Stop::BuildFailed)), 101);
    assert_eq!(exit(&[Passed], stop(Stop::BadInput)), 2);
    assert_eq!(exit(&[Failed], stop(Stop::Interrupted)), 130);
}

#[test]
fn percentiles_are_exact() {
    let stats = Stats::from_counts(7, [(30, 1), (10, 25), (20, 49), (10, 25), (99, 0)]).unwrap();
    assert_eq!(
        [stats.first, stats.min, stats.p50, stats.p99, stats.max],
        [7, 10, 10, 20, 30]
    );
    assert_eq!(stats.mean, 15.1);
    assert_eq!(stats.histogram, [(10, 50), (20, 49), (30, 1)]);
    assert_eq!(Stats::from_counts(7, []), None);
}
