//! What each node of a tree may answer. The sets may be too large, but are never too small, short
//! of a script's fault.

use std::ops::BitOr;

use ticktree_core::{Node, Number, Status};

use crate::{Definition, TreeNode};

/// A set of statuses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Outcomes(u8);

const NONE: Outcomes = Outcomes(0);
pub(crate) const SUCCESS: Outcomes = Outcomes::of(Status::Success);
pub(crate) const FAILURE: Outcomes = Outcomes::of(Status::Failure);
pub(crate) const RUNNING: Outcomes = Outcomes::of(Status::Running);
pub(crate) const SKIPPED: Outcomes = Outcomes::of(Status::Skipped);
const ANY: Outcomes = Outcomes(SUCCESS.0 | FAILURE.0 | RUNNING.0 | SKIPPED.0);

impl Outcomes {
    const fn of(status: Status) -> Self {
        Self(1 << status as u8)
    }

    /// Whether it holds any of these.
    pub fn may(self, these: Self) -> bool {
        self.0 & these.0 != 0
    }

    fn only(self, these: Self) -> Self {
        Self(self.0 & these.0)
    }

    fn without(self, these: Self) -> Self {
        Self(self.0 & !these.0)
    }

    fn when(self, holds: bool) -> Self {
        if holds { self } else { NONE }
    }

    fn replace(self, from: Self, to: Self) -> Self {
        self.without(from) | to.when(self.may(from))
    }
}

impl BitOr for Outcomes {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The outcomes of every node, indexed by its id.
pub(crate) fn of_tree(tree: &Definition) -> Vec<Outcomes> {
    let mut all = vec![NONE; tree.nodes().len()];
    for (index, node) in tree.nodes().iter().enumerate().rev() {
        let hooks = node.hooks;
        all[index] = of_kind(node.node, &of_children(node, &all))
            | FAILURE.when(hooks.failure_if.is_some())
            | SUCCESS.when(hooks.success_if.is_some())
            | SKIPPED.when(hooks.skip_if.or(hooks.run_while).is_some());
    }
    all
}

pub(crate) fn of_children(node: &TreeNode, all: &[Outcomes]) -> Vec<Outcomes> {
    node.children
        .iter()
        .map(|child| all[child.index()])
        .collect()
}

/// For a sequence or a fallback, the answer on which it goes to its next child.
pub(crate) fn moves_on_at(node: Node) -> Option<Outcomes> {
    use Node::*;
    match node {
        Sequence | AsyncSequence | SequenceWithMemory | ReactiveSequence => Some(SUCCESS),
        Fallback | AsyncFallback | ReactiveFallback => Some(FAILURE),
        _ => None,
    }
}

pub(crate) fn count(children: &[Outcomes], these: Outcomes) -> usize {
    children.iter().filter(|child| child.may(these)).count()
}

/// A threshold as a number of children, unless it comes from an entry.
pub(crate) fn threshold(number: Number, children: usize) -> Option<usize> {
    match number {
        Number::Fixed(count @ 0..) => Some(count as usize),
        Number::Fixed(count) => Some((children + 1).saturating_sub(count.unsigned_abs() as usize)),
        Number::Script(_) => None,
    }
}

fn of_kind(node: Node, children: &[Outcomes]) -> Outcomes {
    use Node::*;
    let first = children.first().copied().unwrap_or(NONE);
    let any_child = children.iter().fold(NONE, |all, &child| all | child);
    if let Some(moves_on) = moves_on_at(node) {
        let yields = matches!(node, AsyncSequence | AsyncFallback | SequenceWithMemory);
        return in_turn(children, moves_on) | RUNNING.when(yields);
    }
    match node {
        Action(_) => SUCCESS | FAILURE | RUNNING,
        Condition(_) | ScriptCondition(_) => SUCCESS | FAILURE,
        AlwaysSuccess | Script(_) => SUCCESS,
        AlwaysFailure => FAILURE,
        Sleep { .. } => SUCCESS | RUNNING,
        ReactiveParallel { threshold } => {
            let spare = children.len() - usize::from(threshold);
            SUCCESS.when(count(children, SUCCESS | SKIPPED) >= threshold.into())
                | FAILURE.when(count(children, FAILURE) > spare)
                | any_child.only(RUNNING | SKIPPED)
        }
        Parallel {
            success_count,
            failure_count,
        } => {
            let [successes, failures] =
                [success_count, failure_count].map(|it| threshold(it, children.len()));
            let (Some(successes), Some(failures)) = (successes, failures) else {
                return ANY;
            };
            let skips = SKIPPED.when(matches!(success_count, Number::Fixed(..0)));
            let fatal = failures.min(children.len() + 1 - successes);
            SUCCESS.when(count(children, SUCCESS | skips) >= successes)
                | FAILURE.when(count(children, FAILURE) >= fatal)
                | RUNNING.when(any_child.may(RUNNING | SKIPPED))
                | SKIPPED.when(count(children, SKIPPED) == children.len())
        }
        ParallelAll { .. } => {
            let all_end = count(children, ANY.without(RUNNING)) == children.len();
            (SUCCESS | FAILURE).when(all_end) | any_child.only(RUNNING | SKIPPED)
        }
        IfThenElse | WhileDoElse => {
            let otherwise = children.get(2).copied().unwrap_or(FAILURE);
            first.only(RUNNING | SKIPPED)
                | children[1].when(first.may(SUCCESS))
                | otherwise.when(first.may(FAILURE))
        }
        TryCatch { .. } => {
            in_turn(&children[..children.len() - 1], SUCCESS) | any_child.only(RUNNING)
        }
        Inverter => {
            first.only(RUNNING | SKIPPED)
                | SUCCESS.when(first.may(FAILURE))
                | FAILURE.when(first.may(SUCCESS))
        }
        ForceSuccess => first.replace(FAILURE, SUCCESS),
        ForceFailure => first.replace(SUCCESS, FAILURE),
        SubTree | Switch { .. } => any_child,
        KeepRunningUntilFailure => first.replace(SUCCESS | SKIPPED, RUNNING),
        Repeat { num_cycles } => looping(first, SUCCESS, num_cycles),
        RetryUntilSuccessful { num_attempts } => looping(first, FAILURE, num_attempts),
        RepeatPerTick { count: 0 } => first.replace(SUCCESS, RUNNING),
        RepeatPerTick { .. } | Delay { .. } => first | RUNNING,
        RunOnce { then_skip } => first | SKIPPED.when(then_skip),
        Timeout { .. } => first | FAILURE.when(first.may(RUNNING)),
        Precondition { otherwise, .. } | WhenUpdated { otherwise, .. } => {
            first | Outcomes::of(otherwise)
        }
        _ => ANY,
    }
}

fn in_turn(children: &[Outcomes], moves_on: Outcomes) -> Outcomes {
    let passes = moves_on | SKIPPED;
    let mut outcomes = NONE;
    for child in children {
        outcomes = outcomes | child.without(passes);
        if !child.may(passes) {
            return outcomes;
        }
    }
    outcomes
        | moves_on.when(count(children, moves_on) > 0)
        | SKIPPED.when(count(children, SKIPPED) == children.len())
}

fn looping(child: Outcomes, goes_round: Outcomes, rounds: Number) -> Outcomes {
    match rounds {
        Number::Fixed(-1) => child.replace(goes_round, RUNNING),
        Number::Fixed(..=0) => goes_round,
        Number::Fixed(_) => child | RUNNING,
        Number::Script(_) => child | RUNNING | goes_round,
    }
}
