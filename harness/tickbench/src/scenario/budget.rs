//! Holds a scenario's costs to its budgets.

use tickbench_reports::{Budget, Scenario, SkippedCheck};
use tickbench_rig::{Board, Machine};

use crate::execute::HistoryCounts;

/// Adds each budget to `result`, as checked or as skipped, and each tick's cost to its timeline.
pub fn check(
    limits: &tickbench_scenario::ScenarioBudget,
    counted: &HistoryCounts,
    board: &Board,
    label: &dyn Fn(&str) -> String,
    result: &mut Scenario,
) {
    let is_chip = board.machine != Machine::Host;
    let slowest = counted.ticks.iter().copied().max();
    let slowest = slowest.filter(|_| board.unit() == "cycles");
    let counts_otherwise = format!("{} counts {}, not cycles", board.name, board.unit());
    let no_stack = if is_chip {
        "the board has too little free stack to paint"
    } else {
        "the host's stack says nothing of a chip's"
    };
    let mut check =
        |name, unit: &str, limit, actual: Option<u32>, reason: &str| match (limit, actual) {
            (None, _) => {}
            (Some(limit), Some(actual)) => result.budgets.push(Budget {
                name: label(name),
                limit,
                actual: actual.into(),
                unit: unit.into(),
            }),
            (Some(_), None) => result.skipped_checks.push(SkippedCheck {
                check: label(&format!("{name} budget")),
                reason: reason.into(),
            }),
        };
    let (ram, stack) = (
        is_chip.then_some(counted.selected.ram_bytes),
        counted.stack_bytes,
    );
    let no_ram = "the host's sizes are not a chip's";
    check("tick", "cycles", limits.cycles, slowest, &counts_otherwise);
    check("RAM", "B", limits.ram_bytes, ram, no_ram);
    check("stack", "B", limits.stack_bytes, stack, no_stack);
    let ticks = result
        .timeline
        .iter_mut()
        .filter(|moment| moment.label.starts_with("tick"));
    for (moment, &count) in ticks.zip(&counted.ticks) {
        moment.cost = Some(count.into());
    }
}
