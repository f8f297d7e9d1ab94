use tickbench_reports::*;

use crate::sample::*;

fn part(index: u32, count: u32, tree: &str) -> Results {
    let mut results = run_of(tree, 100);
    results.run.shard = shard(index, count);
    results
}

fn merged(parts: impl IntoIterator<Item = Results>) -> Result<Vec<Results>, MergeError> {
    let saved = |(n, results)| Saved {
        path: format!("{n}.json").into(),
        results,
    };
    merge(parts.into_iter().enumerate().map(saved).collect())
}

#[test]
fn shards_in_any_order_make_the_whole_run() {
    let mut whole = run_of("flat", 100);
    whole
        .benchmarks
        .push(benchmark("deep", Engine::Compiled, 100));
    assert_eq!(
        merged([part(2, 2, "deep"), part(1, 2, "flat")]).unwrap(),
        [whole]
    );
}

#[test]
fn a_missing_shard_is_refused() {
    assert_says(
        merged([part(1, 3, "a"), part(3, 3, "c")]).unwrap_err(),
        "missing shard 2/3;",
    );
    assert_says(
        merged([part(1, u32::MAX, "a")]).unwrap_err(),
        "9/4294967295, …;",
    );
}

#[test]
fn a_doubled_part_is_refused() {
    let error = merged([part(1, 2, "a"), part(2, 2, "b"), part(2, 2, "b")]).unwrap_err();
    assert_says(error, "shard 2/2 is given twice, in 1.json and 2.json");
    assert_says(
        merged([run_of("a", 1), run_of("a", 2)]).unwrap_err(),
        "a (compiled) is given twice",
    );
}

#[test]
fn parts_of_different_runs_are_refused() {
    type Change = fn(&mut Results);
    let changes: [(Change, &str); 5] = [
        (|r| r.run.commit = Some("b".into()), "commit"),
        (|r| r.board.clock_hz = Some(1), "clock"),
        (|r| r.run.shard = shard(2, 3), "number of shards"),
        (|r| r.run.shard = None, "number of shards"),
        (|r| r.run.shard.as_mut().unwrap().suite.push('!'), "suite"),
    ];
    for (change, difference) in changes {
        let mut parts = [part(1, 2, "a"), part(2, 2, "b")];
        parts[0].run.commit = Some("a".into());
        change(&mut parts[1]);
        assert_says(
            merged(parts).unwrap_err(),
            &format!("different runs: the {difference} is"),
        );
    }
}

#[test]
fn a_shard_that_stopped_early_makes_the_whole_run_partial() {
    let mut lost = Results::new(Board::new("virtual-pico", Source::Model, Unit::Cycles));
    lost.run.shard = shard(1, 2);
    lost.partial = Some(Partial {
        reason: Stop::RigFault,
        cause: "no probe".into(),
    });
    let whole = merged([lost, part(2, 2, "b")]).unwrap();
    assert_eq!(Verdict::of(&whole), Verdict::RigFault);
    assert_eq!(whole[0].board, pico());
}

#[test]
fn a_benchmark_that_no_shard_has_fails_the_merged_gate() {
    let earlier = merged(["a", "b", "c"].map(|tree| run_of(tree, 100)))
        .unwrap()
        .remove(0);
    let parts = [part(1, 2, "a"), part(2, 2, "b")].map(|part| gated(part, &earlier));
    assert_eq!(Verdict::of(&parts), Verdict::Passed);
    let whole = merged(parts).unwrap();
    assert_eq!(Verdict::of(&whole), Verdict::GateBroken);
    assert_says(text(&whole[0]), "Vanished: c (compiled)");
}

#[test]
fn boards_stay_apart() {
    let runs = merged([
        run_of("flat", 100),
        Results {
            board: qemu(),
            ..run_of("flat", 60)
        },
    ])
    .unwrap();
    let markdown = render::Format::Markdown.render(&runs);
    assert_says(
        &markdown,
        "| virtual-pico mean (model, cycles) | qemu-m3 mean (qemu, instructions) |",
    );
    assert_says(&markdown, "| flat (compiled) | 100 | 60 |");

    let csv = render::Format::Csv.render(&runs);
    let rows = crate::formats::csv_rows(&csv);
    let means = |column: &str| {
        rows.iter()
            .map(|row| row[column].as_str())
            .collect::<Vec<_>>()
    };
    assert_eq!(means("mean (model, cycles)"), ["100", ""]);
    assert_eq!(means("mean (qemu, instructions)"), ["", "60"]);
}

#[test]
fn warnings_are_kept_once() {
    let [mut first, mut second] = [part(1, 2, "a"), part(2, 2, "b")];
    first.warn("suite", "in both");
    second.warn("suite", "in both");
    second.warn("b", "in one");
    let expected = second.warnings.clone();
    assert_eq!(merged([first, second]).unwrap()[0].warnings, expected);
}

#[test]
fn parts_that_were_measured_by_different_methods_are_refused() {
    let mut newer = part(2, 2, "b");
    newer.run.method = Some(2);
    assert_says(
        merged([part(1, 2, "a"), newer]).unwrap_err(),
        "the measuring method is 1 in one and 2",
    );
}
