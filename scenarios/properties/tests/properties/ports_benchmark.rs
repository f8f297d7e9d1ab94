//! The bundled tree with ports and scripts does what its hand-written if-else does.

use fastrand::Rng;
use tickbench_agent::leaves::{Tape, TapeCell};
use tickbench_suite::benchmarks::IfElse;
use tickbench_suite::benchmarks::leaves::*;
use tickbench_suite::benchmarks::ports::{ByHand, CHARGE, DOCKS};
use ticktree::script::Blackboard;
use ticktree::{Answer, Instant, Tree};

include!(concat!(env!("OUT_DIR"), "/benchmark.rs"));

impl BenchmarkLeaves for Tape {
    fn is_safe(&mut self) -> bool {
        holds(self)
    }

    fn drive(&mut self, _speed: i32) -> Answer {
        a0(self)
    }

    fn halt_drive(&mut self) {
        h0(self);
    }

    fn dock(&mut self, _level: i32) -> Answer {
        a1(self)
    }

    fn halt_dock(&mut self) {
        h1(self);
    }

    fn report(&mut self, _count: i32) -> Answer {
        a2(self)
    }

    fn halt_report(&mut self) {
        h2(self);
    }
}

#[test]
fn the_if_else_makes_the_same_calls_and_halts_and_keeps_the_same_values() {
    let (mut tree, mut by_hand) = (Benchmark::new(), IfElse::<ByHand>::default());
    let mut rng = Rng::with_seed(1);
    for step in 0..50_000 {
        let answers = [
            Answer::Success,
            Answer::Success,
            Answer::Running,
            Answer::Failure,
        ];
        let cells = [(); 4].map(|()| TapeCell::new(answers[rng.usize(..4)]));
        let [mut ours, mut theirs] = [(); 2].map(|()| Tape::new(&cells));
        if rng.u8(..20) == 0 {
            tree.halt(&mut ours, Instant::ZERO);
            by_hand.halt(&mut theirs, Instant::ZERO);
        } else {
            let status = by_hand.tick(&mut theirs, Instant::ZERO);
            assert_eq!(tree.tick(&mut ours, Instant::ZERO), status, "step {step}");
        }
        assert!(ours.events().eq(theirs.events()), "step {step}");
        for entry in [CHARGE, DOCKS] {
            assert_eq!(tree.get(entry), by_hand.get(entry), "step {step}");
        }
    }
}
