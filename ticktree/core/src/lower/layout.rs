//! Gives each node its cursor and its points, and tests what they hold.

use super::{Cases, Lowering};
use crate::facts::{Role, Style};
use crate::stored::{FIRST_POINT, LINGERING};
use crate::{Hooks, Label, LeafId, Lifetime, Mark, Node, NodeId, Point, Slot};

/// Where a node's state and ops are.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Layout {
    /// The head of the region that holds the node's own points: the node itself, if it is one.
    pub head: NodeId,
    /// The first of those points.
    pub low: Point,
    /// The first point that the node takes in its parent's region. A pause comes just before.
    pub outer_low: Point,
    /// A head's cursor, if it has anything to keep.
    pub cursor: Option<Slot>,
    /// The first of the counters of a `Parallel` or `ParallelAll`, which its children's cursors follow.
    pub counters: Option<Slot>,
    /// Where the tick goes on if the node is a point.
    pub resume: Label,
    /// Where the tick goes on from the pause before the node.
    pub after_pause: Label,
    /// What the node's parent, or its region's head, has put by for a case list.
    pub case: Label,
    /// The routine that halts all below a head or an opaque node.
    pub stop: Label,
    /// The routine that halts such a node itself.
    pub halt: Label,
    /// The routine that ticks a [`Role::Routine`] child.
    pub routine: Label,
}

impl Layout {
    pub const UNSET: Self = Self {
        head: NodeId(0),
        low: FIRST_POINT,
        outer_low: FIRST_POINT,
        cursor: None,
        counters: None,
        resume: Label::UNSET,
        after_pause: Label::UNSET,
        case: Label::UNSET,
        stop: Label::UNSET,
        halt: Label::UNSET,
        routine: Label::UNSET,
    };
}

/// What a point of a region stands for.
#[derive(Clone, Copy)]
pub(super) enum Stop {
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
            || matches!(facts.role, Role::Remembered | Role::Routine)
            || node == self.root;
        let max = u32::from(LINGERING + facts.points);
        let cursor = keeps_state.then(|| self.slot(max, Lifetime::Tree));
        self[node].layout = Layout {
            head: node,
            cursor,
            ..Layout::UNSET
        };
    }

    /// Lays out all below a node that has its own place, and makes their routines and its own.
    pub(super) fn lay_out(&mut self, node: NodeId) {
        self.place_children(node);
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            self.lay_out(child);
            if self[child].facts.role == Role::Routine {
                self[child].layout.routine = self.tick_routine(child);
            }
        }
        self.make_halt_routines(node);
    }

    fn place_children(&mut self, node: NodeId) {
        self[node].layout.counters = self.parallel_counters(node);
        let head = self[node].layout.head;
        let mut end = self.points(node).1 + 1;
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            let facts = self[child].facts;
            if self[node].facts.style != Style::Opaque {
                end -= facts.outer_points();
            }
            if !facts.is_head {
                self[child].layout = Layout {
                    head,
                    low: end,
                    ..Layout::UNSET
                };
            } else {
                self.give_cursor(child);
            }
            self[child].layout.outer_low = end;
            end -= u16::from(facts.role == Role::AfterPause);
        }
    }

    /// The leaf of a node that is an action and nothing more.
    pub fn bare_action(&self, node: NodeId) -> Option<LeafId> {
        match self[node].node {
            Node::Action(leaf) if self[node].hooks == Hooks::NONE => Some(leaf),
            _ => None,
        }
    }

    /// The cursor of the region that holds a node's own points.
    pub fn cursor(&self, node: NodeId) -> Option<Slot> {
        self[self[node].layout.head].layout.cursor
    }

    /// The first and last of a node's own points. If it has none, the last is the one before it.
    pub fn points(&self, node: NodeId) -> (Point, Point) {
        let low = self[node].layout.low;
        (low, low + self[node].facts.points - 1)
    }

    /// The same in its parent's region.
    pub fn outer_points(&self, node: NodeId) -> (Point, Point) {
        let low = self[node].layout.outer_low;
        (low, low + self[node].facts.outer_points() - 1)
    }

    pub(super) fn mark(&self, node: NodeId) -> Mark {
        let (low, high) = self.points(node);
        match self.cursor(node) {
            Some(Slot { cell, .. }) if low <= high => Mark { cell, low, high },
            _ => Mark::NEVER,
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

    /// Tests whether a node is running or lingers.
    pub fn if_started(&mut self, node: NodeId, yes: Label, no: Label) -> Label {
        match self[node].layout.cursor {
            Some(cursor) if self[node].facts.lingers => self.at_least(cursor, LINGERING, yes, no),
            _ => self.if_running(node, yes, no),
        }
    }

    /// Tests whether a node that is not running lingers.
    pub fn if_lingering(&mut self, node: NodeId, yes: Label, no: Label) -> Label {
        if self[node].facts.lingers {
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
    pub(super) fn each_point(&mut self, node: NodeId, visit: &mut dyn FnMut(&mut Self, Stop)) {
        if self[node].children == 0 || self[node].facts.style == Style::Opaque {
            return self.visit_if_running(node, visit);
        }
        let mut children = self.children(node);
        while let Some((_, child)) = self.next(&mut children) {
            match self[child].facts.is_head {
                true => self.visit_if_running(child, visit),
                false => self.each_point(child, visit),
            }
            if self[child].facts.role == Role::AfterPause {
                visit(self, Stop::Before(child));
            }
        }
    }

    fn visit_if_running(&mut self, node: NodeId, visit: &mut dyn FnMut(&mut Self, Stop)) {
        if self[node].facts.can_run() {
            visit(self, Stop::In(node));
        }
    }

    /// Goes to the label that `target` gives for the point in a head's cursor.
    pub(super) fn dispatch_on_point(
        &mut self,
        head: NodeId,
        otherwise: Label,
        target: impl Fn(&Self, Stop) -> Label,
    ) -> Label {
        let mut only = otherwise;
        self.each_point(head, &mut |this, stop| only = target(this, stop));
        let (Some(cursor), 2..) = (self.cursor(head), self[head].facts.points) else {
            return self.if_running(head, only, otherwise);
        };
        let mut cases = Cases::default();
        self.each_point(head, &mut |this, stop| {
            this.add_case(&mut cases, target(this, stop))
        });
        self.dispatch(cursor, FIRST_POINT, cases, otherwise)
    }
}
