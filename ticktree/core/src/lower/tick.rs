//! What surrounds every rule: its region's cursor, and its pre- and post-conditions.
//!
//! A node inside a region is only its rule. A head is wrapped, in the order in which it runs:
//!
//! 1. Its pre-conditions, which may answer in its place.
//! 2. If it resumes, a jump on its cursor to the point where it stopped.
//! 3. Its rule.
//! 4. A store of the answer in its cursor, and then its post-conditions.
//!
//! A cursor is written only in the last step, so all through a tick it still says where the *last*
//! tick stopped, while the point register says where *this* one is. A reactive node compares the
//! two. If this tick ends at point 5 and the cursor holds 6, then the action at 6 was running and
//! has been passed over, so it is halted. That is why an interrupting action is called before the
//! interrupted one is halted.

use super::Lowering;
use super::layout::PointKind;
use crate::entry::ResumeStyle;
use crate::op::PointUse;
use crate::stored::{FAILURE, SKIPPED, STARTED_THEN_SKIPPED, SUCCESS};
use crate::{
    AssignOperator, Label, NO_WAKE, Node, NodeId, Op, ResumePoint, RoutineKind, SlotLifetime,
    SlotOperand, Status,
};

/// Where the tick goes after each answer of a node.
#[derive(Clone, Copy)]
pub(crate) struct Exits {
    pub success: Label,
    pub failure: Label,
    /// The point register must say where the node was left.
    pub running: Label,
    /// Skipped, by a node that counts as started.
    pub skipped: Label,
    /// Skipped, by a node that stays as it was.
    pub untouched: Label,
}

impl Exits {
    /// Exits that do not tell the two kinds of skip apart.
    pub fn new(success: Label, failure: Label, running: Label, skipped: Label) -> Self {
        Self {
            success,
            failure,
            running,
            skipped,
            untouched: skipped,
        }
    }

    /// Every answer leads to one place.
    pub fn all(next: Label) -> Self {
        Self::new(next, next, next, next)
    }

    pub fn with_success(self, success: Label) -> Self {
        Self { success, ..self }
    }

    pub fn with_failure(self, failure: Label) -> Self {
        Self { failure, ..self }
    }

    pub fn with_running(self, running: Label) -> Self {
        Self { running, ..self }
    }

    pub fn with_skipped(self, skipped: Label) -> Self {
        Self { skipped, ..self }
    }

    /// The same exits with success and failure exchanged.
    pub fn inverted(self) -> Self {
        self.with_success(self.failure).with_failure(self.success)
    }

    /// The exit for an answer that the node gives without ticking a child.
    pub fn of(self, status: Status) -> Label {
        match status {
            Status::Success => self.success,
            Status::Failure | Status::Idle => self.failure,
            Status::Running => self.running,
            Status::Skipped => self.untouched,
        }
    }
}

