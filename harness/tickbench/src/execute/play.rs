//! The traced run: takes steps, and collects what the leaves report.

use tickbench_model::{LeafAnswers, Step};
use tickbench_reports::Engine;
use tickbench_wire::{Batch, Observe};
use ticktree::Instant;

use super::wire::wire_steps;
use super::{BoardSubject, ObservedStep, RunMode, script_leaf};
use crate::board::{AttemptError, Client};
use crate::tree::LoadedTree;

/// Sends `batch` with the steps behind it, and gives what each step did. The batch is what selects
/// a fresh tree, or is empty to go on with the present one, whose clock stands at `now`.
pub fn play(
    client: &mut Client,
    mut batch: Batch,
    mut now: Instant,
    steps: &[Step],
) -> Result<Vec<ObservedStep>, AttemptError> {
    for step in wire_steps(steps, &mut now) {
        batch.step(step);
    }
    ObservedStep::all(client.exchange(&batch)?, steps.len())
}

/// Plays a history on a fresh tree from XML, whose leaves give these answers.
pub fn play_with_stand_ins(
    client: &mut Client,
    tree: &LoadedTree,
    engine: Engine,
    answers: &LeafAnswers,
    history: &[Step],
    observe: Observe,
) -> Result<Vec<ObservedStep>, AttemptError> {
    let leaves = tree.definition().leaves().len();
    let observe = tree.names().observing(observe);
    let mut batch =
        BoardSubject::of(tree, engine).selecting(client, RunMode::Trace, leaves, observe)?;
    for (name, answers) in answers {
        script_leaf(&mut batch, tree.names().leaves_named(name), answers);
    }
    play(client, batch, Instant::ZERO, history)
}
