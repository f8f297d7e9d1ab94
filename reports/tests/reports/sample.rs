//! Made-up results, for tests alone.

use serde_json::json;
use tickbench_reports::*;

pub fn pico() -> Board {
    Board {
        chip: Some("RP2040".into()),
        clock_hz: Some(125_000_000),
        counter: Some("SysTick".into()),
        ..Board::new("virtual-pico", Source::Model, Unit::Cycles)
    }
}

pub fn qemu() -> Board {
    Board::new("qemu-m3", Source::Qemu, Unit::Instructions)
}

/// A benchmark whose every tick costs the same.
pub fn benchmark(tree: &str, engine: Engine, cost: Cost) -> Benchmark {
    Benchmark {
        ram_bytes: Some(4),
        stack_bytes: Some(16),
        flash_bytes: Some(200),
        ..Benchmark::new(
            tree,
            engine,
            Stats::from_counts(cost, [(cost, 1000)]).unwrap(),
        )
    }
}

/// A run of one compiled tree.
pub fn run_of(tree: &str, cost: Cost) -> Results {
    let mut results = Results::new(pico());
    results
        .benchmarks
        .push(benchmark(tree, Engine::Compiled, cost));
    results
}

pub fn worst(cycles: Cost, coverage: Coverage) -> Worst {
    Worst {
        cycles,
        coverage,
        ticks: Some(3),
        path: Vec::new(),
        witness: None,
    }
}

pub fn call(name: &str, reply: Reply) -> Call {
    Call {
        name: name.into(),
        node: None,
        reply,
    }
}

pub fn budget(limit: u64, actual: u64) -> Budget {
    Budget {
        name: "tick".into(),
        limit,
        actual,
        unit: "cycles".into(),
    }
}

pub fn shard(index: u32, count: u32) -> Option<Shard> {
    Some(Shard {
        index,
        count,
        suite: "suite".into(),
    })
}

/// Opens `earlier` as a baseline, through a file as a user would.
pub fn baseline(earlier: &Results, thresholds: Thresholds) -> Result<Baseline, BaselineError> {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("main.json");
    std::fs::write(&path, render(render::Format::Json, earlier)).unwrap();
    Baseline::load(&[path], thresholds)
}

pub fn gated(mut now: Results, earlier: &Results) -> Results {
    now.compare_with(&baseline(earlier, Thresholds::default()).unwrap())
        .unwrap();
    now
}

pub fn render(format: render::Format, results: &Results) -> String {
    format.render(std::slice::from_ref(results))
}

pub fn text(results: &Results) -> String {
    render(render::Format::Text, results)
}

