//! The five benchmark trees in bonsai-bt, with the leaves that every other form calls.

use bonsai_bt::Behavior::{Action, Select, Sequence, WhenAll};
use bonsai_bt::{ActionArgs, BT, Behavior, Event, Status, UpdateArgs};
use tickbench_agent::leaves::{Answer, Tape, TapeCell};
use tickbench_suite::benchmarks::leaves::*;

/// A tape for one tick of a tree: every leaf succeeds, but for the second condition of `mixed`.
pub fn tape(tree: &str) -> Tape {
    let mut cells = [TapeCell::SUCCESS; 8];
    if tree == "mixed" {
        cells[3] = TapeCell::new(Answer::Failure);
    }
    Tape::new(&cells)
}

#[derive(Clone, Copy)]
pub enum BonsaiLeaf {
    Action(fn(&mut Tape) -> Answer),
    Condition(fn(&mut Tape) -> bool),
}

/// One of the trees, with its tape as the blackboard.
pub struct Bonsai(pub BT<BonsaiLeaf, Tape>);

impl Bonsai {
    /// # Panics
    ///
    /// If the name is not that of a tree which does not resume.
    pub fn new(tree: &str) -> Self {
        let actions =
            [a0, a1, a2, a3, a4, a5, a6, a7].map(|action| Action(BonsaiLeaf::Action(action)));
        let condition = |condition| Action(BonsaiLeaf::Condition(condition));
        let sequence = |children: Vec<Behavior<BonsaiLeaf>>| Sequence(children).memory(false);
        let fallback = |children: Vec<Behavior<BonsaiLeaf>>| Select(children).memory(false);
        let behavior = match tree {
            "flat" => sequence(actions.into()),
            "deep" => (0..5).fold(actions[0].clone(), |child, _| sequence(vec![child])),
            "parallel" => WhenAll(actions[..4].into()),
            "selector" => fallback(actions.into()),
            "mixed" => sequence(vec![
                condition(holds),
                WhenAll(actions[..2].into()),
                fallback(vec![condition(fails), actions[2].clone()]),
            ]),
            _ => panic!("there is no tree named {tree}"),
        };
        Self(BT::new(behavior, tape(tree)))
    }

    /// Ticks from the start of the tape. A tree that has finished must be reset to run again.
    pub fn tick(&mut self) -> Option<Status> {
        self.0.blackboard_mut().rewind();
        let update: Event = UpdateArgs { dt: 0.0 }.into();
        let (status, _) =
            self.0
                .tick(&update, &mut |call: ActionArgs<Event, BonsaiLeaf>, tape| {
                    let answer = match call.action {
                        BonsaiLeaf::Action(action) => action(tape),
                        BonsaiLeaf::Condition(condition) => condition(tape).into(),
                    };
                    let status = match answer {
                        Answer::Success => Status::Success,
                        Answer::Failure => Status::Failure,
                        Answer::Running => Status::Running,
                    };
                    (status, call.dt)
                })?;
        if self.0.is_finished() {
            self.0.reset_bt();
        }
        Some(status)
    }
}
