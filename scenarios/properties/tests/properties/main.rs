//! Properties that hold for every tree, tried on seeded random ones.
//!
//! `PROPERTY_SCALE=100` runs a hundred times as many cases, and `PROPERTY_SEED` picks others.

mod agreement;
mod contracts;
mod parallels;
mod ports_benchmark;
mod strategy;
mod timers;
mod validator;

use tickbench_model::ModelTree;
use tickbench_model::random::{Trial, TrialBindings, TrialContext, TrialOutcome};
use ticktree::Tree;
use ticktree::table::{Table, TableTree};

/// Hands over a fresh table of the trial's tree.
fn with_table<T>(trial: &Trial, work: impl FnOnce(&mut dyn Tree<TrialContext>) -> T) -> T {
    let model_tree = ModelTree::from(&trial.tree);
    let words = model_tree.graph().expect("the tree is valid").table();
    let table = Table::validate(&words).expect("the validator accepts what the builder made");
    let mut tree = TableTree::new(
        table,
        TrialBindings::new(&model_tree),
        vec![0; table.cells()],
    )
    .unwrap();
    work(&mut tree)
}

fn on_table(trial: &Trial) -> Vec<TrialOutcome> {
    with_table(trial, |tree| trial.run(tree))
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
