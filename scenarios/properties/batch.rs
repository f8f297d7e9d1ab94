//! The trees that `build.rs` compiles. The tests grow the same ones again for the model.

use tickbench_model::Branch;
use tickbench_model::random::{Branching, TreeRecipe};
use ticktree::{LeafId, Node, ScriptId};

/// Shapes that matter to the engine, and that random trees take too seldom.
pub fn corners() -> Vec<Branch> {
    let action = |leaf| Branch::new(Node::Action(LeafId(leaf)), []);
    // A script interrupts an action, just after a sibling has left a point of its own behind.
    let mut skipped = Branch::new(Node::AlwaysSuccess, []);
    skipped.hooks.skip_if = Some(ScriptId(0));
    let guard = Branch::new(Node::ScriptCondition(ScriptId(1)), []);
    let guarded = Branch::new(Node::ReactiveFallback, [guard, action(0)]);
    let parallel = Node::Parallel {
        success_count: (-1).into(),
        failure_count: 1.into(),
    };
    vec![
        Branch::new(parallel, [skipped, guarded]),
        // A run of plain actions that must all succeed has ops of its own.
        Branch::new(
            Node::ReactiveParallel { threshold: 3 },
            [0, 1, 2].map(action),
        ),
    ]
}

/// The corners, then `count` random trees: mostly small, since each costs compile time, and a few large ones.
pub fn batch(seed: u64, count: u64) -> Vec<Branch> {
    let recipes = (0..count).map(|at| match at % 100 {
        97 => TreeRecipe::of(100),
        98 => TreeRecipe {
            branching: Branching::Wide,
            ..TreeRecipe::of(100)
        },
        99 => TreeRecipe {
            branching: Branching::Deep,
            ..TreeRecipe::of(100)
        },
        at => TreeRecipe::of(2 + at as usize % 16),
    });
    let random = (seed << 32..)
        .zip(recipes)
        .map(|(seed, recipe)| recipe.grow(seed));
    corners().into_iter().chain(random).collect()
}
