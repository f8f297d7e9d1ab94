//! Bencher Metric Format: benchmark name → measure → value.
//!
//! The schema is <https://bencher.dev/bmf.json>.

use std::collections::BTreeMap;

use serde::Serialize;

use super::json;
use crate::{
    Board, Results,
    results::metric::{MeasuredKind, MeasuredName, Metric},
};

#[derive(Serialize)]
struct BencherMeasure {
    value: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    lower_value: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    upper_value: Option<f64>,
}

pub fn render(runs: &[Results]) -> String {
    let mut benchmarks = BTreeMap::new();
    for run in runs {
        for measured in run.measured() {
            let figures = measured
                .figures
                .iter()
                .filter(|(metric, _)| is_tracked(*metric));
            let measures = figures.map(|&(metric, value)| {
                let bound = |bound| measured.get(bound).filter(|_| metric == Metric::Mean);
                let (lower_value, upper_value) = (bound(Metric::Min), bound(Metric::Max));
                (
                    slug(metric, &run.board),
                    BencherMeasure {
                        value,
                        lower_value,
                        upper_value,
                    },
                )
            });
            let measures: BTreeMap<_, _> = measures.collect();
            benchmarks.insert(series_name(&measured.subject, &run.board), measures);
        }
    }
    json::pretty(&benchmarks)
}

/// A measure has one unit in Bencher, so the unit is part of its name.
fn slug(metric: Metric, board: &Board) -> String {
    if metric.is_cost() {
        format!("{metric}-{}", board.unit)
    } else {
        metric.to_string().replace('_', "-")
    }
}

/// Whether a figure is worth a chart of its own over time.
pub fn is_tracked(metric: Metric) -> bool {
    !matches!(metric, Metric::First | Metric::Min | Metric::P50)
}

/// Names the board and its source, so that a tracker never joins figures that differ in either.
pub fn series_name(subject: &MeasuredName, board: &Board) -> String {
    let prefix = if subject.kind == MeasuredKind::Function {
        "fn "
    } else {
        ""
    };
    format!("{prefix}{subject} on {} ({})", board.name, board.source)
}
