//! What every node does alike: hooks, stored states, resets and halts.

use ticktree::Status::{Failure, Idle, Running, Skipped, Success};
use ticktree::table::Bindings;
use ticktree::{Instant, Millis, Node, NodeId, Number, ScriptId, Status};

use super::state::{ModelState, NoValue, NodeMemory, NodeTimer, Visit};
use crate::ModelTree;

/// One tick or halt of a whole tree.
pub(super) struct ModelWalk<'w, C, B> {
    pub tree: &'w ModelTree,
    pub bindings: &'w mut B,
    pub state: &'w mut ModelState,
    pub context: &'w mut C,
    pub now: Instant,
}

impl<'w, C, B: Bindings<C>> ModelWalk<'w, C, B> {
    pub fn tick(&mut self, id: NodeId) -> Status {
        let visit = self.state.visits.len();
        if visit >= self.state.most_visits {
            // No loop goes on past a running child.
            return Running;
        }
        self.state.visits.push(Visit {
            node: id,
            status: Idle,
        });
        let before = *self.memory(id);
        let status = match self.pre_conditions(id) {
            Ok(Some(status)) => status,
            Ok(None) => self.rule(id).unwrap_or_else(|NoValue| self.fail(id)),
            Err(NoValue) => Failure,
        };
        let hooks = self.tree[id].hooks;
        match status {
            Success => self.run_all([hooks.on_success, hooks.post]),
            Failure => self.run_all([hooks.on_failure, hooks.post]),
            _ => {}
        }
        let is_action = matches!(self.tree[id].node, Node::Action(_));
        let had_run = before.state == Running || is_finished(before.state) && before.had_run;
        let memory = self.memory(id);
        memory.had_run = is_action && is_finished(status) && had_run;
        memory.answered_running = status == Running;
        if status != Skipped {
            memory.state = status;
        }
        self.state.visits[visit].status = status;
        status
    }

    /// The answer that replaces the tick, if any.
    fn pre_conditions(&mut self, id: NodeId) -> Result<Option<Status>, NoValue> {
        let hooks = self.tree[id].hooks;
        let state = self.memory(id).state;
        if state == Idle {
            for (hook, status) in [
                (hooks.failure_if, Failure),
                (hooks.success_if, Success),
                (hooks.skip_if, Skipped),
            ] {
                if let Some(script) = hook
                    && self.test(script)?
                {
                    return Ok(Some(status));
                }
            }
        }
        if let (Idle | Running, Some(script)) = (state, hooks.run_while) {
            let goes_on = self.test(script);
            if !matches!(goes_on, Ok(true)) {
                self.reset(id);
                return goes_on.map(|_| Some(Skipped));
            }
        }
        Ok(None)
    }

    /// Ends a node whose own script faulted.
    fn fail(&mut self, id: NodeId) -> Status {
        match self.tree[id].node {
            // These run a script only while their child is not running.
            Node::Precondition { .. } | Node::WhenUpdated { .. } | Node::Loop { .. } => Failure,
            _ => self.finish(id, Failure),
        }
    }

    fn rule(&mut self, id: NodeId) -> Result<Status, NoValue> {
        Ok(match self.tree[id].node {
            Node::Action(leaf) => self.action(id, leaf),
            Node::Condition(_) | Node::Custom(_) if self.lacks_inputs(id) => Failure,
            Node::Condition(leaf) => verdict(self.bindings.condition(leaf, self.context)),
            Node::AlwaysSuccess => Success,
            Node::AlwaysFailure => Failure,
            Node::Sleep { msec } => self.sleep(id, msec)?,
            Node::Script(script) => self.value(script).map(|_| Success)?,
            Node::ScriptCondition(script) => verdict(self.test(script)?),

            Node::Sequence => self.chain(id, Success, false),
            Node::Fallback => self.chain(id, Failure, false),
            Node::AsyncSequence => self.chain(id, Success, true),
            Node::AsyncFallback => self.chain(id, Failure, true),
            Node::SequenceWithMemory => self.sequence_with_memory(id),
            Node::ReactiveSequence => self.reactive_chain(id, Success),
            Node::ReactiveFallback => self.reactive_chain(id, Failure),
            Node::ReactiveParallel { threshold } => self.reactive_parallel(id, threshold.into()),
            Node::Parallel {
                success_count,
                failure_count,
            } => self.parallel(id, success_count, failure_count)?,
            Node::ParallelAll { max_failures } => self.parallel_all(id, max_failures)?,
            Node::IfThenElse => self.if_then_else(id),
            Node::WhileDoElse => self.while_do_else(id),
            Node::TryCatch { .. } => self.try_catch(id),
            Node::Switch { select } => self.switch(id, select)?,

            Node::Inverter => self.map(id, [Failure, Success, Skipped]),
            Node::ForceSuccess => self.map(id, [Success, Success, Skipped]),
            Node::ForceFailure => self.map(id, [Failure, Failure, Skipped]),
            Node::SubTree => self.map(id, [Success, Failure, Skipped]),
            Node::KeepRunningUntilFailure => self.map(id, [Running, Failure, Running]),
            Node::Repeat { num_cycles } => self.rounds(id, Success, num_cycles)?,
            Node::RetryUntilSuccessful { num_attempts } => {
                self.rounds(id, Failure, num_attempts)?
            }
            Node::RepeatPerTick { count } => self.repeat_per_tick(id, count),
            Node::RunOnce { then_skip } => self.run_once(id, then_skip),
            Node::Timeout { msec } => self.timeout(id, msec)?,
            Node::Delay { delay_msec } => self.delay(id, delay_msec)?,
            Node::Precondition { test, otherwise } => self.precondition(id, test, otherwise)?,
            Node::WhenUpdated { updated, otherwise } => {
                self.when_updated(id, updated, otherwise)?
            }
            Node::Loop {
                start,
                pop,
                if_empty,
            } => self.queue_loop(id, start, pop, if_empty)?,

            Node::PipelineSequence => self.pipeline_sequence(id),
            Node::RecoveryNode { number_of_retries } => self.recovery(id, number_of_retries.into()),
            Node::RoundRobin { wrap_around } => self.round_robin(id, wrap_around),
            Node::RateController { period_msec } => self.rate_controller(id, period_msec),

            Node::Custom(control) => self.custom(id, control),
        })
    }

