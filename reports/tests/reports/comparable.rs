//! A gate compares like with like.

use tickbench_reports::{Verdict::*, render::Format, *};

use crate::sample::*;

/// A run of this release, of a tree whose headline figures come from these histories.
fn driven_by(histories: &[(&str, Cost)]) -> Results {
    let slowest = histories.iter().map(|it| it.1).max().unwrap();
    let mut results = run_of("vacuum", slowest);
    results.run.method = Some(2);
    let benchmark = &mut results.benchmarks[0];
    benchmark.histories = histories.iter().map(|it| history(it.0, it.1)).collect();
    benchmark.worst = Some(worst(slowest, Coverage::Found));
    benchmark.stack_bytes = Some(slowest);
    results
}

/// A run of the first release.
fn old(cost: Cost) -> Results {
    let mut results = driven_by(&[("any", cost)]);
    results.run.method = None;
    results.benchmarks[0].histories.clear();
    results
}

/// The verdict when the run differs by `change`. It must be the same once the run is saved.
fn verdict(now: &Results, earlier: &Results, change: impl FnOnce(&mut Benchmark)) -> Verdict {
    let mut now = now.clone();
    change(&mut now.benchmarks[0]);
    let now = gated(now, earlier);
    let saved: Results = serde_json::from_str(&render(Format::Json, &now)).unwrap();
    assert_eq!(text(&saved), text(&now));
    saved.verdict()
}

#[test]
fn adding_a_scenario_breaks_no_gate_and_a_slower_leaf_still_does() {
    let earlier = driven_by(&[("dock", 100)]);
    let now = driven_by(&[("dock", 100), ("full", 900)]);
    assert_eq!(verdict(&now, &earlier, |_| ()), Passed);
    assert_eq!(verdict(&earlier, &now, |_| ()), Passed);
    let changes: [fn(&mut Benchmark); 5] = [
        |b| b.histories[0].mean = Some(106.0),
        |b| b.histories[0].max = 106,
        |b| b.histories[0].stack_bytes = Some(24),
        |b| b.ram_bytes = Some(5),
        |b| b.flash_bytes = Some(211),
    ];
    assert_eq!(
        changes.map(|change| verdict(&now, &earlier, change)),
        [GateBroken; 5]
    );

    let slower = gated(driven_by(&[("dock", 150), ("full", 900)]), &earlier);
    assert_says(
        text(&slower),
        "Regressed: vacuum (compiled): mean, max of dock 100 → 150",
    );
    for format in [
        Format::Text,
        Format::Markdown,
        Format::Html,
        Format::Junit,
        Format::Csv,
    ] {
        for words in [
            "tick, worst, stack",
            "the histories differ",
            "the baseline has no history",
        ] {
            assert_says(render(format, &slower), words);
        }
    }
}

#[test]
fn the_headline_is_compared_over_the_same_histories_alone() {
    let earlier = driven_by(&[("a", 100), ("b", 100)]);
    let slower_tick = |b: &mut Benchmark| b.tick.mean = 200.0;
    assert_eq!(verdict(&earlier, &earlier, slower_tick), GateBroken);

    let doubled = driven_by(&[("a", 100), ("b", 100), ("b", 100)]);
    assert_eq!(verdict(&doubled, &earlier, slower_tick), Passed);
    let reordered = driven_by(&[("b", 100), ("a", 100)]);
    assert_eq!(verdict(&reordered, &earlier, slower_tick), Passed);
    assert_eq!(
        verdict(&reordered, &earlier, |b| b.worst =
            Some(worst(200, Coverage::Estimate))),
        GateBroken
    );
}

#[test]
fn the_first_release_is_compared_where_its_figures_mean_the_same() {
    let (earlier, now) = (old(100), driven_by(&[("dock", 100)]));
    let deeper = |b: &mut Benchmark| {
        b.stack_bytes = Some(900);
        b.worst = Some(worst(900, Coverage::Found));
    };
    assert_eq!(verdict(&now, &earlier, deeper), Passed);
    assert_eq!(verdict(&earlier, &now, deeper), Passed);
    assert_eq!(verdict(&earlier, &earlier, deeper), GateBroken);
    assert_says(
        text(&gated(now.clone(), &earlier)),
        "Not compared: worst, stack of vacuum (compiled)",
    );
    assert_eq!(verdict(&now, &earlier, |b| b.tick.mean = 200.0), GateBroken);
    assert_eq!(
        verdict(&now, &earlier, |b| b.ram_bytes = Some(5)),
        GateBroken
    );
}

#[test]
fn an_old_firmware_tick_needs_the_same_scenarios_and_samples() {
    let mut now = driven_by(&[("dock", 200)]);
    let more_samples = |b: &mut Benchmark| b.tick.histogram[0].1 += 1;
    assert_eq!(verdict(&now, &old(100), |_| ()), GateBroken);
    assert_eq!(verdict(&now, &old(100), more_samples), Passed);
    now.scenarios.push(Scenario::new("full", Outcome::Passed));
    assert_eq!(verdict(&now, &old(100), |_| ()), Passed);
    assert_says(text(&gated(now, &old(100))), "Not compared: tick of vacuum");
}

#[test]
fn an_old_bare_tree_is_compared_unless_it_has_inputs() {
    let mut now = driven_by(&[("standard", 200), ("search", 200)]);
    now.scenarios.push(Scenario::new("full", Outcome::Passed));
    let mut earlier = old(100);
    earlier.benchmarks[0].worst.as_mut().unwrap().witness = Some("a case".into());
    assert_eq!(verdict(&now, &earlier, |_| ()), GateBroken);

    earlier.benchmarks[0].inputs = everything("speed").benchmarks.remove(1).inputs;
    let larger = |b: &mut Benchmark| (b.ram_bytes, b.flash_bytes) = (Some(12), Some(400));
    assert_eq!(verdict(&now, &earlier, larger), Passed);
    assert_says(
        text(&gated(now, &earlier)),
        "Not compared: tick, RAM, flash of vacuum",
    );
}

#[test]
fn a_gate_that_the_first_release_saved_gives_the_same_verdict() {
    let gate = r#"{"baseline": "main.json", "conditions": {},
        "thresholds": {"cycles": {"percent": 5.0, "floor": 4}, "ram": {"percent": 0.0, "floor": 0},
                       "stack": {"percent": 5.0, "floor": 4}, "flash": {"percent": 5.0, "floor": 4}},
        "before": [{"kind": "tree", "name": "vacuum", "variant": "compiled", "figures": {"stack_bytes": 100.0}}]}"#;
    let verdicts = [100, 200].map(|stack_bytes| {
        let gate = Some(serde_json::from_str(gate).unwrap());
        Results {
            gate,
            ..old(stack_bytes)
        }
        .verdict()
    });
    assert_eq!(verdicts, [Passed, GateBroken]);
}
