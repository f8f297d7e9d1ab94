//! Runs of ops that print better as one statement than one by one.
//!
//! Printing each op by itself would be correct. These patterns close the last few cycles to
//! hand-written code. The ops inside a pattern are not printed, so [`Graph::successors`] and
//! [`Graph::callees`] describe the graph as it is printed.

use ticktree_core::{
    Answer, AssignOperator, Label, Op, ResumePoint, SlotOperand, StateSlot, Status,
};

use crate::Graph;

const ANSWERS: [Answer; 3] = [Answer::Success, Answer::Failure, Answer::Running];

/// What follows the call of an action.
#[derive(Clone, Copy)]
pub(crate) struct AfterAction {
    /// The cursor that takes the answer as it is, whichever it was.
    pub stores_in: Option<StateSlot>,
    /// Where Success, Failure and Running lead after that. `None` if the answer is returned.
    pub targets: Option<[u32; 3]>,
}

/// The end of a tick that passed over a running node: halt it, store the root's cursor, return.
#[derive(Clone, Copy)]
pub(crate) struct HaltAndFinish {
    pub routine: u32,
    pub cursor: SlotOperand,
}

/// Where some actions go when they give either of two answers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct AnswerFork {
    /// Whether the third answer, which leads on to the next sibling, is Success or else Failure.
    pub passes_on_success: bool,
    pub finished: u32,
    pub running: u32,
}

impl AnswerFork {
    pub fn new(passes_on_success: bool, finished: u32, running: u32) -> Self {
        Self {
            passes_on_success,
            finished,
            running,
        }
    }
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
                change: AssignOperator::Set,
                value: SlotOperand::Const(value),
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
        let statuses = ANSWERS.map(Status::from);
        let returns = targets.map(|at| self.op(at)) == statuses.map(|status| Op::Return { status });
        Some(AfterAction {
            stores_in,
            targets: (!returns).then_some(targets),
        })
    }

    fn action_targets(&self, index: u32) -> Option<[u32; 3]> {
        self.after_action(index)?.targets
    }

    /// The two forks that an action could share: as a child of a sequence, and of a fallback.
    pub(crate) fn forks(&self, index: u32) -> impl Iterator<Item = AnswerFork> + use<> {
        let targets = self.action_targets(index);
        targets.into_iter().flat_map(|[success, failure, running]| {
            [
                AnswerFork::new(true, failure, running),
                AnswerFork::new(false, success, running),
            ]
        })
    }

    /// Printed as one cold call, it keeps no value alive across the halt. That frees a register,
    /// and with it two pushes and pops in every tick.
    pub(crate) fn halt_and_finish(&self, index: u32) -> Option<HaltAndFinish> {
        let Op::Passed {
            cursor: StateSlot::ROOT,
            high: ResumePoint::MAX,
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
            slot: StateSlot::ROOT,
            change: AssignOperator::Set,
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

    /// The ops that may come next within the same routine.
    pub(crate) fn successors(&self, index: u32) -> Vec<u32> {
        match self.op(index) {
            Op::Action { .. } => self.action_targets(index).map_or(Vec::new(), Vec::from),
            Op::Passed { no, .. } if self.halt_and_finish(index).is_some() => vec![self.target(no)],
            Op::Dispatch {
                count,
                cases,
                otherwise,
                ..
            } => self
                .cases(cases, count.into())
                .chain([self.target(otherwise)])
                .collect(),
            Op::Call { next, .. } | Op::Control { next, .. } | Op::Again { to: next, .. } => {
                vec![self.target(next)]
            }
            op => op.labels().map(|label| self.target(label)).collect(),
        }
    }

    /// The routines that an op calls.
    pub(crate) fn callees(&self, index: u32) -> Vec<u32> {
        match self.op(index) {
            Op::Call { routine, .. } => vec![self.target(routine)],
            Op::Control {
                children, cases, ..
            } => self.cases(cases, 2 * u32::from(children)).collect(),
            _ => Vec::from_iter(self.halt_and_finish(index).map(|end| end.routine)),
        }
    }
}
