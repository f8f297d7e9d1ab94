//! What a figure cannot see, so that nobody takes a floor for a bound.

use crate::{Budget, Coverage, Results, measured::Measurement, results::metric::Metric};

const STACK: &str = "Stack is a floor: painting misses a frame that is reserved but never written.";
const FLASH: &str = "Flash follows direct calls: it misses code and data that only a table of function pointers or a trait object reaches.";
const FOUND: &str =
    "Worst found is a floor: the search did not cover every case, so it is no bound.";
const ESTIMATE: &str = "The estimate is a floor: it adds up each leaf's worst measured cost, and misses leaf paths and halts that no scenario ran.";
const STACK_BUDGET: &str = "A stack budget is held to a floor: painting misses a frame that is reserved but never written.";

/// Every note that the run's figures call for.
pub fn all(run: &Results) -> Vec<&'static str> {
    let measured = run.measured();
    let budgets = run.scenarios.iter().flat_map(|scenario| &scenario.budgets);
    let notes = of_sizes(&measured).chain(of_worst_ticks(&measured));
    notes.chain(of_budgets(budgets)).collect()
}

pub fn of_sizes(all: &[Measurement]) -> impl Iterator<Item = &'static str> {
    let is_shown = |metric| all.iter().any(|measured| measured.get(metric).is_some());
    let notes = [(Metric::Stack, STACK), (Metric::Flash, FLASH)].into_iter();
    notes.filter_map(move |(metric, note)| is_shown(metric).then_some(note))
}

pub fn of_worst_ticks(all: &[Measurement]) -> impl Iterator<Item = &'static str> {
    let is_shown = |coverage| {
        all.iter()
            .filter_map(|it| it.worst)
            .any(|it| it.coverage == coverage)
    };
    let notes = [(Coverage::Found, FOUND), (Coverage::Estimate, ESTIMATE)].into_iter();
    notes.filter_map(move |(coverage, note)| is_shown(coverage).then_some(note))
}

/// A budget that broke needs no note: the true figure is over it too.
pub fn of_budgets<'a>(budgets: impl IntoIterator<Item = &'a Budget>) -> Option<&'static str> {
    let held = |budget: &Budget| budget.name.starts_with("stack") && !budget.is_broken();
    budgets.into_iter().any(held).then_some(STACK_BUDGET)
}
