//! Finds the routines of a graph, and cuts long ones into pieces.

use std::collections::{BTreeMap, BTreeSet};

use crate::Graph;

/// The most ops in one function, which keeps the time that LLVM takes in proportion to the tree.
const MOST_PIECE_OPS: usize = 3200;

/// The ops that can be reached from one start without a call.
#[derive(Clone)]
pub(crate) struct Routine {
    pub start: u32,
    /// From the highest index down, so that every jump but `Again` leads further on.
    pub ops: Vec<u32>,
    piece_ops: usize,
}

impl Routine {
    /// Every routine that a tick or a halt can reach, by its start.
    pub fn all(graph: &Graph) -> BTreeMap<u32, Self> {
        let mut routines = BTreeMap::new();
        let mut starts = vec![
            graph.target(graph.summary.tick),
            graph.target(graph.summary.halt),
        ];
        while let Some(start) = starts.pop() {
            routines.entry(start).or_insert_with(|| {
                let routine = Self::from(graph, start);
                starts.extend(routine.ops.iter().flat_map(|&index| graph.callees(index)));
                routine
            });
        }
        routines
    }

    fn from(graph: &Graph, start: u32) -> Self {
        let mut reached = BTreeSet::new();
        let mut open = vec![start];
        while let Some(index) = open.pop() {
            if reached.insert(index) {
                open.extend(graph.successors(index));
            }
        }
        Self {
            start,
            ops: reached.into_iter().rev().collect(),
            piece_ops: MOST_PIECE_OPS,
        }
    }

    /// The same routine in pieces of half the length.
    pub fn cut_finer(&self) -> Self {
        let piece_ops = self.piece_ops.min(self.ops.len()).div_ceil(2);
        Self {
            piece_ops,
            ..self.clone()
        }
    }

    pub fn is_split(&self) -> bool {
        self.ops.len() > self.piece_ops
    }

    pub fn pieces(&self) -> impl Iterator<Item = &[u32]> {
        self.ops.chunks(self.piece_ops)
    }

    /// The ops that are reached by number, not by `break`: from another piece, or from further on.
    pub fn entrances(&self, graph: &Graph) -> BTreeSet<u32> {
        let mut entrances = BTreeSet::from([self.start]);
        for piece in self.pieces() {
            let last = piece[piece.len() - 1];
            for &index in piece {
                let successors = graph.successors(index).into_iter();
                entrances.extend(successors.filter(|next| !(last..index).contains(next)));
            }
        }
        entrances
    }
}

/// An expression that runs the routine that starts at this op.
pub(crate) fn call(start: u32) -> String {
    format!("self.routine_{start}(context, now)")
}