impl Lowering<'_> {
    /// A routine that ticks a head and returns its answer.
    pub(super) fn tick_routine(&mut self, node: NodeId, kind: RoutineKind) -> Label {
        use Status::{Failure, Running, Skipped, Success};
        self.sink.begin_routine(kind);
        let [success, failure, running, skipped] =
            [Success, Failure, Running, Skipped].map(|status| self.emit(Op::Return { status }));
        let start = self.tick_head(node, Exits::new(success, failure, running, skipped));
        let start = self.set(self.wake.filter(|_| node == self.root), NO_WAKE, start);
        self.end_routine(start)
    }

    /// Ticks a child.
    pub fn tick(&mut self, node: NodeId, mut exits: Exits) -> Label {
        let facts = self[node].facts;
        let point = self.outer_points(node).1;
        let sets_point_itself = !facts.is_head
            && match self[node].node.style() {
                ResumeStyle::Either => {
                    self[node].children > 0
                        || matches!(self[node].node, Node::Action(_) | Node::Condition(_))
                }
                ResumeStyle::Restarts => true,
                ResumeStyle::Resumes | ResumeStyle::Opaque => false,
            };

        if !sets_point_itself {
            exits.success = self.at(point, exits.success);
            exits.failure = self.at(point, exits.failure);
            if facts.can_skip {
                exits.skipped = self.at(point, exits.skipped);
            }
        }
        exits.untouched = exits.skipped;
        let start = if facts.is_head {
            if facts.can_run() {
                exits.running = self.at(point, exits.running);
            }
            self.tick_head(node, exits)
        } else {
            self.rule(node, exits)
        };
        self[node].layout.resume = start;
        start
    }

    /// Leaves an opaque node running.
    pub fn wait(&mut self, node: NodeId, exits: Exits) -> Label {
        self.at(self.points(node).0, exits.running)
    }

    /// The point of the pause before a child.
    pub fn pause_point(&self, child: NodeId) -> ResumePoint {
        self[child].layout.outer_low - 1
    }

    /// Leaves a node running just before a child. The rule must set the child's `after_pause`.
    pub fn pause_before(&mut self, child: NodeId, exits: Exits) -> Label {
        self.at(self.pause_point(child), exits.running)
    }

    /// Halts what was running after the point just ticked, as far as the end of `node`.
    pub fn halt_passed_over(&mut self, node: NodeId, next: Label) -> Label {
        let head = self[node].layout.head;
        // The check that follows covers the rest of an ancestor, and so this node too.
        let is_covered = next.point_use == PointUse::HaltsPassed;
        let Some(cursor) = self.cursor(node).filter(|_| !is_covered) else {
            return next;
        };
        let last = self.points(node).1;
        let high = if last == self.points(head).1 {
            ResumePoint::MAX
        } else {
            last
        };
        let yes = self.stop(head, next);
        self.emit(Op::Passed {
            cursor,
            high,
            yes,
            no: next,
        })
    }

    /// Goes on where a head's region stopped, or else to `start`.
    pub fn resume_or(&mut self, head: NodeId, start: Label) -> Label {
        self.dispatch_on_point(head, start, |this, stop| match stop {
            PointKind::In(node) => this[node].layout.resume,
            PointKind::Before(child) => this[child].layout.after_pause,
        })
    }

    fn tick_head(&mut self, node: NodeId, outer: Exits) -> Label {
        let facts = self[node].facts;
        let (exits, idle_skip) = self.storing_exits(node, outer);
        let mut start = self.rule(node, exits);
        if facts.style == ResumeStyle::Resumes && !self[node].node.reads_before_resuming() {
            start = self.resume_or(node, start);
        }
        let cursor = self[node]
            .layout
            .cursor
            .filter(|_| facts.keeps_result_until_reset);
        let (Some(cursor), Node::Action(_) | Node::Sleep { .. }) = (cursor, self[node].node) else {
            return self.preconditions(node, start, exits, idle_skip);
        };
        // A leaf that has finished repeats its answer, but an action only if it had been running.
        let is_sync = matches!(self[node].node, Node::Action(_)) && !self.stateful_actions;
        let had_run = is_sync.then(|| self.slot(1, SlotLifetime::Tree));
        let repeating = self.between(cursor, (FAILURE, FAILURE), exits.failure, start);
        let repeating = self.between(cursor, (SUCCESS, SUCCESS), exits.success, repeating);
        let start = self.if_set(had_run, repeating, start);
        let start = self.preconditions(node, start, exits, idle_skip);
        let (running, idle) = (self.set(had_run, 1, start), self.set(had_run, 0, start));
        let unfinished = self.if_running(node, running, idle);
        self.between(cursor, (SUCCESS, FAILURE), start, unfinished)
    }

    /// Exits that store a head's answer and run its post-conditions, and one that skips it and
    /// leaves it idle.
    fn storing_exits(&mut self, node: NodeId, outer: Exits) -> (Exits, Label) {
        let (facts, hooks) = (self[node].facts, self[node].hooks);
        let cursor = self[node].layout.cursor;

        let mut finish = |stored: u16, hook, next| {
            let next = self.run(hooks.post, next);
            let next = self.run(hook, next);
            self.set(cursor, stored, next)
        };
        let failure = finish(FAILURE, hooks.on_failure, outer.failure);
        let success = finish(SUCCESS, hooks.on_success, outer.success);

        let idle_skip = self.set(cursor.filter(|_| facts.can_skip), SKIPPED, outer.skipped);
        let mut exits = Exits::new(success, failure, idle_skip, idle_skip);
        if facts.stays_started_after_skip {
            exits.skipped = self.set(cursor, STARTED_THEN_SKIPPED, outer.skipped);
            exits.untouched = self.if_started(node, exits.skipped, idle_skip);
        }
        if let Some(cursor) = cursor.filter(|_| facts.keeps_result_until_reset && facts.can_skip) {
            exits.untouched =
                self.between(cursor, (SUCCESS, FAILURE), outer.skipped, exits.untouched);
        }
        if let Some(cursor) = cursor.filter(|_| facts.can_run()) {
            let point = match facts.points {
                1 => self.points(node).0.into(),
                _ => SlotOperand::Point,
            };
            exits.running = self.assign(cursor, AssignOperator::Set, point, outer.running);
            if facts.style == ResumeStyle::Restarts && facts.points > 1 {
                exits.running = self.halt_passed_over(node, exits.running);
            }
        }
        (exits, idle_skip)
    }

    /// Tests the pre-conditions of a head, and goes on to `body` unless one of them answers for it.
    fn preconditions(&mut self, node: NodeId, body: Label, exits: Exits, skip: Label) -> Label {
        let (facts, hooks) = (self[node].facts, self[node].hooks);
        if !hooks.has_preconditions() {
            return body;
        }
        let fault = exits.failure;
        let mut idle = hooks
            .run_while
            .map_or(body, |script| self.test(script, body, skip, fault));
        let tests = [
            (hooks.skip_if, skip),
            (hooks.success_if, exits.success),
            (hooks.failure_if, exits.failure),
        ];
        for (script, fired) in tests {
            idle = script.map_or(idle, |script| self.test(script, fired, idle, fault));
        }

        let Some(cursor) = self[node].layout.cursor else {
            return idle;
        };
        if facts.keeps_result_until_reset {
            idle = self.between(cursor, (SUCCESS, FAILURE), body, idle);
        }
        let started = hooks.run_while.map_or(body, |script| {
            let (ended, faulted) = (self.halt(node, skip), self.halt(node, fault));
            self.test(script, body, ended, faulted)
        });
        self.if_started(node, started, idle)
    }
}
