//! What `tree!` and `table!` accept.

use ticktree::{Answer, Builder, Entry, Inspect, Instant, LeafId, Node, NodeId, Status, Tree};

type Log = Vec<&'static str>;

/// Names that generated code uses too.
fn context(log: &mut Log) -> Answer {
    log.push("context");
    Answer::Success
}

fn answer(log: &mut Log) -> Answer {
    log.push("answer");
    Answer::Running
}

ticktree::tree! {
    #[derive(Clone)]
    struct Optional for Log {
        Sequence {
            #[cfg(test)]
            action(context),
            #[cfg(not(test))]
            Inverter { action(no_such_function) },
            ForceSuccess {
                #[cfg(not(test))]
                AlwaysFailure,
                action(answer, halt = |log| log.push("halt")),
            },
        }
    }
}

#[test]
fn a_node_is_left_out_where_it_is_added() {
    assert_eq!(
        Optional::NODE_NAMES,
        ["Sequence", "context", "ForceSuccess", "answer"]
    );
    let (mut tree, mut log) = (Optional::new(), Log::new());
    assert_eq!(tree.status(), Status::Idle);
    assert_eq!(tree.tick(&mut log, Instant::ZERO), Status::Running);
    tree.clone().halt(&mut log, Instant::ZERO);
    assert_eq!(log, ["context", "answer", "halt"]);
    assert_eq!(size_of_val(&tree), 1);
}

/// Each spelling gives the table that the builder makes of that node.
macro_rules! spellings {
    ($($name:ident $(($($setting:tt)*))? => $node:expr,)*) => {$({
        ticktree::table! { static TABLE for Log { $name $(($($setting)*))? { action(answer), action(answer) } } }
        assert_eq!(TABLE.table().bytes(), built($node, 2), stringify!($name));
    })*};
    (decorators: $($name:ident $(($($setting:tt)*))? => $node:expr,)*) => {$({
        ticktree::table! { static TABLE for Log { $name $(($($setting)*))? { action(answer) } } }
        assert_eq!(TABLE.table().bytes(), built($node, 1), stringify!($name));
    })*};
}

fn built(root: Node, children: u16) -> Vec<u8> {
    let mut storage = [Entry::EMPTY; 3];
    let mut builder = Builder::new(&mut storage);
    let root = builder.add(None, root).unwrap();
    for leaf in 0..children {
        builder.add(Some(root), Node::Action(LeafId(leaf))).unwrap();
    }
    builder.set_root(NodeId(0)).unwrap();
    ticktree_codegen::Graph::lower(&mut builder)
        .unwrap()
        .table()
        .unwrap()
}

#[test]
fn settings_and_their_defaults_reach_the_node() {
    spellings! {
        ReactiveParallel(threshold = 1) => Node::ReactiveParallel { threshold: 1 },
        Parallel => Node::Parallel { success_count: (-1).into(), failure_count: 1.into() },
        Parallel(failure_count = -1, success_count = 1) => Node::Parallel { success_count: 1.into(), failure_count: (-1).into() },
        ParallelAll => Node::ParallelAll { max_failures: 1.into() },
        ParallelAll(max_failures = 2) => Node::ParallelAll { max_failures: 2.into() },
        TryCatch => Node::TryCatch { catch_on_halt: false },
        TryCatch(catch_on_halt = true) => Node::TryCatch { catch_on_halt: true },
    }
    spellings! {
        decorators:
        Repeat(num_cycles = -1) => Node::Repeat { num_cycles: (-1).into() },
        RetryUntilSuccessful(num_attempts = 3) => Node::RetryUntilSuccessful { num_attempts: 3.into() },
        RepeatPerTick(count = 100_000) => Node::RepeatPerTick { count: 100_000 },
        RunOnce => Node::RunOnce { then_skip: true },
        RunOnce(then_skip = false) => Node::RunOnce { then_skip: false },
        Timeout(msec = 3_600_000) => Node::Timeout { msec: 3_600_000.into() },
        Delay(delay_msec = 5) => Node::Delay { delay_msec: 5.into() },
    }
}

fn second_time(log: &mut Log) -> Answer {
    (!log.is_empty()).into()
}

ticktree::tree! {
    struct Preempting for Log {
        ReactiveFallback {
            ReactiveSequence {
                IfThenElse {
                    AlwaysSuccess,
                    Sequence { action(second_time), action(context) },
                    RunOnce { AlwaysSuccess },
                },
            },
            action(answer, halt = |log| log.push("halt")),
        }
    }
}

/// The inner nodes number their own places, and the last of those equals that of `answer`.
#[test]
fn a_branch_that_could_skip_halts_what_it_passes_over() {
    let (mut tree, mut log) = (Preempting::new(), Log::new());
    let statuses = [(); 2].map(|()| tree.tick(&mut log, Instant::ZERO));
    assert_eq!(statuses, [Status::Running, Status::Success]);
    assert_eq!(log, ["answer", "context", "halt"]);
}
