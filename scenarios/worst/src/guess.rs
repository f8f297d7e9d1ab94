//! A rough cost for each part of a tick. It only ranks ticks for the board to measure.

use tickbench_model::Shape;
use tickbench_model::trace::Event;
use ticktree::{Answer, Node};

use crate::LeafCosts;

const CALL: u64 = 24;
const HALT: u64 = 24;
/// Noting that an action is running.
const STILL_RUNNING: u64 = 3;
const SCRIPT: u64 = 40;
/// A node that counts, or keeps time.
const BOOKKEEPING: u64 = 10;
/// Most other nodes only choose where the tick goes next, at almost no cost.
const BRANCH: u64 = 1;

/// Indexed by node.
pub struct Guess(Vec<NodeGuess>);

struct NodeGuess {
    visit: u64,
    call: u64,
    halt: u64,
}

impl Guess {
    pub fn new(shape: &Shape, leaf_costs: &LeafCosts) -> Self {
        let nodes = shape.places().iter().map(|place| {
            let own = match place.node {
                Node::Parallel { .. }
                | Node::ParallelAll { .. }
                | Node::ReactiveParallel { .. } => BOOKKEEPING + 2 * place.children.len() as u64,
                Node::Repeat { .. }
                | Node::RetryUntilSuccessful { .. }
                | Node::RepeatPerTick { .. } => BOOKKEEPING,
                Node::Sleep { .. } | Node::Timeout { .. } | Node::Delay { .. } => BOOKKEEPING,
                Node::Custom(_) => SCRIPT,
                _ => BRANCH,
            };
            let extra = |event| match place.node {
                Node::Action(leaf) | Node::Condition(leaf) => leaf_costs.of(leaf, event),
                _ => 0,
            };
            NodeGuess {
                visit: own + SCRIPT * place.scripts().len() as u64,
                call: CALL + extra(Event::Answered(Answer::Success)),
                halt: HALT + extra(Event::Halted),
            }
        });
        Self(nodes.collect())
    }

    pub fn visit(&self, node: usize) -> u64 {
        self.0[node].visit
    }

    pub fn call(&self, node: usize, answer: Answer) -> u64 {
        self.0[node].call + STILL_RUNNING * u64::from(answer == Answer::Running)
    }

    pub fn halt(&self, node: usize) -> u64 {
        self.0[node].halt
    }
}
