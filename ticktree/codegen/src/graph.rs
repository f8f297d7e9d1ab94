//! A whole jump graph, held on the host.

use std::collections::BTreeMap;

use ticktree_core::table::{self, Word};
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

    /// The tree as a table.
    pub fn table(&self) -> Vec<Word> {
        // Each op takes a word, and each of its three successors at most an `At` and a far jump.
        let nodes = self.running_ranges.len();
        let mut words = vec![Word::default(); 7 * self.ops.len() + nodes + 3];
        let table = table::encode(nodes as u16, &mut words, |sink| Ok(self.replay(sink)));
        table.expect("there is room for every op").words().to_vec()
    }

    /// Hands the graph to another sink, which numbers the ops in its own way.
    fn replay(&self, sink: &mut dyn OpSink) -> GraphSummary {
        let mut indices = Vec::new();
        for mut op in self.ops.iter().copied() {
            for label in op.labels_mut().into_iter().flatten() {
                label.index = indices[label.index as usize];
            }
            indices.push(sink.push(op));
        }
        for (op, &again) in self.ops.iter().zip(&indices) {
            if let Op::Again { to } = op {
                sink.close_loop(again, indices[to.index as usize]);
            }
        }
        for (node, &range) in (0..).map(NodeId).zip(&self.running_ranges) {
            sink.running_range(node, range);
        }
        let mut summary = self.summary;
        for start in [&mut summary.tick, &mut summary.halt] {
            start.index = indices[start.index as usize];
        }
        summary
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
        if let Op::Again { to } = &mut self.ops[again as usize] {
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
