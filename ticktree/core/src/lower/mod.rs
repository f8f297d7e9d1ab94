//! Turns a checked tree into a jump graph.
//!
//! Two passes follow the [facts](crate::facts). The first gives each node its cursor and points,
//! and makes the routines that halt it. The second makes the tick, by the [rules](crate::rules).

mod emit;
mod halt;
mod layout;
mod tick;

use core::ops::{Index, IndexMut};

pub(crate) use emit::Cases;
pub(crate) use layout::Layout;
pub(crate) use tick::Exits;

use crate::builder::RightToLeft;
use crate::facts::{self, Role};
use crate::{BuildError, Builder, Entry, Label, NO_WAKE, NodeId, Op, Outline, Sink, Slot, Status};

/// Hands the graph of a tree to a sink.
pub fn lower(builder: &mut Builder, sink: &mut dyn Sink) -> Result<Outline, BuildError> {
    let root = builder.check()?;
    let entries = builder.entries();
    facts::gather(entries, root, Role::Plain);
    entries[root.index()].facts.is_head = true;

    let mut lowering = Lowering {
        entries,
        sink,
        root,
        cells: 0,
        wake: None,
        end: Label::UNSET,
    };
    let (tick, halt) = lowering.routines();
    for node in (0..lowering.entries.len() as u16).map(NodeId) {
        let mark = lowering.mark(node);
        lowering.sink.mark(node, mark);
    }
    Ok(Outline {
        tick,
        halt,
        cells: lowering
            .cells
            .try_into()
            .map_err(|_| BuildError::TooMuchState)?,
        wake: lowering.wake,
        call_depth: tick.call_depth.max(halt.call_depth),
    })
}

/// The work in progress.
///
/// A method that makes ops takes the labels that they lead to, and returns the label of the first.
/// So a rule reads from its last step up to its first.
pub(crate) struct Lowering<'a> {
    entries: &'a mut [Entry],
    sink: &'a mut dyn Sink,
    root: NodeId,
    cells: u32,
    wake: Option<Slot>,
    end: Label,
}

impl Lowering<'_> {
    fn routines(&mut self) -> (Label, Label) {
        let root = self.root;
        self.give_cursor(root);
        self.wake = self[root]
            .facts
            .wakes
            .then(|| self.wide_slot(crate::Lifetime::Tree));
        self.end = self.emit(Op::Return {
            status: Status::Idle,
        });
        self.lay_out(root);

        let halt = self.halt_tree();
        let tick = self.tick_routine(root);
        let tick = self.set(self.wake, NO_WAKE, tick);
        (tick, halt)
    }

    /// Ends a routine that has no answer.
    pub fn end(&self) -> Label {
        self.end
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