#[track_caller]
pub fn assert_says(text: impl ToString, part: &str) {
    let text = text.to_string();
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// A profiled tree of `count` nodes, three children to a parent, named after `name`.
pub fn profiled(name: &str, engine: Engine, count: usize) -> Benchmark {
    fn grow(nodes: &mut Vec<ProfiledNode>, name: &str, depth: u32, size: usize) {
        let index = nodes.len() as u64;
        nodes.push(ProfiledNode {
            name: format!("{name} {index}"),
            kind: if size == 1 { "Action" } else { "Sequence" }.into(),
            depth,
            calls: Some(100),
            cycles: Some(if size == 1 {
                900 + index % 7 * index % 11 * 700
            } else {
                400
            }),
        });
        let below = size - 1;
        for part in [below / 2, below / 3, below - below / 2 - below / 3] {
            if part > 0 {
                grow(nodes, name, depth + 1, part);
            }
        }
    }
    let mut nodes = Vec::new();
    grow(&mut nodes, name, 0, count);
    let is_leaf = |node: &&ProfiledNode| node.kind == "Action";
    let total: Cost = nodes.iter().filter_map(|node| node.cycles).sum();
    let leaf_cycles = nodes
        .iter()
        .filter(is_leaf)
        .filter_map(|node| node.cycles)
        .sum();
    let leaves = nodes.iter().enumerate().filter(|(_, node)| is_leaf(node));
    let path = leaves.take(count / 4 + 1).step_by(2);
    let path = path.map(|(i, node)| Call {
        node: Some(i),
        ..call(&node.name, Reply::Success)
    });
    let mean = total / 100;
    let counts = [
        (mean / 2, 300),
        (mean, 650),
        (mean * 5 / 4, 48),
        (mean * 3 / 2, 2),
    ];
    Benchmark {
        tick: Stats::from_counts(mean, counts).unwrap(),
        worst: Some(Worst {
            path: path.collect(),
            witness: Some(json!({ "name": name })),
            ..worst(mean * 2, Coverage::Found)
        }),
        profile: Some(Profile {
            ticks: 100,
            engine_cycles: total - leaf_cycles,
            leaf_cycles,
        }),
        nodes,
        ..benchmark(name, engine, 0)
    }
}

/// A failed run with every kind of detail, and `name` in every place where a user's text can be.
pub fn everything(name: &str) -> Results {
    let text = || name.to_owned();
    let mut results = Results::new(Board {
        placement: Some(text()),
        ..pico()
    });
    results.run.commit = Some(text());
    results.run.images.insert(text(), text());
    results.run.retries.push(Retry {
        during: text(),
        cause: text(),
    });
    results.warn(name, format!("it has\na doubtful {name}"));
    let input = TreeInput {
        name: text(),
        kind: text(),
        default: text(),
    };
    results.benchmarks = vec![
        benchmark(name, Engine::IfElse, 120),
        Benchmark {
            inputs: vec![input],
            ..profiled(name, Engine::Compiled, 9)
        },
        Benchmark {
            interpreter_flash_bytes: Some(2048),
            ..benchmark(name, Engine::Table, 240)
        },
    ];
    for (variant, cost) in [(name, 20), ("ticktree", 30)] {
        results.functions.push(Function {
            name: text(),
            variant: Some(variant.into()),
            call: Stats::from_counts(cost, [(cost, 10)]).unwrap(),
            ram_bytes: None,
            stack_bytes: None,
            flash_bytes: None,
        });
    }
    let figure = |variant: &str, value| Figure {
        name: text(),
        variant: Some(variant.into()),
        value,
        unit: "ms".into(),
    };
    let moment = |tick: u64| Moment {
        label: format!("tick {tick}"),
        time_ms: Some(tick * 10),
        status: Some(if tick < 9 {
            Reply::Running
        } else {
            Reply::Failure
        }),
        cost: Some(60 + tick * 9),
        calls: match tick {
            9 => vec![
                call("battery ok", Reply::Failure),
                call(name, Reply::Halted),
            ],
            _ => vec![
                call("battery ok", Reply::Success),
                call(name, Reply::Running),
            ],
        },
        notes: if tick == 1 { vec![text()] } else { Vec::new() },
    };
    let failure = Failure {
        message: text(),
        step: Some(text()),
        expected: Some(text()),
        actual: Some(text()),
        detail: vec![text()],
    };
    results.scenarios = vec![
        Scenario {
            failure: Some(failure),
            timeline: (1..10).map(moment).collect(),
            budgets: vec![Budget {
                name: text(),
                ..budget(100, 141)
            }],
            ..Scenario::new(name, Outcome::Failed)
        },
        Scenario {
            figures: vec![figure(name, 830.0), figure("serial", 1600.0)],
            skipped_checks: vec![SkippedCheck {
                check: text(),
                reason: text(),
            }],
            ..Scenario::new("boot", Outcome::Passed)
        },
    ];
    let mut earlier = results.clone();
    earlier.benchmarks[2] = benchmark(name, Engine::Table, 200);
    earlier.benchmarks[0].flash_bytes = Some(220);
    earlier
        .benchmarks
        .push(benchmark(&format!("{name} too"), Engine::Table, 1));
    gated(results, &earlier)
}

/// A history whose every tick costs the same.
pub fn history(name: &str, cost: Cost) -> HistoryCost {
    HistoryCost {
        name: name.into(),
        id: format!("steps of {name}"),
        mean: Some(cost as f64),
        max: cost,
        stack_bytes: Some(16),
    }
}
