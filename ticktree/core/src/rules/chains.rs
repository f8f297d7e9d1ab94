//! Nodes that tick their children one after another. Each is written as a sequence.

use super::{AS_IS, ExitView};
use crate::entry::{ChildRole, RightToLeft};
use crate::lower::{CaseList, Exits, Lowering};
use crate::stored::STARTED_THEN_SKIPPED;
use crate::{AssignOperator, Label, NodeId, Op, SlotLifetime, StateSlot};

impl Lowering<'_> {
    pub(super) fn chain(&mut self, node: NodeId, view: ExitView, exits: Exits) -> Label {
        let exits = self.resetting_children(node, exits);
        self.start_chain(node, self.children(node), view, exits)
    }

    pub(super) fn sequence_with_memory(&mut self, node: NodeId, exits: Exits) -> Label {
        let last = u32::from(self[node].children) - 1;
        let position = self.slot(last, SlotLifetime::Tree);
        let worked = self.worked_flag(node, last.max(1), SlotLifetime::Tree);
        // A failure keeps the position, and leaves the earlier children as they are.
        let rewinding = self.before_finishing(node, exits, |this, next| {
            let next = this.set(position, 0, next);
            this.reset_children(node, next)
        });
        let exits = rewinding.with_failure(exits.failure);

        let first = self.links(
            node,
            self.children(node),
            worked,
            Some(position),
            AS_IS,
            exits,
        );

        let mut cases = CaseList::default();
        let mut children = self.children(node);
        while let Some((1.., child)) = self.next(&mut children) {
            self.add_case(&mut cases, self[child].layout.after_pause);
        }
        let start = self.dispatch(position, 1, cases, first);
        // The children before the position were not skipped in this run.
        worked.map_or(start, |worked| {
            self.assign(worked, AssignOperator::Set, position.into(), start)
        })
    }

    pub(super) fn try_catch(&mut self, node: NodeId, exits: Exits) -> Label {
        let catch = self.last_child(node);
        let exits = self.resetting_children(node, exits);
        let caught = if self[catch].facts.role == ChildRole::Routine {
            let running = self.at(self.outer_points(catch).1, exits.running);
            let answered = self.if_running(catch, running, exits.failure);
            self[catch].layout.resume = self.call(self[catch].layout.routine, answered);
            self[catch].layout.resume
        } else {
            self.tick(catch, Exits::all(exits.failure).with_running(exits.running))
        };
        let failure = self.reset_children(node, caught);
        let mut tried = self.children(node);
        self.next(&mut tried);
        self.start_chain(node, tried, AS_IS, exits.with_failure(failure))
    }

    /// The halt of a `TryCatch` that ticks its last child, unless it is idle or already there.
    pub fn catch_on_halt(&mut self, node: NodeId, end: Label) -> Label {
        let Some(cursor) = self.cursor(node) else {
            return self.stop(node, end);
        };
        let catch = self.last_child(node);
        // A halt may come in the middle of a tick, which still needs its point.
        let slot = self.slot(u16::MAX.into(), SlotLifetime::Tick);
        let next = self.reset(catch, end);
        let next = self.emit(Op::RestorePoint { slot, next });
        let next = self.call(self[catch].layout.routine, next);
        let catching = self.emit(Op::SavePoint { slot, next });
        let trying = (STARTED_THEN_SKIPPED, self.outer_points(catch).0 - 1);
        self.stop_then(node, catching, end, |this, yes, no| {
            this.between(cursor, trying, yes, no)
        })
    }

    pub(super) fn reactive_chain(&mut self, node: NodeId, view: ExitView, exits: Exits) -> Label {
        let exits = view(exits);
        let worked = self.worked_flag(node, 1, SlotLifetime::Tick);
        let last_point = self.points(node).1;
        let mut interrupting = None;
        let end = self.if_set(worked, exits.success, exits.skipped);
        let first = self.each_child(node, end, |this, _, child, next| {
            let failure = match this.outer_points(child).1 == last_point {
                true => exits.failure,
                false => {
                    *interrupting.get_or_insert_with(|| this.halt_passed_over(node, exits.failure))
                }
            };
            let success = this.set(worked, 1, next);
            let skipped = this.reset_finished(child, next);
            this.tick(
                child,
                view(
                    exits
                        .with_success(success)
                        .with_failure(failure)
                        .with_skipped(skipped),
                ),
            )
        });
        self.set(worked, 0, first)
    }

    fn start_chain(
        &mut self,
        node: NodeId,
        children: RightToLeft,
        view: ExitView,
        exits: Exits,
    ) -> Label {
        let worked = self.worked_flag(node, 1, SlotLifetime::Tree);
        let first = self.links(node, children, worked, None, view, exits);
        self.set(worked, 0, first)
    }

    /// A slot that is set once some child was not skipped. It is needed only if all can be.
    pub(super) fn worked_flag(
        &mut self,
        node: NodeId,
        max: u32,
        lifetime: SlotLifetime,
    ) -> Option<StateSlot> {
        let needed = self[node].facts.all_can_skip;
        needed.then(|| self.slot(max, lifetime))
    }

    /// Leads each child's success to the next child. `memory` takes the position of the current
    /// child, for a node that keeps it through a halt.
    fn links(
        &mut self,
        node: NodeId,
        mut children: RightToLeft,
        worked: Option<StateSlot>,
        memory: Option<StateSlot>,
        view: ExitView,
        exits: Exits,
    ) -> Label {
        let exits = view(exits);
        let mut next = self.if_set(worked, exits.success, exits.skipped);
        let mut following: Option<NodeId> = None;
        while let Some((position, child)) = self.next(&mut children) {
            let (mut success, mut skipped) = (next, next);
            if let Some(following) =
                following.filter(|&id| self[id].facts.role == ChildRole::AfterPause)
            {
                self[following].layout.after_pause = next;
                let paused = self.pause_before(following, exits);
                let yielded = self.wake_now(paused);
                success = self.if_resumed(node, child, next, yielded);
                success = self.set(memory, position + 1, success);
                if self[child].facts.can_skip {
                    skipped = self.set(memory, position + 1, skipped);
                }
            }
            success = self.set(worked, 1, success);
            next = self.tick(
                child,
                view(exits.with_success(success).with_skipped(skipped)),
            );
            following = Some(child);
        }
        next
    }
}
