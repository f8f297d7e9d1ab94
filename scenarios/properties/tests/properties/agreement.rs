//! Model = table = compiled, in calls, halts, scripts, status, running nodes and wake-up.

#[path = "../../batch.rs"]
mod batch;

#[allow(clippy::all, reason = "generated")]
mod compiled {
    use tickbench_model::random::TrialContext;

    include!(concat!(env!("OUT_DIR"), "/compiled.rs"));
}

use proptest::prelude::*;
use proptest::sample::select;
use tickbench_model::ModelTree;
use tickbench_model::random::{Branching, TreeRecipe, Trial};

use crate::strategy::{check, config, trials};
use crate::{on_built_table, on_table, same, within_limit};

fn table_is_model(trial: &Trial) -> Result<(), String> {
    let (expected, tree) = (trial.expected(), ModelTree::from(&trial.tree));
    if within_limit(tree.graph().unwrap().table(), &tree).is_none() {
        return Ok(());
    }
    same(&expected, &on_table(trial))?;
    on_built_table(trial).map_or(Ok(()), |built| same(&expected, &built))
}

#[test]
fn small_tables_do_what_the_model_does() {
    check(
        6000,
        trials((1..12usize).prop_map(TreeRecipe::of)),
        table_is_model,
    );
}

#[test]
fn medium_tables_do_what_the_model_does() {
    check(
        1000,
        trials((12..80usize).prop_map(TreeRecipe::of)),
        table_is_model,
    );
}

#[test]
fn large_tables_do_what_the_model_does() {
    for (nodes, cases) in [(100, 30), (1000, 4), (5000, 1)] {
        for branching in [Branching::Bushy, Branching::Wide, Branching::Deep] {
            check(
                cases,
                trials(Just(TreeRecipe {
                    branching,
                    ..TreeRecipe::of(nodes)
                })),
                table_is_model,
            );
        }
    }
}

#[test]
fn the_corners_do_what_the_model_does_in_both_forms() {
    for (tree, compiled) in batch::corners().into_iter().zip(compiled::TREES) {
        for trial in (0..100).map(|seed| Trial::random(tree.clone(), 40, seed)) {
            let agreed = table_is_model(&trial)
                .and_then(|()| same(&trial.expected(), &trial.run(&mut *compiled())));
            agreed.unwrap_or_else(|difference| panic!("{trial}{difference}"));
        }
    }
}

#[test]
fn compiled_trees_do_what_the_model_does() {
    let trees = batch::batch(compiled::SEED, compiled::COUNT);
    let all = select(Vec::from_iter(0..trees.len())).no_shrink();
    proptest!(config(3000), |(at in all, steps in 1..60usize, seed in any::<u64>().no_shrink())| {
        let trial = Trial::random(trees[at].clone(), steps, seed);
        let result = same(&trial.expected(), &trial.run(&mut *compiled::TREES[at]()));
        prop_assert!(result.is_ok(), "{trial}{}", result.unwrap_err());
    });
}
