//! What each leaf will answer in one tick, whichever leaves the tick reaches.

use tickbench_model::{Leaves, Visit};
use ticktree::{Answer, LeafId};

use crate::guess::Guess;

pub const ANSWERS: [Answer; 3] = [Answer::Success, Answer::Failure, Answer::Running];

/// Loops can call a leaf several times in a tick. So many calls have answers of their own.
pub const CALLS: usize = 4;

/// For each node, the answer to each of its calls in the tick. Any further calls get the last.
pub type Policy = Vec<[Answer; CALLS]>;

/// Plays a policy to a tree in which each leaf's id is that of its node.
pub struct Player<'a> {
    policy: &'a [[Answer; CALLS]],
    /// The node that the policy starts at.
    first: usize,
    guess: &'a Guess,
    calls: Vec<u8>,
    /// For each node, what its own visits, calls and halts cost.
    costs: Vec<u64>,
    /// The answers that were given, in order.
    pub answers: Vec<Answer>,
    pub halts: u32,
}

impl<'a> Player<'a> {
    pub fn new(policy: &'a [[Answer; CALLS]], first: usize, guess: &'a Guess) -> Self {
        Self {
            policy,
            first,
            guess,
            calls: vec![0; policy.len()],
            costs: vec![0; policy.len()],
            answers: Vec::new(),
            halts: 0,
        }
    }

    /// A guess at each node's own part in the tick that was played, which made these visits.
    pub fn costs(&mut self, visits: &[Visit]) -> Vec<u64> {
        for node in visits.iter().map(|visit| usize::from(visit.node.0)) {
            self.costs[node] += self.guess.visit(self.first + node);
        }
        std::mem::take(&mut self.costs)
    }

    fn answer(&mut self, leaf: LeafId, for_running: Answer) -> Answer {
        let at = leaf.index() - self.first;
        let call = self.calls[at];
        self.calls[at] = (call + 1).min(CALLS as u8 - 1);
        let answer = match self.policy[at][usize::from(call)] {
            Answer::Running => for_running,
            answer => answer,
        };
        self.costs[at] += self.guess.call(leaf.index(), answer);
        self.answers.push(answer);
        answer
    }
}

impl Leaves for Player<'_> {
    fn action(&mut self, leaf: LeafId) -> Answer {
        self.answer(leaf, Answer::Running)
    }

    fn condition(&mut self, leaf: LeafId) -> bool {
        self.answer(leaf, Answer::Failure) == Answer::Success
    }

    fn halt(&mut self, leaf: LeafId) {
        self.halts += 1;
        self.costs[leaf.index() - self.first] += self.guess.halt(leaf.index());
    }
}
