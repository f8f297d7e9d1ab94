//! Gives each node its cursor and its points, and tests what they hold.

use super::{CaseList, Lowering};
use crate::entry::{ChildRole, GraphLayout, ResumeStyle};
use crate::stored::{FIRST_POINT, STARTED_THEN_SKIPPED};
use crate::{
    Hooks, Label, LeafId, Node, NodeId, ResumePoint, RoutineKind, RunningRange, SlotLifetime,
    StateSlot,
};

/// What a point of a region stands for.
#[derive(Clone, Copy)]
pub(super) enum PointKind {
    /// This action, opaque node or head is running.
    In(NodeId),
    /// The parent paused before this child.
    Before(NodeId),
}

impl Lowering<'_> {
    /// Makes a node the head of a region.
    pub(super) fn give_cursor(&mut self, node: NodeId) {
        let facts = self[node].facts;
        let keeps_state = facts.can_run()
            || facts.needs_reset()
            || matches!(facts.role, ChildRole::Remembered | ChildRole::Routine)
            || node == self.root;
        let max = u32::from(STARTED_THEN_SKIPPED + facts.points);
        let cursor = keeps_state.then(|| self.slot(max, SlotLifetime::Tree));
        self[node].layout = GraphLayout {
            head: node,
            cursor,
            ..GraphLayout::UNSET
        };
    }

    /// Lays out all below a node that has its own place, and makes their routines and its own.
    pub(super) fn lay_out(&mut self, node: NodeId) {
        self.lay_out_children(node);
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            self.lay_out(child);
            if let Node::Custom(_) = self[node].node {
                let (kind, reset) = (RoutineKind::Entered, |this: &mut Self, end| {
                    this.reset(child, end)
                });
                self[child].layout.routine = self.tick_routine(child, kind);
                self[child].layout.case = self.routine_with_no_answer(kind, reset);
            } else if self[child].facts.role == ChildRole::Routine {
                self[child].layout.routine = self.tick_routine(child, RoutineKind::Called);
            }
        }
        if let Node::Switch { .. } = self[node].node {
            self[node].layout.switching =
                self.routine(|this, end| this.halt_running_child(node, end));
        }
        self.make_halt_routines(node);
    }

    fn lay_out_children(&mut self, node: NodeId) {
        self[node].layout.counters = self.parallel_counters(node);
        self[node].layout.memory = self.memory_between_runs(node);
        let head = self[node].layout.head;
        let mut end = self.points(node).1 + 1;
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            let facts = self[child].facts;
            if self[node].facts.style != ResumeStyle::Opaque {
                end -= facts.outer_points();
            }
            if !facts.is_head {
                self[child].layout = GraphLayout {
                    head,
                    low: end,
                    ..GraphLayout::UNSET
                };
            } else {
                self.give_cursor(child);
            }
            self[child].layout.outer_low = end;
            end -= u16::from(facts.role == ChildRole::AfterPause);
        }
    }

    /// The leaf of a node that is an action with no script.
    pub fn bare_action(&self, node: NodeId) -> Option<LeafId> {
        match self[node].node {
            Node::Action(leaf) if self[node].hooks == Hooks::NONE => Some(leaf),
            _ => None,
        }
    }

    /// The cursor of the region that holds a node's own points.
    pub fn cursor(&self, node: NodeId) -> Option<StateSlot> {
        self[self[node].layout.head].layout.cursor
    }

    /// The first and last of a node's own points. If it has none, the last is the one before it.
    pub fn points(&self, node: NodeId) -> (ResumePoint, ResumePoint) {
        let low = self[node].layout.low;
        (low, low + self[node].facts.points - 1)
    }

    /// The same in its parent's region.
    pub fn outer_points(&self, node: NodeId) -> (ResumePoint, ResumePoint) {
        let low = self[node].layout.outer_low;
        (low, low + self[node].facts.outer_points() - 1)
    }

    pub(super) fn running_range(&self, node: NodeId) -> RunningRange {
        let (low, high) = self.points(node);
        match self.cursor(node) {
            Some(StateSlot { cell, .. }) if low <= high => RunningRange { cell, low, high },
            _ => RunningRange::NEVER,
        }
    }

    /// Tests whether a node last answered Running.
    pub fn if_running(&mut self, node: NodeId, yes: Label, no: Label) -> Label {
        match self.cursor(node) {
            Some(cursor) if self[node].facts.can_run() => match self[node].facts.is_head {
                true => self.at_least(cursor, FIRST_POINT, yes, no),
                false => self.between(cursor, self.points(node), yes, no),
            },
            _ => no,
        }
    }

    /// Tests whether a node is running, or was skipped and still counts as started.
    pub fn if_started(&mut self, node: NodeId, yes: Label, no: Label) -> Label {
        match self[node].layout.cursor {
            Some(cursor) if self[node].facts.stays_started_after_skip => {
                self.at_least(cursor, STARTED_THEN_SKIPPED, yes, no)
            }
            _ => self.if_running(node, yes, no),
        }
    }

    /// Tests whether a node that is not running was skipped and still counts as started.
    pub fn if_started_then_skipped(&mut self, node: NodeId, yes: Label, no: Label) -> Label {
        if self[node].facts.stays_started_after_skip {
            self.if_started(node, yes, no)
        } else {
            no
        }
    }

    /// Tests whether a child that has just finished was running when the tick began. Its parent's
    /// cursor still says so, because a cursor is written only when the tick leaves its region.
    pub fn if_resumed(&mut self, parent: NodeId, child: NodeId, yes: Label, no: Label) -> Label {
        match self.cursor(parent) {
            Some(cursor) => self.between(cursor, self.outer_points(child), yes, no),
            None => no,
        }
    }

    /// Visits the points of a head's region, from the last to the first.
    pub(super) fn each_point(&mut self, node: NodeId, visit: &mut dyn FnMut(&mut Self, PointKind)) {
        if self[node].children == 0 || self[node].facts.style == ResumeStyle::Opaque {
            return self.visit_if_running(node, visit);
        }
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            match self[child].facts.is_head {
                true => self.visit_if_running(child, visit),
                false => self.each_point(child, visit),
            }
            if self[child].facts.role == ChildRole::AfterPause {
                visit(self, PointKind::Before(child));
            }
        }
    }

    fn visit_if_running(&mut self, node: NodeId, visit: &mut dyn FnMut(&mut Self, PointKind)) {
        if self[node].facts.can_run() {
            visit(self, PointKind::In(node));
        }
    }

    /// Goes to the label that `target` gives for the point in a head's cursor.
    pub(super) fn dispatch_on_point(
        &mut self,
        head: NodeId,
        otherwise: Label,
        target: impl Fn(&Self, PointKind) -> Label,
    ) -> Label {
        let mut only = otherwise;
        self.each_point(head, &mut |this, stop| only = target(this, stop));
        let (Some(cursor), 2..) = (self.cursor(head), self[head].facts.points) else {
            return self.if_running(head, only, otherwise);
        };
        let mut cases = CaseList::default();
        self.each_point(head, &mut |this, stop| {
            this.add_case(&mut cases, target(this, stop))
        });
        self.dispatch(cursor, FIRST_POINT, cases, otherwise)
    }
}
