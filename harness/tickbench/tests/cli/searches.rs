//! The worst-tick search and `--random`.

mod property;

use tickbench_reports::{Benchmark, Coverage, Engine, Outcome, Results, Worst};

use crate::sandbox::{Ran, Sandbox, benchmark, in_repository};

const FORMS: [Engine; 2] = [Engine::Compiled, Engine::Table];

/// A sandbox with the files of the `searches` folder that have these stems.
fn with_files(stems: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for file in in_repository("harness/tickbench/tests/cli/searches")
        .read_dir()
        .unwrap()
    {
        let path = file.unwrap().path();
        if stems.contains(&path.file_stem().unwrap().to_str().unwrap()) {
            sandbox.write(
                path.file_name().unwrap().to_str().unwrap(),
                std::fs::read(&path).unwrap(),
            );
        }
    }
    sandbox
}

fn worst(benchmark: &Benchmark) -> &Worst {
    benchmark.worst.as_ref().unwrap()
}

/// What a scenario took of its budget for the `tick`, `RAM` or `stack`, in one form.
#[track_caller]
fn taken(results: &Results, scenario: &str, engine: Engine, what: &str) -> u64 {
    let scenario = results
        .scenarios
        .iter()
        .find(|it| it.name == scenario)
        .unwrap();
    let budgets: Vec<_> = scenario
        .budgets
        .iter()
        .filter(|it| it.name.contains(what))
        .collect();
    let in_form = budgets
        .iter()
        .find(|it| budgets.len() == 1 || it.name.contains(&engine.to_string()));
    in_form
        .unwrap_or_else(|| panic!("no {what} in {scenario:?}"))
        .actual
}

/// The results of a bare tree, and those of its scenario in a run of its own.
fn bare_and_scenario(stem: &str) -> (Results, Results) {
    let sandbox = with_files(&[stem]);
    let bare = sandbox.run(&format!("hil {stem}.xml")).exits(0).results();
    sandbox.run("replay target/tickbench/worst.jsonl").exits(0);
    // Its budgets are 1, to show what it takes.
    (
        bare,
        sandbox.run(&format!("hil {stem}.toml")).exits(3).results(),
    )
}

#[test]
fn a_bare_tree_is_the_program_that_ships() {
    let (bare, scenario) = bare_and_scenario("guard");
    for engine in FORMS {
        let bare = benchmark(&bare, "guard", engine);
        assert_eq!(worst(bare).coverage, Coverage::Exhaustive);
        assert_eq!(
            worst(bare).cycles,
            taken(&scenario, "guard", engine, "tick")
        );
        assert_eq!(
            bare.ram_bytes,
            Some(taken(&scenario, "guard", engine, "RAM"))
        );
    }
}

