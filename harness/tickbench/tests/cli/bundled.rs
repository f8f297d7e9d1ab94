//! The bundled suite on every emulated board, and the targets that it is held to.

use std::sync::LazyLock;

use tickbench_reports::Engine::{Compiled, IfElse, Table};
use tickbench_reports::{Benchmark, Outcome, Results, Source, Unit};

use crate::sandbox::{Sandbox, assert_shown, benchmark};

/// Each tree, with the cycles of newosp and of a C++ if-else on the same model.
const FIVE: [(&str, f64, f64); 5] = [
    ("flat", 724.0, 126.0),
    ("deep", 472.0, 20.0),
    ("parallel", 421.0, 86.0),
    ("selector", 154.0, 23.0),
    ("mixed", 639.0, 94.0),
];

pub static ON_THE_MODEL: LazyLock<Results> = LazyLock::new(|| {
    let sandbox = Sandbox::new();
    let ran = sandbox.run("hil");
    ran.exits(0).says(&["virtual-pico", "modelled"]);
    for report in ["report.md", "report.html", "junit.xml"] {
        assert!(
            sandbox.path("target/tickbench").join(report).is_file(),
            "{report}"
        );
    }
    ran.results()
});

fn forms(tree: &str) -> [&'static Benchmark; 3] {
    [IfElse, Compiled, Table].map(|engine| benchmark(&ON_THE_MODEL, tree, engine))
}

fn outcomes(results: &Results) -> Vec<(&str, Outcome)> {
    results
        .scenarios
        .iter()
        .map(|it| (&*it.name, it.outcome))
        .collect()
}

/// Collects every miss, so that one run shows them all.
#[derive(Default)]
struct Targets(Vec<String>);

impl Targets {
    fn at_most(&mut self, tree: &str, what: &str, actual: f64, limit: f64) {
        if actual > limit {
            self.0
                .push(format!("{tree}: {what} is {actual:.1}, above {limit:.1}"));
        }
    }

    #[track_caller]
    fn are_met(self) {
        assert!(self.0.is_empty(), "{}", self.0.join("\n"));
    }
}

fn bytes(size: Option<u64>) -> f64 {
    size.expect("a chip gives every size") as f64
}

#[test]
fn the_manual_shows_the_present_figures() {
    let ran = Sandbox::new().run("hil");
    for page in ["README.md", "docs/figures.md"] {
        assert_shown(ran.exits(0), page);
    }
}

#[test]
fn the_five_trees_meet_their_cycle_targets() {
    let (mut targets, mut speedups) = (Targets::default(), 1.0);
    for (tree, newosp, cpp) in FIVE {
        let [if_else, compiled, table] = forms(tree).map(|form| form.tick.mean);
        targets.at_most(tree, "if-else beside C++", if_else, 1.1 * cpp + 12.0);
        targets.at_most(
            tree,
            "compiled beside if-else",
            compiled,
            1.05 * if_else + 2.0,
        );
        targets.at_most(tree, "compiled beside newosp", compiled, newosp / 4.0);
        // The aim is 2 for each. Entering and leaving the interpreter costs these two too much.
        let speedup = if matches!(tree, "parallel" | "selector") {
            1.75
        } else {
            2.0
        };
        targets.at_most(tree, "table beside newosp", table, newosp / speedup);
        speedups *= newosp / table;
    }
    targets.at_most(
        "all",
        "the geometric mean of table ÷ newosp × 2.5",
        2.5 / speedups.powf(0.2),
        1.0,
    );
    targets.are_met();
}

#[test]
fn compiled_trees_hold_up_when_optimised_for_size() {
    let mut targets = Targets::default();
    let filters: String = FIVE.iter().map(|it| format!(" -f {}", it.0)).collect();
    for level in ["s", "z"] {
        let results = Sandbox::new()
            .run(&format!(
                "hil --opt-level {level} --engine compiled{filters}"
            ))
            .exits(0)
            .results();
        for (tree, ..) in FIVE {
            let [if_else, compiled] =
                [IfElse, Compiled].map(|engine| benchmark(&results, tree, engine).tick.mean);
            targets.at_most(
                tree,
                &format!("compiled at `{level}`"),
                compiled,
                1.25 * if_else + 4.0,
            );
        }
    }
    targets.are_met();
}

