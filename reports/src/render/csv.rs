//! CSV (RFC 4180) for a spreadsheet: one row for each benchmark, scenario, figure and remark.

use std::collections::{BTreeSet, HashMap};

use super::summary::{self, floors};
use crate::{
    Results, Source, Unit,
    gate::GateChange,
    results::metric::{MeasuredName, Metric},
    text,
};

const LABELS: [&str; 8] = [
    "board", "source", "unit", "kind", "name", "variant", "outcome", "note",
];

/// A column of numbers, apart from its source and unit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum NumberColumn {
    Now(Metric),
    Ratio,
    BaselineFigures(Metric),
    /// A scenario's figure.
    Value,
}

struct Row {
    origin: (Source, Unit),
    labels: [String; LABELS.len()],
    numbers: HashMap<NumberColumn, f64>,
    /// What its figures cannot see. It is long, so it comes last.
    floors: Vec<&'static str>,
}

pub fn render(runs: &[Results]) -> String {
    let rows: Vec<Row> = runs.iter().flat_map(rows).collect();
    let columns = rows
        .iter()
        .flat_map(|row| row.numbers.keys().map(|&key| (row.origin, key)));
    let columns: BTreeSet<_> = columns.collect();
    let mixed = rows.iter().any(|row| row.origin != rows[0].origin);
    let headings = columns.iter().map(|&((source, unit), column)| {
        let heading = match column {
            NumberColumn::Now(metric) => metric.to_string(),
            NumberColumn::Ratio => "ratio".into(),
            NumberColumn::BaselineFigures(metric) => format!("baseline_{metric}"),
            NumberColumn::Value => "value".into(),
        };
        if mixed {
            format!("{heading} ({source}, {unit})")
        } else {
            heading
        }
    });

    // Text is always quoted, or a spreadsheet that splits at `;` could find a formula inside it.
    let mut writer = csv::WriterBuilder::new();
    let mut writer = writer
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::new());
    let mut write =
        |record: Vec<String>| writer.write_record(record).expect("rows are equally long");
    write(
        LABELS
            .map(String::from)
            .into_iter()
            .chain(headings)
            .chain(["floors".into()])
            .collect(),
    );
    for row in &rows {
        let numbers = columns.iter().map(|(origin, column)| {
            let number = row.numbers.get(column).filter(|_| *origin == row.origin);
            number.map(f64::to_string).unwrap_or_default()
        });
        write(
            row.labels
                .iter()
                .map(|label| inert(label))
                .chain(numbers)
                .chain([row.floors.join(" ")])
                .collect(),
        );
    }
    let bytes = writer.into_inner().expect("writing to memory cannot fail");
    String::from_utf8(bytes).expect("only text was written")
}

fn rows(run: &Results) -> Vec<Row> {
    let board = &run.board;
    let unit = board.unit.to_string();
    let row = |unit: &str, [kind, name, variant, outcome, note]: [&str; 5], numbers| Row {
        origin: (board.source, board.unit),
        labels: [
            &board.name,
            &board.source.to_string(),
            unit,
            kind,
            name,
            variant,
            outcome,
            note,
        ]
        .map(String::from),
        numbers,
        floors: Vec::new(),
    };
    let subject_row = |subject: &MeasuredName, outcome: &str, note: &str, numbers| {
        let kind = subject.kind.to_string();
        row(
            &unit,
            [&kind, &subject.name, &subject.variant, outcome, note],
            numbers,
        )
    };

    let mut rows = Vec::new();
    // The changes start with what was measured, in the same order.
    let all_changes = run.changes();
    let mut changes = all_changes.iter();
    for measured in run.measured() {
        let change = changes.next();
        let now = measured
            .figures
            .iter()
            .map(|&(metric, value)| (NumberColumn::Now(metric), value));
        let ratio = measured
            .ratio
            .map(|ratio| (NumberColumn::Ratio, text::rounded(ratio, 4)));
        let findings = change.into_iter().flat_map(GateChange::findings);
        let findings = findings.filter(|finding| finding.history.is_none());
        let before = findings.map(|finding| {
            (
                NumberColumn::BaselineFigures(finding.metric),
                finding.before,
            )
        });
        let numbers = now.chain(ratio).chain(before).collect();
        let coverage = measured
            .worst
            .map(|worst| worst.coverage.to_string())
            .unwrap_or_default();
        let outcome = change.map_or("", outcome);
        let alone = std::slice::from_ref(&measured);
        rows.push(Row {
            floors: floors::of_sizes(alone)
                .chain(floors::of_worst_ticks(alone))
                .collect(),
            ..subject_row(&measured.subject, outcome, &coverage, numbers)
        });
    }
    rows.extend(changes.map(|gone| subject_row(gone.subject(), outcome(gone), "", HashMap::new())));
    for change in &all_changes {
        let MeasuredName { name, variant, .. } = change.subject();
        for finding in change.findings() {
            let Some(history) = &finding.history else {
                continue;
            };
            let outcome = if finding.breaks_gate() {
                "failed"
            } else {
                "passed"
            };
            let after = finding
                .after
                .map(|after| (NumberColumn::Now(finding.metric), after));
            let numbers = after.into_iter().chain([(
                NumberColumn::BaselineFigures(finding.metric),
                finding.before,
            )]);
            rows.push(row(
                &unit,
                ["history", name, variant, outcome, history],
                numbers.collect(),
            ));
        }
        for left_out in change.not_compared() {
            let note = format!("{}: {}", left_out.what, left_out.reason);
            rows.push(row(
                "",
                ["gate", name, variant, "not compared", &note],
                HashMap::new(),
            ));
        }
    }
    for scenario in &run.scenarios {
        let (name, outcome) = (&scenario.name, scenario.outcome.to_string());
        let mut note = summary::account(scenario);
        if note.is_empty() {
            note = summary::remark(scenario);
        }
        rows.push(Row {
            floors: floors::of_budgets(&scenario.budgets).into_iter().collect(),
            ..row("", ["scenario", name, "", &outcome, &note], HashMap::new())
        });
        for figure in &scenario.figures {
            let variant = figure.variant.as_deref().unwrap_or_default();
            let value = HashMap::from([(NumberColumn::Value, figure.value)]);
            rows.push(row(
                &figure.unit,
                ["figure", name, variant, "", &figure.name],
                value,
            ));
        }
    }
    if let Some(partial) = &run.partial {
        let reason = partial.reason.to_string();
        rows.push(row(
            "",
            ["run", "partial", "", &reason, &partial.cause],
            HashMap::new(),
        ));
    }
    for warning in &run.warnings {
        rows.push(row(
            "",
            ["warning", &warning.about, "", "", &warning.message],
            HashMap::new(),
        ));
    }
    rows
}

fn outcome(change: &GateChange) -> &'static str {
    match change {
        GateChange::Compared(..) if change.breaks_gate() => "failed",
        GateChange::Compared(..) => "passed",
        GateChange::New(_) => "new",
        GateChange::Vanished(_) => "vanished",
        GateChange::NotRun(_) => "skipped",
    }
}

/// Keeps a spreadsheet from running the text as a formula. Line breaks are safe within quotes.
fn inert(label: &str) -> String {
    let shown = label
        .split('\n')
        .map(text::visible)
        .collect::<Vec<_>>()
        .join("\n");
    if shown.trim_start().starts_with(['=', '+', '-', '@']) {
        format!("'{shown}")
    } else {
        shown
    }
}
