//! One rule for each kind of node. Both forms of a tree come from these, so they cannot disagree.
//!
//! A rule is given the node's [`Exits`], makes the ops that *start* the node, and returns the label
//! of the first. The simplest make no op at all: `Inverter` ticks its child with two exits exchanged.
//!
//! Ops are made [last to first](mod@crate::lower), so read a rule from its last line up. This is
//! `RunOnce` without its skip:
//!
//! ```text
//! let success = self.set(result, SUCCESS, exits.success);      // 3. remember the answer
//! let failure = self.set(result, FAILURE, exits.failure);
//! let first_time = self.decorate(node, exits.with_success(success).with_failure(failure));
//!                                                              // 2. tick the child
//! self.if_set(result, afterwards, first_time)                  // 1. has it run before?
//! ```
//!
//! A node that [resumes](crate::entry::ResumeStyle::Resumes) needs no ops for going on, since its
//! region jumps straight to the running child. Where a rule has a twin with success and failure
//! exchanged, as `Sequence` has `Fallback`, it is written once and `view` exchanges them.

mod branches;
mod chains;
mod custom;
mod gates;
mod loops;
mod nav2;
mod parallel;
mod reactive_parallel;
mod timers;

use crate::lower::{Exits, Lowering};
use crate::{Label, Node, NodeId, Op};

/// Shows exits to a rule as they are, or inverted.
type ExitView = fn(Exits) -> Exits;

const AS_IS: ExitView = |exits| exits;
const INVERTED: ExitView = Exits::inverted;

impl Lowering<'_> {
    pub fn rule(&mut self, node: NodeId, exits: Exits) -> Label {
        let Some(inputs) = self[node]
            .hooks
            .inputs
            .filter(|_| self[node].node.takes_ports())
        else {
            return self.rule_of_kind(node, exits);
        };
        let failed = self.at(self.points(node).1, exits.failure);
        let halted = match self[node].node {
            Node::Action(leaf) if !self[node].facts.is_head => {
                self.emit(Op::Halt { leaf, next: failed })
            }
            Node::Condition(_) => failed,
            _ => self.halt(node, failed),
        };
        let fault = self.if_running(node, halted, failed);
        let call = self.rule_of_kind(node, exits);
        self.test(inputs, call, call, fault)
    }

    fn rule_of_kind(&mut self, node: NodeId, exits: Exits) -> Label {
        let (success, failure, running) = (exits.success, exits.failure, exits.running);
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
            Node::ForceSuccess => self.decorate(node, exits.with_failure(success)),
            Node::ForceFailure => self.decorate(node, exits.with_success(failure)),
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

            Node::PipelineSequence => self.pipeline_sequence(node, exits),
            Node::RecoveryNode { number_of_retries } => {
                self.recovery(node, number_of_retries, exits)
            }
            Node::RoundRobin { wrap_around } => self.round_robin(node, wrap_around, exits),
            Node::RateController { period_msec } => self.rate_controller(node, period_msec, exits),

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
        let (success, failure) = (first(self, exits.success), first(self, exits.failure));
        let finished = exits.with_success(success).with_failure(failure);
        finished.with_skipped(skipped)
    }

    /// Exits that reset the children of a node that finishes with none running.
    fn resetting_children(&mut self, node: NodeId, exits: Exits) -> Exits {
        self.before_finishing(node, exits, |this, next| this.reset_children(node, next))
    }

    /// Exits for an opaque node that resets its children when it finishes.
    fn halting_children(&mut self, node: NodeId, exits: Exits) -> Exits {
        let running = self.wait(node, exits);
        self.before_finishing(node, exits.with_running(running), |this, next| {
            this.stop(node, next)
        })
    }
}
