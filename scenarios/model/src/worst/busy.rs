//! The *busy* history: a tree's day when its leaves do not all succeed.
//!
//! It is seeded, so every form of a tree and every run gets the same one. `docs/measuring.md` has
//! the odds.

use fastrand::Rng;
use ticktree::{Answer, LeafId, NodeId};
use ticktree_xml::LeafKind;

use super::rehearsal::Rehearsal;
use super::space::SearchSpace;
use crate::random::weighted_answer;
use crate::{Step, ValueWrite};

const SEED: u64 = 1;
/// The odds of success, failure and running.
const ACTION_ODDS: [u32; 3] = [22, 8, 70];
const CONDITION_ODDS: [u32; 3] = [65, 35, 0];
/// A condition keeps its answer, and an input its value, for so many ticks.
const HELD_TICKS: usize = 8;

/// Gives some ticks and halts their inputs and answers. It ends before any step that a board cannot
/// afford.
pub fn busy_history(space: &SearchSpace, mut steps: Vec<Step>) -> Vec<Step> {
    let (mut rng, mut rehearsal) = (Rng::with_seed(SEED), Rehearsal::new(space));
    let (leaves, entries) = (
        space.definition.leaves(),
        space.definition.blackboard().entries(),
    );
    let mut truths: Vec<_> = leaves
        .iter()
        .map(|_| weighted_answer(&mut rng, &CONDITION_ODDS))
        .collect();
    let inputs = space
        .inputs
        .iter()
        .filter(|it| entries[it.entry().index()].input);
    let inputs: Vec<Vec<ValueWrite>> = inputs.map(|it| it.candidates().collect()).collect();
    let (mut ticks, mut taken) = (0, 0);
    for step in &mut steps {
        if ticks == 0 {
            step.set = space.defaults.to_vec();
        }
        if step.is_tick() {
            for truth in truths
                .iter_mut()
                .skip(ticks % HELD_TICKS)
                .step_by(HELD_TICKS)
            {
                *truth = weighted_answer(&mut rng, &CONDITION_ODDS);
            }
            for values in inputs.iter().filter(|_| ticks.is_multiple_of(HELD_TICKS)) {
                step.set.extend(rng.choice(values).cloned());
            }
            ticks += 1;
        }
        let mut answer = |LeafId(node): LeafId, kind| -> Answer {
            match kind {
                LeafKind::Condition => truths[space.leaf(NodeId(node)).index()],
                LeafKind::Action => weighted_answer(&mut rng, &ACTION_ODDS),
            }
        };
        if !rehearsal.take(step, &mut answer) {
            break;
        }
        taken += 1;
    }
    steps.truncate(taken);
    steps
}
