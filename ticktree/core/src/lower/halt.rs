//! The routines that halt nodes.
//!
//! To halt a region there is no need to visit its nodes. Its cursor says which one is running, so
//! the routine jumps on the cursor, halts that one, and stores Idle. For `Sequence { open, enter }`:
//!
//! ```text
//! halt:  Dispatch cursor   5 → Halt open, 6 → Halt enter, otherwise nothing
//!        cursor = IDLE; Return
//! ```
//!
//! If the point is the head of another region, the routine calls that region's routine in turn. An
//! opaque node may have several children running, so it resets each, from left to right.
//!
//! Three words are used with care:
//!
//! | Word | Means |
//! |---|---|
//! | *stop* a node | Halt all that runs below it. The node may go on, as a `Timeout` does to fail |
//! | *halt* a node | Stop it, and then run its own reaction: `_onHalted`, a catch, or `Control::halt` |
//! | *reset* a node | Halt it if it has started, and make it idle in any case |
//!
//! The routines clear only cursors, and the memory that two of Nav2's nodes keep between runs.
//! Counters and deadlines are set when a node starts, so a halt has no need to find them.

use super::Lowering;
use super::layout::PointKind;
use crate::entry::ResumeStyle;
use crate::stored::IDLE;
use crate::{Label, Node, NodeId, Op, SlotLifetime};

impl Lowering<'_> {
    pub(super) fn make_halt_routines(&mut self, node: NodeId) {
        let facts = self[node].facts;
        if !facts.is_head && facts.style != ResumeStyle::Opaque {
            return;
        }
        if self.is_halted_in_place(node) {
            return;
        }
        let stop = self.routine(|this, end| {
            let idle = this.set(this[node].layout.cursor, IDLE, end);
            match facts.style {
                ResumeStyle::Opaque => {
                    this.each_child(node, idle, |this, _, child, next| this.reset(child, next))
                }
                _ => this.stop_region(node, idle),
            }
        });
        self[node].layout.stop = stop;

        let (kind, hook) = (self[node].node, self[node].hooks.on_halted);
        let reacts = kind.catches_on_halt() || matches!(kind, Node::Custom(_));
        if !reacts && hook.is_none() && self[node].layout.memory.is_none() {
            self[node].layout.halt = stop;
            return;
        }
        self[node].layout.halt = self.routine(|this, end| {
            let hook = this.run(hook, end);
            match kind {
                _ if kind.catches_on_halt() => this.catch_on_halt(node, hook),
                Node::Custom(control) => {
                    let told = this.emit(Op::HaltControl {
                        control,
                        next: hook,
                    });
                    this.stop_then(node, told, hook, |this, yes, no| {
                        this.if_running(node, yes, no)
                    })
                }
                _ => {
                    let stopped = this.stop(node, hook);
                    this.set(this[node].layout.memory, 0, stopped)
                }
            }
        });
    }

    /// Stops a node, and goes on by a test that is made before. With one call for both ways, the
    /// calls that a routine can make do not double with each level of nesting.
    pub fn stop_then(
        &mut self,
        node: NodeId,
        yes: Label,
        no: Label,
        test: impl FnOnce(&mut Self, Label, Label) -> Label,
    ) -> Label {
        let held = self.slot(1, SlotLifetime::Tick);
        let decided = self.if_set(held, yes, no);
        let stopped = self.stop(node, decided);
        let (yes, no) = (self.set(held, 1, stopped), self.set(held, 0, stopped));
        test(self, yes, no)
    }

    /// Whether halting it takes so few ops that it has no routine.
    fn is_halted_in_place(&self, node: NodeId) -> bool {
        let is_action = matches!(self[node].node, Node::Action(_));
        is_action && !self[node].hooks.has_conditions() && node != self.root
    }

    fn stop_region(&mut self, head: NodeId, idle: Label) -> Label {
        let must_reset_children = self[head].facts.must_reset_children;
        self.each_point(head, &mut |this, stop| {
            let PointKind::In(node) = stop else { return };
            this[node].layout.case = match this[node].node {
                Node::Action(leaf) if node == head || !this[node].facts.is_head => {
                    this.emit(Op::Halt { leaf, next: idle })
                }
                // `reset_children` has dealt with it.
                _ if must_reset_children && this[node].facts.needs_reset() => idle,
                _ => this.halt(node, idle),
            };
        });
        let running = self.dispatch_on_point(head, idle, |this, stop| match stop {
            PointKind::In(node) => this[node].layout.case,
            PointKind::Before(_) => idle,
        });
        self.reset_children(head, running)
    }

    /// Halts a head or an opaque node that has started.
    pub fn halt(&mut self, node: NodeId, next: Label) -> Label {
        match self[node].node {
            Node::Action(leaf) if self.is_halted_in_place(node) => {
                let next = self.set(self[node].layout.cursor, IDLE, next);
                self.emit(Op::Halt { leaf, next })
            }
            _ => self.call(self[node].layout.halt, next),
        }
    }

    /// Halts all that runs below a head or an opaque node.
    pub fn stop(&mut self, node: NodeId, next: Label) -> Label {
        self.call(self[node].layout.stop, next)
    }

    /// Halts a head if it has started, and makes it idle.
    pub fn reset(&mut self, node: NodeId, next: Label) -> Label {
        let facts = self[node].facts;
        if !facts.can_run() && !facts.needs_reset() {
            return next;
        }
        let idle = self.set(
            self[node]
                .layout
                .cursor
                .filter(|_| facts.keeps_result_until_reset),
            IDLE,
            next,
        );
        let halt = self.halt(node, next);
        self.if_started(node, halt, idle)
    }

    /// Resets a child that is known not to be running, or to be a head.
    pub fn reset_finished(&mut self, child: NodeId, next: Label) -> Label {
        if self[child].facts.needs_reset() {
            self.reset(child, next)
        } else {
            next
        }
    }

    /// Resets those children that may need it although they are not running.
    pub fn reset_children(&mut self, node: NodeId, next: Label) -> Label {
        if !self[node].facts.must_reset_children {
            return next;
        }
        self.each_child(node, next, |this, _, child, next| {
            this.reset_finished(child, next)
        })
    }

    /// BehaviorTree.CPP's `haltTree()`: the root, and then every node, parents first.
    pub(super) fn halt_tree(&mut self, end: Label) -> Label {
        let sweep = self.halt_each(self.root, end);
        self.halt(self.root, sweep)
    }

    fn halt_each(&mut self, node: NodeId, next: Label) -> Label {
        let below = self.each_child(node, next, |this, _, child, next| {
            this.halt_each(child, next)
        });
        let has_effect = self[node].facts.must_reset_children
            || self[node].hooks.on_halted.is_some()
            || self[node].layout.memory.is_some();
        if has_effect {
            self.halt(node, below)
        } else {
            below
        }
    }
}
