//! `cargo xtask bench`: nanoseconds on this computer. Only the ratios carry over to another.

mod bonsai;

use std::hint::black_box;
use std::time::Duration;

use bonsai::{Bonsai, tape};
use criterion::measurement::WallTime;
use criterion::{BenchmarkGroup, Criterion};
use tickbench_agent::leaves::Tape;
use tickbench_suite::benchmarks::{IfElse, deep, flat, mixed, parallel, selector};
use tickbench_suite::studies::machines::{
    ByHand, Input, Thermostat, Trace, WithStatig, WithTicktree,
};
use ticktree::table::{self, Word};
use ticktree::{Builder, Entry, Instant, LeafId, Node, NodeId, Tree};

type Group<'a> = BenchmarkGroup<'a, WallTime>;

fn main() {
    let mut criterion = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1))
        .configure_from_args();
    trees(&mut criterion);
    state_machines(&mut criterion);
    builder(&mut criterion);
    criterion.final_summary();
}

fn trees(criterion: &mut Criterion) {
    macro_rules! compare {
        ($($tree:ident),*) => {$({
            let name = stringify!($tree);
            let group = &mut criterion.benchmark_group(name);
            tick(group, "if-else", IfElse::<$tree::ByHand>::default(), tape(name));
            tick(group, "compiled", $tree::Compiled::new(), tape(name));
            tick(group, "table", $tree::TABLE.start(), tape(name));
            let mut bonsai = Bonsai::new(name);
            group.bench_function("bonsai-bt", |bencher| bencher.iter(|| black_box(&mut bonsai).tick()));
        })*};
    }
    compare!(flat, deep, parallel, selector, mixed);
}

fn tick(group: &mut Group, engine: &str, mut tree: impl Tree<Tape>, mut tape: Tape) {
    group.bench_function(engine, |bencher| {
        bencher.iter(|| {
            tape.rewind();
            black_box(&mut tree).tick(&mut tape, Instant::ZERO)
        });
    });
}

fn state_machines(criterion: &mut Criterion) {
    for (name, input) in [("dispatch", Input::Sample), ("transition", Input::Swap)] {
        let group = &mut criterion.benchmark_group(name);
        dispatch::<ByHand>(group, "match", input);
        dispatch::<WithTicktree>(group, "ticktree", input);
        dispatch::<WithStatig>(group, "statig", input);
    }
}

fn dispatch<T: Thermostat>(group: &mut Group, engine: &str, input: Input) {
    let mut trace = Trace::default();
    let mut machine = T::start(&mut trace);
    group.bench_function(engine, |bencher| {
        bencher.iter(|| black_box(&mut machine).dispatch(black_box(&input), &mut trace));
    });
}

/// From no nodes to a validated table, for trees with four children under each control node.
fn builder(criterion: &mut Criterion) {
    const CONTROLS: [Node; 3] = [Node::Sequence, Node::ReactiveFallback, Node::Fallback];
    let group = &mut criterion.benchmark_group("builder");
    for nodes in [10, 100, 1000, 10_000_u16] {
        let mut storage = vec![Entry::EMPTY; nodes.into()];
        let mut words = vec![Word::default(); 16 * storage.len()];
        group.bench_function(format!("{nodes} nodes"), |bencher| {
            bencher.iter(|| {
                let mut builder = Builder::new(&mut storage);
                for id in 0..nodes {
                    let has_children = 4 * id + 1 < nodes;
                    let node = if has_children {
                        CONTROLS[usize::from(id % 3)]
                    } else {
                        Node::Action(LeafId(id))
                    };
                    builder
                        .add(id.checked_sub(1).map(|id| NodeId(id / 4)), node)
                        .expect("there is room");
                }
                builder.set_root(NodeId(0)).expect("it was added");
                table::build(&mut builder, &mut words)
                    .expect("the tree is whole")
                    .cells()
            });
        });
    }
}
