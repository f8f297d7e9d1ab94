//! The table form of a tree, as it is sent over the link.

use tickbench_model::ModelTree;
use tickbench_wire::Batch;
use ticktree::LeafId;
use ticktree::table::Word;
use ticktree_xml::{Definition, Supply};

/// A table, with its scripts and its custom controls.
#[derive(Clone, Debug)]
pub struct SentTable {
    table: Vec<Word>,
    program: Vec<u32>,
    controls: Vec<(u8, u32)>,
}

impl SentTable {
    pub(super) fn of(definition: &Definition) -> Self {
        let controls = definition
            .controls()
            .iter()
            .filter_map(|control| match &control.supply {
                Supply::Shipped(shipped) => Some(shipped.value().encode()),
                Supply::Missing => None,
            });
        let program = definition.blackboard();
        Self {
            table: definition.graph().table(),
            program: if program.is_empty() {
                Vec::new()
            } else {
                program.words().to_vec()
            },
            controls: controls.collect(),
        }
    }

    /// The same with one leaf for each node that calls one, and the node of each of those leaves.
    pub fn with_distinct_leaves(definition: &Definition) -> (Self, Vec<usize>) {
        let mut nodes = Vec::new();
        let distinct = ModelTree::from(definition).with_leaf_ids(|node| {
            nodes.push(node.index());
            LeafId(nodes.len() as u16 - 1)
        });
        let graph = distinct.graph().expect("it was lowered when it was loaded");
        let mut upload = Self::of(definition);
        upload.table = graph.table();
        (upload, nodes)
    }

    /// The table, if it calls nothing but leaves.
    pub fn bare_table(&self) -> Option<&[Word]> {
        (self.program.is_empty() && self.controls.is_empty()).then_some(&self.table)
    }

    /// Sends it. `Select` comes next.
    pub fn add_to(&self, batch: &mut Batch) {
        batch.table(&self.table);
        if !self.program.is_empty() {
            batch.program(&self.program);
        }
        if !self.controls.is_empty() {
            batch.controls(&self.controls);
        }
    }
}
