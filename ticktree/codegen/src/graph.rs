//! A whole jump graph, held on the host.

use std::collections::BTreeMap;

use ticktree_core::table::{self, Word};
use ticktree_core::{BuildError, Builder, Label, Lifetime, Mark, NodeId, Op, Outline, Sink, Slot};

use ticktree_core::{Hooks, Node};

use crate::Glue;
use crate::state::State;

/// A tree, lowered to ops.
#[derive(Clone, Debug)]
pub struct Graph {
    /// By [`Label::index`]. Some may be unreachable.
    pub ops: Vec<Op>,
    /// By [`NodeId`].
    pub marks: Vec<Mark>,
    /// Where the tick and the halt start, and how many cells a table needs.
    pub outline: Outline,
    /// Each slot, by its first cell.
    pub slots: BTreeMap<u16, SlotUse>,
    words: Vec<Word>,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug)]
pub struct SlotUse {
    /// Whether it is an `i32` in two cells.
    pub wide: bool,
    /// The most that it holds, if it is not.
    pub max: u16,
    /// For how long its value matters.
    pub lifetime: Lifetime,
}

impl Graph {
    /// Checks and lowers the tree in a builder.
    pub fn lower(builder: &mut Builder) -> Result<Self, BuildError> {
        let mut parts = Parts::default();
        let outline = ticktree_core::lower(builder, &mut parts)?;
        let Parts { ops, marks, slots } = parts;

        // Each op takes a word, and each of its three successors at most an `At` and a far jump.
        let mut words = vec![Word::default(); 7 * ops.len() + marks.len() + 3];
        let used = table::build(builder, &mut words)?.words().len();
        words.truncate(used);
        words.shrink_to_fit();
        Ok(Self {
            ops,
            marks,
            outline,
            slots,
            words,
        })
    }

    /// Checks and lowers a tree that is given as each node's parent, kind and hooks, the root first.
    pub fn from_nodes(nodes: &[(Option<NodeId>, Node, Hooks)]) -> Result<Self, BuildError> {
        let mut storage = vec![ticktree_core::Entry::EMPTY; nodes.len()];
        let mut builder = Builder::new(&mut storage);
        for &(parent, node, hooks) in nodes {
            let id = builder.add(parent, node)?;
            builder.set_hooks(id, hooks)?;
        }
        builder
            .set_root(NodeId(0))
            .map_err(|_| BuildError::NoRoot)?;
        Self::lower(&mut builder)
    }

    /// The tree as a table.
    pub fn table(&self) -> Vec<Word> {
        self.words.clone()
    }

    /// The bytes of RAM that the compiled form keeps, without the fields of its [`Glue`].
    pub fn state_bytes(&self) -> usize {
        self.state_layout().size()
    }

    /// The same with its alignment.
    pub fn state_layout(&self) -> std::alloc::Layout {
        State::new(self).layout()
    }

    /// The tree as Rust items: a struct that implements `ticktree::Tree`, and what it needs.
    pub fn print(&self, glue: &Glue) -> String {
        crate::items::print(self, glue)
    }

    /// The op that a label leads to, past any jumps.
    pub(crate) fn target(&self, mut label: Label) -> u32 {
        while let Op::Jump { to } = self.op(label.index) {
            label = to;
        }
        label.index
    }

    pub(crate) fn op(&self, index: u32) -> Op {
        self.ops[index as usize]
    }

    /// Where each case of a list leads.
    pub(crate) fn cases(&self, first: Label, count: u32) -> impl Iterator<Item = u32> {
        (0..count).map(move |case| {
            let mut label = first;
            label.index -= case;
            self.target(label)
        })
    }

    /// The ops that may come next within the same routine.
    pub(crate) fn successors(&self, index: u32) -> Vec<u32> {
        match self.op(index) {
            Op::Action { .. } => self
                .after_action(index)
                .and_then(|after| after.targets)
                .into_iter()
                .flatten()
                .collect(),
            Op::Passed { no, .. } if self.halt_and_finish(index).is_some() => vec![self.target(no)],
            Op::Dispatch {
                count,
                cases,
                otherwise,
                ..
            } => self
                .cases(cases, count.into())
                .chain([self.target(otherwise)])
                .collect(),
            Op::Call { next, .. } | Op::Control { next, .. } | Op::Again { to: next } => {
                vec![self.target(next)]
            }
            op => op.labels().map(|label| self.target(label)).collect(),
        }
    }

    /// The routines that an op calls.
    pub(crate) fn callees(&self, index: u32) -> Vec<u32> {
        match self.op(index) {
            Op::Call { routine, .. } => vec![self.target(routine)],
            Op::Control {
                children, cases, ..
            } => self.cases(cases, 2 * u32::from(children)).collect(),
            _ => self
                .halt_and_finish(index)
                .iter()
                .map(|end| end.routine)
                .collect(),
        }
    }
}

#[derive(Default)]
struct Parts {
    ops: Vec<Op>,
    marks: Vec<Mark>,
    slots: BTreeMap<u16, SlotUse>,
}

impl Sink for Parts {
    fn push(&mut self, op: Op) -> u32 {
        self.ops.push(op);
        self.ops.len() as u32 - 1
    }

    fn close_loop(&mut self, again: Label, to: Label) {
        self.ops[again.index as usize] = Op::Again { to };
    }

    fn slot(&mut self, Slot { cell, wide }: Slot, max: u16, lifetime: Lifetime) {
        self.slots.insert(
            cell,
            SlotUse {
                wide,
                max,
                lifetime,
            },
        );
    }

    fn mark(&mut self, _: NodeId, mark: Mark) {
        self.marks.push(mark);
    }
}
