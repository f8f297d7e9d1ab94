//! The control nodes of Nav2.

use ticktree::Status::{Failure, Idle, Running, Skipped, Success};
use ticktree::table::Bindings;
use ticktree::{Millis, NodeId, Status};

use super::state::NodeTimer;
use super::walk::{ModelWalk, is_finished};

impl<C, B: Bindings<C>> ModelWalk<'_, C, B> {
    pub fn pipeline_sequence(&mut self, id: NodeId) -> Status {
        let mut result = Skipped;
        for (position, &child) in self.children(id).iter().enumerate() {
            match self.tick(child) {
                Running if position >= self.memory(id).position => {
                    self.memory(id).position = position;
                    return Running;
                }
                Failure => return self.finish(id, Failure),
                Skipped => {}
                _ => result = Success,
            }
        }
        self.finish(id, result)
    }

    pub fn recovery(&mut self, id: NodeId, most_retries: i64) -> Status {
        loop {
            let position = self.memory(id).position;
            let child = self.children(id)[position];
            match (position, self.tick(child)) {
                (_, Running) => return Running,
                (0, Failure) if self.memory(id).rounds < most_retries => {}
                (0, status) => return self.finish_idle(id, status),
                (_, Success) => self.memory(id).rounds += 1,
                (_, Skipped) => {
                    self.reset(child);
                    self.memory(id).position = 0;
                    return Failure;
                }
                _ => return self.finish(id, Failure),
            }
            self.reset(child);
            self.memory(id).position = 1 - position;
        }
    }

    /// `rounds` counts the failures of this run.
    pub fn round_robin(&mut self, id: NodeId, wraps: bool) -> Status {
        let children = self.children(id);
        let mut skips = 0;
        while self.memory(id).rounds as usize + skips < children.len() {
            let position = self.memory(id).position;
            let status = self.tick(children[position]);
            let is_spent = position + 1 == children.len() && !wraps;
            let next = (position + 1) % children.len();
            match status {
                Running => return Running,
                Success if !is_spent => {
                    self.end_run(id);
                    self.memory(id).position = next;
                    return Success;
                }
                Skipped => skips += 1,
                _ => self.memory(id).rounds += 1,
            }
            if is_spent {
                break;
            }
            self.memory(id).position = next;
        }
        self.finish_idle(
            id,
            if skips == children.len() {
                Skipped
            } else {
                Failure
            },
        )
    }

    pub fn rate_controller(&mut self, id: NodeId, period_msec: i32) -> Status {
        let child = self.children(id)[0];
        let next_period = NodeTimer::Until(self.now + Millis(period_msec.max(1) as u32));
        let is_first = self.memory(id).state == Idle;
        self.enter(id);
        if is_first {
            self.memory(id).timer = next_period;
        } else if self.memory(child).state != Running
            && let Some(time) = self.time_left(id)
        {
            self.state.wake_after(time);
            return Running;
        }
        let status = self.tick(child);
        if status == Success {
            self.memory(id).timer = next_period;
        }
        if is_finished(status) {
            self.reset(child);
        }
        status
    }

    /// These nodes halt themselves as they end, so a skip does not leave them started.
    fn finish_idle(&mut self, id: NodeId, status: Status) -> Status {
        self.memory(id).state = Idle;
        self.finish(id, status)
    }
}
