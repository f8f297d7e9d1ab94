//! The table form of a tree, as it is sent over the link.

use tickbench_wire::{Batch, Choice, controls};
use ticktree::table::Word;
use ticktree::{Builder, Entry, LeafId, Node};
use ticktree_codegen::Graph;
use ticktree_xml::{Definition, Supply};

use super::Tree;

/// A table, with its scripts and its custom controls.
#[derive(Clone, Debug)]
pub struct Upload {
    table: Vec<Word>,
    /// The same tree for the benchmark leaves. See [`table_on_tape`].
    on_tape: Vec<Word>,
    program: Vec<u32>,
    controls: Vec<(u8, u32)>,
}

impl Upload {
    pub(super) fn of(definition: &Definition) -> Self {
        let controls = definition
            .controls()
            .iter()
            .filter_map(|control| match &control.supply {
                Supply::Shipped(shipped) => Some(controls::encode(&shipped.value())),
                Supply::Missing => None,
            });
        let program = definition.blackboard();
        Self {
            table: definition.graph().table(),
            on_tape: table_on_tape(definition),
            program: if program.is_empty() {
                Vec::new()
            } else {
                program.words().to_vec()
            },
            controls: controls.collect(),
        }
    }

    /// The table, if it calls nothing but leaves.
    pub fn bare_table(&self) -> Option<&[Word]> {
        (self.program.is_empty() && self.controls.is_empty()).then_some(&self.table)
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
        if !self.controls.is_empty() {
            batch.controls(&self.controls);
        }
    }
}

impl Tree {
    /// The table with one leaf for each node that calls one, numbered in the nodes' order.
    pub fn upload_with_distinct_leaves(&self) -> Upload {
        let mut leaves = 0..;
        let next_leaf = |_| LeafId(leaves.next().unwrap_or_default());
        Upload {
            table: table_with_leaves(&self.definition, next_leaf),
            ..self.upload.clone()
        }
    }
}

/// The table in which every condition is leaf 0 and every action is leaf 1.
///
/// A table calls its leaves through pointers, so one function of each kind costs what many would.
/// That lets one image count the ticks of any tree.
pub(super) fn table_on_tape(definition: &Definition) -> Vec<Word> {
    table_with_leaves(definition, |node| {
        LeafId(matches!(node, Node::Action(_)).into())
    })
}

/// The table of a tree in which each action and condition calls the leaf that `leaf_of` gives it.
fn table_with_leaves(
    definition: &Definition,
    mut leaf_of: impl FnMut(Node) -> LeafId,
) -> Vec<Word> {
    let nodes = definition.nodes();
    let mut storage = vec![Entry::EMPTY; nodes.len()];
    let mut builder = Builder::new(&mut storage);
    let added = nodes.iter().try_for_each(|node| {
        let kind = match node.node {
            Node::Action(_) => Node::Action(leaf_of(node.node)),
            Node::Condition(_) => Node::Condition(leaf_of(node.node)),
            other => other,
        };
        let id = builder.add(node.parent, kind)?;
        builder.set_hooks(id, node.hooks)
    });
    added
        .and_then(|()| builder.set_root(Definition::ROOT))
        .and_then(|()| Graph::lower(&mut builder))
        .expect("the same nodes were lowered when the tree was loaded")
        .table()
}
