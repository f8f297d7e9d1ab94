//! A tree with everything that happens to it.

use std::collections::BTreeMap;
use std::fmt;

use fastrand::Rng;
use ticktree::{Answer, Instant, LeafId, Millis, Node, ScriptId, Tree};

use super::{TrialBindings, TrialContext, TrialOutcome};
use crate::{Act, Branch, Model, ModelTree, ScriptRole, Step};

/// A tree, what its leaves and scripts give, and the steps to take.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The tree.
    pub tree: Branch,
    /// Each leaf's answers, one a call, round and round. A condition has no `Running`.
    pub answers: BTreeMap<LeafId, Vec<Answer>>,
    /// Each script's role and values, round and round. `None` is a fault.
    pub values: BTreeMap<ScriptId, (ScriptRole, Vec<Option<i32>>)>,
    /// The clock before the first step.
    pub start: Instant,
    /// The steps.
    pub steps: Vec<Step>,
}

impl Trial {
    /// Random answers, values and steps for this tree.
    pub fn random(tree: Branch, steps: usize, seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let model_tree = ModelTree::from(&tree);
        // A large tree gets far only if most of its leaves agree.
        let weights = [[1, 1, 1], [6, 1, 2], [1, 6, 2], [2, 1, 4], [30, 1, 3]][rng.usize(..5)];
        let fault_chance = [0.0, 0.0, 0.1][rng.usize(..3)];
        let (mut answers, mut values) = (BTreeMap::new(), BTreeMap::new());
        for model_node in model_tree.nodes() {
            if let Node::Action(leaf) | Node::Condition(leaf) = model_node.node {
                let kinds = if matches!(model_node.node, Node::Action(_)) {
                    3
                } else {
                    2
                };
                let list =
                    (0..rng.usize(1..8)).map(|_| weighted_answer(&mut rng, &weights[..kinds]));
                answers.insert(leaf, list.collect());
            }
            for (script, role) in model_node.scripts() {
                let list = (0..rng.usize(1..8))
                    .map(|_| (rng.f32() >= fault_chance).then(|| value(&mut rng, role)));
                values.insert(script, (role, list.collect()));
            }
        }
        let start = Instant([0, u32::MAX - 10, i32::MAX as u32 - 10, 0xFFFF - 10][rng.usize(..4)]);
        let steps = (0..steps).map(|_| {
            let advance = Millis([0, 0, 1, 1, 2, 3, 7][rng.usize(..7)]);
            match rng.u8(..40) {
                0 => Step::new(advance, Act::Reset),
                1..4 => Step::new(advance, Act::Halt),
                _ => Step::new(advance, Act::Tick),
            }
        });
        Self {
            tree,
            answers,
            values,
            start,
            steps: steps.collect(),
        }
    }

    /// The context at the start of the trial.
    pub fn context(&self) -> TrialContext {
        TrialContext::new(&self.answers, &self.values, self.start)
    }

    /// Takes every step on a tree that was built from [`Trial::tree`].
    pub fn run(&self, tree: &mut dyn Tree<TrialContext>) -> Vec<TrialOutcome> {
        let mut context = self.context();
        self.steps
            .iter()
            .map(|step| context.take(step, tree))
            .collect()
    }

    /// What the reference model shows.
    pub fn expected(&self) -> Vec<TrialOutcome> {
        let model_tree = ModelTree::from(&self.tree);
        self.run(&mut Model::new(
            &model_tree,
            TrialBindings::new(&model_tree),
        ))
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n{}", self.tree)?;
        for (leaf, answers) in &self.answers {
            writeln!(out, "{leaf:?}: {answers:?}")?;
        }
        for (script, (_, values)) in &self.values {
            writeln!(out, "{script:?}: {values:?}")?;
        }
        write!(out, "from {} ms:", self.start.0)?;
        for step in &self.steps {
            write!(out, " +{} {:?}", step.advance.0, step.act)?;
        }
        writeln!(out)
    }
}

/// Draws an answer. The weights are those of success, failure and, if there is a third, running.
pub(crate) fn weighted_answer(rng: &mut Rng, weights: &[u32]) -> Answer {
    match rng.u32(..weights.iter().sum::<u32>()) {
        draw if draw < weights[0] => Answer::Success,
        draw if draw < weights[0] + weights[1] => Answer::Failure,
        _ => Answer::Running,
    }
}

fn value(rng: &mut Rng, role: ScriptRole) -> i32 {
    // Values that are zero in their low bits catch a number that is kept in too narrow a slot.
    let extreme = [i32::MIN, i32::MAX - 1, 256, 65_536, -65_536][rng.usize(..5)];
    let truth = if rng.u8(..8) == 0 { extreme } else { 1 };
    match role {
        ScriptRole::Permit => truth * i32::from(rng.u8(..4) > 0),
        ScriptRole::Override | ScriptRole::Effect => truth * i32::from(rng.u8(..3) == 0),
        ScriptRole::Number(_) if rng.u8(..24) == 0 => extreme,
        ScriptRole::Number(most) if rng.u8(..4) == 0 => rng.i32(-most - 2..=most + 1),
        ScriptRole::Number(most) => rng.i32(0..=most),
    }
}
