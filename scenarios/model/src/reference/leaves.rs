//! The leaves that keep a state.

use ticktree::Status::{Idle, Running, Success};
use ticktree::table::Bindings;
use ticktree::{LeafId, Millis, NodeId, Number, Status};

use super::state::{NoValue, NodeTimer};
use super::walk::{ModelWalk, is_finished};

impl<C, B: Bindings<C>> ModelWalk<'_, C, B> {
    pub fn action(&mut self, id: NodeId, leaf: LeafId) -> Status {
        let repeats = self.memory(id).had_run || self.tree.stateful_actions;
        let state = self.memory(id).state;
        match state {
            _ if is_finished(state) && repeats => state,
            _ if self.lacks_inputs(id) => Status::Failure,
            _ => self.bindings.action(leaf, self.context).into(),
        }
    }

    /// Makes the inputs of one of the user's nodes ready. If that fails, the node stops running.
    pub fn lacks_inputs(&mut self, id: NodeId) -> bool {
        let script = self.tree[id].hooks.inputs;
        let lacks = script.is_some_and(|script| self.value(script).is_err());
        if lacks && self.memory(id).state == Running {
            self.halt(id);
        }
        lacks
    }

    pub fn sleep(&mut self, id: NodeId, msec: Number) -> Result<Status, NoValue> {
        let state = self.memory(id).state;
        if is_finished(state) {
            return Ok(state);
        }
        if state == Idle {
            self.memory(id).timer = NodeTimer::Until(self.now + self.time(msec)?);
        }
        Ok(match self.time_left(id) {
            Some(time) => {
                self.state.wake_after(time);
                Running
            }
            None => self.finish(id, Success),
        })
    }

    pub fn time_left(&self, id: NodeId) -> Option<Millis> {
        self.state.memory[id.index()].timer.left(self.now)
    }
}