#[test]
fn inputs_have_their_defaults_in_the_standard_history_and_in_traces() {
    let sandbox = Sandbox::new();
    let nodes =
        r#"<Sequence><Script code="n += 1"/><A _skipIf="n != 1 || name != ''"/></Sequence>"#;
    let tick = |calls| serde_json::json!({"do": "tick", "calls": calls, "status": "S"});
    let case = serde_json::json!({
        "id": "old", "default_inputs": true,
        "xml": format!(r#"<root BTCPP_format="4"><BehaviorTree ID="Main">{nodes}</BehaviorTree></root>"#),
        "steps": [tick("A:S"), tick(""), {"do": "reset", "calls": ""}, tick("A:S")],
    });
    let opaque = serde_json::json!({
        "id": "opaque", "default_inputs": true,
        "xml": r#"<root BTCPP_format="4"><BehaviorTree ID="Main">
            <Sequence><Script code="old := goal"/><A/></Sequence></BehaviorTree></root>"#,
        "steps": [tick("A:S")],
    });
    sandbox
        .write("old.jsonl", format!("{case}\n{opaque}\n"))
        .tree("count.xml", nodes);
    sandbox.run("replay old.jsonl").exits(0);

    let ran = sandbox.run("hil count.xml --engine table --samples 1000");
    let results = ran.exits(0).results();
    assert!(!ran.stderr.contains("warning"), "{}", ran.stderr);
    let count = benchmark(&results, "count", Engine::Table);
    // Only the first tick of each round calls `A`.
    assert!(count.tick.max == count.tick.first && count.tick.min < count.tick.max);
    assert_eq!(count.nodes.last().unwrap().calls, Some(1));
}

#[test]
fn the_search_writes_what_an_application_can() {
    let (bare, scenario) = bare_and_scenario("app");
    for engine in FORMS {
        let found = worst(benchmark(&bare, "app", engine)).cycles;
        assert!(found >= taken(&scenario, "app", engine, "tick"));
    }
}

#[test]
fn the_stack_is_the_deepest_of_every_tick_that_was_searched() {
    let (bare, scenario) = bare_and_scenario("stk");
    for engine in FORMS {
        let bare = benchmark(&bare, "stk", engine);
        assert_eq!(worst(bare).coverage, Coverage::Exhaustive);
        assert_eq!(
            bare.stack_bytes,
            Some(taken(&scenario, "stk", engine, "stack"))
        );
        let search = bare.histories.iter().find(|it| it.id == "search").unwrap();
        assert_eq!(
            (search.max, search.stack_bytes),
            (worst(bare).cycles, bare.stack_bytes)
        );
    }
}

#[test]
fn the_search_opens_a_scaled_comparison_and_tries_costly_values() {
    let stems = ["scaled", "fmod", "loop"];
    let sandbox = with_files(&stems);
    let bare = sandbox
        .run("hil --engine table scaled.xml fmod.xml loop.xml")
        .exits(0)
        .results();
    sandbox.run("replay target/tickbench/worst.jsonl").exits(0);
    let scenarios = sandbox
        .run("hil scaled.toml fmod.toml loop.toml")
        .exits(3)
        .results();
    for stem in stems {
        let found = worst(benchmark(&bare, stem, Engine::Table)).cycles;
        assert!(
            found >= taken(&scenarios, stem, Engine::Table, "tick"),
            "{stem}"
        );
    }
}

/// Runs `hil` on tables. On Linux it dies if it takes 500 MB of data or 30 s of processor time.
fn hil_within_limits(sandbox: &Sandbox, files: &[&str]) -> Ran {
    let args = [&["hil", "--engine", "table"], files].concat();
    let mut command = sandbox.command(&args);
    if cfg!(target_os = "linux") {
        let mut shell = std::process::Command::new("sh");
        shell.args([
            "-c",
            r#"ulimit -d 500000 && ulimit -t 30 && exec "$@""#,
            "sh",
        ]);
        shell
            .arg(command.get_program())
            .args(&args)
            .current_dir(sandbox.path(""));
        for (name, _) in command.get_envs() {
            shell.env_remove(name);
        }
        command = shell;
    }
    sandbox.ran(command.output().unwrap())
}

#[test]
fn a_tick_that_can_go_round_without_end_is_measured_within_limits() {
    let sandbox = with_files(&["single", "nested"]);
    let endless = |children| {
        format!(r#"<RecoveryNode number_of_retries="999999999">{children}</RecoveryNode>"#)
    };
    sandbox
        .tree(
            "when-all-succeed.xml",
            &endless("<Inverter><A/></Inverter><B/>"),
        )
        .tree(
            "queue.xml",
            &endless(r#"<LoopDouble queue="{q}" value="{v}"><A/></LoopDouble><B/>"#),
        )
        .tree("no-leaf.xml", &endless("<AlwaysFailure/><AlwaysSuccess/>"));
    for stem in ["single", "nested", "when-all-succeed"] {
        let ran = hil_within_limits(&sandbox, &[&format!("{stem}.xml")]);
        let results = ran.exits(0).says(&["times in one tick"]).results();
        let worst = worst(benchmark(&results, stem, Engine::Table));
        assert_eq!(worst.coverage, Coverage::Found);
        assert!(worst.path.len() > 1000, "{stem}");
        assert!(
            sandbox
                .path("target/tickbench/worst.jsonl")
                .metadata()
                .unwrap()
                .len()
                < 1 << 20
        );
        sandbox.run("replay target/tickbench/worst.jsonl").exits(0);
    }
    hil_within_limits(&sandbox, &["queue.xml"]).exits(0);
    hil_within_limits(&sandbox, &["no-leaf.xml"])
        .exits(2)
        .says(&["too long to measure"]);
    sandbox
        .run("check nested.xml")
        .says(&["can go round 10000200001 times in one tick"]);
}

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

#[test]
fn the_search_reaches_what_lies_behind_an_opaque_entry() {
    let sandbox = Sandbox::new();
    let nodes = r#"<Sequence><SetBlackboard value="{goal}" output_key="old"/>
<SkipUnlessUpdated entry="pose"><Go to="{old}" from="{pose}"/></SkipUnlessUpdated></Sequence>"#;
    let results = sandbox
        .tree("copy.xml", nodes)
        .run("hil copy.xml")
        .exits(0)
        .results();
    assert_eq!(results.warnings, []);
    for benchmark in &results.benchmarks {
        assert_eq!(benchmark.worst.as_ref().unwrap().path[0].name, "Go");
    }
    sandbox.run("replay target/tickbench/worst.jsonl").exits(0);
}
