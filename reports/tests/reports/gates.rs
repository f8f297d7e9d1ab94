use tickbench_reports::{Verdict::*, *};

use crate::sample::*;

/// The verdict on a run that differs from its baseline by `change`.
fn after(earlier: Results, change: impl FnOnce(&mut Benchmark)) -> Verdict {
    let mut now = earlier.clone();
    change(&mut now.benchmarks[0]);
    gated(now, &earlier).verdict()
}

fn tick_grows(from: Cost, to: Cost) -> Verdict {
    gated(run_of("flat", to), &run_of("flat", from)).verdict()
}

#[test]
fn a_tick_must_pass_both_the_percentage_and_the_floor() {
    assert_eq!(tick_grows(200, 210), Passed);
    assert_eq!(tick_grows(200, 211), GateBroken);
    assert_eq!(tick_grows(20, 24), Passed);
    assert_eq!(tick_grows(20, 25), GateBroken);
    assert_eq!(tick_grows(0, 5), GateBroken);
    assert_eq!(tick_grows(200, 100), Passed);
}

#[test]
fn every_figure_is_gated() {
    let mut earlier = run_of("flat", 100);
    earlier.benchmarks[0].worst = Some(worst(100, Coverage::Exhaustive));
    earlier.benchmarks[0].interpreter_flash_bytes = Some(1000);
    let changes: [fn(&mut Benchmark); 8] = [
        |b| b.tick.mean = 105.5,
        |b| b.tick.p99 = 106,
        |b| b.tick.max = 106,
        |b| b.worst = Some(worst(106, Coverage::Found)),
        |b| b.ram_bytes = Some(5),
        |b| b.stack_bytes = Some(24),
        |b| b.flash_bytes = Some(211),
        |b| b.interpreter_flash_bytes = Some(1051),
    ];
    assert_eq!(
        changes.map(|change| after(earlier.clone(), change)),
        [GateBroken; 8]
    );
}

#[test]
fn a_slowdown_is_named_and_is_a_junit_failure() {
    let now = gated(run_of("flat", 150), &run_of("flat", 100));
    let message = "flat (compiled): tick 100 → 150 cycles, +50 (+50.0%); the limit is 105";
    assert_says(text(&now), &format!("Regressed: {message}"));
    assert_says(
        render(render::Format::Junit, &now),
        &format!("<failure message=\"{message}\""),
    );
}

#[test]
fn a_saved_run_keeps_its_broken_gate() {
    let now = gated(run_of("flat", 150), &run_of("flat", 100));
    let reopened: Results = serde_json::from_str(&render(render::Format::Json, &now)).unwrap();
    assert_eq!(reopened.verdict(), GateBroken);
}

#[test]
fn another_image_and_compiler_with_the_same_figures_pass() {
    let built = |with: &str| {
        let mut results = run_of("flat", 100);
        results.run.images.insert("suite".into(), with.into());
        results.run.compiler = Some(with.into());
        results
    };
    let now = gated(built("1.96"), &built("1.95"));
    assert_eq!(now.verdict(), Passed);
    assert_says(text(&now), "The compiler changed too: 1.95 → 1.96.");
}

#[test]
fn a_benchmark_vanishes_only_from_a_whole_run() {
    let verdict = |change: fn(&mut Results)| {
        let mut now = run_of("deep", 20);
        change(&mut now);
        gated(now, &run_of("flat", 100)).verdict()
    };
    assert_eq!(verdict(|_| ()), GateBroken);
    assert_eq!(
        verdict(|now| now.run.filters = vec!["fla".into()]),
        GateBroken
    );
    assert_eq!(
        verdict(|now| now.run.engine = Some(Engine::Compiled)),
        GateBroken
    );
    assert_eq!(verdict(|now| now.run.engine = Some(Engine::Table)), Passed);
    assert_eq!(verdict(|now| now.run.shard = shard(1, 1)), GateBroken);
    assert_eq!(verdict(|now| now.run.shard = shard(1, 2)), Passed);
    assert_eq!(verdict(|now| now.run.filters = vec!["deep".into()]), Passed);
    assert_eq!(
        verdict(|now| now.scenarios.push(Scenario::new("flat", Outcome::Error))),
        RigFault
    );
}

#[test]
fn a_figure_that_was_not_measured_is_reported_as_skipped() {
    let mut now = run_of("flat", 100);
    now.benchmarks[0].stack_bytes = None;
    assert_says(text(&gated(now, &run_of("flat", 100))), "Skipped a figure");
}

