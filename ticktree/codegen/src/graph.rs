//! A whole jump graph, held on the host.

use std::collections::BTreeMap;

use ticktree_core::{
    BuildError, Builder, GraphSummary, Hooks, Label, Node, NodeId, Op, OpSink, RunningRange,
    SlotLifetime, StateSlot,
};

/// A tree, lowered to ops.
#[derive(Clone, Debug, Default)]
pub struct Graph {
    /// By [`Label::index`]. Some may be unreachable.
    pub ops: Vec<Op>,
    /// By [`NodeId`].
    pub running_ranges: Vec<RunningRange>,
    /// Where the tick and the halt start, and how many cells a table needs.
    pub summary: GraphSummary,
    /// Each slot, by its first cell.
    pub slots: BTreeMap<u16, SlotUse>,
}

/// What a slot holds.
#[derive(Clone, Copy, Debug)]
pub struct SlotUse {
    /// Whether it is an `i32` in two cells.
    pub wide: bool,
    /// The most that it holds, if it is not.
    pub max: u16,
    /// For how long its value matters.
    pub lifetime: SlotLifetime,
}

impl Graph {
    /// Checks and lowers the tree in a builder.
    pub fn lower(builder: &mut Builder) -> Result<Self, BuildError> {
        let mut graph = Self::default();
        graph.summary = ticktree_core::lower(builder, &mut graph)?;
        // Here a routine can be both called and entered, so one that only calls another is not needed.
        if let Op::Call { routine, next } = graph.op(graph.summary.halt.index)
            && matches!(graph.op(next.index), Op::Return { .. })
        {
            graph.summary.halt = routine;
        }
        Ok(graph)
    }

    /// Checks and lowers a tree that is given as each node's parent, kind and hooks, the root first.
    /// [`Builder::set_stateful_actions`] explains the flag.
    pub fn from_nodes(
        nodes: &[(Option<NodeId>, Node, Hooks)],
        stateful_actions: bool,
    ) -> Result<Self, BuildError> {
        let mut storage = vec![ticktree_core::Entry::EMPTY; nodes.len()];
        let mut builder = Builder::new(&mut storage);
        builder.set_stateful_actions(stateful_actions);
        for &(parent, node, hooks) in nodes {
            let id = builder.add(parent, node)?;
            builder.set_hooks(id, hooks)?;
        }
        builder
            .set_root(NodeId(0))
            .map_err(|_| BuildError::NoRoot)?;
        Self::lower(&mut builder)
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
}

impl OpSink for Graph {
    fn push(&mut self, op: Op) -> u32 {
        self.ops.push(op);
        self.ops.len() as u32 - 1
    }

    fn close_loop(&mut self, again: u32, target: u32) {
        if let Op::Again { to, .. } = &mut self.ops[again as usize] {
            to.index = target;
        }
    }

    fn slot(&mut self, StateSlot { cell, wide }: StateSlot, max: u16, lifetime: SlotLifetime) {
        let usage = SlotUse {
            wide,
            max,
            lifetime,
        };
        self.slots.insert(cell, usage);
    }

    fn running_range(&mut self, _: NodeId, range: RunningRange) {
        self.running_ranges.push(range);
    }
}
