//! A control node that the user wrote: it ticks its children through routines.

use crate::lower::{CaseList, Exits, Lowering};
use crate::stored::{FAILURE, SUCCESS};
use crate::{ControlId, Label, NodeId, Op, SlotLifetime, Status};

impl Lowering<'_> {
    pub(super) fn custom(&mut self, node: NodeId, control: ControlId, exits: Exits) -> Label {
        let exits = self.halting_children(node, exits.with_skipped(exits.untouched));
        let status = self.slot(Status::Running as u32, SlotLifetime::Tick);
        let mut next = exits.failure;
        for (answer, exit) in [
            (Status::Skipped, exits.skipped),
            (Status::Success, exits.success),
            (Status::Running, exits.running),
        ] {
            next = self.between(status, (answer as u16, answer as u16), exit, next);
        }

        let mut cases = CaseList::default();
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            self.add_case(&mut cases, self[child].layout.case);
            self.add_case(&mut cases, self[child].layout.routine);
        }
        let children = self[node].children;
        let tick = self.emit(Op::Control {
            control,
            children,
            cases: cases.first,
            into: status,
            next,
        });

        let (started, mut idle) = (self.set(status, 0, tick), self.set(status, 1, tick));
        if let Some(cursor) = self
            .cursor(node)
            .filter(|_| self[node].facts.keeps_result_until_reset)
        {
            idle = self.between(cursor, (SUCCESS, FAILURE), started, idle);
        }
        self.if_running(node, started, idle)
    }
}
