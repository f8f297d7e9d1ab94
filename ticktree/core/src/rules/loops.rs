//! Decorators that run their child more than once.

use super::ExitView;
use crate::lower::{Exits, Lowering};
use crate::{Label, Node, NodeId, Number, ScriptId, SlotLifetime, SlotOperand, StateSlot, Status};

const UNLIMITED: i32 = -1;

impl Lowering<'_> {
    pub(super) fn keep_running(&mut self, node: NodeId, exits: Exits) -> Label {
        let child = self.last_child(node);
        let paused = self.pause_before(child, exits);
        self[child].layout.after_pause =
            self.tick(child, exits.with_success(paused).with_skipped(paused));
        self[child].layout.after_pause
    }

    pub(super) fn repeat_per_tick(&mut self, node: NodeId, count: u32, exits: Exits) -> Label {
        let child = self.last_child(node);
        let paused = self.pause_before(child, exits);
        let rounds = (count > 0).then(|| self.slot(count, SlotLifetime::Tree));
        // Slots are signed, so a count of 2³¹ or more starts below zero.
        let goal = count.min(i32::MAX as u32) as i32;
        let start = goal.wrapping_sub_unsigned(count);
        let counted = rounds.map_or(paused, |rounds| {
            self.at_least(rounds, goal, exits.success, paused)
        });
        let success = self.count_one(rounds, counted);
        let skipped = self.reset_finished(child, exits.skipped);
        let round = self.tick(child, exits.with_success(success).with_skipped(skipped));
        self[child].layout.after_pause = round;
        let fresh = self.set(rounds, start, round);
        self.if_started_then_skipped(node, round, fresh)
    }

    /// `Repeat`, and with an inverted view `RetryUntilSuccessful`.
    pub(super) fn repeat(
        &mut self,
        node: NodeId,
        limit: Number,
        view: ExitView,
        exits: Exits,
    ) -> Label {
        let fault = exits.failure;
        let exits = view(exits);
        let child = self.last_child(node);
        let (rounds, goal) = match limit {
            Number::Fixed(UNLIMITED) => (None, SlotOperand::Const(UNLIMITED)),
            Number::Fixed(limit) => (
                Some(self.slot(limit.max(0) as u32, SlotLifetime::Tree)),
                limit.into(),
            ),
            Number::Script(_) => (
                Some(self.wide_slot(SlotLifetime::Tree)),
                self.wide_slot(SlotLifetime::Tick).into(),
            ),
        };
        let read = |this: &mut Self, next, fault| match (limit, goal) {
            (Number::Script(script), SlotOperand::Slot(into)) => {
                this.read(script, into, next, fault)
            }
            _ => next,
        };

        let round = self.looping(None, |this, again| {
            let paused = this.pause_before(child, exits);
            let yielded = this.wake_now(paused);
            // From here on the cursor must say that the child is idle.
            let at_once = this.set(this.cursor(node), this.pause_point(child), again);
            let more = this.if_resumed(node, child, at_once, yielded);
            let mut counted = this.if_done(rounds, goal, exits.success, more);
            if let Node::RetryUntilSuccessful { .. } = this[node].node {
                counted = read(this, counted, fault);
            }
            let success = this.count_one(rounds, counted);
            let skipped = this.reset_finished(child, exits.skipped);
            this.tick(
                child,
                view(exits.with_success(success).with_skipped(skipped)),
            )
        });
        self[child].layout.after_pause = round;

        match limit {
            Number::Fixed(UNLIMITED | 1..) => {
                let fresh = self.set(rounds, 0, round);
                self.if_started_then_skipped(node, round, fresh)
            }
            Number::Fixed(_) => exits.success,
            Number::Script(_) => {
                let resumed = self.resume_or(node, round);
                let (done, fault) = (self.stop(node, exits.success), self.stop(node, fault));
                let checked = self.if_done(rounds, goal, done, resumed);
                let fresh = self.set(rounds, 0, checked);
                let started = self.if_started(node, checked, fresh);
                read(self, started, fault)
            }
        }
    }

    fn if_done(
        &mut self,
        rounds: Option<StateSlot>,
        goal: SlotOperand,
        yes: Label,
        no: Label,
    ) -> Label {
        let Some(rounds) = rounds else { return no };
        let counted = self.at_least(rounds, goal, yes, no);
        let SlotOperand::Slot(goal) = goal else {
            return counted;
        };
        let negative = self.at_least(goal, UNLIMITED, no, yes);
        self.at_least(goal, 0, counted, negative)
    }

    pub(super) fn queue_loop(
        &mut self,
        node: NodeId,
        start: ScriptId,
        pop: ScriptId,
        if_empty: Status,
        exits: Exits,
    ) -> Label {
        let item = self.keep_running(node, exits);
        let next_item = self.gate(node, pop, item, if_empty, exits);
        let fresh = self.test(start, next_item, next_item, exits.failure);
        self.if_started_then_skipped(node, next_item, fresh)
    }
}