#[test]
fn noise_does_not_trip_a_gate() {
    let on = |source, unit| Results {
        board: Board::new("b", source, unit),
        ..run_of("flat", 100)
    };
    let host = on(Source::Host, Unit::Nanoseconds);
    assert_eq!(after(host.clone(), |b| b.tick.mean = 300.0), Passed);
    assert_eq!(after(host, |b| b.ram_bytes = Some(8)), GateBroken);

    let mut silicon = on(Source::Silicon, Unit::Cycles);
    assert_eq!(after(silicon.clone(), |b| b.tick.first = 900), Passed);
    silicon.benchmarks[0].spread = Some(Spread {
        offsets: 4,
        lowest: 100.0,
        highest: 112.0,
    });
    assert_eq!(after(silicon.clone(), |b| b.tick.mean = 112.0), Passed);
    assert_eq!(after(silicon, |b| b.tick.mean = 113.0), GateBroken);
}

#[test]
fn a_baseline_from_another_board_source_or_unit_is_refused() {
    let baseline = baseline(&run_of("flat", 100), Thresholds::default()).unwrap();
    baseline.accepts(&pico()).unwrap();
    for board in [
        Board {
            name: "other".into(),
            ..pico()
        },
        Board {
            source: Source::Silicon,
            ..pico()
        },
        Board {
            unit: Unit::Instructions,
            ..pico()
        },
    ] {
        assert_says(
            baseline.accepts(&board).unwrap_err(),
            "is from virtual-pico (model, cycles)",
        );
    }
}

#[test]
fn a_baseline_that_could_miss_a_regression_is_refused() {
    let refusal = |earlier| baseline(&earlier, Thresholds::default()).unwrap_err();
    let partial = Some(Partial {
        reason: Stop::Interrupted,
        cause: String::new(),
    });
    assert_says(
        refusal(Results {
            partial,
            ..run_of("flat", 1)
        }),
        "is a partial run",
    );
    assert_says(refusal(Results::new(pico())), "has no benchmarks");
}

#[test]
fn thresholds_as_people_type_them() {
    let parse = |text: &str| text.parse().map(|t: Threshold| (t.percent, t.floor)).ok();
    assert_eq!(parse("5%,4"), Some((5.0, 4)));
    assert_eq!(parse(" 2.5 %, 8 "), Some((2.5, 8)));
    assert_eq!(parse("10%"), Some((10.0, 0)));
    assert_eq!(parse("16"), Some((0.0, 16)));
    for refused in ["", "0.05", "-1%", "nan%", "inf%", "2,5%", ",5", "5%%"] {
        assert_eq!(parse(refused), None, "{refused}");
    }
}

/// The verdict when `absent` is in the baseline alone, and the run has these options.
fn without(absent: &Results, filters: &[&str], engine: Option<Engine>) -> Verdict {
    let mut now = run_of("kept", 20);
    now.run.filters = filters.iter().map(|&text| text.into()).collect();
    now.run.engine = engine;
    gated(now, absent).verdict()
}

#[test]
fn the_gate_filters_as_the_run_does() {
    let registered = run_of("dock_b", 100);
    let mut bare = registered.clone();
    bare.benchmarks[0].histories = vec![history("search", 100)];
    let mut function = Results::new(pico());
    function.functions = everything("dock_b").functions;
    for absent in [&bare, &registered, &function] {
        assert_eq!(without(absent, &["Dock"], None), GateBroken);
        assert_eq!(without(absent, &["kept", "K_B"], None), GateBroken);
        assert_eq!(without(absent, &["kept"], None), Passed);
    }
    assert_eq!(without(&registered, &["Firm"], None), GateBroken);
    assert_eq!(without(&function, &["firmware"], None), GateBroken);
    assert_eq!(without(&bare, &["firmware"], None), Passed);

    assert_eq!(without(&function, &[], Some(Engine::Table)), GateBroken);
    assert_eq!(without(&bare, &[], Some(Engine::Table)), GateBroken);
    let mut if_else = run_of("flat", 100);
    if_else.benchmarks[0].engine = Engine::IfElse;
    assert_eq!(without(&if_else, &[], Some(Engine::Table)), GateBroken);
}

#[test]
fn a_run_that_shares_nothing_with_its_baseline_says_so() {
    let mut now = run_of("flat", 100);
    now.benchmarks[0].engine = Engine::Table;
    now.run.engine = Some(Engine::Table);
    assert_says(
        text(&gated(now, &run_of("flat", 100))),
        "none could be compared with the baseline",
    );
}
