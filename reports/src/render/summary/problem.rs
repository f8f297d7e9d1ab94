//! The things that keep a run from passing, and those that it only warns of.

use super::{LINE, NAME, account, changes::growth};
use crate::{
    Results, Scenario, Stop, Unit, Verdict, Warning,
    gate::GateChange,
    measured::grouped,
    text::{clipped, count, list, rounded},
};

pub struct ReportedProblem {
    /// Its kind, in a word or two.
    pub label: &'static str,
    /// What has it and what is wrong, in a line.
    pub summary: String,
    /// Lines to show as they are.
    pub detail: Vec<String>,
}

impl ReportedProblem {
    /// Every problem of the runs, with the board's name if there are several.
    pub fn all(runs: &[Results]) -> Vec<Self> {
        let mut problems = Vec::new();
        for run in runs {
            let changes = run.changes();
            let (vanished, changes): (Vec<_>, Vec<_>) = changes
                .iter()
                .partition(|change| matches!(change, GateChange::Vanished(_)));
            let scenarios = run.scenarios.iter().filter_map(Self::of_scenario);
            let gates = changes
                .iter()
                .filter_map(|change| Self::of_change(change, run.board.unit));
            let gates = gates
                .map(Self::without_further_figures)
                .chain(Self::of_vanished(&vanished));
            for mut problem in scenarios.chain(gates).chain(Self::of_run(run)) {
                if runs.len() > 1 {
                    problem.summary += &format!(" (on {})", clipped(&run.board.name, NAME));
                }
                problems.push(problem);
            }
        }
        problems
    }

    /// The first warnings of the runs, and how many more there are. One that several boards gave
    /// is shown once.
    pub fn warnings(runs: &[Results]) -> Vec<Self> {
        const MOST: usize = 50;
        let all = grouped(runs.iter().flat_map(|run| &run.warnings), |&it| {
            (&it.about, &it.message)
        });
        let mut shown: Vec<_> = all
            .iter()
            .take(MOST)
            .map(|same| Self::of_warning(same[0]))
            .collect();
        if all.len() > MOST {
            let rest = format!("and {} more, which results.json lists", all.len() - MOST);
            shown.push(Self::new("Warning", None, &rest));
        }
        shown
    }

    pub fn of_warning(warning: &Warning) -> Self {
        Self::new("Warning", Some(&warning.about), &warning.message)
    }

    /// The summary and the detail, as one text.
    pub fn text(&self) -> String {
        [std::slice::from_ref(&self.summary), &self.detail]
            .concat()
            .join("\n")
    }

    /// The table of changes has the rest of a regression, so it is only counted here.
    fn without_further_figures(mut self) -> Self {
        if !self.detail.is_empty() {
            self.summary += &format!(" (and {})", count(self.detail.len(), "more figure"));
        }
        Self {
            detail: Vec::new(),
            ..self
        }
    }

    /// The first line of `text` sums the problem up, and the rest is detail.
    fn new(label: &'static str, name: Option<&str>, text: &str) -> Self {
        let mut lines = text.lines().map(|line| clipped(line, LINE));
        let name = name.map(|name| clipped(name, NAME));
        let summary = name
            .into_iter()
            .chain(lines.next())
            .collect::<Vec<_>>()
            .join(": ");
        Self {
            label,
            summary,
            detail: lines.collect(),
        }
    }

    pub fn of_scenario(scenario: &Scenario) -> Option<Self> {
        let label = match scenario.verdict() {
            Verdict::Failed => "Failed",
            Verdict::GateBroken => "Over budget",
            Verdict::RigFault => "Rig fault",
            _ => return None,
        };
        Some(Self::new(label, Some(&scenario.name), &account(scenario)))
    }

    fn of_vanished(changes: &[&GateChange]) -> Option<Self> {
        let names = changes
            .iter()
            .map(|change| clipped(&change.subject().to_string(), NAME));
        let text = format!(
            "{}: in the baseline but not in this run; if that is meant, record a new baseline",
            list(names, 6)
        );
        (!changes.is_empty()).then(|| Self::new("Vanished", None, &text))
    }

    pub fn of_change(change: &GateChange, unit: Unit) -> Option<Self> {
        if let GateChange::Vanished(_) = change {
            return Self::of_vanished(&[change]);
        }
        let name = change.subject().to_string();
        let broken = super::changes::grouped_findings(change, |finding| finding.breaks_gate());
        let lines = broken.iter().filter_map(|(metrics, finding)| {
            let (before, after) = (finding.before, finding.after?);
            let [from, to, limit] = [before, after, finding.limit?].map(|n| rounded(n, 1));
            let (unit, growth) = (finding.metric.unit(unit), growth(before, after));
            Some(format!(
                "{metrics} {from} → {to} {unit}, {growth}; the limit is {limit}"
            ))
        });
        let text = lines.collect::<Vec<_>>().join("\n");
        (!text.is_empty()).then(|| Self::new("Regressed", Some(&name), &text))
    }

    /// What is wrong with the run as a whole.
    pub fn of_run(run: &Results) -> Option<Self> {
        let Some(partial) = &run.partial else {
            let text = "no scenario passed and nothing was measured";
            return (run.verdict() == Verdict::NothingRan).then(|| Self::new("Empty", None, text));
        };
        let ending = match partial.reason {
            Stop::Interrupted => "the run was interrupted",
            Stop::RigFault => "a rig fault ended the run",
            Stop::BuildFailed => "the firmware did not build",
            Stop::BadInput => "an input was refused",
        };
        Some(Self::new("Partial", Some(ending), &partial.cause))
    }
}
