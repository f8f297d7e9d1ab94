//! Runs the cases of a trace file on the board.

use tickbench_model::Step;
use tickbench_model::trace::{Case, CaseOutcome};
use tickbench_reports::Engine;
use tickbench_wire::Observe;

use super::{ObservedStep, play_with_stand_ins};
use crate::board::{AttemptError, BoardFirmware, BoardSession, Client, ItemError};
use crate::tree::LoadedTree;

/// Fails if the tree does not do what the case expects, or if the firmware crashes.
pub fn check_case(
    session: &mut BoardSession,
    firmware: &BoardFirmware,
    tree: &LoadedTree,
    engine: Engine,
    case: &Case,
) -> Result<(), ItemError> {
    let run = |client: &mut Client| run_case(client, tree, engine, case);
    let checked = case.check(&session.attempt(&case.id, firmware, run)?);
    checked.map_err(|mismatch| ItemError::Failed(mismatch.to_string()))
}

/// What each step of a case does, on a fresh tree with stand-in leaves.
pub fn run_case(
    client: &mut Client,
    tree: &LoadedTree,
    engine: Engine,
    case: &Case,
) -> Result<Vec<CaseOutcome>, AttemptError> {
    let observe = Observe {
        entries: case.steps.iter().any(|it| it.expected.blackboard.is_some()),
        ..Observe::default()
    };
    let history = (case.history(tree.definition().blackboard()))
        .map_err(|name| AttemptError::Wrong(format!("the tree has no entry {name:?} to set")))?;
    let observed = play_with_stand_ins(client, tree, engine, &case.leaves, &history, observe)?;
    let names = tree.names();
    let name_entry = |(index, value)| Some((names.root_entry_name(index)?.to_owned(), value));
    let outcome = |(step, observed): (&Step, ObservedStep)| {
        let entries = observed.entries.into_iter().filter_map(name_entry);
        CaseOutcome {
            calls: names.name_calls(&observed.calls),
            status: step.is_tick().then_some(observed.status),
            blackboard: observe.entries.then(|| entries.collect()),
        }
    };
    Ok(history.iter().zip(observed).map(outcome).collect())
}
