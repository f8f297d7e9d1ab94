//! What each leaf will answer in one tick, whichever leaves the tick reaches.

use fastrand::Rng;
use ticktree::{Answer, LeafId, ScriptId};
use ticktree_xml::LeafKind;
use ticktree_xml::blackboard::HostInterpreter;

use crate::host::answer_of;
use crate::worst::SearchSpace;
use crate::{HostLeaves, Visit};

pub const ANSWERS: [Answer; 3] = [Answer::Success, Answer::Failure, Answer::Running];

/// Loops can call a leaf several times in a tick. So many calls have answers of their own.
pub const CALLS: usize = 4;

/// For each node, the answer to each of its calls in the tick. Any further calls get the last.
pub type Policy = Vec<[Answer; CALLS]>;

/// Plays a policy to a tree in which each leaf's id is that of its node.
pub struct PolicyLeaves<'a> {
    policy: &'a [[Answer; CALLS]],
    /// The node that the policy starts at.
    first: usize,
    space: &'a SearchSpace<'a>,
    /// After so many calls the policy is dropped, for answers that soon end any loop.
    patience: usize,
    calls: Vec<u8>,
    /// For each node, what its own visits, calls, halts and scripts cost.
    costs: Vec<u64>,
    /// The answers that were given, in order.
    pub answers: Vec<Answer>,
    pub script_cycles: u64,
    pub halts: u32,
    /// The nodes whose action was halted, or whose `_onHalted` ran.
    pub halted: Vec<usize>,
    /// The nodes whose script faulted.
    pub faulted: Vec<usize>,
}

impl<'a> PolicyLeaves<'a> {
    pub fn new(
        policy: &'a [[Answer; CALLS]],
        first: usize,
        space: &'a SearchSpace,
        patience: usize,
    ) -> Self {
        Self {
            policy,
            first,
            space,
            patience,
            calls: vec![0; policy.len()],
            costs: vec![0; policy.len()],
            answers: Vec::new(),
            script_cycles: 0,
            halts: 0,
            halted: Vec::new(),
            faulted: Vec::new(),
        }
    }

    /// A guess at each node's own part in the tick that was played, which made these visits.
    pub fn costs(&mut self, visits: &[Visit]) -> Vec<u64> {
        for node in visits.iter().map(|visit| usize::from(visit.node.0)) {
            self.costs[node] += self.space.guess.visit(self.first + node);
        }
        std::mem::take(&mut self.costs)
    }
}

impl HostLeaves for PolicyLeaves<'_> {
    fn call(&mut self, leaf: LeafId, kind: LeafKind) -> Answer {
        let at = leaf.index() - self.first;
        let call = self.calls[at];
        self.calls[at] = (call + 1).min(CALLS as u8 - 1);
        let answer = match self.answers.len() {
            calls if calls < self.patience => self.policy[at][usize::from(call)],
            // Running ends a loop. A condition cannot run, and either answer may be the way out.
            calls => ANSWERS[Rng::with_seed(calls as u64).usize(..6).min(2)],
        };
        let answer = answer_of(kind, answer);
        self.costs[at] += self.space.guess.call(leaf.index(), answer);
        self.answers.push(answer);
        answer
    }

    fn halt(&mut self, leaf: LeafId) {
        self.halts += 1;
        self.halted.push(leaf.index());
        self.costs[leaf.index() - self.first] += self.space.guess.halt(leaf.index());
    }

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        let (node, cycles) = (
            self.space.carriers[script.index()],
            self.space.guess.script(script, blackboard),
        );
        self.costs[node - self.first] += cycles;
        self.script_cycles += cycles;
        if self.space.tree.nodes()[node].hooks.on_halted == Some(script) {
            self.halted.push(node);
        }
        let value = blackboard.run(script);
        if value.is_none() {
            self.faulted.push(node);
        }
        value
    }
}