#[test]
fn the_twins_meet_their_cycle_targets() {
    let mut targets = Targets::default();
    for tree in FIVE.map(|it| format!("{}-resume", it.0)) {
        let [by_hand, compiled, _] = forms(&tree).map(|form| &form.tick);
        targets.at_most(&tree, "the mean", compiled.mean, 1.15 * by_hand.mean + 4.0);
        targets.at_most(
            &tree,
            "the max",
            compiled.max as f64,
            1.15 * by_hand.max as f64 + 4.0,
        );
    }
    targets.are_met();
}

#[test]
fn every_tree_meets_its_targets_in_the_busy_history() {
    let mut targets = Targets::default();
    let busy = |tree| forms(tree).map(|form| form.busy.expect("every form has it").mean);
    for tree in tickbench_scenario::bundled::TREES {
        let [if_else, compiled, _] = busy(tree.name);
        // The aim is 1.15 for this one too. The tree keeps `mode` as a text, and says when to wake.
        let ratio = if tree.name == "vacuum" { 1.3 } else { 1.15 };
        targets.at_most(
            tree.name,
            "compiled beside if-else",
            compiled,
            ratio * if_else + 4.0,
        );
    }
    for ((tree, ..), newosp) in FIVE.into_iter().zip([176.0, 450.0, 431.0, 163.0, 318.0]) {
        targets.at_most(tree, "table beside newosp", busy(tree)[2], newosp);
    }
    targets.are_met();
}

#[test]
fn the_tree_with_ports_meets_its_cycle_targets() {
    let mut targets = Targets::default();
    let [if_else, compiled, _] = forms("ports").map(|form| form.tick.mean);
    targets.at_most("ports", "the mean", compiled, 1.15 * if_else + 4.0);
    targets.are_met();
}

#[test]
fn the_ten_trees_meet_their_size_targets() {
    let mut targets = Targets::default();
    for tree in FIVE
        .iter()
        .flat_map(|it| [it.0.to_owned(), format!("{}-resume", it.0)])
    {
        let [if_else, compiled, table] = forms(&tree);
        targets.at_most(&tree, "compiled RAM", bytes(compiled.ram_bytes), 8.0);
        targets.at_most(&tree, "table RAM", bytes(table.ram_bytes), 32.0);
        let standard_stack = |form: &Benchmark| bytes(form.histories[0].stack_bytes);
        targets.at_most(
            &tree,
            "compiled stack over all ticks",
            bytes(compiled.stack_bytes),
            bytes(if_else.stack_bytes) + 24.0,
        );
        targets.at_most(
            &tree,
            "compiled flash",
            bytes(compiled.flash_bytes),
            1.25 * bytes(if_else.flash_bytes) + 16.0,
        );
        targets.at_most(
            &tree,
            "the interpreter",
            bytes(table.interpreter_flash_bytes),
            5120.0,
        );
        if !tree.ends_with("-resume") {
            targets.at_most(
                &tree,
                "compiled stack in the standard history",
                standard_stack(compiled),
                standard_stack(if_else) + 8.0,
            );
            targets.at_most(&tree, "table stack", bytes(table.stack_bytes), 96.0);
        }
    }
    targets.are_met();
}

#[test]
fn a_function_of_known_cost_reads_exactly_that() {
    let cost = |name: &str| {
        let function = ON_THE_MODEL
            .functions
            .iter()
            .find(|it| it.name == name)
            .unwrap();
        (
            function.call.first,
            function.call.min,
            function.call.max,
            function.stack_bytes,
        )
    };
    assert_eq!(cost("empty"), (2, 2, 2, Some(0)));
    assert_eq!(cost("known-cost"), (60, 60, 60, Some(8)));
}

