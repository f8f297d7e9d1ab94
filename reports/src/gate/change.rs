//! Comparing a run with its baseline, figure by figure.

use std::collections::HashMap;

use super::{Before, Gate};
use crate::{
    Engine, Results, Run, Source,
    measured::{Kind, Measured, Metric, Subject},
};

/// What became of one subject since the baseline.
pub enum Change {
    /// Both runs have it.
    Compared(Subject, Vec<Finding>),
    /// The baseline lacks it.
    New(Subject),
    /// The whole suite ran, and it was not there.
    Vanished(Subject),
    /// It is not in the part of the suite that ran.
    NotRun(Subject),
}

/// One figure, before and after.
pub struct Finding {
    pub metric: Metric,
    pub before: f64,
    /// `None` if this run did not measure it.
    pub after: Option<f64>,
    /// The highest value that passes; `None` for a figure that is too noisy to gate.
    pub limit: Option<f64>,
}

impl Finding {
    pub fn breaks_gate(&self) -> bool {
        self.after
            .zip(self.limit)
            .is_some_and(|(after, limit)| after > limit)
    }
}

impl Change {
    pub fn subject(&self) -> &Subject {
        let (Self::Compared(subject, _)
        | Self::New(subject)
        | Self::Vanished(subject)
        | Self::NotRun(subject)) = self;
        subject
    }

    pub fn findings(&self) -> &[Finding] {
        match self {
            Self::Compared(_, findings) => findings,
            _ => &[],
        }
    }

    pub fn breaks_gate(&self) -> bool {
        matches!(self, Self::Vanished(_)) || self.findings().iter().any(Finding::breaks_gate)
    }
}

impl Results {
    /// One entry for each subject of either run; none without a baseline.
    pub(crate) fn changes(&self) -> Vec<Change> {
        let Some(gate) = &self.gate else {
            return Vec::new();
        };
        let mut unmatched: HashMap<_, _> = gate.before.iter().map(|b| (&b.subject, b)).collect();
        let mut changes = Vec::new();
        for now in self.measured() {
            changes.push(match unmatched.remove(&now.subject) {
                Some(before) => compare(gate, self.board.source, before, now),
                None => Change::New(now.subject),
            });
        }
        let split = self.run.shard.as_ref().is_some_and(|shard| shard.count > 1);
        let whole_suite = self.is_complete() && !split;
        let absent = |subject: Subject| {
            if whole_suite && was_asked_for(&subject, &self.run) {
                Change::Vanished(subject)
            } else {
                Change::NotRun(subject)
            }
        };
        let subjects = gate.before.iter().map(|before| &before.subject);
        changes.extend(
            subjects
                .filter(|s| unmatched.contains_key(s))
                .cloned()
                .map(absent),
        );
        changes
    }
}

/// Whether `--filter` and `--engine` would have let the subject run.
fn was_asked_for(subject: &Subject, run: &Run) -> bool {
    if subject.kind == Kind::Function {
        return run.filters.is_empty();
    }
    let is_named = run
        .filters
        .iter()
        .any(|filter| subject.name.contains(filter));
    let is_form = |engine: Engine| subject.variant == engine.to_string();
    (run.filters.is_empty() || is_named)
        && run
            .engine
            .is_none_or(|chosen| is_form(chosen) || is_form(Engine::IfElse))
}

fn compare(gate: &Gate, source: Source, before: &Before, now: Measured) -> Change {
    let spreads = before.spread.into_iter().chain(now.spread);
    let alignment_noise = spreads.map(|s| s.highest - s.lowest).fold(0.0, f64::max);
    let findings = before.figures.iter().map(|(&metric, &before)| {
        let noise = if metric.is_cost() {
            alignment_noise
        } else {
            0.0
        };
        let allowance = gate.thresholds.of(metric).allowance(before).max(noise);
        Finding {
            metric,
            before,
            after: now.get(metric),
            limit: repeats(metric, source).then_some(before + allowance),
        }
    });
    let findings = findings.collect();
    Change::Compared(now.subject, findings)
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
