//! Before and after.

use super::{Column, NAME, ReportTable, TableCell, Tone};
use crate::{
    Gate, Results, Source,
    gate::{FigureChange, GateChange, NotCompared},
    measured::grouped,
    results::metric::{MeasuredName, Metric},
    text::{self, clipped, count, rounded},
};

/// The figures that differ from the baseline, those that break the gate first.
pub fn changes(run: &Results) -> Option<ReportTable> {
    let gate = run.gate.as_ref()?;
    let changes = run.changes();
    let mut rows = Vec::new();
    for change in &changes {
        for (metrics, finding) in grouped_findings(change, is_shown) {
            rows.push((!finding.breaks_gate(), row(run, change, &metrics, finding)));
        }
    }
    rows.sort_by_key(|&(passes, _)| passes);
    let columns = vec![
        Column::key("benchmark"),
        Column::key("figure"),
        Column::number("before"),
        Column::number("after"),
        Column::text("unit"),
        Column::number("change"),
        Column::text("gate"),
    ];
    let title = format!("Changes since {}", gate.baseline);
    let mut table = ReportTable::new(
        &title,
        columns,
        rows.into_iter().map(|(_, row)| row).collect(),
    );
    notes(run, gate, &changes)
        .into_iter()
        .for_each(|note| table.note(note));
    Some(table)
}

/// Of figures that are not gated, the mean alone is steady enough to be worth a row.
fn is_shown(finding: &FigureChange) -> bool {
    let differs = finding
        .after
        .is_some_and(|after| rounded(after - finding.before, 1) != 0.0);
    finding.breaks_gate() || differs && (finding.limit.is_some() || finding.metric == Metric::Mean)
}

/// The chosen findings, with costs that moved alike as one, under all of their names.
/// The mean comes first.
pub(super) fn grouped_findings(
    change: &GateChange,
    chosen: impl Fn(&FigureChange) -> bool,
) -> Vec<(String, &FigureChange)> {
    let findings = change.findings().iter().filter(|finding| chosen(finding));
    let mut groups = grouped(findings, |f| {
        let size = (!f.metric.is_cost()).then_some(f.metric);
        (
            f.history.clone(),
            size,
            f.before.to_bits(),
            f.after.map(f64::to_bits),
            f.breaks_gate(),
        )
    });
    groups.sort_by_key(|group| group.iter().all(|finding| finding.metric != Metric::Mean));
    let named = groups.into_iter().map(|group| {
        let mut names: Vec<String> = group.iter().map(|finding| finding.metric.label()).collect();
        // If the least and the greatest tick are the same, so is all that lies between them.
        let has = |metric| group.iter().any(|finding| finding.metric == metric);
        if has(Metric::Min) && has(Metric::Max) {
            names = vec![
                if has(Metric::Worst) {
                    "tick, worst"
                } else {
                    "tick"
                }
                .into(),
            ];
        }
        let mut names = names.join(", ");
        if let Some(history) = &group[0].history {
            names += &format!(" of {}", clipped(history, NAME));
        }
        (names, group[0])
    });
    named.collect()
}

/// `+12 (+8.8%)`
pub(super) fn growth(before: f64, after: f64) -> String {
    let amount = rounded(after - before, 1);
    if before > 0.0 {
        format!("{amount:+} ({:+.1}%)", (after - before) / before * 100.0)
    } else {
        format!("{amount:+}")
    }
}

fn row(
    run: &Results,
    change: &GateChange,
    metrics: &str,
    finding: &FigureChange,
) -> Vec<TableCell> {
    let (before, after) = (finding.before, finding.after.unwrap_or(finding.before));
    let (word, tone) = match finding.limit {
        None => ("not gated", Tone::Plain),
        Some(_) if finding.breaks_gate() => ("broken", Tone::Bad),
        Some(_) if after < before => ("better", Tone::Good),
        Some(_) => ("within limit", Tone::Plain),
    };
    vec![
        TableCell::name(&change.subject().to_string()),
        TableCell::new(metrics),
        TableCell::new(rounded(before, 1)),
        TableCell::new(rounded(after, 1)),
        TableCell::new(finding.metric.unit(run.board.unit)),
        TableCell::new(growth(before, after)).toned(tone),
        TableCell::new(word).toned(tone),
    ]
}

fn notes(run: &Results, gate: &Gate, changes: &[GateChange]) -> Vec<String> {
    let mut notes = Vec::new();
    let compared = changes
        .iter()
        .filter(|change| matches!(change, GateChange::Compared(..)));
    match compared
        .filter(|change| !change.findings().iter().any(is_shown))
        .count()
    {
        0 => {}
        n if changes
            .iter()
            .all(|change| change.not_compared().is_empty()) =>
        {
            notes.push(format!("No change in {}.", count(n, "benchmark")));
        }
        n => notes.push(format!(
            "No change in what was compared of {}.",
            count(n, "benchmark")
        )),
    }
    let mut name = |heading: &str, chosen: fn(&GateChange) -> bool| {
        let chosen = changes.iter().filter(|change| chosen(change));
        let names = text::list(chosen.map(|c| clipped(&c.subject().to_string(), NAME)), 6);
        notes.extend((!names.is_empty()).then(|| format!("{heading}: {names}.")));
    };
    name("Vanished", |change| {
        matches!(change, GateChange::Vanished(_))
    });
    name("New, so not compared", |change| {
        matches!(change, GateChange::New(_))
    });
    name("Not in this part of the suite", |change| {
        matches!(change, GateChange::NotRun(_))
    });
    name("Skipped a figure that only the baseline has", |change| {
        change
            .findings()
            .iter()
            .any(|finding| finding.after.is_none())
    });
    notes.extend(not_compared(changes));
    notes.extend(
        gate.commit
            .iter()
            .map(|commit| format!("The baseline is from commit {commit}.")),
    );
    for (name, now) in run.conditions() {
        if let Some(before) = gate.conditions.get(name).filter(|&before| *before != now) {
            notes.push(format!("The {name} changed too: {before} → {now}."));
        }
    }
    if run.board.source == Source::Host {
        notes.push("Skipped the gate on times: on the host they differ from run to run.".into());
    }
    notes
}

/// A note for each thing that was left out, with the benchmarks that it concerns.
fn not_compared(changes: &[GateChange]) -> Vec<String> {
    const MOST_NOTES: usize = 20;
    let all = changes.iter().flat_map(|change| {
        let left_out = change.not_compared().iter();
        left_out.map(|it| (it, change.subject()))
    });
    let groups = grouped(all, |&(it, _)| it);
    let note = |group: &Vec<(&NotCompared, &MeasuredName)>| {
        let subjects = group.iter().map(|it| clipped(&it.1.to_string(), NAME));
        let (what, reason) = (clipped(&group[0].0.what, NAME), group[0].0.reason);
        format!(
            "Not compared: {what} of {}: {reason}.",
            text::list(subjects, 6)
        )
    };
    let mut notes: Vec<_> = groups.iter().take(MOST_NOTES).map(note).collect();
    if groups.len() > MOST_NOTES {
        let more = groups.len() - MOST_NOTES;
        notes.push(format!(
            "Not compared: {more} more, which --format csv lists."
        ));
    }
    notes
}
