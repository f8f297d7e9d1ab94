//! The bars and histograms of one tree's forms, each on an axis that the forms share.

use super::percent;
use crate::{Benchmark, Cost, Engine, text::rounded};

/// One form's mean tick, with a whisker out to its worst.
pub struct Bar {
    pub engine: Engine,
    pub mean: f64,
    pub ratio: Option<String>,
    pub mean_percent: f64,
    pub worst_percent: f64,
}

pub fn bars(forms: &[&Benchmark]) -> Vec<Bar> {
    let worst = |form: &Benchmark| {
        let searched = form.worst.as_ref().map_or(0, |worst| worst.cycles);
        searched.max(form.tick.max) as f64
    };
    let end = forms.iter().map(|form| worst(form)).fold(0.0, f64::max);
    let bar = |form: &&Benchmark| Bar {
        engine: form.engine,
        mean: rounded(form.tick.mean, 1),
        ratio: form.ratio_among(forms).map(|ratio| format!("{ratio:.2}×")),
        mean_percent: percent(form.tick.mean, end),
        worst_percent: percent(worst(form), end),
    };
    forms.iter().map(bar).collect()
}

/// A round number just above the longest tick.
pub fn axis_end(forms: &[&Benchmark]) -> Cost {
    let longest = forms.iter().map(|form| form.tick.max).max().unwrap_or(0);
    let step = 10u64.pow(longest.max(10).ilog10());
    (longest / step).saturating_add(1).saturating_mul(step)
}

pub struct Histogram {
    pub engine: Engine,
    pub caption: String,
    pub bins: Vec<Bin>,
}

pub struct Bin {
    pub left_percent: f64,
    pub height_percent: f64,
    pub tooltip: String,
}

impl Histogram {
    /// Each bin is one percent of the axis wide.
    const BINS: u128 = 100;

    pub fn new(form: &Benchmark, axis_end: Cost) -> Option<Self> {
        let tick = &form.tick;
        let bin_of =
            |cost: Cost| (u128::from(cost) * Self::BINS / u128::from(axis_end)).min(Self::BINS - 1);
        let chunks = tick.histogram.chunk_by(|a, b| bin_of(a.0) == bin_of(b.0));
        let chunks: Vec<_> = chunks
            .map(|chunk| (chunk, chunk.iter().map(|&(_, n)| n as f64).sum::<f64>()))
            .collect();
        let tallest = chunks.iter().map(|&(_, ticks)| ticks).reduce(f64::max)?;
        let bins = chunks.iter().map(|&(chunk, ticks)| {
            let (low, high) = (chunk[0].0, chunk[chunk.len() - 1].0);
            let range = if low == high {
                low.to_string()
            } else {
                format!("{low}–{high}")
            };
            Bin {
                left_percent: bin_of(low) as f64,
                // On a linear scale the rare slow tick, which matters most, could not be seen.
                height_percent: percent(ticks.ln_1p(), tallest.ln_1p()),
                tooltip: format!("{range}: {ticks} of the ticks"),
            }
        });
        let caption = if tick.min == tick.max {
            format!("always {}", tick.max)
        } else {
            format!("p50 {} · p99 {} · max {}", tick.p50, tick.p99, tick.max)
        };
        Some(Self {
            engine: form.engine,
            caption,
            bins: bins.collect(),
        })
    }
}
