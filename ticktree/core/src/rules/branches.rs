//! Nodes that pick one child to run.

use crate::lower::{CaseList, Exits, Lowering};
use crate::{AssignOperator, Label, NodeId, ScriptId, SlotLifetime};

impl Lowering<'_> {
    pub(super) fn if_then_else(&mut self, node: NodeId, exits: Exits) -> Label {
        let (condition, then, otherwise) = self.condition_and_branches(node);
        let finishing = self.resetting_children(node, exits);
        // With no second branch it fails without a reset, so a failed action stays failed.
        let failure = otherwise.map_or(exits.failure, |branch| self.tick(branch, finishing));
        let success = self.tick(then, finishing);
        self.tick(
            condition,
            finishing.with_success(success).with_failure(failure),
        )
    }

    pub(super) fn while_do_else(&mut self, node: NodeId, exits: Exits) -> Label {
        let (condition, then, otherwise) = self.condition_and_branches(node);
        let finishing = self.halting_children(node, exits);
        let failure = otherwise.map_or(finishing.failure, |branch| {
            let start = self.tick(branch, finishing);
            self.reset(then, start)
        });
        let start = self.tick(then, finishing);
        let success = otherwise.map_or(start, |branch| self.reset(branch, start));
        self.tick(
            condition,
            finishing.with_success(success).with_failure(failure),
        )
    }

    pub(super) fn switch(&mut self, node: NodeId, select: ScriptId, exits: Exits) -> Label {
        let finishing = self
            .halting_children(node, exits)
            .with_skipped(exits.untouched);
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            let start = self.tick(child, finishing);
            let switching = self.call(self[node].layout.switching, start);
            self[child].layout.case = self.if_running(child, start, switching);
        }

        let mut cases = CaseList::default();
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            self.add_case(&mut cases, self[child].layout.case);
        }
        let count = self[node].children;
        let default = self[self.last_child(node)].layout.case;
        let (value, position) = (
            self.wide_slot(SlotLifetime::Tick),
            self.slot(count.into(), SlotLifetime::Tick),
        );
        let pick = self.dispatch(position, 0, cases, default);
        let pick = self.assign(position, AssignOperator::Set, value.into(), pick);
        let pick = self.at_least(value, count, default, pick);
        let pick = self.at_least(value, 0, pick, default);
        self.read(select, value, pick, finishing.failure)
    }

    pub fn halt_running_child(&mut self, node: NodeId, next: Label) -> Label {
        self.each_child(node, next, |this, _, child, next| {
            if !this[child].facts.can_run() {
                return next;
            }
            let halt = this.halt(child, next);
            this.if_running(child, halt, next)
        })
    }

    pub(super) fn condition_and_branches(&self, node: NodeId) -> (NodeId, NodeId, Option<NodeId>) {
        let mut found = [node; 3];
        let mut children = self.children(node);
        while let Some((position, child)) = self.next(&mut children) {
            found[usize::from(position)] = child;
        }
        (
            found[0],
            found[1],
            (self[node].children == 3).then_some(found[2]),
        )
    }
}
