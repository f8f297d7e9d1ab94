//! For each node and each answer, the costliest way for its leaves to bring that answer about.
//!
//! Plans are found from the leaves up: a node is ticked alone, on the model, under combinations of
//! its children's plans. So a gate of 30 conditions opens at the first try, and no node's rule is
//! stated again here.

use crate::{HostBindings, Model, Place, Shape};
use ticktree::{Answer, Hooks, Instant, LeafId, Node, NodeId, Number, Status, Tree};

use super::policy::{ANSWERS, CALLS, Player, Policy};
use crate::worst::Subject;

/// Node visits that one round of changes to one node's children may take.
const WORK_PER_ROUND: usize = 150_000;
/// The same for all nodes together.
const WORK_PER_TREE: usize = 20_000_000;

/// Indexed by node, then as [`ANSWERS`].
pub struct Plans(Vec<[Policy; 3]>);

/// Which plan each child follows, and what the tick then costs.
#[derive(Clone)]
struct Combination {
    choices: Vec<usize>,
    cost: u64,
}

impl Plans {
    pub fn new(subject: &Subject) -> Self {
        let shape = &subject.shape;
        let mut plans = Self(vec![Default::default(); shape.places().len()]);
        for id in shape.ids().rev() {
            let children = &shape[id].children;
            plans.0[id.index()] = if children.is_empty() {
                ANSWERS.map(|answer| vec![[answer; CALLS]])
            } else {
                let alone = Shape::from(&shape.branch(id, &hopeful));
                let best = plans.best_combinations(id, children, &alone, subject);
                best.map(|choices| plans.combine(children, &choices))
            };
        }
        plans
    }

    /// The policy for a node and everything below it that aims at `ANSWERS[aim]`.
    pub fn of(&self, id: NodeId, aim: usize) -> &Policy {
        &self.0[id.index()][aim]
    }

    fn combine(&self, children: &[NodeId], choices: &[usize]) -> Policy {
        let mut policy = vec![[Answer::Success; CALLS]];
        for (&child, &aim) in children.iter().zip(choices) {
            policy.extend(self.of(child, aim));
        }
        policy
    }

    fn best_combinations(
        &self,
        id: NodeId,
        children: &[NodeId],
        alone: &Shape,
        subject: &Subject,
    ) -> [Vec<usize>; 3] {
        let bindings = HostBindings::new(subject.definition);
        let mut best: [Option<Combination>; 3] = Default::default();
        let attempt = |best: &mut [Option<Combination>; 3], choices: Vec<usize>| {
            let policy = self.combine(children, &choices);
            let mut player = Player::new(&policy, id.index(), subject, usize::MAX);
            let mut model = Model::new(alone, bindings.clone());
            let status = model.tick(&mut player, Instant::ZERO);
            let cost = player.costs(model.visits()).iter().sum();
            if let Some(aim) = ANSWERS
                .iter()
                .position(|&answer| Status::from(answer) == status)
                && best[aim].as_ref().is_none_or(|best| cost > best.cost)
            {
                best[aim] = Some(Combination { choices, cost });
            }
        };
        let uniform = |aim| vec![aim; children.len()];
        for aim in 0..3 {
            attempt(&mut best, uniform(aim));
        }
        // The last children are tried first, since a change there cuts the least work off.
        let nodes = subject.shape.places().len();
        let work = WORK_PER_ROUND.min(WORK_PER_TREE / nodes * children.len());
        let size = alone.places().len() + subject.size() - nodes;
        let tried = (work / size).max(2);
        for round in 0..3 {
            for aim in 0..3 {
                for child in (0..children.len()).rev().take(tried) {
                    for step in 1..3 {
                        let mut choices = match &best[aim] {
                            Some(best) if round > 0 => best.choices.clone(),
                            _ => uniform(aim),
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
        std::array::from_fn(|aim| {
            best[aim]
                .take()
                .map_or_else(|| uniform(aim), |best| best.choices)
        })
    }
}

/// The node as it is at its luckiest tick: its waiting done, its rounds counted, its scripts kind.
fn hopeful(id: NodeId, place: &Place) -> (Node, Hooks) {
    let fixed = |number, usual| match number {
        Number::Script(_) => Number::Fixed(usual),
        fixed => fixed,
    };
    let node = match place.node {
        Node::Action(_) | Node::Sleep { .. } => Node::Action(LeafId(id.0)),
        Node::Condition(_) | Node::ScriptCondition(_) => Node::Condition(LeafId(id.0)),
        Node::Script(_) => Node::AlwaysSuccess,
        Node::AsyncSequence | Node::SequenceWithMemory | Node::Custom(_) => Node::Sequence,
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
        Node::Timeout { .. } | Node::Delay { .. } => Node::SubTree,
        Node::Precondition { .. } | Node::WhenUpdated { .. } | Node::Loop { .. } => Node::SubTree,
        node => node,
    };
    (node, Hooks::NONE)
}
