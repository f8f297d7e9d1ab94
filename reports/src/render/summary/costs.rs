//! What trees and functions cost.

use std::collections::{BTreeSet, HashMap};

use super::{Column, LINE, NAME, ReportTable, TableCell, Tone, floors};
use crate::{
    Benchmark, Results, Source, Unit,
    measured::{Measurement, grouped},
    results::metric::{MeasuredKind, Metric},
    text::{self, clipped, rounded, significant},
};

const TICK: [Metric; 6] = [
    Metric::First,
    Metric::Min,
    Metric::Mean,
    Metric::P50,
    Metric::P99,
    Metric::Max,
];
const SIZES: [Metric; 3] = [Metric::Ram, Metric::Stack, Metric::Flash];
const PERIODS_MS: [u32; 3] = [1, 10, 50];

/// Each tree in each form, beside its if-else.
pub fn trees(run: &Results) -> Option<ReportTable> {
    let title = format!("Cost of a tick, in {}", run.board.unit);
    let mut table = costs(
        run,
        MeasuredKind::Tree,
        &title,
        ["tree", "engine", "× if-else"],
    )?;
    for forms in run.trees() {
        let inputs = forms
            .iter()
            .map(|form| &form.inputs)
            .find(|inputs| !inputs.is_empty());
        if let Some(inputs) = inputs {
            let inputs = inputs
                .iter()
                .map(|i| format!("{}: {} = {}", i.name, i.kind, i.default));
            let tree = clipped(&forms[0].tree, NAME);
            table.note(format!("Inputs of {tree}: {}.", text::list(inputs, 12)));
        }
    }
    Some(table)
}

/// Each timed function, beside its peers.
pub fn functions(run: &Results) -> Option<ReportTable> {
    let title = format!("Cost of a call, in {}", run.board.unit);
    costs(
        run,
        MeasuredKind::Function,
        &title,
        ["function", "variant", "ratio"],
    )
}

fn figure(measured: &Measurement, metric: Metric) -> TableCell {
    TableCell::maybe(measured.get(metric).map(|value| rounded(value, 1)))
}

fn ratio(measured: &Measurement) -> TableCell {
    TableCell::maybe(measured.ratio.map(|ratio| format!("{ratio:.2}")))
}

fn costs(
    run: &Results,
    kind: MeasuredKind,
    title: &str,
    headings: [&str; 3],
) -> Option<ReportTable> {
    let [name, variant, against] = headings;
    let number = |metric: Metric| Column::number(&metric.label());
    let mut columns = vec![Column::key(name), Column::key(variant)];
    columns.extend(TICK.map(number));
    columns.extend([Column::number(against), Column::number("by offset")]);
    columns.extend([
        number(Metric::BusyMean),
        number(Metric::Worst).starting_group(),
        Column::text("search"),
    ]);
    columns.extend(SIZES.map(number));

    let mut all = run.measured();
    all.retain(|measured| measured.subject.kind == kind);
    let rows = all.iter().map(|measured| {
        let subject = &measured.subject;
        let spread = measured
            .spread
            .map(|s| [s.lowest, s.highest].map(|mean| rounded(mean, 1)));
        let mut row = vec![
            TableCell::name(&subject.name),
            TableCell::name(&subject.variant),
        ];
        row.extend(TICK.map(|metric| figure(measured, metric)));
        row.extend([
            ratio(measured),
            TableCell::maybe(spread.map(|[low, high]| format!("{low}–{high}"))),
        ]);
        row.extend([Metric::BusyMean, Metric::Worst].map(|metric| figure(measured, metric)));
        row.push(TableCell::maybe(measured.worst.map(|worst| worst.coverage)));
        row.extend(SIZES.map(|metric| figure(measured, metric)));
        row
    });
    let mut table = ReportTable::new(title, columns, rows.collect()).filled()?;
    if run.board.source == Source::Host {
        table.note("The host's clock is coarse and other programs interrupt it: times and ratios are rough.");
    }
    legend(&all).into_iter().for_each(|note| table.note(note));
    Some(table)
}

/// What a reader must know so as not to take a figure for more than it is.
fn legend(all: &[Measurement]) -> Vec<String> {
    let values = |metric| -> BTreeSet<u64> {
        all.iter()
            .filter_map(|measured| Some(measured.get(metric)? as u64))
            .collect()
    };
    let mut notes = Vec::new();
    if SIZES.into_iter().any(|size| !values(size).is_empty()) {
        notes.push("Sizes are in bytes.".into());
    }
    notes.extend(floors::of_sizes(all).map(String::from));
    for (metric, part) in [
        (Metric::InterpreterFlash, "the interpreter"),
        (Metric::ScriptFlash, "the code for reals and texts"),
    ] {
        if let Some(bytes) = values(metric).last() {
            notes.push(format!(
                "A table's flash leaves out {part}, which tables share: {bytes} B."
            ));
        }
    }
    if !values(Metric::BusyMean).is_empty() {
        notes.push(
            "Busy: the mean tick while actions mostly run, and conditions and inputs change."
                .into(),
        );
    }
    if all.iter().any(|measured| measured.spread.is_some()) {
        notes.push("By offset: the lowest and highest mean over several code offsets.".into());
    }
    notes.extend(floors::of_worst_ticks(all).map(String::from));
    notes
}

