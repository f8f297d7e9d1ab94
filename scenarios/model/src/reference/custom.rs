//! The user's own control nodes.

use ticktree::Status::{Failure, Idle, Running, Skipped};
use ticktree::table::Bindings;
use ticktree::{Children, Control, ControlId, Instant, Millis, Node, NodeId, Status};

use super::state::ModelState;
use super::walk::{ModelWalk, is_finished};
use crate::ModelTree;

impl<C, B: Bindings<C>> ModelWalk<'_, C, B> {
    pub fn custom(&mut self, id: NodeId, which: ControlId) -> Status {
        let Some(mut control) = self.bindings.control(which).cloned() else {
            return Failure;
        };
        let was_idle = self.memory(id).state == Idle;
        let mut children = CustomChildren {
            was_idle,
            ids: self.children(id),
            tree: self.tree,
            bindings: self.bindings,
            state: self.state,
            now: self.now,
        };
        let status = control.tick(self.context, &mut children);
        if let Some(stored) = self.bindings.control(which) {
            *stored = control;
        }
        match status {
            Running => Running,
            Idle => self.finish(id, Failure),
            Skipped => {
                self.memory(id).state = Idle;
                self.finish(id, Skipped)
            }
            status => self.finish(id, status),
        }
    }

    pub fn halt_custom(&mut self, which: ControlId) {
        if let Some(control) = self.bindings.control(which) {
            control.halt();
        }
    }
}

/// A walk without its context, which the control holds while it ticks.
struct CustomChildren<'w, B> {
    was_idle: bool,
    ids: &'w [NodeId],
    tree: &'w ModelTree,
    bindings: &'w mut B,
    state: &'w mut ModelState,
    now: Instant,
}

impl<B> CustomChildren<'_, B> {
    fn walk<'w, C>(&'w mut self, context: &'w mut C) -> ModelWalk<'w, C, B> {
        ModelWalk {
            tree: self.tree,
            bindings: self.bindings,
            state: self.state,
            context,
            now: self.now,
        }
    }
}

impl<C, B: Bindings<C>> Children<C> for CustomChildren<'_, B> {
    fn count(&self) -> usize {
        self.ids.len()
    }

    fn tick(&mut self, child: usize, context: &mut C) -> Status {
        let Some(&child) = self.ids.get(child) else {
            return Failure;
        };
        let mut walk = self.walk(context);
        // These are left to see for themselves that they have finished.
        if is_finished(walk.memory(child).state)
            && !matches!(
                walk.tree[child].node,
                Node::Custom(_) | Node::RateController { .. }
            )
        {
            walk.reset(child);
        }
        walk.tick(child)
    }

    fn halt(&mut self, child: usize, context: &mut C) {
        if let Some(&child) = self.ids.get(child) {
            self.walk(context).reset(child);
        }
    }

    fn was_idle(&self) -> bool {
        self.was_idle
    }

    fn now(&self) -> Instant {
        self.now
    }

    fn wake_after(&mut self, time: Millis) {
        self.state.wake_after(time);
    }
}
