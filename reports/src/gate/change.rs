//! Comparing a run with its baseline, figure by figure.

use std::collections::HashMap;

use super::{NotCompared, comparable::Comparable};
use crate::results::gate::{BaselineFigures, Gate};
use crate::{
    Engine, Filters, HistoryCost, Results, Source,
    measured::Measurement,
    results::metric::{CodeOrigin, MeasuredKind, MeasuredName, Metric},
};

/// What became of one subject since the baseline.
pub enum GateChange {
    /// Both runs have it.
    Compared(MeasuredName, Vec<FigureChange>, Vec<NotCompared>),
    /// The baseline lacks it.
    New(MeasuredName),
    /// The whole suite ran, and it was not there.
    Vanished(MeasuredName),
    /// It is not in the part of the suite that ran.
    NotRun(MeasuredName),
}

/// One figure, before and after.
pub struct FigureChange {
    /// The history that it is of; `None` for a headline figure.
    pub history: Option<String>,
    pub metric: Metric,
    pub before: f64,
    /// `None` if this run did not measure it.
    pub after: Option<f64>,
    /// The highest value that passes; `None` for a figure that is too noisy to gate.
    pub limit: Option<f64>,
}

impl FigureChange {
    pub fn breaks_gate(&self) -> bool {
        self.after
            .zip(self.limit)
            .is_some_and(|(after, limit)| after > limit)
    }
}

impl GateChange {
    pub fn subject(&self) -> &MeasuredName {
        let (Self::Compared(subject, ..)
        | Self::New(subject)
        | Self::Vanished(subject)
        | Self::NotRun(subject)) = self;
        subject
    }

    pub fn findings(&self) -> &[FigureChange] {
        match self {
            Self::Compared(_, findings, _) => findings,
            _ => &[],
        }
    }

    pub fn not_compared(&self) -> &[NotCompared] {
        match self {
            Self::Compared(.., not_compared) => not_compared,
            _ => &[],
        }
    }

    pub fn breaks_gate(&self) -> bool {
        matches!(self, Self::Vanished(_)) || self.findings().iter().any(FigureChange::breaks_gate)
    }
}

impl Results {
    /// One entry for each subject of either run; none without a baseline.
    pub(crate) fn changes(&self) -> Vec<GateChange> {
        let Some(gate) = &self.gate else {
            return Vec::new();
        };
        let mut unmatched: HashMap<_, _> = gate.before.iter().map(|b| (&b.subject, b)).collect();
        let mut changes = Vec::new();
        for now in self.measured() {
            changes.push(match unmatched.remove(&now.subject) {
                Some(before) => compare(gate, before, self, now),
                None => GateChange::New(now.subject),
            });
        }
        let split = self.run.shard.as_ref().is_some_and(|shard| shard.count > 1);
        let whole_suite = self.is_complete() && !split;
        let absent = gate
            .before
            .iter()
            .filter(|it| unmatched.contains_key(&it.subject));
        changes.extend(absent.map(|before| {
            if whole_suite && self.would_have_measured(before) {
                GateChange::Vanished(before.subject.clone())
            } else {
                GateChange::NotRun(before.subject.clone())
            }
        }));
        changes
    }

    /// Whether `--filter` and `--engine` would have let the subject run.
    fn would_have_measured(&self, before: &BaselineFigures) -> bool {
        let MeasuredName {
            kind,
            name,
            variant,
        } = &before.subject;
        let filters = Filters(self.run.filters.clone());
        let is_named =
            if *kind == MeasuredKind::Function || before.origin == Some(CodeOrigin::Registered) {
                filters.allow_registered(name)
            } else {
                filters.allow(name)
            };
        let is_form = |engine: Engine| *variant == engine.to_string();
        let is_chosen =
            |chosen| *kind == MeasuredKind::Function || is_form(chosen) || is_form(Engine::IfElse);
        // A bare tree has every form, so whichever was chosen, it would be here.
        let lacks_every_form = || {
            before.origin == Some(CodeOrigin::Bare)
                && self.benchmarks.iter().all(|it| it.tree != *name)
        };
        is_named && (self.run.engine.is_none_or(is_chosen) || lacks_every_form())
    }
}

fn compare(gate: &Gate, before: &BaselineFigures, run: &Results, now: Measurement) -> GateChange {
    let spreads = before.spread.into_iter().chain(now.spread);
    let alignment_noise = spreads.map(|s| s.highest - s.lowest).fold(0.0, f64::max);
    let finding = |history: Option<&HistoryCost>, metric: Metric, before: f64, after| {
        let noise = if metric.is_cost() {
            alignment_noise
        } else {
            0.0
        };
        let allowance = gate.thresholds.of(metric).allowance(before).max(noise);
        FigureChange {
            history: history.map(|history| history.name.clone()),
            metric,
            before,
            after,
            limit: repeats(metric, run.board.source).then_some(before + allowance),
        }
    };
    let comparable = Comparable::of(gate, before, run, &now);
    let mut findings = Vec::new();
    for (metric, before) in comparable.headline {
        findings.push(finding(None, metric, before, now.get(metric)));
    }
    for (earlier, later) in comparable.histories {
        for ((metric, before), (_, after)) in figures(earlier).into_iter().zip(figures(later)) {
            findings.extend(before.map(|before| finding(Some(later), metric, before, after)));
        }
    }
    GateChange::Compared(now.subject, findings, comparable.not_compared)
}

fn figures(history: &HistoryCost) -> [(Metric, Option<f64>); 3] {
    [
        (Metric::Mean, history.mean),
        (Metric::Max, Some(history.max as f64)),
        (Metric::Stack, history.stack_bytes.map(|bytes| bytes as f64)),
    ]
}

/// Whether two runs of one image give the same figure, as they must if a gate is to be believed.
fn repeats(metric: Metric, source: Source) -> bool {
    match source {
        Source::Model | Source::Qemu => true,
        // One sample, on whatever the cache happened to hold.
        Source::Silicon => metric != Metric::First,
        Source::Host => !metric.is_cost(),
    }
}
