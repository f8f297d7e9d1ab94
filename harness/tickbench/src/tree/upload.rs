//! The table form of a tree, as it is sent over the link.

use tickbench_model::ModelTree;
use tickbench_wire::{Batch, Choice};
use ticktree::table::Word;
use ticktree::{LeafId, Node, NodeId};
use ticktree_xml::Definition;

/// A table, with its scripts.
#[derive(Clone, Debug)]
pub struct SentTable {
    table: Vec<Word>,
    /// The same tree for the benchmark leaves: every condition is leaf 0, and every action is leaf 1.
    /// A table calls its leaves through pointers, so one function of each kind costs what many
    /// would. That lets one image count the ticks of any tree.
    on_tape: Vec<Word>,
    program: Vec<u32>,
}

impl SentTable {
    pub(super) fn of(definition: &Definition) -> Self {
        let program = definition.blackboard();
        Self {
            table: definition.graph().table(),
            on_tape: table_with_leaves(definition, |node| {
                LeafId(matches!(definition.node(node).node, Node::Action(_)).into())
            }),
            program: if program.is_empty() {
                Vec::new()
            } else {
                program.words().to_vec()
            },
        }
    }

    /// The same with one leaf for each node that calls one, and the node of each of those leaves.
    pub fn with_distinct_leaves(definition: &Definition) -> (Self, Vec<usize>) {
        let mut nodes = Vec::new();
        let mut upload = Self::of(definition);
        upload.table = table_with_leaves(definition, |node| {
            nodes.push(node.index());
            LeafId(nodes.len() as u16 - 1)
        });
        (upload, nodes)
    }

    /// The table for the benchmark leaves.
    pub fn on_tape(&self) -> &[Word] {
        &self.on_tape
    }

    /// The table, if it calls nothing but leaves.
    pub fn bare_table(&self) -> Option<&[Word]> {
        self.program.is_empty().then_some(&self.table)
    }

    /// Sends it. `Select` comes next, with this choice.
    pub fn add_to(&self, batch: &mut Batch, choice: Choice) {
        batch.table(match choice {
            Choice::TableOnTape => &self.on_tape,
            _ => &self.table,
        });
        if !self.program.is_empty() {
            batch.program(&self.program);
        }
    }
}

/// The table of a tree in which each action and condition calls the leaf that `leaf_of` gives it.
fn table_with_leaves(definition: &Definition, leaf_of: impl FnMut(NodeId) -> LeafId) -> Vec<Word> {
    let graph = ModelTree::from(definition).with_leaf_ids(leaf_of).graph();
    graph.expect("it was lowered when it was loaded").table()
}
