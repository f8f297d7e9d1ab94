//! What surrounds every rule: its region's cursor, and its pre- and post-conditions.

use super::Lowering;
use super::layout::Stop;
use crate::facts::Style;
use crate::op::PointUse;
use crate::stored::{FAILURE, LINGERING, SKIPPED, SUCCESS};
use crate::{Change, Label, Node, NodeId, Op, Point, Status, Value};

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
    /// Every answer leads to one place.
    pub fn all(next: Label) -> Self {
        Self {
            success: next,
            failure: next,
            running: next,
            skipped: next,
            untouched: next,
        }
    }

    /// The same exits with success and failure exchanged.
    pub fn inverted(self) -> Self {
        Self {
            success: self.failure,
            failure: self.success,
            ..self
        }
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
    pub(super) fn tick_routine(&mut self, node: NodeId) -> Label {
        let [success, failure, running, skipped] = [
            Status::Success,
            Status::Failure,
            Status::Running,
            Status::Skipped,
        ]
        .map(|status| self.emit(Op::Return { status }));
        self.tick_head(
            node,
            Exits {
                success,
                failure,
                running,
                skipped,
                untouched: skipped,
            },
        )
    }

    /// Ticks a child.
    pub fn tick(&mut self, node: NodeId, exits: Exits) -> Label {
        let facts = self[node].facts;
        let point = self.outer_points(node).1;
        let sets_point_itself = !facts.is_head
            && match self[node].node.style() {
                Style::Either => {
                    self[node].children > 0
                        || matches!(self[node].node, Node::Action(_) | Node::Condition(_))
                }
                Style::Restarts => true,
                Style::Resumes | Style::Opaque => false,
            };
        let mut exits = exits;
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
    pub fn pause_point(&self, child: NodeId) -> Point {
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
            Point::MAX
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
            Stop::In(node) => this[node].layout.resume,
            Stop::Before(child) => this[child].layout.after_pause,
        })
    }

    fn tick_head(&mut self, node: NodeId, outer: Exits) -> Label {
        let facts = self[node].facts;
        let (exits, idle_skip) = self.storing_exits(node, outer);
        let mut start = self.rule(node, exits);
        if facts.style == Style::Resumes && !self[node].node.reads_before_resuming() {
            start = self.resume_or(node, start);
        }
        let cursor = self[node].layout.cursor.filter(|_| facts.sticks);
        if let (Some(cursor), Node::Action(_) | Node::Sleep { .. }) = (cursor, self[node].node) {
            start = self.between(cursor, (FAILURE, FAILURE), exits.failure, start);
            start = self.between(cursor, (SUCCESS, SUCCESS), exits.success, start);
        }
        self.preconditions(
            node,
            start,
            Exits {
                untouched: idle_skip,
                ..exits
            },
        )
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
        let mut exits = Exits {
            success,
            failure,
            ..Exits::all(idle_skip)
        };
        if facts.lingers {
            exits.skipped = self.set(cursor, LINGERING, outer.skipped);
            exits.untouched = self.if_started(node, exits.skipped, idle_skip);
        }
        if let Some(cursor) = cursor.filter(|_| facts.can_run()) {
            let point = match facts.points {
                1 => self.points(node).0.into(),
                _ => Value::Point,
            };
            exits.running = self.assign(cursor, Change::Set, point, outer.running);
            if facts.style == Style::Restarts && facts.points > 1 {
                exits.running = self.halt_passed_over(node, exits.running);
            }
        }
        (exits, idle_skip)
    }

    fn preconditions(&mut self, node: NodeId, body: Label, exits: Exits) -> Label {
        let (facts, hooks) = (self[node].facts, self[node].hooks);
        if !hooks.has_preconditions() {
            return body;
        }
        let (fault, skip) = (exits.failure, exits.untouched);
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
        if facts.sticks {
            idle = self.between(cursor, (SUCCESS, FAILURE), body, idle);
        }
        let started = hooks.run_while.map_or(body, |script| {
            let (ended, faulted) = (self.halt(node, skip), self.halt(node, fault));
            self.test(script, body, ended, faulted)
        });
        self.if_started(node, started, idle)
    }
}
