//! Properties that hold for every tree, tried on seeded random ones.
//!
//! `PROPERTY_SCALE=100` runs a hundred times as many cases, and `PROPERTY_SEED` picks others.

mod agreement;
mod contracts;
mod parallels;
mod ports_benchmark;
mod strategy;
mod timers;
mod vacuum_benchmark;
mod validator;

use tickbench_model::ModelTree;
use tickbench_model::random::{Trial, TrialBindings, TrialContext, TrialOutcome};
use ticktree::table::{self, Table, TableTree, Word};
use ticktree::{BuildError, Builder, Entry, Node, NodeId, Tree};

/// Hands over a fresh table of the trial's tree.
fn with_table<T>(trial: &Trial, work: impl FnOnce(&mut dyn Tree<TrialContext>) -> T) -> T {
    let model_tree = ModelTree::from(&trial.tree);
    let bytes = model_tree.graph().unwrap().table().unwrap();
    bind(Table::from_bytes(&bytes).unwrap(), &model_tree, work)
}

fn bind<T>(
    table: Table<'_>,
    tree: &ModelTree,
    work: impl FnOnce(&mut dyn Tree<TrialContext>) -> T,
) -> T {
    work(&mut TableTree::new(table, TrialBindings::new(tree), vec![0; table.cells()]).unwrap())
}

fn on_table(trial: &Trial) -> Vec<TrialOutcome> {
    with_table(trial, |tree| trial.run(tree))
}

/// The same on the table that a chip builds, which has no fused instruction. `None` if it is past
/// the limit on catches within catches.
fn on_built_table(trial: &Trial) -> Option<Vec<TrialOutcome>> {
    let model_tree = ModelTree::from(&trial.tree);
    let mut storage = vec![Entry::EMPTY; model_tree.nodes().len()];
    let mut words = vec![Word::default(); 64 * storage.len() + 64];
    let mut builder = Builder::new(&mut storage);
    for node in model_tree.nodes() {
        let id = builder.add(node.parent, node.node).unwrap();
        builder.set_hooks(id, node.hooks).unwrap();
    }
    builder.set_root(NodeId(0)).unwrap();
    let table = within_limit(table::build(&mut builder, &mut words), &model_tree)?;
    Some(bind(table, &model_tree, |tree| trial.run(tree)))
}

/// `None` for a tree with so many catches that a table cannot bound its calls.
fn within_limit<T>(table: Result<T, BuildError>, tree: &ModelTree) -> Option<T> {
    let Err(BuildError::TooManyCalls) = table else {
        return Some(table.unwrap());
    };
    let catches = tree.nodes().iter().filter(|it| {
        it.node
            == Node::TryCatch {
                catch_on_halt: true,
            }
    });
    assert!(catches.count() >= 4);
    None
}

/// Says where two runs part, if they do.
fn same(expected: &[TrialOutcome], actual: &[TrialOutcome]) -> Result<(), String> {
    assert_eq!(expected.len(), actual.len());
    match (0..expected.len()).find(|&at| expected[at] != actual[at]) {
        Some(at) => Err(format!(
            "step {at}\n expected {:?}\n      got {:?}",
            expected[at], actual[at]
        )),
        None => Ok(()),
    }
}
