//! The trees that `build.rs` compiles. The tests grow the same ones again for the model.

use tickbench_model::Branch;
use tickbench_model::random::{Outline, Recipe};

/// `count` trees: mostly small, since each costs compile time, and a few large ones.
pub fn batch(seed: u64, count: u64) -> Vec<Branch> {
    let recipes = (0..count).map(|at| match at % 100 {
        97 => Recipe::of(100),
        98 => Recipe {
            outline: Outline::Wide,
            ..Recipe::of(100)
        },
        99 => Recipe {
            outline: Outline::Deep,
            ..Recipe::of(100)
        },
        at => Recipe::of(2 + at as usize % 16),
    });
    (seed << 32..)
        .zip(recipes)
        .map(|(seed, recipe)| recipe.grow(seed))
        .collect()
}
