//! The control nodes that run one child at a time.

use ticktree::Status::{Failure, Idle, Running, Skipped, Success};
use ticktree::table::Bindings;
use ticktree::{NodeId, ScriptId, Status};

use super::state::NoValue;
use super::walk::{ModelWalk, is_finished};

impl<C, B: Bindings<C>> ModelWalk<'_, C, B> {
    /// `Sequence`, `Fallback` and their `Async` kin.
    pub fn chain(&mut self, id: NodeId, goes_on: Status, yields: bool) -> Status {
        self.enter(id);
        match self.advance(id, self.children(id), goes_on, yields) {
            Running => Running,
            status => self.finish(id, status),
        }
    }

    /// Ticks `children` from the stored position for as long as they answer `goes_on` or skip.
    fn advance(
        &mut self,
        id: NodeId,
        children: &[NodeId],
        goes_on: Status,
        yields: bool,
    ) -> Status {
        while let Some(&child) = children.get(self.memory(id).position) {
            let was_idle = self.memory(child).state == Idle;
            let status = self.tick(child);
            if status != goes_on && status != Skipped {
                return status;
            }
            let memory = self.memory(id);
            memory.position += 1;
            if status == Skipped {
                memory.skips += 1;
            } else if yields && was_idle && memory.position < children.len() {
                return self.yield_now();
            }
        }
        if self.memory(id).skips == children.len() {
            Skipped
        } else {
            goes_on
        }
    }

    pub fn sequence_with_memory(&mut self, id: NodeId) -> Status {
        self.enter(id);
        let children = self.children(id);
        let status = self.advance(id, children, Success, true);
        if status == Failure {
            self.memory(id).skips = 0;
            for &child in &children[self.memory(id).position..] {
                self.reset(child);
            }
        } else if status != Running {
            self.end_run(id);
            self.memory(id).position = 0;
        }
        status
    }

    /// `ReactiveSequence` and `ReactiveFallback`.
    pub fn reactive_chain(&mut self, id: NodeId, goes_on: Status) -> Status {
        self.enter(id);
        let mut result = Skipped;
        for &child in self.children(id) {
            match self.tick(child) {
                Skipped => self.reset(child),
                Running => {
                    for &other in self.children(id).iter().filter(|&&other| other != child) {
                        self.reset(other);
                    }
                    return Running;
                }
                status if status == goes_on => result = goes_on,
                status => return self.finish(id, status),
            }
        }
        self.finish(id, result)
    }

    pub fn if_then_else(&mut self, id: NodeId) -> Status {
        self.enter(id);
        let children = self.children(id);
        if self.memory(id).position == 0 {
            self.memory(id).position = match self.tick(children[0]) {
                Running => return Running,
                Success => 1,
                Failure if children.len() == 3 => 2,
                // BehaviorTree.CPP forgets the reset here, and the recordings show it.
                Failure => return Failure,
                status => return self.finish(id, status),
            };
        }
        let branch = children[self.memory(id).position];
        self.tick_to_finish(id, branch)
    }

    pub fn while_do_else(&mut self, id: NodeId) -> Status {
        self.enter(id);
        let children = self.children(id);
        let (chosen, other) = match self.tick(children[0]) {
            Running => return Running,
            Success => (children[1], children.get(2)),
            Failure if children.len() == 3 => (children[2], children.get(1)),
            status => return self.finish(id, status),
        };
        if let Some(&other) = other {
            self.reset(other);
        }
        self.tick_to_finish(id, chosen)
    }

    fn tick_to_finish(&mut self, id: NodeId, child: NodeId) -> Status {
        match self.tick(child) {
            Running => Running,
            status => self.finish(id, status),
        }
    }

    /// The position is that of the last child for as long as it is catching.
    pub fn try_catch(&mut self, id: NodeId) -> Status {
        self.enter(id);
        let (&catch, tries) = self.children(id).split_last().expect("it has children");
        if self.memory(id).position < tries.len() {
            match self.advance(id, tries, Success, false) {
                Running => return Running,
                Failure => self.reset_children(id),
                status => return self.finish(id, status),
            }
            self.memory(id).position = tries.len();
        }
        match self.tick(catch) {
            Running => Running,
            _ => self.finish(id, Failure),
        }
    }

    pub fn catch_on_halt(&mut self, id: NodeId) {
        let (&catch, tries) = self.children(id).split_last().expect("it has children");
        if self.memory(id).position < tries.len() {
            for &child in tries {
                self.reset(child);
            }
            self.tick(catch);
        }
    }

    pub fn switch(&mut self, id: NodeId, select: ScriptId) -> Result<Status, NoValue> {
        let children = self.children(id);
        let position = usize::try_from(self.value(select)?).unwrap_or(usize::MAX);
        let chosen = children[position.min(children.len() - 1)];
        for &other in children {
            if other != chosen && self.memory(other).answered_running {
                self.reset(other);
            }
        }
        let status = self.tick(chosen);
        if is_finished(status) {
            self.end_run(id);
        }
        Ok(status)
    }
}
