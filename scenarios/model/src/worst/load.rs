//! How much one step does, and how much it may do.
//!
//! A `RecoveryNode` makes all its rounds in one tick, so a tree of three nodes can have a tick of
//! billions of calls. A board could neither hold that tick's answers nor count its cycles. Every
//! step is therefore taken on the model first, and only one within the limit goes any further.

use ticktree::Node;

use crate::ModelTree;

/// Scripts that take so many cycles on a board take the host about as long as one visit.
pub const SCRIPT_CYCLES_A_VISIT: u64 = 40;

/// What one tick, halt or reset does.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepLoad {
    pub calls: usize,
    pub visits: usize,
    /// A [`CostModel`](crate::worst::guess::CostModel).
    pub script_cycles: u64,
}

impl StepLoad {
    /// The most for one step of this tree. It grows with the tree, so only loops reach it.
    pub fn limit(tree: &ModelTree) -> Self {
        let nodes = tree.nodes().iter();
        let leaves = nodes.filter(|it| matches!(it.node, Node::Action(_) | Node::Condition(_)));
        Self {
            // The answers of one step are in the board's RAM together.
            calls: (3 * leaves.count()).max(2048),
            // These two keep a tick well within the 2²⁴ cycles that SysTick can count.
            visits: (4 * tree.nodes().len()).max(12_000),
            script_cycles: 4_000_000,
        }
    }

    pub fn is_within(self, limit: Self) -> bool {
        self.calls <= limit.calls
            && self.visits < limit.visits
            && self.script_cycles <= limit.script_cycles
    }

    /// Its share of the board's [`SearchBudget`], in which a call is 1.
    pub fn work(self) -> u64 {
        /// Counting a tick and reporting it takes about as long as this many calls.
        const OVERHEAD: usize = 8;
        /// Nearly all of a call's time goes on sending its answer.
        const CYCLES_A_CALL: u64 = 300;
        (OVERHEAD + self.calls.max(self.visits / 2)) as u64 + self.script_cycles / CYCLES_A_CALL
    }

    /// Its share of the host's budget.
    pub fn host_work(self) -> u64 {
        /// Keeping a step takes about as long as this many visits.
        const OVERHEAD: usize = 64;
        (OVERHEAD + 4 * self.visits) as u64 + self.script_cycles / SCRIPT_CYCLES_A_VISIT
    }
}

/// How much work a search may do.
#[derive(Clone, Copy, Debug)]
pub struct SearchBudget {
    /// Nodes that the host may visit or copy.
    pub host_visits: u64,
    /// Leaf calls, or their worth in other work, that measuring every tick may take, for each form.
    pub exhaustive_calls: u64,
    /// The same for a guided search.
    pub guided_calls: u64,
}

impl SearchBudget {
    /// About a second on the host, and at most as much for each form on an emulator.
    pub const USUAL: Self = Self {
        host_visits: 50_000_000,
        exhaustive_calls: 200_000,
        guided_calls: 200_000,
    };
}
