//! One view of benchmarks and timed functions, so that gates and renderers treat both alike.

use std::collections::HashMap;

use crate::results::metric::{CodeOrigin, MeasuredKind, MeasuredName, Metric};
use crate::{Benchmark, Coverage, Engine, Function, HistoryCost, Results, Spread, Stats, Worst};

/// A benchmark or a timed function.
pub struct Measurement<'a> {
    pub subject: MeasuredName,
    pub origin: CodeOrigin,
    pub stats: &'a Stats,
    pub histories: &'a [HistoryCost],
    /// Whether it reads a blackboard entry before it sets it.
    pub has_inputs: bool,
    pub worst: Option<&'a Worst>,
    pub spread: Option<Spread>,
    /// Every figure that the board gave, in the order of [`Metric`].
    pub figures: Vec<(Metric, f64)>,
    /// The mean over that of the tree's if-else, or of the function's first peer.
    pub ratio: Option<f64>,
}

impl<'a> Measurement<'a> {
    pub fn get(&self, metric: Metric) -> Option<f64> {
        self.figures
            .iter()
            .find_map(|&(m, value)| (m == metric).then_some(value))
    }

    fn new(subject: MeasuredName, stats: &'a Stats, others: &[(Metric, Option<u64>)]) -> Self {
        let mut figures = vec![
            (Metric::First, stats.first as f64),
            (Metric::Min, stats.min as f64),
            (Metric::Mean, stats.mean),
            (Metric::P50, stats.p50 as f64),
            (Metric::P99, stats.p99 as f64),
            (Metric::Max, stats.max as f64),
        ];
        figures.extend(
            others
                .iter()
                .filter_map(|&(metric, value)| Some((metric, value? as f64))),
        );
        Self {
            subject,
            origin: CodeOrigin::Registered,
            stats,
            histories: &[],
            has_inputs: false,
            worst: None,
            spread: None,
            figures,
            ratio: None,
        }
    }

    fn of_tree(benchmark: &'a Benchmark) -> Self {
        let subject = MeasuredName {
            kind: MeasuredKind::Tree,
            name: benchmark.tree.clone(),
            variant: benchmark.engine.to_string(),
        };
        let worst = benchmark.worst.as_ref();
        let others = [
            (Metric::BusyMax, benchmark.busy.map(|busy| busy.max)),
            (Metric::Worst, worst.map(|worst| worst.cycles)),
            (Metric::Ram, benchmark.ram_bytes),
            (Metric::Stack, benchmark.stack_bytes),
            (Metric::Flash, benchmark.flash_bytes),
            (Metric::InterpreterFlash, benchmark.interpreter_flash_bytes),
            (Metric::ScriptFlash, benchmark.script_flash_bytes),
        ];
        let mut measurement = Self {
            worst,
            histories: &benchmark.histories,
            has_inputs: !benchmark.inputs.is_empty(),
            spread: benchmark.spread,
            ..Self::new(subject, &benchmark.tick, &others)
        };
        measurement
            .figures
            .extend(benchmark.busy.map(|busy| (Metric::BusyMean, busy.mean)));
        measurement.figures.sort_by_key(|figure| figure.0);
        measurement
    }

    fn of_function(function: &'a Function) -> Self {
        let subject = MeasuredName {
            kind: MeasuredKind::Function,
            name: function.name.clone(),
            variant: function.variant.clone().unwrap_or_default(),
        };
        let others = [
            (Metric::Ram, function.ram_bytes),
            (Metric::Stack, function.stack_bytes),
            (Metric::Flash, function.flash_bytes),
        ];
        Self::new(subject, &function.call, &others)
    }
}

fn ratio(mean: f64, reference: f64) -> Option<f64> {
    (reference > 0.0).then(|| mean / reference)
}

impl Benchmark {
    /// Only a bare tree is searched, and has its inputs listed. A file with no histories shows
    /// the search by its witness.
    fn is_bare(&self) -> bool {
        let was_searched = if self.histories.is_empty() {
            let found =
                |worst: &Worst| worst.witness.is_some() && worst.coverage != Coverage::Estimate;
            self.worst.as_ref().is_some_and(found)
        } else {
            self.histories
                .iter()
                .any(|it| it.name == HistoryCost::SEARCH)
        };
        was_searched || !self.inputs.is_empty()
    }

    /// The mean tick over that of the if-else among `forms`.
    pub(crate) fn ratio_among(&self, forms: &[&Self]) -> Option<f64> {
        let if_else = forms.iter().find(|form| form.engine == Engine::IfElse)?;
        ratio(self.tick.mean, if_else.tick.mean)
    }
}

impl Results {
    /// The benchmarks of each tree, in the order of [`Engine`].
    pub(crate) fn trees(&self) -> Vec<Vec<&Benchmark>> {
        let mut trees = grouped(&self.benchmarks, |benchmark| &benchmark.tree);
        for forms in &mut trees {
            forms.sort_by_key(|benchmark| benchmark.engine);
        }
        trees
    }

    /// All that was measured: trees, then functions, each beside its peers.
    pub(crate) fn measured(&self) -> Vec<Measurement<'_>> {
        let mut measured = Vec::new();
        for forms in self.trees() {
            let origin = if forms.iter().any(|form| form.is_bare()) {
                CodeOrigin::Bare
            } else {
                CodeOrigin::Registered
            };
            measured.extend(forms.iter().map(|form| Measurement {
                origin,
                ratio: form.ratio_among(&forms),
                ..Measurement::of_tree(form)
            }));
        }
        for peers in grouped(&self.functions, |function| &function.name) {
            measured.extend(peers.iter().map(|peer| Measurement {
                ratio: ratio(peer.call.mean, peers[0].call.mean).filter(|_| peers.len() > 1),
                ..Measurement::of_function(peer)
            }));
        }
        measured
    }
}

/// Gathers the items that share a key, in order of first appearance. No group is empty.
pub fn grouped<T, K: Eq + std::hash::Hash>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<Vec<T>> {
    let mut places = HashMap::new();
    let mut groups: Vec<Vec<T>> = Vec::new();
    for item in items {
        let place = *places.entry(key(&item)).or_insert(groups.len());
        if place == groups.len() {
            groups.push(Vec::new());
        }
        groups[place].push(item);
    }
    groups
}