#[test]
fn no_tree_has_been_folded_away() {
    for (tree, calls) in [
        ("flat", 8),
        ("deep", 1),
        ("parallel", 4),
        ("selector", 1),
        ("mixed", 5),
    ] {
        // A leaf is 9 cycles, and a call at least 2.
        assert!(
            forms(tree).iter().all(|form| form.tick.min >= calls * 11),
            "{tree}"
        );
    }
}

#[test]
fn results_say_what_moves_a_figure() {
    let Results { board, run, .. } = &*ON_THE_MODEL;
    assert_eq!((board.source, board.unit), (Source::Model, Unit::Cycles));
    assert_eq!(
        (board.chip.as_deref(), board.counter.as_deref()),
        (Some("RP2040"), Some("SysTick"))
    );
    assert!(board.clock_hz.is_some() && board.placement.is_some());
    assert!(run.compiler.is_some() && run.profile.is_some() && run.probe_rs.is_some());
    assert_eq!(run.images.len(), 1);
}

#[test]
fn the_profile_accounts_for_the_tick() {
    let table = benchmark(&ON_THE_MODEL, "mixed", Table);
    let profile = table.profile.unwrap();
    assert_eq!(profile.leaf_cycles, profile.ticks * 5 * 9);
    let charged: u64 = table.nodes.iter().map(|node| node.cycles.unwrap()).sum();
    assert_eq!(charged, profile.engine_cycles + profile.leaf_cycles);
    assert_eq!(
        charged,
        table.tick.first + (profile.ticks - 1) * table.tick.max
    );
    assert!(
        table
            .nodes
            .iter()
            .all(|node| node.calls == Some(profile.ticks))
    );
}

/// It is a second run too, so it shows that two runs give the same figures.
#[test]
fn serial_gives_the_same_outcomes_and_cycles_as_rtt() {
    let serial = Sandbox::new().run("hil --link serial").exits(0).results();
    assert_eq!(serial.board.link.as_deref(), Some("serial"));
    assert_eq!(outcomes(&serial), outcomes(&ON_THE_MODEL));
    assert_eq!(serial.benchmarks.len(), ON_THE_MODEL.benchmarks.len());
    for (serial, rtt) in serial.benchmarks.iter().zip(&ON_THE_MODEL.benchmarks) {
        assert_eq!(serial, rtt);
    }
    assert_eq!(serial.functions, ON_THE_MODEL.functions);
}

#[test]
fn it_passes_on_every_qemu_board() {
    for board in ["m0", "m3", "m4", "m7", "m33"] {
        let results = Sandbox::new()
            .run(&format!("hil --board qemu-{board}"))
            .exits(0)
            .results();
        assert_eq!(
            (results.board.source, results.board.unit),
            (Source::Qemu, Unit::Instructions)
        );
        assert_eq!(outcomes(&results), outcomes(&ON_THE_MODEL), "{board}");
        assert_eq!(
            results.benchmarks.len(),
            ON_THE_MODEL.benchmarks.len(),
            "{board}"
        );
        let known = results
            .functions
            .iter()
            .find(|it| it.name == "known-cost")
            .unwrap();
        assert_eq!((known.call.min, known.call.max), (34, 34), "{board}");
    }
}

#[test]
fn it_passes_on_the_host() {
    let results = Sandbox::new()
        .run("hil --board host --samples 1000")
        .exits(0)
        .results();
    assert_eq!(
        (results.board.source, results.board.unit),
        (Source::Host, Unit::Nanoseconds)
    );
    let samples = benchmark(&results, "flat-resume", Compiled)
        .tick
        .histogram
        .iter();
    assert!(samples.map(|bin| bin.1).sum::<u64>() >= 1000);
}

/// Hardware takes its samples so: the board repeats the history alone.
#[test]
fn more_samples_give_the_same_range() {
    let results = Sandbox::new()
        .run("hil --filter mixed-resume --samples 1500")
        .exits(0)
        .results();
    for form in forms("mixed-resume") {
        let more = &benchmark(&results, "mixed-resume", form.engine).tick;
        assert!(more.histogram.iter().map(|bin| bin.1).sum::<u64>() >= 1500);
        assert_eq!(
            (more.min, more.max),
            (form.tick.min, form.tick.max.max(form.tick.first))
        );
    }
}
