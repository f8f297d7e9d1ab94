//! A scenario tick by tick, with each run of like ticks as one line.

use super::{Chips, percent};
use crate::{
    Moment, Reply,
    render::summary::{LINE, NAME},
    text::clipped,
};

/// A longer timeline keeps this many lines of its start and as many of its end.
const MOST_AT_EACH_END: usize = 150;

pub struct Timeline {
    pub start: Vec<TimelineRow>,
    /// How many ticks lie between `start` and `end`.
    pub left_out: usize,
    pub end: Vec<TimelineRow>,
}

pub struct TimelineRow {
    pub label: String,
    pub repeats: usize,
    pub time: String,
    pub status: Option<Reply>,
    pub calls: Chips,
    pub notes: Vec<String>,
    pub cost: String,
    pub cost_percent: f64,
}

impl Timeline {
    pub fn new(moments: &[Moment]) -> Self {
        let runs: Vec<&[Moment]> = moments.chunk_by(alike).collect();
        let (start, rest) = runs.split_at(runs.len().min(MOST_AT_EACH_END));
        let (middle, end) = rest.split_at(rest.len().saturating_sub(MOST_AT_EACH_END));
        let costliest = moments
            .iter()
            .filter_map(|moment| moment.cost)
            .max()
            .unwrap_or(0);
        let lines = |runs: &[&[Moment]]| {
            runs.iter()
                .map(|run| TimelineRow::new(run, costliest))
                .collect()
        };
        Self {
            start: lines(start),
            left_out: middle.iter().map(|run| run.len()).sum(),
            end: lines(end),
        }
    }

    pub fn has_statuses(&self) -> bool {
        self.start.iter().any(|line| line.status.is_some())
    }

    pub fn has_costs(&self) -> bool {
        self.start.iter().any(|line| !line.cost.is_empty())
    }
}

impl TimelineRow {
    fn new(run: &[Moment], costliest: u64) -> Self {
        let first = &run[0];
        let costs = run.iter().filter_map(|moment| moment.cost);
        Self {
            label: clipped(&first.label, NAME),
            repeats: run.len(),
            time: range(run.iter().filter_map(|moment| moment.time_ms)),
            status: first.status,
            calls: Chips::new(&first.calls),
            notes: first.notes.iter().map(|note| clipped(note, LINE)).collect(),
            cost: range(costs.clone()),
            cost_percent: percent(costs.max().unwrap_or(0) as f64, costliest as f64),
        }
    }
}

/// Whether two moments differ only in their time, their cost and the number of the tick.
fn alike(a: &Moment, b: &Moment) -> bool {
    let [a_stem, b_stem] = [a, b].map(|moment| match moment.status {
        Some(_) => moment.label.trim_end_matches(char::is_numeric),
        None => &moment.label,
    });
    (a_stem, a.status, &a.calls, &a.notes) == (b_stem, b.status, &b.calls, &b.notes)
}

fn range(values: impl Iterator<Item = u64> + Clone) -> String {
    match values.clone().min().zip(values.max()) {
        Some((low, high)) if low < high => format!("{low}–{high}"),
        Some((only, _)) => only.to_string(),
        None => String::new(),
    }
}
