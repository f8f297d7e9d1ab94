//! Runs the cases of a trace file on the board.

use tickbench_model::trace::{Act, Call, Case, Outcome, find_entry};
use tickbench_wire::Observe;

use super::{Form, Move, Observed, Slot};
use crate::board::{Client, Trouble};
use crate::tree::Tree;

/// What each step of a case does, on a fresh tree with stand-in leaves.
pub fn run_case(client: &mut Client, form: Form<'_>, case: &Case) -> Result<Vec<Outcome>, Trouble> {
    let observe = Observe {
        entries: case
            .steps
            .iter()
            .any(|step| step.expected.blackboard.is_some()),
        ..Observe::default()
    };
    let observed = form.trace(client, &case.leaves, &moves(form.tree, case)?, observe)?;
    let steps = case.steps.iter().zip(observed);
    Ok(steps
        .map(|(step, observed)| outcome(form.tree, step.act, observed, observe))
        .collect())
}

fn moves(tree: &Tree, case: &Case) -> Result<Vec<Move>, Trouble> {
    let program = tree.definition().blackboard();
    let slot = |name: &str| match find_entry(program, name) {
        Some(entry) => Ok(Slot::Entry(entry.0)),
        None => Err(Trouble::Wrong(format!(
            "the tree has no entry {name:?} to set"
        ))),
    };
    (case.timed_steps().enumerate())
        .map(|(index, (at, step))| {
            let writes = case.writes_before(index, program).into_iter();
            let sets = writes.map(|(name, value)| Ok((slot(&name)?, value)));
            Ok(Move {
                at,
                sets: sets.collect::<Result<_, Trouble>>()?,
                act: step.act,
            })
        })
        .collect()
}

fn outcome(tree: &Tree, act: Act, observed: Observed, observe: Observe) -> Outcome {
    let outline = tree.outline();
    let calls = observed.calls.into_iter();
    let entries = observed.entries.into_iter();
    let root_entries = entries
        .filter_map(|(index, value)| Some((outline.root_entry_name(index)?.to_owned(), value)));
    Outcome {
        calls: calls
            .map(|(leaf, event)| Call {
                leaf: outline.leaf_name(leaf).to_owned(),
                event,
            })
            .collect(),
        status: (act == Act::Tick).then_some(observed.status),
        blackboard: observe.entries.then(|| root_entries.collect()),
    }
}
