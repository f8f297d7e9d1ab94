//! The worst-tick search and `--random`.

use tickbench_reports::{Coverage, Engine, Outcome, Results};

use crate::sandbox::{Sandbox, benchmark};

#[test]
fn the_worst_tick_lies_behind_a_gate_and_its_witness_replays() {
    let gate = (0..30).map(|at| match at % 3 {
        0 => format!(r#"<Inverter><Condition ID="Check{at}"/></Inverter>"#),
        _ => format!(r#"<Condition ID="Check{at}"/>"#),
    });
    let (gate, work): (String, String) = (
        gate.collect(),
        (0..20).map(|at| format!("<Work{at}/>")).collect(),
    );
    let sandbox = Sandbox::new();
    sandbox.tree("small.xml", "<Fallback><Try/><Again/></Fallback>").tree(
        "gated.xml",
        &format!(r#"<Sequence><RepeatPerTick count="12"><Warm/></RepeatPerTick><ReactiveSequence>{gate}
            <Precondition if="mode == 7"><ParallelAll>{work}</ParallelAll></Precondition></ReactiveSequence></Sequence>"#),
    );
    let results = sandbox
        .run("hil small.xml gated.xml --engine table")
        .exits(0)
        .results();

    let small = benchmark(&results, "small", Engine::Table)
        .worst
        .as_ref()
        .unwrap();
    assert_eq!(small.coverage, Coverage::Exhaustive);
    let gated = benchmark(&results, "gated", Engine::Table);
    let worst = gated.worst.as_ref().unwrap();
    assert_eq!(worst.coverage, Coverage::Found);
    assert!(
        worst.cycles > 5 * gated.tick.max && worst.ticks >= Some(12),
        "{worst:?}"
    );
    let last = worst
        .path
        .iter()
        .find(|call| call.name == "Work19")
        .unwrap();
    assert_eq!(gated.nodes[last.node.unwrap()].name, "Work19");

    sandbox
        .run("replay target/tickbench/worst.jsonl")
        .exits(0)
        .says(&["2 passed, 0 failed"]);
    sandbox.run("hil --random 1 --board host").exits(0);
    assert!(!sandbox.path("target/tickbench/worst.jsonl").exists());
}

#[test]
fn random_trees_agree_with_the_model_on_the_board() {
    let results = Sandbox::new()
        .run("hil --random 150 --seed 9")
        .exits(0)
        .results();
    let outcomes: Vec<_> = results
        .scenarios
        .iter()
        .map(|it| (it.name.as_str(), it.outcome))
        .collect();
    assert_eq!(
        outcomes,
        [
            ("random trees 1 to 100 of seed 9", Outcome::Passed),
            ("random trees 101 to 150 of seed 9", Outcome::Passed)
        ]
    );
    assert!(results.benchmarks.is_empty());
}

#[test]
fn no_random_trees_is_bad_usage() {
    Sandbox::new().run("hil --random 0").exits(2);
    Sandbox::new()
        .run("hil --seed 4")
        .exits(2)
        .says(&["--random"]);
}

/// Checks the run of a new project, which takes too long to build for a test of its own.
pub fn real_leaves_got_an_estimate(results: &Results) {
    let compiled = benchmark(results, "patrol", Engine::Compiled);
    let worst = compiled.worst.as_ref().unwrap();
    assert_eq!(worst.coverage, Coverage::Estimate);
    assert!(worst.cycles >= compiled.tick.max && !worst.path.is_empty());
}
