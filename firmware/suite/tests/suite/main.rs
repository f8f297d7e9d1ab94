//! What the scenarios take for granted. They are in `scenarios/format/suite`.

mod guide;
mod peers;
mod same_calls;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tickbench_suite::studies::machines::{
    ByHand, Input, Thermostat, Trace, WithStatig, WithTicktree,
};

fn trace<T: Thermostat>(inputs: &[Input]) -> Trace {
    let mut trace = Trace::default();
    let mut machine = T::start(&mut trace);
    for input in inputs {
        machine.dispatch(input, &mut trace);
    }
    trace
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn the_three_machines_take_the_same_actions(
        inputs in prop::collection::vec(
            prop::sample::select(&[Input::Sample, Input::Status, Input::Swap, Input::Power]),
            0..40,
        ),
    ) {
        prop_assert_eq!(trace::<WithTicktree>(&inputs), trace::<ByHand>(&inputs));
        prop_assert_eq!(trace::<WithStatig>(&inputs), trace::<ByHand>(&inputs));
    }
}
