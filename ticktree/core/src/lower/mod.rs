//! Turns a checked tree into a jump graph. Compilers call this *lowering*.
//!
//! # From the last op to the first
//!
//! To make a node's ops we need to know where each of its answers leads: its [`Exits`]. For the
//! root, the exits store the answer and return it. A parent works out each child's exits from its
//! own. In `Sequence { open, enter }`, the success of `open` leads to the first op of `enter`, so
//! `enter` has to be made first. This is why everything here runs backwards, and why children are
//! visited from right to left. In return, every jump's target exists when the jump is made, so
//! nothing has to be stored and patched later, and no heap is needed.
//!
//! That sequence gives these ops. They are made from the bottom up, and run from the top down:
//!
//! ```text
//! tick:   Dispatch cursor   5 → open, 6 → enter, otherwise → open
//! open:   Action, point 5   Success → enter, Failure → failed, Running → wait
//! enter:  Action, point 6   Success → done,  Failure → failed, Running → wait
//! wait:   cursor = point;   Return Running
//! done:   cursor = SUCCESS; Return Success
//! failed: cursor = FAILURE; Return Failure
//! ```
//!
//! The sequence itself has no op. It lives on only in where the answers lead.
//!
//! # The passes
//!
//! 1. [`facts`] decides which nodes share a cursor. Read it first: it explains regions, heads and
//!    points.
//! 2. [`layout`] gives each node its cursor and its points, and [`halt`] makes the routines that
//!    halt it.
//! 3. [`tick`] makes the tick, and calls one of the [rules](crate::rules) for each node.
//!
//! [`emit`] has the small helpers with which all of them make ops.

mod emit;
mod halt;
mod layout;
mod tick;

use core::ops::{Index, IndexMut};

pub(crate) use emit::CaseList;

pub(crate) use tick::Exits;

use crate::entry::{ChildRole, RightToLeft};
use crate::facts;
use crate::{
    BuildError, Builder, Entry, GraphSummary, Label, NodeId, OpSink, RoutineKind, StateSlot,
};

/// Hands the graph of a tree to a sink.
pub fn lower(builder: &mut Builder, sink: &mut dyn OpSink) -> Result<GraphSummary, BuildError> {
    let root = builder.check()?;
    let stateful_actions = builder.stateful_actions;
    let entries = builder.entries();
    facts::gather(entries, root, ChildRole::Plain);
    entries[root.index()].facts.is_head = true;

    let mut lowering = Lowering {
        entries,
        sink,
        root,
        stateful_actions,
        cells: 0,
        wake: None,
    };
    let (tick, halt) = lowering.routines();
    let cells = u16::try_from(lowering.cells).map_err(|_| BuildError::TooMuchState)?;
    for node in (0..lowering.entries.len() as u16).map(NodeId) {
        let range = lowering.running_range(node);
        lowering.sink.running_range(node, range);
    }
    Ok(GraphSummary {
        tick,
        halt,
        cells,
        wake: lowering.wake,
    })
}

/// The work in progress.
///
/// A method that makes ops takes the labels that they lead to, and returns the label of the first.
/// So a rule reads from its last step up to its first.
pub(crate) struct Lowering<'a> {
    entries: &'a mut [Entry],
    sink: &'a mut dyn OpSink,
    root: NodeId,
    stateful_actions: bool,
    cells: u32,
    wake: Option<StateSlot>,
}

impl Lowering<'_> {
    fn routines(&mut self) -> (Label, Label) {
        let root = self.root;
        self.give_cursor(root);
        if self[root].facts.wakes {
            self.wake = Some(self.wide_slot(crate::SlotLifetime::Tree));
        }
        self.lay_out(root);

        let halt = self.routine_with_no_answer(RoutineKind::Entered, Self::halt_tree);
        (self.tick_routine(root, RoutineKind::Entered), halt)
    }

    pub fn children(&self, node: NodeId) -> RightToLeft {
        RightToLeft::new(&self[node])
    }

    /// The next child of a walk from right to left, and its position.
    pub fn next(&self, children: &mut RightToLeft) -> Option<(u16, NodeId)> {
        children.next(self.entries)
    }

    /// The last child, which is the only one of a decorator.
    pub fn last_child(&self, node: NodeId) -> NodeId {
        self[node]
            .last_child
            .expect("the builder checked the number of children")
    }

    /// Makes something for each child, from right to left, each leading to the one made before.
    pub fn each_child(
        &mut self,
        node: NodeId,
        mut next: Label,
        mut make: impl FnMut(&mut Self, u16, NodeId, Label) -> Label,
    ) -> Label {
        let mut children = self.children(node);
        while let Some((position, child)) = self.next(&mut children) {
            next = make(self, position, child, next);
        }
        next
    }
}

impl Index<NodeId> for Lowering<'_> {
    type Output = Entry;

    fn index(&self, node: NodeId) -> &Entry {
        &self.entries[node.index()]
    }
}

impl IndexMut<NodeId> for Lowering<'_> {
    fn index_mut(&mut self, node: NodeId) -> &mut Entry {
        &mut self.entries[node.index()]
    }
}
