//! The reference model: the second statement of every node's rule.
//!
//! The engine turns a tree into a graph of jumps, and keeps only the state that this tree needs. That
//! is fast, and easy to get wrong. The model is naive on purpose and shares no logic with it, so when
//! the two agree on thousands of random trees, both are very likely right.
//!
//! It works as BehaviorTree.CPP does. Every node has a `NodeMemory`, and a tick is a recursive walk
//! from the root. `ModelWalk::tick` does what all nodes share: it checks the pre-conditions, applies
//! the node's own rule, runs the post-conditions and stores the status. The rules are in `leaves`,
//! `controls`, `parallels`, `decorators` and `custom`, and are written with four helpers:
//!
//! | Helper | Does |
//! |---|---|
//! | `enter` | Marks the node as running |
//! | `reset` | Makes a child idle, and halts it first if it is running |
//! | `end_run` | Resets the children, and clears the node's position, counters and timer |
//! | `finish` | Ends the run and gives a status |
//!
//! Unlike the engine, the model can say which nodes a tick visited, and can be stopped in mid-tick.
//! The worst-tick search and the dump of a failed scenario rely on that.

mod controls;
mod custom;
mod decorators;
mod leaves;
mod nav2;
mod parallels;
mod state;
mod walk;

use ticktree::table::Bindings;
use ticktree::{Inspect, Instant, Millis, NodeId, Status, Tree};

use crate::ModelTree;
use state::{ModelState, NodeMemory, NodeTimer};
use walk::ModelWalk;

pub use state::Visit;

/// A tree run by the reference model, on the same [`Bindings`] that a table takes.
#[derive(Clone, Debug)]
pub struct Model<'a, B> {
    tree: &'a ModelTree,
    bindings: B,
    state: ModelState,
}

impl<'a, B> Model<'a, B> {
    /// A tree that was never ticked. The shape must be one that the engine's builder accepts.
    pub fn new(tree: &'a ModelTree, bindings: B) -> Self {
        Self {
            tree,
            bindings,
            state: ModelState::new(tree),
        }
    }

    /// Cuts short any tick, halt or reset that reaches so many visits. A custom control can go
    /// round without end, and this is the only way to get the caller's thread back.
    pub fn with_visit_limit(mut self, most_visits: usize) -> Self {
        self.state.most_visits = most_visits;
        self
    }

    /// Whether the last tick, halt or reset reached the limit. The tree's state is then of no use.
    pub fn was_cut_short(&self) -> bool {
        self.state.visits.len() >= self.state.most_visits
    }

    /// The nodes that the last tick, halt or reset ticked, in order, once for each time.
    pub fn visits(&self) -> &[Visit] {
        &self.state.visits
    }

    /// Each node that keeps anything, with a number that tells apart the things that it may keep.
    /// Deadlines are left out, and counts of rounds stop at `most_rounds`.
    pub fn progress(&self, most_rounds: u16) -> impl Iterator<Item = (NodeId, u64)> {
        let code = |status: Option<Status>| status.unwrap_or_default() as u64;
        let progress = self.state.memory.iter().map(move |memory| {
            let timer = match memory.timer {
                NodeTimer::Off => 0,
                NodeTimer::Until(_) => 1,
                NodeTimer::Over => 2,
            };
            let flags = [
                code(Some(memory.state)),
                code(memory.tallied),
                code(memory.kept),
                memory.admitted.into(),
                memory.had_run.into(),
                timer,
            ];
            let counts = [
                memory.position as u64,
                memory.rounds.min(most_rounds.into()) as u64,
            ];
            let flags = flags.into_iter().fold(0, |all, flag| all << 4 | flag);
            counts
                .into_iter()
                .fold(flags, |all, count| all << 16 | count)
        });
        self.tree
            .ids()
            .zip(progress)
            .filter(|&(_, progress)| progress != 0)
    }

    /// Whether the two keep the same things, and so will do the same.
    pub fn is_in_the_state_of(&self, other: &Self) -> bool
    where
        B: PartialEq,
    {
        self.state.memory == other.state.memory && self.bindings == other.bindings
    }

    /// Each timer whose deadline lies ahead of `now`, with the time that it has left.
    pub fn deadlines(&self, now: Instant) -> impl Iterator<Item = (NodeId, Millis)> {
        let timers = self.tree.ids().zip(&self.state.memory);
        timers.filter_map(move |(id, memory)| Some((id, memory.timer.left(now)?)))
    }

    /// The leaves, scripts and controls.
    pub fn bindings(&self) -> &B {
        &self.bindings
    }

    /// The leaves, scripts and controls, to write the blackboard through.
    pub fn bindings_mut(&mut self) -> &mut B {
        &mut self.bindings
    }

    fn walk<'w, C>(&'w mut self, context: &'w mut C, now: Instant) -> ModelWalk<'w, C, B> {
        self.state.wake = None;
        self.state.visits.clear();
        ModelWalk {
            tree: self.tree,
            bindings: &mut self.bindings,
            state: &mut self.state,
            context,
            now,
        }
    }
}

impl<C, B: Bindings<C>> Tree<C> for Model<'_, B> {
    fn tick(&mut self, context: &mut C, now: Instant) -> Status {
        let status = self.walk(context, now).tick(ModelTree::ROOT);
        if matches!(status, Status::Success | Status::Failure) {
            self.state.memory[ModelTree::ROOT.index()].state = Status::Idle;
        }
        self.state.status = status;
        status
    }

    fn halt(&mut self, context: &mut C, now: Instant) {
        let mut walk = self.walk(context, now);
        walk.halt(ModelTree::ROOT);
        for id in walk.tree.ids() {
            walk.halt(id);
        }
        self.state.status = Status::Idle;
    }

    fn reset(&mut self, context: &mut C, now: Instant) {
        self.halt(context, now);
        self.state.memory.fill(NodeMemory::default());
        self.bindings.reset();
    }

    fn blackboard(&mut self) -> Option<&mut dyn ticktree::script::Blackboard> {
        self.bindings_mut().blackboard()
    }
}

impl<B> Inspect for Model<'_, B> {
    fn status(&self) -> Status {
        self.state.status
    }

    fn wake_after(&self) -> Option<Millis> {
        self.state
            .wake
            .filter(|_| self.state.status == Status::Running)
    }

    fn node_count(&self) -> u16 {
        self.state.memory.len() as u16
    }

    fn is_running(&self, node: NodeId) -> bool {
        self.state
            .memory
            .get(node.index())
            .is_some_and(|memory| memory.answered_running)
    }
}
