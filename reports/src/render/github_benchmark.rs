//! The `customSmallerIsBetter` input of github-action-benchmark.

use serde::Serialize;

use super::{
    bencher::{is_tracked, series_name},
    json, summary,
};
use crate::{Results, results::metric::Metric};

#[derive(Serialize)]
struct ChartPoint {
    name: String,
    unit: String,
    value: f64,
    /// Shown in the chart's tooltip.
    extra: String,
}

pub fn render(runs: &[Results]) -> String {
    let mut entries = Vec::new();
    for run in runs {
        for measured in run.measured() {
            let series = series_name(&measured.subject, &run.board);
            let figures = measured
                .figures
                .iter()
                .filter(|(metric, _)| is_tracked(*metric));
            entries.extend(figures.map(|&(metric, value)| ChartPoint {
                name: format!("{series}: {}", metric.label()),
                unit: metric.unit(run.board.unit),
                value,
                extra: match (metric, measured.worst) {
                    (Metric::Worst, Some(worst)) => worst.coverage.to_string(),
                    (Metric::Stack, _) => "a lower bound".into(),
                    _ => summary::provenance(&run.board),
                },
            }));
        }
    }
    json::pretty(&entries)
}
