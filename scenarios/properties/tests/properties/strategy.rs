//! Runs a property on random trials, and reports the smallest that fails.

use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestError, TestRunner};
use tickbench_model::random::{TreeRecipe, Trial, shrink};

const STEPS: usize = 40;

pub fn config(cases: u32) -> Config {
    let setting = |name, default| {
        std::env::var(name).map_or(default, |text: String| {
            text.parse().expect("a whole number")
        })
    };
    Config {
        cases: cases * setting("PROPERTY_SCALE", 1),
        rng_seed: RngSeed::Fixed(setting("PROPERTY_SEED", 0).into()),
        failure_persistence: None,
        ..Config::default()
    }
}

pub fn trials(recipes: impl Strategy<Value = TreeRecipe>) -> impl Strategy<Value = Trial> {
    (recipes, any::<[u64; 2]>())
        .prop_map(|(recipe, [tree, rest])| Trial::random(recipe.grow(tree), STEPS, rest))
}

pub fn small_trials() -> impl Strategy<Value = Trial> {
    trials((1..20usize).prop_map(TreeRecipe::of))
}

#[track_caller]
pub fn check(
    cases: u32,
    trials: impl Strategy<Value = Trial>,
    property: impl Fn(&Trial) -> Result<(), String>,
) {
    let property = |trial: &Trial| {
        catch_unwind(AssertUnwindSafe(|| property(trial)))
            .unwrap_or_else(|_| Err("it panicked".into()))
    };
    // proptest can only shrink the seeds, which gives another tree and not a smaller one.
    let result = TestRunner::new(config(cases)).run(&trials.no_shrink(), |trial| {
        property(&trial).map_err(TestCaseError::fail)
    });
    match result {
        Ok(()) => {}
        Err(TestError::Abort(reason)) => panic!("{reason}"),
        Err(TestError::Fail(_, trial)) => {
            let Ok(trial) = shrink(trial, |trial| Ok::<_, Infallible>(property(trial).is_err()));
            panic!("{trial}{}", property(&trial).unwrap_err());
        }
    }
}
