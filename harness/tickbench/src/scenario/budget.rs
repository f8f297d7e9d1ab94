//! Holds a scenario's costs to its budgets.

use tickbench_reports::{Budget, Scenario, SkippedCheck};
use tickbench_rig::{Board, Machine};

use crate::drive::Counted;

/// Adds each budget to `result`, as checked or as skipped, and each tick's cost to its timeline.
pub fn check(
    limits: &tickbench_scenario::Budget,
    counted: &Counted,
    board: &Board,
    label: &dyn Fn(&str) -> String,
    result: &mut Scenario,
) {
    let is_chip = board.machine != Machine::Host;
    let worst_tick = counted
        .ticks
        .iter()
        .copied()
        .max()
        .filter(|_| board.unit() == "cycles");
    let counts_otherwise = format!("{} counts {}, not cycles", board.name, board.unit());
    let no_stack = if is_chip {
        "the board has too little free stack to paint"
    } else {
        "the host's stack says nothing of a chip's"
    };
    let checks = [
        (
            "tick",
            "cycles",
            limits.cycles,
            worst_tick,
            &*counts_otherwise,
        ),
        (
            "RAM",
            "B",
            limits.ram_bytes,
            is_chip.then_some(counted.selected.ram_bytes),
            "the host's sizes are not a chip's",
        ),
        (
            "stack",
            "B",
            limits.stack_bytes,
            counted.stack_bytes,
            no_stack,
        ),
    ];
    for (name, unit, limit, actual, reason) in checks {
        match (limit, actual) {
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
        }
    }
    let ticks = result
        .timeline
        .iter_mut()
        .filter(|moment| moment.label.starts_with("tick"));
    for (moment, &count) in ticks.zip(&counted.ticks) {
        moment.cost = Some(count.into());
    }
}
