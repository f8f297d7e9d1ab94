use std::collections::HashMap;

use serde_json::{Value, json};
use tickbench_reports::{render::Format, *};

use crate::sample::*;

pub fn csv_rows(csv: &str) -> Vec<HashMap<String, String>> {
    csv::Reader::from_reader(csv.as_bytes())
        .deserialize()
        .map(Result::unwrap)
        .collect()
}

fn json(format: Format, results: &Results) -> Value {
    serde_json::from_str(&render(format, results)).unwrap()
}

#[test]
fn reports_for_people_say_where_figures_come_from() {
    for (source, words) in [
        (Source::Model, "modelled cycles, not from silicon"),
        (Source::Silicon, "measured on silicon"),
        (Source::Qemu, "by QEMU"),
        (Source::Host, "on the host"),
    ] {
        let results = Results {
            board: Board { source, ..pico() },
            ..run_of("flat", 1)
        };
        for format in [Format::Text, Format::Markdown, Format::Html] {
            assert_says(render(format, &results), words);
        }
    }
}

#[test]
fn reports_for_people_label_what_is_no_bound() {
    for format in [Format::Text, Format::Markdown, Format::Html] {
        let report = render(format, &everything("patrol"));
        for words in [
            "so it is no bound",
            "Stack is a floor",
            "share: 2048 B",
            "2.00",
            "1600 ms",
        ] {
            assert_says(&report, words);
        }
    }
}

#[test]
fn the_worst_tick_is_shown_as_a_share_of_each_period() {
    let mut results = run_of("flat", 100);
    results.benchmarks[0].worst = Some(worst(250_000, Coverage::Exhaustive));
    let row = "| 250000 | exhaustive | 2000.00 | **200.000%** | 20.000% | 4.000% |";
    assert_says(render(Format::Markdown, &results), row);
}

#[test]
fn markdown_fits_a_comment_and_keeps_the_regression() {
    let mut earlier = Results::new(pico());
    earlier.benchmarks = (0..3000)
        .map(|n| benchmark(&format!("t{n}"), Engine::Table, 200))
        .collect();
    let mut now = earlier.clone();
    now.benchmarks
        .iter_mut()
        .for_each(|benchmark| benchmark.tick.mean += 1.0);
    now.benchmarks[2999].ram_bytes = Some(8);
    let markdown = render(Format::Markdown, &gated(now, &earlier));
    assert!(markdown.len() < 65_536);
    assert_says(
        &markdown,
        "| t2999 (table) | RAM | 4 | 8 | B | **+4 (+100.0%)** | **broken** |",
    );
    assert_says(&markdown, "more in report.html");
}

#[test]
fn csv_has_before_and_after() {
    let rows = csv_rows(&render(
        Format::Csv,
        &gated(run_of("flat", 150), &run_of("flat", 100)),
    ));
    let cells = [
        "name",
        "variant",
        "unit",
        "mean",
        "baseline_mean",
        "outcome",
    ]
    .map(|c| &rows[0][c]);
    assert_eq!(
        cells,
        ["flat", "compiled", "cycles", "150", "100", "failed"]
    );
}

#[test]
fn bencher_maps_names_to_measures_to_values() {
    let expected = json!({
        "flat (compiled) on virtual-pico (model)": {
            "mean-cycles": { "value": 100.0, "lower_value": 100.0, "upper_value": 100.0 },
            "p99-cycles": { "value": 100.0 },
            "max-cycles": { "value": 100.0 },
            "ram-bytes": { "value": 4.0 },
            "stack-bytes": { "value": 16.0 },
            "flash-bytes": { "value": 200.0 },
        }
    });
    assert_eq!(json(Format::Bencher, &run_of("flat", 100)), expected);
}

#[test]
fn github_benchmark_is_a_list_of_uniquely_named_values() {
    let entries = json(Format::GithubBenchmark, &everything("patrol"));
    let first = json!({
        "name": "patrol (if-else) on virtual-pico (model): mean",
        "unit": "cycles",
        "value": 120.0,
        "extra": "modelled cycles, not from silicon",
    });
    assert_eq!(entries[0], first);
    let entries = entries.as_array().unwrap();
    let by_name: HashMap<_, _> = entries.iter().map(|e| (&e["name"], &e["value"])).collect();
    assert_eq!(by_name.len(), entries.len());
}

#[test]
fn junit_counts_failures_and_skipped_checks() {
    let junit = render(Format::Junit, &everything("patrol"));
    assert_says(
        junit,
        r#"<testsuite name="virtual-pico" tests="9" skipped="1" errors="0" failures="3">"#,
    );
}

#[test]
fn a_long_timeline_is_folded() {
    let tick = |n: u64, leaf: u64| Moment {
        label: format!("tick {n}"),
        status: Some(Reply::Running),
        calls: vec![call(&format!("leaf {leaf}"), Reply::Running)],
        ..Moment::default()
    };
    let html = |timeline| {
        let scenarios = vec![Scenario {
            timeline,
            ..Scenario::new("s", Outcome::Passed)
        }];
        render(
            Format::Html,
            &Results {
                scenarios,
                ..Results::new(pico())
            },
        )
    };
    assert_says(
        html((1..=1000).map(|n| tick(n, 0)).collect()),
        "tick 1 <b>×1000</b>",
    );
    let varied = html((1..=1000).map(|n| tick(n, n)).collect());
    assert_says(&varied, "700 ticks are left out");
    assert_says(&varied, "leaf 1000");
}

#[test]
fn extreme_figures_render() {
    let mut results = everything("patrol");
    results.board.clock_hz = Some(0);
    results.benchmarks[0].tick = Stats::from_counts(0, [(0, 1)]).unwrap();
    let form = &mut results.benchmarks[1];
    form.tick = Stats::from_counts(0, [(u64::MAX, 1), (0, 1)]).unwrap();
    form.profile = Some(Profile {
        ticks: 0,
        engine_cycles: 0,
        leaf_cycles: 0,
    });
    form.nodes[0].depth = u32::MAX;
    form.nodes[0].cycles = Some(0);
    form.worst.as_mut().unwrap().path[0].node = Some(usize::MAX);
    for format in Format::ALL {
        let report = render(*format, &results);
        assert!(
            !report.contains("NaN") && !report.contains("inf%"),
            "{report}"
        );
    }
}

#[test]
fn junit_cases_never_share_a_name() {
    let scenarios = [Outcome::Passed, Outcome::Failed].map(|outcome| Scenario::new("s", outcome));
    let results = Results {
        scenarios: scenarios.into(),
        ..Results::new(pico())
    };
    assert_says(render(Format::Junit, &results), r#"<testcase name="s #2""#);
}
