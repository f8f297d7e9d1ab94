//! The peer that `cargo xtask bench` times does the same work as our trees.

#[path = "../../benches/host/bonsai.rs"]
mod bonsai;

use tickbench_suite::benchmarks::{deep, flat, mixed, parallel, selector};
use ticktree::{Instant, Tree};

use bonsai::{Bonsai, tape};
use bonsai_bt::Status;
use tickbench_agent::leaves::Tape;

fn check(name: &str, mut ours: impl Tree<Tape>) {
    let mut theirs = Bonsai::new(name);
    for _ in 0..2 {
        let mut tape = tape(name);
        ours.tick(&mut tape, Instant::ZERO);
        assert_eq!(theirs.tick(), Some(Status::Success), "{name}");
        assert!(theirs.0.blackboard().events().eq(tape.events()), "{name}");
    }
}

#[test]
fn bonsai_makes_the_same_calls() {
    check("flat", flat::Compiled::new());
    check("deep", deep::Compiled::new());
    check("parallel", parallel::Compiled::new());
    check("selector", selector::Compiled::new());
    check("mixed", mixed::Compiled::new());
}
