//! Each baseline makes the same calls and halts as its tree, whatever the leaves answer.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickbench_agent::leaves::{LeafEvent, Tape, TapeCell};
use tickbench_suite::benchmarks::IfElse;
use tickbench_suite::with_each_tree;
use ticktree::{Answer, Instant, Status, Tree};

#[derive(Clone, Debug)]
enum Step {
    Tick(Vec<Answer>),
    Halt,
}

/// A tick's answers lean one way, or it would seldom reach its last child.
fn steps() -> impl Strategy<Value = Vec<Step>> {
    let any = || prop::sample::select(&[Answer::Success, Answer::Failure, Answer::Running][..]);
    let tick = any().prop_flat_map(move |usual| {
        prop::collection::vec(prop_oneof![2 => Just(usual), 1 => any()], 8)
    });
    prop::collection::vec(
        prop_oneof![9 => tick.prop_map(Step::Tick), 1 => Just(Step::Halt)],
        1..40,
    )
}

fn run(mut tree: impl Tree<Tape>, steps: &[Step]) -> Vec<(Option<Status>, Vec<LeafEvent>)> {
    let observe = |step: &Step| {
        let answers = if let Step::Tick(answers) = step {
            &answers[..]
        } else {
            &[]
        };
        let mut tape = Tape::new(
            &answers
                .iter()
                .copied()
                .map(TapeCell::new)
                .collect::<Vec<_>>(),
        );
        let status = match step {
            Step::Tick(_) => Some(tree.tick(&mut tape, Instant::ZERO)),
            Step::Halt => {
                tree.halt(&mut tape, Instant::ZERO);
                None
            }
        };
        (status, tape.events().collect())
    };
    steps.iter().map(observe).collect()
}

macro_rules! compare {
    ($($name:literal $($module:ident)::+),*) => {
        proptest! {
            #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

            #[test]
            fn every_form_acts_as_its_if_else(steps in steps()) {$({
                use tickbench_suite::benchmarks::$($module)::+::{ByHand, Compiled, TABLE};
                let by_hand = run(IfElse::<ByHand>::default(), &steps);
                prop_assert_eq!(&run(Compiled::new(), &steps), &by_hand, "{} compiled", $name);
                prop_assert_eq!(&run(TABLE.start(), &steps), &by_hand, "{} table", $name);
            })*}
        }
    };
}

with_each_tree!(compare);
