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
enum Leaf {
    Action(fn(&mut Tape) -> Answer),
    Condition(fn(&mut Tape) -> bool),
}

/// One of the trees, with its tape as the blackboard.
pub struct Bonsai(BT<Leaf, Tape>);

impl Bonsai {
    /// # Panics
    ///
    /// If the name is not one of [`TREES`].
    pub fn new(tree: &str) -> Self {
        let actions = [a0, a1, a2, a3, a4, a5, a6, a7].map(|action| Action(Leaf::Action(action)));
        let condition = |condition| Action(Leaf::Condition(condition));
        let sequence = |children: Vec<Behavior<Leaf>>| Sequence(children).memory(false);
        let fallback = |children: Vec<Behavior<Leaf>>| Select(children).memory(false);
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
        let (status, _) = self
            .0
            .tick(&update, &mut |call: ActionArgs<Event, Leaf>, tape| {
                let answer = match call.action {
                    Leaf::Action(action) => action(tape),
                    Leaf::Condition(condition) => condition(tape).into(),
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

#[cfg(test)]
mod tests {
    use tickbench_suite::benchmarks::{deep, flat, mixed, parallel, selector};
    use ticktree::{Instant, Tree};

    use super::*;

    fn check(name: &str, mut ours: impl Tree<Tape>) {
        let mut theirs = Bonsai::new(name);
        for _ in 0..2 {
            let mut tape = tape(name);
            ours.tick(&mut tape, Instant::ZERO);
            assert_eq!(theirs.tick(), Some(Status::Success), "{name}");
            assert!(theirs.0.blackboard().events().eq(tape.events()), "{name}");
        }
    }

    #[test]
    fn bonsai_makes_the_same_calls() {
        check("flat", flat::Compiled::new());
        check("deep", deep::Compiled::new());
        check("parallel", parallel::Compiled::new());
        check("selector", selector::Compiled::new());
        check("mixed", mixed::Compiled::new());
    }
}
