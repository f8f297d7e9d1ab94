//! What the reports for people say, apart from how each format draws it.
//!
//! Users' text leaves here on one line and free of control characters. Escaping it for a format is
//! the renderer's job.

mod changes;
mod costs;
pub mod floors;
mod problem;
mod scenarios;
mod table;

pub use changes::changes;
pub use costs::{functions, side_by_side, trees, worst_paths, worst_ticks};
pub use problem::ReportedProblem;
pub use scenarios::{account, budgets, figures, remark, scenarios};
pub use table::{Column, ReportTable, TableCell, Tone};

use crate::{
    Board, Outcome, Results, Source, Verdict,
    text::{self, clipped, count},
};

/// The most characters of a name that a report for people shows.
pub const NAME: usize = 120;
/// The most characters of a line of prose.
pub const LINE: usize = 1000;

/// The verdict in a word or two.
pub fn headline(verdict: Verdict) -> (&'static str, Tone) {
    match verdict {
        Verdict::Passed => ("Passed", Tone::Good),
        Verdict::Failed => ("Failed", Tone::Bad),
        Verdict::GateBroken => ("Failed a gate", Tone::Bad),
        Verdict::BuildFailed => ("Build failed", Tone::Bad),
        Verdict::BadInput => ("Input refused", Tone::Bad),
        Verdict::NothingRan => ("Nothing ran", Tone::Warning),
        Verdict::RigFault => ("Rig fault", Tone::Warning),
        Verdict::Interrupted => ("Interrupted", Tone::Warning),
    }
}

/// The counts behind the verdict, such as `6 scenarios passed, 30 benchmarks measured`.
pub fn tally(runs: &[Results]) -> String {
    let mut parts = Vec::new();
    for (outcome, verb) in [
        (Outcome::Failed, "failed"),
        (Outcome::Error, "met a rig fault"),
        (Outcome::Passed, "passed"),
        (Outcome::Skipped, "skipped"),
    ] {
        let scenarios = runs.iter().flat_map(|run| &run.scenarios);
        match scenarios
            .filter(|scenario| scenario.outcome == outcome)
            .count()
        {
            0 => {}
            n if parts.is_empty() => parts.push(format!("{} {verb}", count(n, "scenario"))),
            n => parts.push(format!("{n} {verb}")),
        }
    }
    let measured = runs
        .iter()
        .map(|run| run.benchmarks.len() + run.functions.len())
        .sum();
    if measured > 0 {
        parts.push(format!("{} measured", count(measured, "benchmark")));
    }
    let changes: Vec<_> = runs.iter().flat_map(Results::changes).collect();
    let compared_nothing = changes.iter().all(|change| change.findings().is_empty());
    match changes.iter().filter(|change| change.breaks_gate()).count() {
        0 if measured > 0 && runs.iter().any(|run| run.gate.is_some()) => {
            let verb = if compared_nothing {
                "could be compared with"
            } else {
                "broke"
            };
            parts.push(format!("none {verb} the baseline"));
        }
        0 => {}
        n => parts.push(format!("{n} broke the baseline")),
    }
    if parts.is_empty() {
        parts.push("no scenario or benchmark has a result".into());
    }
    match runs.iter().map(|run| run.warnings.len()).sum() {
        0 => {}
        n => parts.push(count(n, "warning")),
    }
    if runs.iter().any(|run| run.partial.is_some()) {
        parts.push("the results are partial".into());
    }
    parts.join(", ")
}

/// Whether the figures are modelled or from silicon.
pub fn provenance(board: &Board) -> String {
    let unit = board.unit;
    match board.source {
        Source::Silicon => format!("{unit} measured on silicon"),
        Source::Model => format!("modelled {unit}, not from silicon"),
        Source::Qemu => format!("{unit} counted by QEMU, not from silicon"),
        Source::Host => format!("{unit} on the host, not from a microcontroller"),
    }
}

/// The board and where its figures come from, with the part of the suite if not all of it ran.
pub fn origin(run: &Results) -> String {
    let mut line = format!(
        "{}: {}",
        clipped(&run.board.name, NAME),
        provenance(&run.board)
    );
    if let Some(shard) = &run.run.shard {
        line += &format!("; shard {shard}");
    }
    if let Some(engine) = run.run.engine {
        line += &format!("; {engine} form only");
    }
    if !run.run.filters.is_empty() {
        let filters = run.run.filters.iter().map(|filter| clipped(filter, NAME));
        line += &format!("; filtered by {}", text::list(filters, 4));
    }
    line
}

/// All that is known of how the run was made, as names and values.
pub fn setup(run: &Results) -> Vec<(String, String)> {
    let (board, build) = (&run.board, &run.run);
    let others = [
        ("source", Some(board.source.to_string())),
        ("unit", Some(board.unit.to_string())),
        ("link", board.link.clone()),
        ("probe", board.probe.clone()),
        ("probe-rs version", build.probe_rs.clone()),
        ("commit", build.commit.clone()),
    ];
    let others = others
        .into_iter()
        .filter_map(|(name, value)| Some((name, value?)));
    let named = run
        .conditions()
        .into_iter()
        .chain(others)
        .map(|(name, v)| (name.to_owned(), v));
    let images = build
        .images
        .iter()
        .map(|(name, hash)| (format!("image {name}"), hash.clone()));
    let all = named.chain(images);
    all.map(|(name, value)| (clipped(&name, NAME), clipped(&value, LINE)))
        .collect()
}

/// A line for each retry.
pub fn retries(run: &Results) -> Vec<String> {
    let line = |retry: &crate::Retry| {
        let (during, cause) = (clipped(&retry.during, NAME), clipped(&retry.cause, LINE));
        format!("Retried {during} after a rig fault: {cause}")
    };
    run.run.retries.iter().map(line).collect()
}

/// [`setup`] as a table.
pub fn setup_table(run: &Results) -> ReportTable {
    let rows = setup(run)
        .into_iter()
        .map(|(name, value)| vec![TableCell::new(name), TableCell::new(value)]);
    ReportTable::new(
        "Set-up",
        vec![Column::key("setting"), Column::text("value")],
        rows.collect(),
    )
}
