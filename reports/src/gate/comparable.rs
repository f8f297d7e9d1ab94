//! Which figures of two runs mean the same, so that a gate compares like with like.
//!
//! A tree's tick, worst tick and stack are taken over its *histories*: the scenarios, standard
//! ticks and search that drove it. Add a scenario, and those headline figures move though the
//! program has not. So they are compared only over the same histories. Otherwise each history
//! that both runs have is compared with itself, which still shows a slower leaf.
//!
//! A figure also moves when Tickbench changes how it is measured. Each run records the revision
//! of its method, and a figure whose meaning differs between the two revisions is left out.
//!
//! Whatever is left out is listed with its reason.

use crate::results::gate::{BaselineFigures, Gate, revision};
use crate::{
    HistoryCost, Results,
    measured::Measurement,
    results::metric::{CodeOrigin, MeasuredKind, Metric},
    text,
};

/// Something that the gate left out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct NotCompared {
    /// The figures, or the history.
    pub what: String,
    pub reason: &'static str,
}

/// What to compare of one subject.
#[derive(Default)]
pub(super) struct Comparable<'a> {
    /// The headline figures that mean the same in both runs, with the baseline's values.
    pub headline: Vec<(Metric, f64)>,
    /// The histories that stand in for the others, each before and after.
    pub histories: Vec<(&'a HistoryCost, &'a HistoryCost)>,
    pub not_compared: Vec<NotCompared>,
}

impl<'a> Comparable<'a> {
    pub fn of(
        gate: &Gate,
        before: &'a BaselineFigures,
        run: &Results,
        now: &Measurement<'a>,
    ) -> Self {
        let mut comparable = Self {
            headline: before.figures.clone().into_iter().collect(),
            ..Self::default()
        };
        if now.subject.kind == MeasuredKind::Tree {
            if revision(gate.method) == revision(run.run.method) {
                comparable.match_histories(&before.histories, now.histories);
            } else {
                comparable.match_methods(gate, before, run, now);
            }
        }
        comparable
    }

    fn match_histories(&mut self, before: &'a [HistoryCost], now: &'a [HistoryCost]) {
        // Sorted, not a set: a history that runs twice weighs twice in the mean.
        let ids = |histories: &'a [HistoryCost]| {
            let mut ids: Vec<&str> = histories.iter().map(|it| &*it.id).collect();
            ids.sort_unstable();
            ids
        };
        let find = |among: &'a [HistoryCost], id: &str| among.iter().find(|it| it.id == id);
        let first = |histories: &'a [HistoryCost]| histories.first().map(|it| &it.id);
        if ids(before) != ids(now) {
            let reason =
                "the histories differ, so those that both runs have are compared one by one";
            self.leave_out(depends_on_histories, reason);
        } else if first(before) != first(now) {
            // The very first tick is kept out of the statistics.
            let reason = "another history runs first, so the histories are compared one by one";
            self.leave_out(Metric::is_tick, reason);
        } else {
            return;
        }
        for history in now {
            match find(before, &history.id) {
                Some(earlier) => self.histories.push((earlier, history)),
                None => self.list(
                    &history.name,
                    "the baseline has no history with these steps",
                ),
            }
        }
        for history in before.iter().filter(|it| find(now, &it.id).is_none()) {
            self.list(
                &history.name,
                "only the baseline has a history with these steps",
            );
        }
    }

    /// Either run may be the older one.
    fn match_methods(
        &mut self,
        gate: &Gate,
        before: &BaselineFigures,
        run: &Results,
        now: &Measurement,
    ) {
        let older_has_inputs = match (gate.method, run.run.method) {
            (None, _) => before.has_inputs,
            (_, None) => now.has_inputs,
            _ => {
                let reason =
                    "the two runs were measured by different methods; record a new baseline";
                return self.leave_out(depends_on_histories, reason);
            }
        };
        self.leave_out(
            |metric| matches!(metric, Metric::Worst | Metric::Stack),
            "the first release took these over fewer ticks; record a new baseline",
        );
        let is_registered =
            now.origin == CodeOrigin::Registered || before.origin == Some(CodeOrigin::Registered);
        if older_has_inputs {
            self.leave_out(
                |metric| metric.is_tick() || matches!(metric, Metric::Ram | Metric::Flash),
                "the first release built a tree with inputs as another program; record a new baseline",
            );
        } else if is_registered
            && (gate.scenarios != run.scenario_names()
                || before.samples != Some(now.stats.samples()))
        {
            self.leave_out(
                Metric::is_tick,
                "the scenarios or the number of samples differ, and the first release kept no figures for each; record a new baseline",
            );
        }
    }

    fn leave_out(&mut self, is_left_out: impl Fn(Metric) -> bool, reason: &'static str) {
        let left_out = self.headline.extract_if(.., |it| is_left_out(it.0));
        let mut names: Vec<String> = left_out
            .map(|(metric, _)| {
                if metric.is_tick() {
                    "tick".into()
                } else {
                    metric.label()
                }
            })
            .collect();
        names.dedup();
        if !names.is_empty() {
            self.list(&text::list(names, usize::MAX), reason);
        }
    }

    fn list(&mut self, what: &str, reason: &'static str) {
        let what = what.to_owned();
        self.not_compared.push(NotCompared { what, reason });
    }
}

fn depends_on_histories(metric: Metric) -> bool {
    metric.is_cost() || metric == Metric::Stack
}
