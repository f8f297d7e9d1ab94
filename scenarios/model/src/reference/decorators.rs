//! The nodes that have one child.

use ticktree::Status::{Failure, Idle, Running, Skipped, Success};
use ticktree::table::Bindings;
use ticktree::{Millis, NodeId, Number, ScriptId, Status};

use super::state::{NoValue, NodeTimer};
use super::walk::{ModelWalk, is_finished};

impl<C, B: Bindings<C>> ModelWalk<'_, C, B> {
    fn child(&self, id: NodeId) -> NodeId {
        self.children(id)[0]
    }

    fn child_is_running(&mut self, id: NodeId) -> bool {
        self.memory(self.child(id)).answered_running
    }

    /// Ticks the child, and resets it if it finished.
    fn tick_child(&mut self, id: NodeId) -> Status {
        let status = self.tick(self.child(id));
        if is_finished(status) {
            self.reset_children(id);
        }
        status
    }

    /// The decorators that only turn one answer into another.
    pub fn map(&mut self, id: NodeId, [on_success, on_failure, on_skip]: [Status; 3]) -> Status {
        self.enter(id);
        match self.tick_child(id) {
            Success => on_success,
            Failure => on_failure,
            Skipped => on_skip,
            status => status,
        }
    }

    /// `Repeat`, which counts successes, and `RetryUntilSuccessful`, which counts failures.
    pub fn rounds(
        &mut self,
        id: NodeId,
        counted: Status,
        count: Number,
    ) -> Result<Status, NoValue> {
        let mut limit = self.number(count)?;
        self.enter(id);
        let mut child_was_idle = false;
        while limit == -1 || self.memory(id).rounds < limit {
            if child_was_idle {
                return Ok(self.yield_now());
            }
            child_was_idle = self.memory(self.child(id)).state == Idle;
            match self.tick_child(id) {
                Running => return Ok(Running),
                Skipped => {
                    self.reset_children(id);
                    return Ok(Skipped);
                }
                status if status != counted => return Ok(self.finish(id, status)),
                _ => self.memory(id).rounds += 1,
            }
            if counted == Failure {
                limit = self.number(count)?;
            }
        }
        Ok(self.finish(id, counted))
    }

    pub fn repeat_per_tick(&mut self, id: NodeId, count: u32) -> Status {
        self.enter(id);
        match self.tick_child(id) {
            Success => {
                self.memory(id).rounds += 1;
                if self.memory(id).rounds == i64::from(count) {
                    self.finish(id, Success)
                } else {
                    Running
                }
            }
            Failure => self.finish(id, Failure),
            Skipped => {
                self.reset_children(id);
                Skipped
            }
            status => status,
        }
    }

    pub fn run_once(&mut self, id: NodeId, then_skip: bool) -> Status {
        if let Some(kept) = self.memory(id).kept {
            return if then_skip { Skipped } else { kept };
        }
        self.enter(id);
        let status = self.tick_child(id);
        self.memory(id).kept = is_finished(status).then_some(status);
        status
    }

    pub fn timeout(&mut self, id: NodeId, msec: Number) -> Result<Status, NoValue> {
        if self.memory(id).timer == NodeTimer::Off {
            self.memory(id).timer = match self.time(msec)? {
                Millis(0) => NodeTimer::Over,
                time => NodeTimer::Until(self.now + time),
            };
        }
        self.enter(id);
        let left = self.time_left(id);
        if left.is_none() && self.memory(id).timer != NodeTimer::Over {
            if self.child_is_running(id) {
                return Ok(self.finish(id, Failure));
            }
            self.memory(id).timer = NodeTimer::Over;
        }
        let status = self.tick_child(id);
        if is_finished(status) {
            self.end_run(id);
        } else if let (Running, Some(time)) = (status, left) {
            self.state.wake_after(time);
        }
        Ok(status)
    }

    pub fn delay(&mut self, id: NodeId, msec: Number) -> Result<Status, NoValue> {
        if self.memory(id).timer == NodeTimer::Off {
            let time = self.time(msec)?;
            self.memory(id).timer = NodeTimer::Until(self.now + time);
            self.state.wake_after(time);
            return Ok(Running);
        }
        if let Some(time) = self.time_left(id) {
            self.state.wake_after(time);
            return Ok(Running);
        }
        self.memory(id).timer = NodeTimer::Over;
        let status = self.tick_child(id);
        if is_finished(status) {
            self.end_run(id);
        }
        Ok(status)
    }

    pub fn precondition(
        &mut self,
        id: NodeId,
        test: ScriptId,
        otherwise: Status,
    ) -> Result<Status, NoValue> {
        if !self.memory(id).admitted && !self.test(test)? {
            return Ok(otherwise);
        }
        let status = self.tick_child(id);
        self.memory(id).admitted = !is_finished(status);
        Ok(status)
    }

    pub fn when_updated(
        &mut self,
        id: NodeId,
        updated: ScriptId,
        otherwise: Status,
    ) -> Result<Status, NoValue> {
        let goes_on = self.child_is_running(id) || self.test(updated)?;
        Ok(if goes_on {
            self.tick_child(id)
        } else {
            otherwise
        })
    }

    pub fn queue_loop(
        &mut self,
        id: NodeId,
        start: ScriptId,
        pop: ScriptId,
        if_empty: Status,
    ) -> Result<Status, NoValue> {
        if self.memory(id).state != Running {
            self.value(start)?;
        }
        if !self.child_is_running(id) && !self.test(pop)? {
            return Ok(if_empty);
        }
        Ok(match self.tick_child(id) {
            Failure => Failure,
            _ => Running,
        })
    }
}
