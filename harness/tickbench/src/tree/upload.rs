//! The table form of a tree, as it is sent over the link.

use tickbench_wire::Batch;
use ticktree::table::Word;
use ticktree::{Builder, Entry, LeafId, Node};
use ticktree_codegen::Graph;
use ticktree_xml::{Definition, Supply};

use super::Tree;

/// A table, with its scripts and its custom controls.
#[derive(Clone, Debug)]
pub struct Upload {
    table: Vec<Word>,
    program: Vec<u32>,
    controls: Vec<(u8, u32)>,
}

impl Upload {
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

impl Tree {
    /// The table with one leaf for each node that calls one, numbered in the nodes' order.
    pub fn upload_with_distinct_leaves(&self) -> Upload {
        let nodes = self.definition.nodes();
        let mut storage = vec![Entry::EMPTY; nodes.len()];
        let mut builder = Builder::new(&mut storage);
        let mut leaves = 0..;
        let mut next_leaf = || LeafId(leaves.next().unwrap_or_default());
        let added = nodes.iter().try_for_each(|node| {
            let kind = match node.node {
                Node::Action(_) => Node::Action(next_leaf()),
                Node::Condition(_) => Node::Condition(next_leaf()),
                other => other,
            };
            let id = builder.add(node.parent, kind)?;
            builder.set_hooks(id, node.hooks)
        });
        let graph = added
            .and_then(|()| builder.set_root(Definition::ROOT))
            .and_then(|()| Graph::lower(&mut builder))
            .expect("the same nodes were lowered when the tree was loaded");
        Upload {
            table: graph.table(),
            ..self.upload.clone()
        }
    }
}
