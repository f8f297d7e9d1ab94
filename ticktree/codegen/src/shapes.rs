//! Runs of ops that print better as one statement than one by one.

use ticktree_core::{Answer, Change, Label, Op, Point, Slot, Status, Value};

use crate::Graph;

const ANSWERS: [Answer; 3] = [Answer::Success, Answer::Failure, Answer::Running];

/// What follows the call of an action.
#[derive(Clone, Copy)]
pub(crate) struct AfterAction {
    /// The cursor that takes the answer as it is, whichever it was.
    pub stores_in: Option<Slot>,
    /// Where Success, Failure and Running lead after that. `None` if the answer is returned.
    pub targets: Option<[u32; 3]>,
}

/// The end of a tick that passed over a running node: halt it, store the root's cursor, return.
#[derive(Clone, Copy)]
pub(crate) struct HaltAndFinish {
    pub routine: u32,
    pub cursor: Value,
}

/// Where some actions go when they give either of two answers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Fork {
    /// Whether the third answer, which leads on to the next sibling, is Success or else Failure.
    pub passes_on_success: bool,
    pub finished: u32,
    pub running: u32,
}

impl Graph {
    pub(crate) fn after_action(&self, index: u32) -> Option<AfterAction> {
        let Op::Action {
            success,
            failure,
            running,
            ..
        } = self.op(index)
        else {
            return None;
        };
        let mut targets = [success, failure, running].map(|label| self.target(label));
        let stores = [0, 1, 2].map(|answer| match self.op(targets[answer]) {
            Op::Assign {
                slot,
                change: Change::Set,
                value: Value::Const(value),
                next,
            } => (value == ANSWERS[answer] as i32).then(|| (slot, self.target(next))),
            _ => None,
        });
        let mut stores_in = None;
        if let [Some((a, success)), Some((b, failure)), Some((c, running))] = stores
            && (a, b) == (b, c)
        {
            (stores_in, targets) = (Some(a), [success, failure, running]);
        }
        let returns = targets.map(|target| self.op(target))
            == ANSWERS.map(|answer| Op::Return {
                status: Status::from(answer),
            });
        Some(AfterAction {
            stores_in,
            targets: (!returns).then_some(targets),
        })
    }

    /// The two forks that an action could share: as a child of a sequence, and of a fallback.
    pub(crate) fn forks(&self, index: u32) -> impl Iterator<Item = Fork> + use<> {
        let targets = self.after_action(index).and_then(|after| after.targets);
        targets.into_iter().flat_map(|[success, failure, running]| {
            [(true, failure), (false, success)].map(|(passes_on_success, finished)| Fork {
                passes_on_success,
                finished,
                running,
            })
        })
    }

    /// Printed as one cold call, it keeps no value alive across the halt. That frees a register,
    /// and with it two pushes and pops in every tick.
    pub(crate) fn halt_and_finish(&self, index: u32) -> Option<HaltAndFinish> {
        let Op::Passed {
            cursor: Slot { cell: 0, .. },
            high: Point::MAX,
            yes,
            ..
        } = self.op(index)
        else {
            return None;
        };
        let op = |label: Label| self.op(self.target(label));
        let Op::Call { routine, next } = op(yes) else {
            return None;
        };
        let Op::Assign {
            slot: Slot { cell: 0, .. },
            change: Change::Set,
            value,
            next,
        } = op(next)
        else {
            return None;
        };
        matches!(op(next), Op::Return { .. }).then(|| HaltAndFinish {
            routine: self.target(routine),
            cursor: value,
        })
    }
}