    /// Halts a node if its state is `Running`, then makes it idle.
    pub fn reset(&mut self, id: NodeId) {
        if self.memory(id).state == Running {
            self.halt(id);
        }
        self.memory(id).state = Idle;
        self.memory(id).had_run = false;
    }

    pub fn reset_children(&mut self, id: NodeId) {
        for &child in self.children(id) {
            self.reset(child);
        }
    }

    pub fn halt(&mut self, id: NodeId) {
        let was_running = self.memory(id).state == Running;
        match self.tree[id].node {
            Node::Action(leaf) if was_running => self.bindings.halt(leaf, self.context),
            Node::TryCatch {
                catch_on_halt: true,
            } if was_running => self.catch_on_halt(id),
            _ => {}
        }
        self.end_run(id);
        self.memory(id).state = Idle;
        self.memory(id).answered_running = false;
        if let Node::Custom(control) = self.tree[id].node
            && was_running
        {
            self.halt_custom(control);
        }
        self.run_all([self.tree[id].hooks.on_halted]);
    }

    /// Resets the children, and clears the position, the counters and the timer.
    pub fn end_run(&mut self, id: NodeId) {
        self.reset_children(id);
        for &child in self.children(id) {
            self.memory(child).tallied = None;
        }
        let keeps_position = self.tree[id].node == Node::SequenceWithMemory;
        let keeps_timer = matches!(self.tree[id].node, Node::RateController { .. });
        let memory = self.memory(id);
        if !keeps_position {
            memory.position = 0;
        }
        memory.skips = 0;
        memory.rounds = 0;
        if !keeps_timer {
            memory.timer = NodeTimer::Off;
        }
    }

    pub fn finish(&mut self, id: NodeId, status: Status) -> Status {
        self.end_run(id);
        status
    }

    /// Stores `Running`, which stays if the node goes on to answer `Skipped`.
    pub fn enter(&mut self, id: NodeId) {
        self.memory(id).state = Running;
    }

    pub fn memory(&mut self, id: NodeId) -> &mut NodeMemory {
        &mut self.state.memory[usize::from(id.0)]
    }

    pub fn children(&self, id: NodeId) -> &'w [NodeId] {
        &self.tree[id].children
    }

    pub fn yield_now(&mut self) -> Status {
        self.state.wake_after(Millis(0));
        Running
    }

    pub fn value(&mut self, script: ScriptId) -> Result<i32, NoValue> {
        self.bindings.script(script, self.context).ok_or(NoValue)
    }

    pub fn test(&mut self, script: ScriptId) -> Result<bool, NoValue> {
        Ok(self.value(script)? != 0)
    }

    pub fn number(&mut self, number: Number) -> Result<i64, NoValue> {
        match number {
            Number::Fixed(value) => Ok(value.into()),
            Number::Script(script) => self.value(script).map(i64::from),
        }
    }

    /// A negative time counts as none.
    pub fn time(&mut self, msec: Number) -> Result<Millis, NoValue> {
        Ok(Millis(self.number(msec)?.max(0) as u32))
    }

    /// Runs post-conditions, whose faults change nothing.
    fn run_all<const N: usize>(&mut self, scripts: [Option<ScriptId>; N]) {
        for script in scripts.into_iter().flatten() {
            self.bindings.script(script, self.context);
        }
    }
}

pub(super) fn verdict(succeeded: bool) -> Status {
    if succeeded { Success } else { Failure }
}

pub(super) fn is_finished(status: Status) -> bool {
    matches!(status, Success | Failure)
}