/// The share of a period that each worst tick takes, where cycles can be turned into time.
pub fn worst_ticks(run: &Results) -> Option<ReportTable> {
    let hz = run
        .board
        .clock_hz
        .filter(|&hz| hz > 0 && run.board.unit == Unit::Cycles)? as f64;
    let mut columns = vec![Column::key("tree"), Column::key("engine")];
    columns.extend([
        Column::number("cycles"),
        Column::text("search"),
        Column::number("µs"),
    ]);
    columns.extend(PERIODS_MS.map(|ms| Column::number(&format!("of {ms} ms"))));
    let all = run.measured();
    let rows = all.iter().filter_map(|measured| {
        let (subject, worst) = (&measured.subject, measured.worst?);
        let micros = worst.cycles as f64 / hz * 1e6;
        let mut row = vec![
            TableCell::name(&subject.name),
            TableCell::name(&subject.variant),
        ];
        row.extend([TableCell::new(worst.cycles), TableCell::new(worst.coverage)]);
        row.push(TableCell::new(format!("{micros:.2}")));
        row.extend(PERIODS_MS.map(|ms| {
            let percent = micros / f64::from(ms) / 10.0;
            let tone = if percent > 100.0 {
                Tone::Bad
            } else {
                Tone::Plain
            };
            let share = if percent < 0.001 {
                "<0.001%".into()
            } else {
                format!("{percent:.3}%")
            };
            TableCell::new(share).toned(tone)
        }));
        Some(row)
    });
    let title = format!("The worst tick's share of a period, at {} MHz", hz / 1e6);
    let mut table = ReportTable::new(&title, columns, rows.collect()).filled()?;
    floors::of_worst_ticks(&all).for_each(|note| table.note(note));
    Some(table)
}

/// The calls of each worst tick, and how a tick divides between engine and leaves.
pub fn worst_paths(run: &Results) -> Option<ReportTable> {
    let row = |benchmark: &Benchmark| {
        let worst = benchmark
            .worst
            .as_ref()
            .filter(|worst| !worst.path.is_empty())?;
        let calls = worst
            .path
            .iter()
            .map(|c| format!("{} {}", clipped(&c.name, 40), c.reply));
        let share = benchmark
            .profile
            .and_then(|profile| profile.engine_percent());
        Some(vec![
            TableCell::name(&benchmark.tree),
            TableCell::new(benchmark.engine),
            TableCell::maybe(share.map(|percent| format!("{}%", significant(percent)))),
            TableCell::maybe(worst.ticks),
            TableCell::new(clipped(&text::list(calls, 12), LINE)),
        ])
    };
    let columns = vec![
        Column::key("tree"),
        Column::key("engine"),
        Column::number("engine's share"),
        Column::number("at tick"),
        Column::text("calls in the worst tick").starting_group(),
    ];
    let rows = run.trees().into_iter().flatten().filter_map(row).collect();
    let mut table = ReportTable::new("Worst paths", columns, rows).filled()?;
    if run
        .benchmarks
        .iter()
        .filter_map(|b| b.worst.as_ref())
        .any(|w| w.witness.is_some())
    {
        table.note("results.json has each path in full, with a witness that replay accepts.");
    }
    Some(table)
}

/// Several boards' main figures. Each board has its own columns, and none is compared with another.
pub fn side_by_side(runs: &[Results]) -> Option<ReportTable> {
    if runs.len() < 2 {
        return None;
    }
    let mut columns = vec![Column::key("benchmark")];
    let mut entries = Vec::new();
    for (board, run) in runs.iter().enumerate() {
        let (name, source, unit) = (&run.board.name, run.board.source, run.board.unit);
        let heading = format!("{} mean ({source}, {unit})", clipped(name, NAME));
        columns.extend([
            Column::number(&heading).starting_group(),
            Column::number("ratio"),
        ]);
        entries.extend(run.measured().into_iter().map(|measured| (board, measured)));
    }
    let rows = grouped(entries, |(_, measured)| measured.subject.clone())
        .into_iter()
        .map(|group| {
            let mut row = vec![TableCell::name(&group[0].1.subject.to_string())];
            let by_board: HashMap<_, _> = group.into_iter().collect();
            row.extend(
                (0..runs.len()).flat_map(|board| match by_board.get(&board) {
                    Some(measured) => [figure(measured, Metric::Mean), ratio(measured)],
                    None => Default::default(),
                }),
            );
            row
        });
    let mut table = ReportTable::new("Boards side by side", columns, rows.collect()).filled()?;
    table.note("Each ratio is to if-else, or to a function's first peer, on the same board.");
    Some(table)
}
