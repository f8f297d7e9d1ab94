//! `tickbench check` for a state machine in JSON.

use std::path::Path;

use ticktree_chart::ChartFile;
use ticktree_xml::printable;

use super::check::{counted, report};
use crate::{Error, Exit, output};

/// Further warnings are only counted.
const SHOWN_WARNINGS: usize = 100;

pub fn is_chart(path: &Path) -> bool {
    (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}

/// `machine` is the name that the root key has to be.
pub fn run(path: &Path, machine: Option<&str>) -> Result<Exit, Error> {
    let chart = match ChartFile::load(path, machine) {
        Ok(chart) => chart,
        Err(error) => {
            report(&error);
            return Ok(Exit::BadInput);
        }
    };
    let warnings = chart.warnings();
    warnings.iter().take(SHOWN_WARNINGS).for_each(report);
    if let more @ 1.. = warnings.len().saturating_sub(SHOWN_WARNINGS) {
        output::note(format_args!("and {}", counted(more, "more warning")));
    }
    let states = chart.states();
    let transitions = states.iter().map(|state| state.transitions.len()).sum();
    let depths = (0..states.len()).map(|state| chart.lineage(state).count());
    output::print(format!(
        "{}: state machine {}: {}, {}, {}, depth {}, starts in {}\n",
        path.display(),
        printable(&chart.name().text),
        counted(states.len(), "state"),
        counted(chart.events().len(), "event"),
        counted(transitions, "transition"),
        depths.max().unwrap_or(0),
        printable(&states[0].name.text),
    ))?;
    Ok(Exit::Passed)
}
