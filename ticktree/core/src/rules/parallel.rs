//! `Parallel` and `ParallelAll`: children run side by side, and each runs to its end once.

use crate::lower::{Exits, Lowering};
use crate::stored::{FAILURE, SUCCESS};
use crate::{
    AssignOperator, Label, Node, NodeId, Number, Op, SlotLifetime, SlotOperand, StateSlot,
};

/// When a `Parallel` ends.
#[derive(Clone, Copy)]
struct ParallelGoals {
    successes: SlotOperand,
    /// It fails at exactly this many failures.
    failures: SlotOperand,
    /// It fails at this many or more, since too few children remain.
    hopeless: SlotOperand,
    /// The skips of this tick, if they count as successes.
    skips: Option<StateSlot>,
    /// Whether they do, if that depends on an entry.
    skips_count: Option<StateSlot>,
}

impl Lowering<'_> {
    /// Takes the two counters of a parallel node. The first counts failures. The second counts
    /// successes for `Parallel`, and for `ParallelAll` says whether a child is running.
    pub fn parallel_counters(&mut self, node: NodeId) -> Option<[StateSlot; 2]> {
        let lifetimes = match self[node].node {
            Node::ParallelAll { .. } => [SlotLifetime::Tree, SlotLifetime::Tick],
            Node::Parallel { .. } => [SlotLifetime::Tree, SlotLifetime::Tree],
            _ => return None,
        };
        let max = self[node].children.into();
        Some(lifetimes.map(|lifetime| self.slot(max, lifetime)))
    }

    pub(super) fn parallel_all(
        &mut self,
        node: NodeId,
        max_failures: Number,
        exits: Exits,
    ) -> Label {
        let [failures, waiting] = self.counters(node);
        let limit = self.threshold_value(node, max_failures);
        let finishing = self.resetting_children(node, exits);
        let running = self.wait(node, exits);
        let skips = self.skip_counter(node, self[node].facts.all_can_skip);
        let finished = self.at_least(failures, limit, finishing.failure, finishing.success);
        let end = self.if_set(waiting, running, finished);
        let end = self.if_all_skipped(node, skips, exits.skipped, end);

        let first = self.each_child(node, end, |this, _, child, next| {
            let failure = this.count_one(failures, next);
            let running = this.set(waiting, 1, next);
            let skipped = this.count_skip(child, skips, next);
            this.tick_unfinished(child, Exits::new(next, failure, running, skipped), next)
        });
        let next = self.set(skips, 0, first);
        let next = self.set(waiting, 0, next);
        let next = self.start_run(node, next);
        self.read_threshold(node, max_failures, limit, None, next, exits)
    }

    pub(super) fn parallel(
        &mut self,
        node: NodeId,
        success_count: Number,
        failure_count: Number,
        exits: Exits,
    ) -> Label {
        let [failures, successes] = self.counters(node);
        let children = i32::from(self[node].children);
        let skips = self.skip_counter(node, self[node].facts.any_can_skip);
        let needed = self.threshold_value(node, success_count);
        let goals = ParallelGoals {
            successes: needed,
            failures: self.threshold_value(node, failure_count),
            hopeless: match needed {
                SlotOperand::Const(needed) => SlotOperand::Const(children - needed + 1),
                _ => self.wide_slot(SlotLifetime::Tick).into(),
            },
            skips: skips.filter(|_| !matches!(success_count, Number::Fixed(0..))),
            skips_count: matches!(needed, SlotOperand::Slot(_))
                .then(|| self.slot(1, SlotLifetime::Tick)),
        };
        let finishing = self.halting_children(node, exits);
        // The usual settings need no counts: any failure ends it, and it succeeds when none waits.
        let needs_all = needed == SlotOperand::Const(children)
            && matches!(goals.failures, SlotOperand::Const(1..));
        let waiting = (needs_all && skips.is_none()).then(|| self.slot(1, SlotLifetime::Tick));
        let all_skipped = skips.filter(|_| self[node].facts.all_can_skip);
        let end = self.if_all_skipped(node, all_skipped, exits.skipped, finishing.running);
        let end = match waiting {
            Some(_) => {
                let success = self.reset_children(node, exits.success);
                self.if_set(waiting, end, success)
            }
            None => end,
        };

        let first = self.each_child(node, end, |this, position, child, next| {
            // It decides after each child. With fixed goals only a new answer can reach one,
            // but for a goal of zero, which the first child reaches whatever it answers.
            let (after_success, after_failure, unchanged) = match (goals.successes, goals.failures)
            {
                _ if waiting.is_some() => (next, finishing.failure, next),
                (SlotOperand::Const(a), SlotOperand::Const(b))
                    if position > 0 || (a > 0 && b > 0) =>
                {
                    (
                        this.if_succeeded(successes, goals, finishing.success, next),
                        this.if_failed(failures, goals, finishing.failure, next),
                        next,
                    )
                }
                _ => {
                    let failed = this.if_failed(failures, goals, finishing.failure, next);
                    let decided = this.if_succeeded(successes, goals, finishing.success, failed);
                    (decided, decided, decided)
                }
            };
            let [success, failure] = [(successes, after_success), (failures, after_failure)]
                .map(|(counter, next)| this.count_one(waiting.is_none().then_some(counter), next));
            let running = this.set(waiting, 1, unchanged);
            let skipped = this.count_skip(child, skips, after_success);
            this.tick_unfinished(
                child,
                Exits::new(success, failure, running, skipped),
                unchanged,
            )
        });

        let first = self.set(waiting, 0, first);
        let mut next = self.set(skips, 0, first);
        next = self.start_run(node, next);
        if let SlotOperand::Slot(hopeless) = goals.hopeless {
            next = self.assign(hopeless, AssignOperator::Subtract, needed, next);
            next = self.set(hopeless, children + 1, next);
        }
        next = self.read_threshold(node, failure_count, goals.failures, None, next, exits);
        self.read_threshold(node, success_count, needed, goals.skips_count, next, exits)
    }

    fn if_succeeded(
        &mut self,
        successes: StateSlot,
        goals: ParallelGoals,
        yes: Label,
        no: Label,
    ) -> Label {
        let Some(skips) = goals.skips else {
            return self.at_least(successes, goals.successes, yes, no);
        };
        // Borrowing the counter saves a slot: the sum is no more than the number of children.
        let [yes, no] = [yes, no]
            .map(|next| self.with_skips(successes, AssignOperator::Subtract, skips, goals, next));
        let tested = self.at_least(successes, goals.successes, yes, no);
        self.with_skips(successes, AssignOperator::Add, skips, goals, tested)
    }

    fn with_skips(
        &mut self,
        successes: StateSlot,
        change: AssignOperator,
        skips: StateSlot,
        goals: ParallelGoals,
        next: Label,
    ) -> Label {
        let changed = self.assign(successes, change, skips.into(), next);
        self.if_set(goals.skips_count, changed, next)
    }

    fn if_failed(
        &mut self,
        failures: StateSlot,
        goals: ParallelGoals,
        yes: Label,
        no: Label,
    ) -> Label {
        let equal = match goals.failures {
            SlotOperand::Slot(goal) => {
                let not_more = self.at_least(goal, failures, yes, no);
                self.at_least(failures, goal, not_more, no)
            }
            SlotOperand::Const(goal) => self.between(failures, (goal as u16, goal as u16), yes, no),
            SlotOperand::Now | SlotOperand::Point => {
                unreachable!("a threshold is a number or a slot")
            }
        };
        self.at_least(failures, goals.hopeless, yes, equal)
    }

    fn counters(&self, node: NodeId) -> [StateSlot; 2] {
        self[node].layout.counters.expect("laid out with the node")
    }

    pub(super) fn skip_counter(&mut self, node: NodeId, needed: bool) -> Option<StateSlot> {
        needed.then(|| self.slot(self[node].children.into(), SlotLifetime::Tick))
    }

    pub(super) fn count_skip(
        &mut self,
        child: NodeId,
        skips: Option<StateSlot>,
        next: Label,
    ) -> Label {
        self.count_one(skips.filter(|_| self[child].facts.can_skip), next)
    }

    pub(super) fn if_all_skipped(
        &mut self,
        node: NodeId,
        skips: Option<StateSlot>,
        yes: Label,
        no: Label,
    ) -> Label {
        skips.map_or(no, |skips| {
            self.at_least(skips, self[node].children, yes, no)
        })
    }

    /// Forgets the counts and the children's answers, unless the node has started already.
    fn start_run(&mut self, node: NodeId, next: Label) -> Label {
        let (first, count) = (self.counters(node)[0], 2 + self[node].children);
        let fresh = self.emit(Op::Clear { first, count, next });
        self.if_started(node, next, fresh)
    }

    fn tick_unfinished(&mut self, child: NodeId, exits: Exits, finished: Label) -> Label {
        let start = self.tick(child, exits);
        let cursor = self.cursor(child).expect("a remembered child has a cursor");
        self.between(cursor, (SUCCESS, FAILURE), finished, start)
    }

    /// A threshold as a number of children. A negative one is counted from the end.
    fn threshold_value(&mut self, node: NodeId, threshold: Number) -> SlotOperand {
        match threshold {
            Number::Fixed(count @ 0..) => count.into(),
            Number::Fixed(count) => (i32::from(self[node].children) + count + 1).max(0).into(),
            Number::Script(_) => self.wide_slot(SlotLifetime::Tick).into(),
        }
    }

    /// Does the same on every tick for one that is read from an entry. If it cannot be read or is
    /// too large, the node fails.
    fn read_threshold(
        &mut self,
        node: NodeId,
        threshold: Number,
        into: SlotOperand,
        was_negative: Option<StateSlot>,
        next: Label,
        exits: Exits,
    ) -> Label {
        let (Number::Script(script), SlotOperand::Slot(into)) = (threshold, into) else {
            return next;
        };
        let beyond = i32::from(self[node].children) + 1;
        let fault = self.stop(node, exits.failure);
        let positive = self.at_least(into, beyond, fault, next);
        let positive = self.set(was_negative, 0, positive);
        let none = self.set(into, 0, next);
        let negative = self.at_least(into, 0, next, none);
        let negative = self.assign(into, AssignOperator::Add, beyond.into(), negative);
        let negative = self.set(was_negative, 1, negative);
        let signed = self.at_least(into, 0, positive, negative);
        self.read(script, into, signed, fault)
    }
}
