//! For each node and each answer, the costliest way for its leaves to bring that answer about.
//!
//! Plans are found from the leaves up: a node is ticked alone, on the model, under combinations of
//! its children's plans. So a gate of 30 conditions opens at the first try, and no node's rule is
//! stated again here.

use ticktree::{Answer, Hooks, Instant, LeafId, Node, NodeId, Number, Status, Tree};

use super::policy::{ANSWERS, CALLS, Policy, PolicyLeaves};
use crate::worst::SearchSpace;
use crate::{HostBindings, Model, ModelNode, ModelTree};

/// Node visits that one round of changes to one node's children may take.
const WORK_PER_ROUND: usize = 150_000;
/// The same for all nodes together.
const WORK_PER_TREE: usize = 20_000_000;

/// Indexed by node, then as [`ANSWERS`].
pub struct SubtreePlans(Vec<[Policy; 3]>);

/// Which plan each child follows, and what the tick then costs.
#[derive(Clone)]
struct Combination {
    choices: Vec<usize>,
    cost: u64,
}

impl SubtreePlans {
    pub fn new(space: &SearchSpace) -> Self {
        let tree = &space.tree;
        let mut plans = Self(vec![Default::default(); tree.nodes().len()]);
        for id in tree.ids().rev() {
            let children = &tree[id].children;
            plans.0[id.index()] = if children.is_empty() {
                ANSWERS.map(|answer| vec![[answer; CALLS]])
            } else {
                let alone = ModelTree::from(&tree.branch(id, &best_case));
                let best = plans.best_combinations(id, children, &alone, space);
                best.map(|choices| plans.combine(children, &choices))
            };
        }
        plans
    }

    /// The policy for a node and everything below it that aims at `ANSWERS[answer_index]`.
    pub fn of(&self, id: NodeId, answer_index: usize) -> &Policy {
        &self.0[id.index()][answer_index]
    }

    fn combine(&self, children: &[NodeId], choices: &[usize]) -> Policy {
        let mut policy = vec![[Answer::Success; CALLS]];
        for (&child, &answer_index) in children.iter().zip(choices) {
            policy.extend(self.of(child, answer_index));
        }
        policy
    }

    fn best_combinations(
        &self,
        id: NodeId,
        children: &[NodeId],
        alone: &ModelTree,
        space: &SearchSpace,
    ) -> [Vec<usize>; 3] {
        let bindings = HostBindings::new(space.definition);
        let mut best: [Option<Combination>; 3] = Default::default();
        let attempt = |best: &mut [Option<Combination>; 3], choices: Vec<usize>| {
            let policy = self.combine(children, &choices);
            let mut leaves = PolicyLeaves::new(&policy, id.index(), space, usize::MAX);
            let mut model = Model::new(alone, bindings.clone());
            let status = model.tick(&mut leaves, Instant::ZERO);
            let cost = leaves.costs(model.visits()).iter().sum();
            if let Some(answer_index) = ANSWERS
                .iter()
                .position(|&answer| Status::from(answer) == status)
                && best[answer_index]
                    .as_ref()
                    .is_none_or(|best| cost > best.cost)
            {
                best[answer_index] = Some(Combination { choices, cost });
            }
        };
        let uniform = |answer_index| vec![answer_index; children.len()];
        for answer_index in 0..3 {
            attempt(&mut best, uniform(answer_index));
        }
        // The last children are tried first, since a change there cuts the least work off.
        let nodes = space.tree.nodes().len();
        let work = WORK_PER_ROUND.min(WORK_PER_TREE / nodes * children.len());
        let size = alone.nodes().len() + space.size() - nodes;
        let tried = (work / size).max(2);
        for round in 0..3 {
            for answer_index in 0..3 {
                for child in (0..children.len()).rev().take(tried) {
                    for step in 1..3 {
                        let mut choices = match &best[answer_index] {
                            Some(best) if round > 0 => best.choices.clone(),
                            _ => uniform(answer_index),
                        };
                        choices[child] = (choices[child] + step) % 3;
                        attempt(&mut best, choices);
                    }
                }
            }
            if children.len() == 1 {
                break;
            }
        }
        std::array::from_fn(|answer_index| {
            best[answer_index]
                .take()
                .map_or_else(|| uniform(answer_index), |best| best.choices)
        })
    }
}

/// The node as it is at its luckiest tick: its waiting done, its rounds counted, its scripts kind.
fn best_case(id: NodeId, model_node: &ModelNode) -> (Node, Hooks) {
    let fixed = |number, usual| match number {
        Number::Script(_) => Number::Fixed(usual),
        fixed => fixed,
    };
    let node = match model_node.node {
        Node::Action(_) | Node::Sleep { .. } => Node::Action(LeafId(id.0)),
        Node::Condition(_) | Node::ScriptCondition(_) => Node::Condition(LeafId(id.0)),
        Node::Script(_) => Node::AlwaysSuccess,
        Node::AsyncSequence | Node::SequenceWithMemory | Node::Custom(_) => Node::Sequence,
        Node::PipelineSequence | Node::RecoveryNode { .. } | Node::RoundRobin { .. } => {
            Node::Sequence
        }
        Node::AsyncFallback => Node::Fallback,
        Node::Switch { .. } => Node::ParallelAll {
            max_failures: Number::Fixed(1),
        },
        Node::Parallel {
            success_count,
            failure_count,
        } => Node::Parallel {
            success_count: fixed(success_count, -1),
            failure_count: fixed(failure_count, 1),
        },
        Node::ParallelAll { max_failures } => Node::ParallelAll {
            max_failures: fixed(max_failures, 1),
        },
        Node::Repeat { .. } | Node::RetryUntilSuccessful { .. } | Node::RepeatPerTick { .. } => {
            Node::SubTree
        }
        Node::Timeout { .. } | Node::Delay { .. } | Node::RateController { .. } => Node::SubTree,
        Node::Precondition { .. } | Node::WhenUpdated { .. } | Node::Loop { .. } => Node::SubTree,
        node => node,
    };
    (node, Hooks::NONE)
}
