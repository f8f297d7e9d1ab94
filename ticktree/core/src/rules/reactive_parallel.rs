//! `ReactiveParallel`: every child is ticked on every tick, and then the answers are counted.

use crate::entry::RightToLeft;
use crate::lower::{Exits, Lowering};
use crate::{Label, NodeId, Op, SlotLifetime};

impl Lowering<'_> {
    pub(super) fn reactive_parallel(
        &mut self,
        node: NodeId,
        threshold: u16,
        exits: Exits,
    ) -> Label {
        let count = self[node].children;
        let needs_all = threshold == count;
        let mut finishing = self.halting_children(node, exits);
        if needs_all {
            // A success leaves none running.
            finishing.success = exits.success;
        }
        let mut children = self.children(node);
        if needs_all && self.actions_ahead(children) == count {
            return self.poll(&mut children, finishing);
        }

        let [misses, failures] = [(); 2].map(|()| self.slot(count.into(), SlotLifetime::Tick));
        let skips = self.skip_counter(node, self[node].facts.all_can_skip);
        let too_many = count - threshold + 1;
        let success = self.if_all_skipped(node, skips, exits.skipped, finishing.success);
        let undecided = self.at_least(failures, too_many, finishing.failure, finishing.running);
        let mut next = self.at_least(misses, too_many, undecided, success);

        while let Some((_, child)) = self.next(&mut { children }) {
            let running = self.count_one(misses, next);
            let failure = self.count_one(failures, running);
            let skipped = self.count_skip(child, skips, next);
            let skipped = self.reset_finished(child, skipped);
            let counting = Exits::new(next, failure, running, skipped);
            // If all must succeed, actions in a row can count as one child.
            next = if needs_all && self.bare_action(child).is_some() {
                self.poll(&mut children, counting)
            } else {
                self.next(&mut children);
                self.tick(child, counting)
            };
        }
        let next = self.set(skips, 0, next);
        self.emit(Op::Clear {
            first: misses,
            count: 2,
            next,
        })
    }

    /// How many of the next children are bare actions.
    fn actions_ahead(&self, mut children: RightToLeft) -> u16 {
        let children = core::iter::from_fn(|| self.next(&mut children));
        children
            .map_while(|(_, child)| self.bare_action(child))
            .count() as u16
    }

    /// Calls all of those, and leaves by the worst of their answers.
    fn poll(&mut self, children: &mut RightToLeft, exits: Exits) -> Label {
        let mut next = self.emit(Op::Gathered {
            success: exits.success,
            failure: exits.failure,
            running: exits.running,
        });
        for left in (0..self.actions_ahead(*children)).rev() {
            let action = self
                .next(children)
                .and_then(|(_, child)| self.bare_action(child).zip(self.cursor(child)));
            let (leaf, cursor) = action.expect("the actions were counted");
            next = self.emit(Op::Poll {
                leaf,
                cursor,
                first: left == 0,
                next,
            });
        }
        next
    }
}
