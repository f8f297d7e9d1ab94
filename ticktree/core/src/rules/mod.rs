//! One rule for each kind of node.
//!
//! A rule makes the ops that *start* a node, given where each answer leads, and reads from its last
//! step up to its first. A node that [resumes](crate::facts::Style::Resumes) needs no ops for going
//! on, since its region jumps straight to the running child. Where a rule has a twin with success
//! and failure exchanged, `view` exchanges them.

mod branches;
mod chains;
mod custom;
mod gates;
mod loops;
mod parallel;
mod reactive_parallel;
mod timers;

use crate::lower::{Exits, Lowering};
use crate::{Label, Node, NodeId, Op};

/// Shows exits to a rule as they are, or inverted.
type View = fn(Exits) -> Exits;

const AS_IS: View = |exits| exits;
const INVERTED: View = Exits::inverted;

impl Lowering<'_> {
    pub fn rule(&mut self, node: NodeId, exits: Exits) -> Label {
        let Exits {
            success,
            failure,
            running,
            ..
        } = exits;
        let point = self.points(node).1;
        match self[node].node {
            Node::Action(leaf) => self.emit(Op::Action {
                leaf,
                point,
                success,
                failure,
                running,
            }),
            Node::Condition(leaf) => self.emit(Op::Condition {
                leaf,
                point,
                yes: success,
                no: failure,
            }),
            Node::AlwaysSuccess => success,
            Node::AlwaysFailure => failure,
            Node::Script(script) => self.test(script, success, success, failure),
            Node::ScriptCondition(script) => self.test(script, success, failure, failure),
            Node::Sleep { msec } => self.sleep(node, msec, exits),

            Node::Sequence | Node::AsyncSequence => self.chain(node, AS_IS, exits),
            Node::Fallback | Node::AsyncFallback => self.chain(node, INVERTED, exits),
            Node::SequenceWithMemory => self.sequence_with_memory(node, exits),
            Node::TryCatch { .. } => self.try_catch(node, exits),
            Node::ReactiveSequence => self.reactive_chain(node, AS_IS, exits),
            Node::ReactiveFallback => self.reactive_chain(node, INVERTED, exits),
            Node::ReactiveParallel { threshold } => self.reactive_parallel(node, threshold, exits),
            Node::Parallel {
                success_count,
                failure_count,
            } => self.parallel(node, success_count, failure_count, exits),
            Node::ParallelAll { max_failures } => self.parallel_all(node, max_failures, exits),
            Node::IfThenElse => self.if_then_else(node, exits),
            Node::WhileDoElse => self.while_do_else(node, exits),
            Node::Switch { select } => self.switch(node, select, exits),

            Node::SubTree => self.decorate(node, exits),
            Node::Inverter => self.decorate(node, exits.inverted()),
            Node::ForceSuccess => self.decorate(
                node,
                Exits {
                    failure: success,
                    ..exits
                },
            ),
            Node::ForceFailure => self.decorate(
                node,
                Exits {
                    success: failure,
                    ..exits
                },
            ),
            Node::KeepRunningUntilFailure => self.keep_running(node, exits),
            Node::Repeat { num_cycles } => self.repeat(node, num_cycles, AS_IS, exits),
            Node::RetryUntilSuccessful { num_attempts } => {
                self.repeat(node, num_attempts, INVERTED, exits)
            }
            Node::RepeatPerTick { count } => self.repeat_per_tick(node, count, exits),
            Node::Loop {
                start,
                pop,
                if_empty,
            } => self.queue_loop(node, start, pop, if_empty, exits),
            Node::RunOnce { then_skip } => self.run_once(node, then_skip, exits),
            Node::Precondition { test, otherwise } => {
                self.precondition(node, test, otherwise, exits)
            }
            Node::WhenUpdated { updated, otherwise } => {
                self.when_updated(node, updated, otherwise, exits)
            }
            Node::Timeout { msec } => self.timeout(node, msec, exits),
            Node::Delay { delay_msec } => self.delay(node, delay_msec, exits),

            Node::Custom(control) => self.custom(node, control, exits),
        }
    }

    /// Ticks a decorator's child.
    fn decorate(&mut self, node: NodeId, exits: Exits) -> Label {
        self.tick(self.last_child(node), exits)
    }

    /// Exits that first do something if the node finishes, whether or not it was skipped.
    fn before_finishing(
        &mut self,
        node: NodeId,
        exits: Exits,
        mut first: impl FnMut(&mut Self, Label) -> Label,
    ) -> Exits {
        let skipped = match self[node].facts.can_skip {
            true => first(self, exits.skipped),
            false => exits.skipped,
        };
        Exits {
            success: first(self, exits.success),
            failure: first(self, exits.failure),
            skipped,
            ..exits
        }
    }

    /// Exits that reset the children of a node that finishes with none running.
    fn tidying(&mut self, node: NodeId, exits: Exits) -> Exits {
        self.before_finishing(node, exits, |this, next| this.tidy(node, next))
    }

    /// Exits for an opaque node that resets its children when it finishes.
    fn stopping(&mut self, node: NodeId, exits: Exits) -> Exits {
        let running = self.wait(node, exits);
        self.before_finishing(node, Exits { running, ..exits }, |this, next| {
            this.stop(node, next)
        })
    }
}
