//! Decorators that decide whether their child runs at all.

use crate::lower::{Exits, Lowering};
use crate::stored::{FAILURE, SUCCESS};
use crate::{Label, NodeId, ScriptId, SlotLifetime, Status};

impl Lowering<'_> {
    pub(super) fn run_once(&mut self, node: NodeId, then_skip: bool, exits: Exits) -> Label {
        let result = self.slot(FAILURE.into(), SlotLifetime::Tree);
        let success = self.set(result, SUCCESS, exits.success);
        let failure = self.set(result, FAILURE, exits.failure);
        let first_time = self.decorate(node, exits.with_success(success).with_failure(failure));
        let afterwards = match then_skip {
            true => exits.untouched,
            false => self.at_least(result, FAILURE, exits.failure, exits.success),
        };
        self.if_set(result, afterwards, first_time)
    }

    pub(super) fn precondition(
        &mut self,
        node: NodeId,
        test: ScriptId,
        otherwise: Status,
        exits: Exits,
    ) -> Label {
        // Neither a skip nor a halt closes it again.
        let open = self.slot(1, SlotLifetime::Tree);
        let success = self.set(open, 0, exits.success);
        let failure = self.set(open, 0, exits.failure);
        let child = self.decorate(
            node,
            exits
                .with_success(success)
                .with_failure(failure)
                .with_skipped(exits.untouched),
        );
        let opening = self.set(open, 1, child);
        let tested = self.gate(node, test, opening, otherwise, exits);
        self.if_set(open, child, tested)
    }

    pub(super) fn when_updated(
        &mut self,
        node: NodeId,
        updated: ScriptId,
        otherwise: Status,
        exits: Exits,
    ) -> Label {
        let child = self.decorate(node, exits.with_skipped(exits.untouched));
        self.gate(node, updated, child, otherwise, exits)
    }

    /// Goes on if a script is true, and else gives an answer. After Running it tests again.
    pub(super) fn gate(
        &mut self,
        node: NodeId,
        script: ScriptId,
        open: Label,
        otherwise: Status,
        exits: Exits,
    ) -> Label {
        let child = self.last_child(node);
        let closed = match otherwise {
            Status::Running => self.pause_before(child, exits),
            answer => exits.of(answer),
        };
        self[child].layout.after_pause = self.test(script, open, closed, exits.failure);
        self[child].layout.after_pause
    }
}
