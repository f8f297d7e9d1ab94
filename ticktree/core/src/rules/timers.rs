//! Nodes that wait. A deadline acts on the first tick at or after it.

use crate::lower::{Exits, Lowering};
use crate::{AssignOperator, Label, NodeId, Number, Op, SlotLifetime, SlotOperand, StateSlot};

impl Lowering<'_> {
    pub(super) fn sleep(&mut self, node: NodeId, msec: Number, exits: Exits) -> Label {
        let deadline = self.wide_slot(SlotLifetime::Tree);
        let running = self.wait(node, exits);
        let waiting = self.wake_at(deadline, running);
        let resumed = self.if_due(deadline, exits.success, waiting);
        let fresh = self.start_timer(deadline, msec, waiting, exits.success, exits.failure);
        self.if_running(node, resumed, fresh)
    }

    pub(super) fn delay(&mut self, node: NodeId, msec: Number, exits: Exits) -> Label {
        let child = self.last_child(node);
        let deadline = self.wide_slot(SlotLifetime::Tree);
        let over = self.tick(child, exits);
        let paused = self.pause_before(child, exits);
        let waiting = self.wake_at(deadline, paused);
        self[child].layout.after_pause = self.if_due(deadline, over, waiting);
        let no_time = self.assign(deadline, AssignOperator::Set, SlotOperand::Now, waiting);
        let fresh = self.start_timer(deadline, msec, waiting, no_time, exits.failure);
        self.if_started_then_skipped(node, over, fresh)
    }

    pub(super) fn timeout(&mut self, node: NodeId, msec: Number, exits: Exits) -> Label {
        let child = self.last_child(node);
        let deadline = self.wide_slot(SlotLifetime::Tree);
        let always_applies = matches!(msec, Number::Fixed(1..)) && !self[child].facts.can_skip;
        let applies = (!always_applies).then(|| self.slot(1, SlotLifetime::Tree));

        let running = self.wait(node, exits);
        let waiting = self.wake_at(deadline, running);
        let running = self.if_set(applies, waiting, running);
        let in_time = self.tick(child, exits.with_running(running));
        let unlimited = self.set(applies, 0, in_time);

        let halted = self.stop(node, exits.failure);
        let late = if always_applies {
            halted
        } else {
            self.if_running(child, halted, unlimited)
        };
        let checked = self.if_due(deadline, late, in_time);
        let resumed = self.if_set(applies, checked, in_time);

        let limited = self.set(applies, 1, in_time);
        let fresh = self.start_timer(deadline, msec, limited, unlimited, exits.failure);
        self.if_started(node, resumed, fresh)
    }

    pub(super) fn wake_at(&mut self, deadline: StateSlot, next: Label) -> Label {
        self.emit(Op::WakeAt { deadline, next })
    }

    pub(super) fn if_due(&mut self, deadline: StateSlot, yes: Label, no: Label) -> Label {
        self.emit(Op::Due { deadline, yes, no })
    }

    /// Sets a deadline, unless the time is zero or less.
    pub(super) fn start_timer(
        &mut self,
        deadline: StateSlot,
        msec: Number,
        set: Label,
        no_time: Label,
        fault: Label,
    ) -> Label {
        if let Number::Fixed(..=0) = msec {
            return no_time;
        }
        let from_now = self.assign(deadline, AssignOperator::Add, SlotOperand::Now, set);
        match msec {
            Number::Fixed(msec) => self.set(deadline, msec, from_now),
            Number::Script(script) => {
                let checked = self.at_least(deadline, 1, from_now, no_time);
                self.read(script, deadline, checked, fault)
            }
        }
    }
}
