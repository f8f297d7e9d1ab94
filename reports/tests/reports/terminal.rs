use tickbench_reports::{render::Terminal, *};

use crate::sample::*;

fn at(width: usize, results: &Results) -> String {
    render::terminal(
        results,
        Terminal {
            width: Some(width),
            color: false,
        },
    )
}

#[test]
fn a_plain_run() {
    let mut results = run_of("flat", 132);
    results
        .benchmarks
        .push(benchmark("flat", Engine::IfElse, 120));
    results
        .scenarios
        .push(Scenario::new("patrol", Outcome::Passed));
    let expected = "\
virtual-pico: modelled cycles, not from silicon

Scenarios
scenario  outcome
─────────────────
patrol    passed

Cost of a tick, in cycles
tree  engine    first  min  mean  p50  p99  max  × if-else  RAM  stack  flash
─────────────────────────────────────────────────────────────────────────────
flat  if-else     120  120   120  120  120  120       1.00    4     16    200
flat  compiled    132  132   132  132  132  132       1.10    4     16    200
Sizes are in bytes.
Stack is a floor: painting misses a frame that is reserved but never written.
Flash follows direct calls: it misses code and data that only a table of
function pointers or a trait object reaches.

Passed: 1 scenario passed, 2 benchmarks measured
";
    assert_eq!(at(80, &results), expected);
}

#[test]
fn a_narrow_terminal_loses_no_figure() {
    let results = everything("patrol");
    let wide = text(&results);
    let figures = wide
        .split_whitespace()
        .filter(|word| word.parse::<f64>().is_ok());
    let is_verbatim = |line: &str| line.starts_with("  patrol");
    for width in [40, 60, 80] {
        let narrow = at(width, &results);
        assert!(
            narrow
                .lines()
                .filter(|line| !is_verbatim(line))
                .all(|line| line.chars().count() <= width),
            "{narrow}"
        );
        for figure in figures.clone() {
            assert!(
                narrow.split_whitespace().any(|word| word == figure),
                "{figure}:\n{narrow}"
            );
        }
    }
}

#[test]
fn any_width_gives_the_verdict() {
    for width in 0..12 {
        assert_says(at(width, &everything("巡回")).replace('\n', ""), "Failed");
    }
}

#[test]
fn colour_changes_nothing_else() {
    let results = everything("patrol");
    let coloured = render::terminal(
        &results,
        Terminal {
            width: Some(80),
            color: true,
        },
    );
    assert_says(&coloured, "\u{1b}[31m");
    let mut parts = coloured.split('\u{1b}');
    let start = parts.next().unwrap().to_owned();
    let plain = parts.fold(start, |text, part| text + part.split_once('m').unwrap().1);
    assert_eq!(plain, at(80, &results));
}
