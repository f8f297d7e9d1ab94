//! CSV (RFC 4180) for a spreadsheet: one row for each benchmark, scenario, figure and remark.

use std::collections::{BTreeSet, HashMap};

use super::digest::{self, floors};
use crate::{
    Results, Source, Unit,
    gate::Change,
    measured::{Metric, Subject},
    text,
};

const LABELS: [&str; 8] = [
    "board", "source", "unit", "kind", "name", "variant", "outcome", "note",
];

/// A column of numbers, apart from its source and unit.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Column {
    Now(Metric),
    Ratio,
    Before(Metric),
    /// A scenario's figure.
    Value,
}

struct Row {
    origin: (Source, Unit),
    labels: [String; LABELS.len()],
    numbers: HashMap<Column, f64>,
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
            Column::Now(metric) => metric.to_string(),
            Column::Ratio => "ratio".into(),
            Column::Before(metric) => format!("baseline_{metric}"),
            Column::Value => "value".into(),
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
    let subject_row = |subject: &Subject, outcome: &str, note: &str, numbers| {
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
            .map(|&(metric, value)| (Column::Now(metric), value));
        let ratio = measured
            .ratio
            .map(|ratio| (Column::Ratio, text::rounded(ratio, 4)));
        let findings = change.into_iter().flat_map(Change::findings);
        let findings = findings.filter(|finding| finding.history.is_none());
        let before = findings.map(|finding| (Column::Before(finding.metric), finding.before));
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
        let Subject { name, variant, .. } = change.subject();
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
                .map(|after| (Column::Now(finding.metric), after));
            let numbers = after
                .into_iter()
                .chain([(Column::Before(finding.metric), finding.before)]);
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
        let mut note = digest::account(scenario);
        if note.is_empty() {
            note = digest::remark(scenario);
        }
        rows.push(Row {
            floors: floors::of_budgets(&scenario.budgets).into_iter().collect(),
            ..row("", ["scenario", name, "", &outcome, &note], HashMap::new())
        });
        for figure in &scenario.figures {
            let variant = figure.variant.as_deref().unwrap_or_default();
            let value = HashMap::from([(Column::Value, figure.value)]);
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

fn outcome(change: &Change) -> &'static str {
    match change {
        Change::Compared(..) if change.breaks_gate() => "failed",
        Change::Compared(..) => "passed",
        Change::New(_) => "new",
        Change::Vanished(_) => "vanished",
        Change::NotRun(_) => "skipped",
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
