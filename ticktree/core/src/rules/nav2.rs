//! The control nodes of Nav2, the ROS 2 navigation stack.
//!
//! All four are opaque, so each child has a cursor of its own. Two things set them apart from
//! BehaviorTree.CPP's nodes: they may tick a finished child again without a reset, and two of them
//! keep a number from one run to the next, which only a halt is sure to clear.

use crate::lower::{CaseList, Exits, Lowering};
use crate::stored::{FAILURE, SUCCESS};
use crate::{AssignOperator, Label, Node, NodeId, Number, SlotLifetime, StateSlot};

impl Lowering<'_> {
    /// A `RoundRobin`'s next child, or the retries that a `RecoveryNode` has made.
    pub fn memory_between_runs(&mut self, node: NodeId) -> Option<StateSlot> {
        let max = match self[node].node {
            Node::RoundRobin { .. } => self[node].children.into(),
            Node::RecoveryNode { number_of_retries } => number_of_retries.max(1) as u32,
            _ => return None,
        };
        Some(self.slot(max, SlotLifetime::Tree))
    }

    pub(super) fn pipeline_sequence(&mut self, node: NodeId, exits: Exits) -> Label {
        // The furthest child that has answered Running.
        let front = self.slot(self[node].children.into(), SlotLifetime::Tree);
        let worked = self.worked_flag(node, 1, SlotLifetime::Tick);
        let finishing = self.halting_children(node, exits);
        let all_skipped = self.reset_children(node, exits.untouched);
        let end = self.if_set(worked, finishing.success, all_skipped);
        let first = self.each_child(node, end, |this, position, child, next| {
            let success = this.set(worked, 1, next);
            let mut running = success;
            if this[child].facts.can_run() {
                let waiting = this.set(front, position, finishing.running);
                running = this.at_least(front, position + 1, success, waiting);
            }
            this.tick(child, Exits::new(success, finishing.failure, running, next))
        });
        let start = self.set(worked, 0, first);
        let fresh = self.set(front, 0, start);
        self.if_running(node, start, fresh)
    }

    pub(super) fn recovery(&mut self, node: NodeId, most_retries: i32, exits: Exits) -> Label {
        let (work, recovery, _) = self.condition_and_branches(node);
        let retries = self[node].layout.memory.expect("the layout gave it one");
        let (finishing, forgetting) = self.forgetting(node, exits);
        let mut recovering = Label::UNSET;
        let working = self.looping(Some(most_retries.max(1) as u32), |this, again| {
            let counted = this.count_one(retries, again);
            let recovered = this.reset_finished(recovery, counted);
            // A skipped recovery fails the node, and Nav2 then keeps the count for the next run.
            let answers = forgetting
                .with_success(recovered)
                .with_skipped(finishing.failure);
            recovering = this.tick(recovery, answers);
            let retry = this.reset_finished(work, recovering);
            let failed = this.at_least(retries, most_retries, forgetting.failure, retry);
            this.tick(work, forgetting.with_failure(failed))
        });
        self.if_running(recovery, recovering, working)
    }

    pub(super) fn round_robin(&mut self, node: NodeId, wraps: bool, exits: Exits) -> Label {
        let count = self[node].children;
        let position = self[node].layout.memory.expect("the layout gave it one");
        // Failures count for the whole run, and skips for one tick. `passed` is their sum.
        let failures = self.slot(count.into(), SlotLifetime::Tree);
        let any_can_skip = self[node].facts.any_can_skip;
        let passed = any_can_skip.then(|| self.slot(count.into(), SlotLifetime::Tick));
        let (finishing, forgetting) = self.forgetting(node, exits);
        let all_passed = match self[node].facts.all_can_skip {
            true => self.if_set(failures, forgetting.failure, forgetting.skipped),
            false => forgetting.failure,
        };
        let children = |this: &mut Self, after_last| {
            this.each_child(node, after_last, |this, index, child, next| {
                let following = (index + 1) % count;
                let moved_on = this.set(position, following, next);
                let checked =
                    this.at_least(passed.unwrap_or(failures), count, all_passed, moved_on);
                let skipped = this.count_one(passed, checked);
                let failure = this.count_one(failures, skipped);
                let success = match following == 0 && !wraps {
                    true => forgetting.failure,
                    false => this.set(position, following, finishing.success),
                };
                this.tick(
                    child,
                    Exits::new(success, failure, finishing.running, skipped),
                )
            })
        };
        let first = match wraps {
            true => self.looping(Some(1), children),
            false => children(self, forgetting.failure),
        };

        let mut cases = CaseList::default();
        let mut children = self.children(node);
        while let Some((1.., child)) = self.next(&mut children) {
            self.add_case(&mut cases, self[child].layout.resume);
        }
        let mut start = self.dispatch(position, 1, cases, first);
        if let Some(passed) = passed {
            start = self.assign(passed, AssignOperator::Set, failures.into(), start);
        }
        let fresh = self.set(failures, 0, start);
        self.if_running(node, start, fresh)
    }

    pub(super) fn rate_controller(&mut self, node: NodeId, msec: i32, exits: Exits) -> Label {
        let (child, facts) = (self.last_child(node), self[node].facts);
        let deadline = self.wide_slot(SlotLifetime::Tree);
        // A pre-condition can finish the node before it has ever set a deadline.
        let may_lack_deadline =
            facts.keeps_result_until_reset && self[node].hooks.has_preconditions();
        let has_deadline = may_lack_deadline.then(|| self.slot(1, SlotLifetime::Tree));
        let start_period = |this: &mut Self, next| {
            let next = this.set(has_deadline, 1, next);
            this.start_timer(deadline, Number::Fixed(msec.max(1)), next, next, next)
        };

        let running = self.wait(node, exits);
        let success = start_period(self, exits.success);
        let ticked = self.tick(child, exits.with_success(success).with_running(running));
        let waiting = self.wake_at(deadline, running);
        let checked = self.if_due(deadline, ticked, waiting);
        let checked = self.if_set(has_deadline, checked, ticked);
        let active = self.if_started(child, ticked, checked);
        let mut fresh = start_period(self, ticked);
        if let Some(cursor) = self.cursor(node).filter(|_| facts.keeps_result_until_reset) {
            fresh = self.between(cursor, (SUCCESS, FAILURE), active, fresh);
        }
        self.if_started(node, active, fresh)
    }

    /// Exits that reset the children, and the same exits with the node's memory cleared first.
    /// Either way a skip leaves the node idle.
    fn forgetting(&mut self, node: NodeId, exits: Exits) -> (Exits, Exits) {
        let finishing = self.halting_children(node, exits.with_skipped(exits.untouched));
        let forgetting = self.before_finishing(node, finishing, |this, next| {
            this.set(this[node].layout.memory, 0, next)
        });
        (finishing, forgetting)
    }
}
