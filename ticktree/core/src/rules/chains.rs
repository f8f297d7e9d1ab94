//! Nodes that tick their children one after another. Each is written as a sequence.

use super::{AS_IS, View};
use crate::builder::RightToLeft;
use crate::facts::Role;
use crate::lower::{Cases, Exits, Lowering};
use crate::stored::LINGERING;
use crate::{Change, Label, Lifetime, NodeId, Slot};

/// What a chain keeps besides its cursor.
#[derive(Clone, Copy)]
struct Progress {
    /// Set once a child was not skipped, if all could be.
    worked: Option<Slot>,
    /// The position of the current child, if that outlives a halt.
    position: Option<Slot>,
}

impl Lowering<'_> {
    pub(super) fn chain(&mut self, node: NodeId, view: View, exits: Exits) -> Label {
        let exits = self.tidying(node, exits);
        self.start_chain(node, self.children(node), view, exits)
    }

    pub(super) fn sequence_with_memory(&mut self, node: NodeId, exits: Exits) -> Label {
        let last = u32::from(self[node].children) - 1;
        let position = self.slot(last, Lifetime::Tree);
        let worked = self[node]
            .facts
            .all_can_skip
            .then(|| self.slot(last.max(1), Lifetime::Tree));
        // A failure keeps the position, and leaves the earlier children as they are.
        let rewinding = self.before_finishing(node, exits, |this, next| {
            let next = this.set(position, 0, next);
            this.tidy(node, next)
        });
        let exits = Exits {
            failure: exits.failure,
            ..rewinding
        };
        let progress = Progress {
            worked,
            position: Some(position),
        };
        let first = self.links(node, self.children(node), progress, AS_IS, exits);

        let mut cases = Cases::default();
        let mut children = self.children(node);
        while let Some((1.., child)) = self.next(&mut children) {
            self.add_case(&mut cases, self[child].layout.after_pause);
        }
        let start = self.dispatch(position, 1, cases, first);
        // The children before the position were not skipped in this run.
        worked.map_or(start, |worked| {
            self.assign(worked, Change::Set, position.into(), start)
        })
    }

    pub(super) fn try_catch(&mut self, node: NodeId, exits: Exits) -> Label {
        let catch = self.last_child(node);
        let exits = self.tidying(node, exits);
        let caught = if self[catch].facts.role == Role::Routine {
            let running = self.at(self.outer_points(catch).1, exits.running);
            let answered = self.if_running(catch, running, exits.failure);
            self[catch].layout.resume = self.call(self[catch].layout.routine, answered);
            self[catch].layout.resume
        } else {
            self.tick(
                catch,
                Exits {
                    running: exits.running,
                    ..Exits::all(exits.failure)
                },
            )
        };
        let failure = self.tidy(node, caught);
        let mut tried = self.children(node);
        self.next(&mut tried);
        self.start_chain(node, tried, AS_IS, Exits { failure, ..exits })
    }

    /// The halt of a `TryCatch` that ticks its last child, unless it is idle or already there.
    pub fn catch_on_halt(&mut self, node: NodeId, next: Label, otherwise: Label) -> Label {
        let Some(cursor) = self.cursor(node) else {
            return otherwise;
        };
        let catch = self.last_child(node);
        let next = self.reset(catch, next);
        let next = self.call(self[catch].layout.routine, next);
        let catching = self.stop(node, next);
        let trying = (LINGERING, self.outer_points(catch).0 - 1);
        self.between(cursor, trying, catching, otherwise)
    }

    pub(super) fn reactive_chain(&mut self, node: NodeId, view: View, exits: Exits) -> Label {
        let exits = view(exits);
        let worked = self[node]
            .facts
            .all_can_skip
            .then(|| self.slot(1, Lifetime::Tick));
        let last_point = self.points(node).1;
        let mut interrupting = None;
        let end = self.if_set(worked, exits.success, exits.skipped);
        let first = self.each_child(node, end, |this, _, child, next| {
            let failure = match this.outer_points(child).1 == last_point {
                true => exits.failure,
                false => {
                    *interrupting.get_or_insert_with(|| this.halt_passed_over(node, exits.failure))
                }
            };
            let success = this.set(worked, 1, next);
            let skipped = this.reset_finished(child, next);
            this.tick(
                child,
                view(Exits {
                    success,
                    failure,
                    skipped,
                    ..exits
                }),
            )
        });
        self.set(worked, 0, first)
    }

    fn start_chain(
        &mut self,
        node: NodeId,
        children: RightToLeft,
        view: View,
        exits: Exits,
    ) -> Label {
        let worked = self[node]
            .facts
            .all_can_skip
            .then(|| self.slot(1, Lifetime::Tree));
        let first = self.links(
            node,
            children,
            Progress {
                worked,
                position: None,
            },
            view,
            exits,
        );
        self.set(worked, 0, first)
    }

    fn links(
        &mut self,
        node: NodeId,
        mut children: RightToLeft,
        progress: Progress,
        view: View,
        exits: Exits,
    ) -> Label {
        let exits = view(exits);
        let mut next = self.if_set(progress.worked, exits.success, exits.skipped);
        let mut following: Option<NodeId> = None;
        while let Some((position, child)) = self.next(&mut children) {
            let (mut success, mut skipped) = (next, next);
            if let Some(following) = following.filter(|&id| self[id].facts.role == Role::AfterPause)
            {
                self[following].layout.after_pause = next;
                let paused = self.pause_before(following, exits);
                let yielded = self.wake_now(paused);
                success = self.if_resumed(node, child, next, yielded);
                success = self.set(progress.position, position + 1, success);
                if self[child].facts.can_skip {
                    skipped = self.set(progress.position, position + 1, skipped);
                }
            }
            success = self.set(progress.worked, 1, success);
            next = self.tick(
                child,
                view(Exits {
                    success,
                    skipped,
                    ..exits
                }),
            );
            following = Some(child);
        }
        next
    }
}
