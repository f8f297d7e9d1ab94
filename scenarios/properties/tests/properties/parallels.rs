//! The parallels' truth tables, for every threshold and every set of answers.

use tickbench_model::random::Trial;
use tickbench_model::{Act, Branch, ModelTree, Step};
use ticktree::{Answer, Instant, LeafId, Millis, Node, Number, Status};

use crate::on_table;

fn over_actions(node: Node, children: u16) -> Branch {
    let actions = (0..children).map(|leaf| Branch::new(Node::Action(LeafId(leaf)), []));
    Branch::new(node, Vec::from_iter(actions))
}

/// For each set of answers: how many are successes, how many failures, and the node's answer.
fn truth_table(node: Node, children: u16) -> impl Iterator<Item = (i32, i32, Status)> {
    (0..3u32.pow(children.into())).map(move |row| {
        let digit = |leaf: u16| (row / 3u32.pow(leaf.into()) % 3) as usize;
        let count = |wanted| (0..children).filter(|&leaf| digit(leaf) == wanted).count() as i32;
        let answer = |leaf| vec![[Answer::Success, Answer::Failure, Answer::Running][digit(leaf)]];
        let trial = Trial {
            tree: over_actions(node, children),
            answers: (0..children)
                .map(|leaf| (LeafId(leaf), answer(leaf)))
                .collect(),
            values: Default::default(),
            start: Instant::ZERO,
            steps: vec![Step::new(Millis(0), Act::Tick)],
        };
        let seen = on_table(&trial);
        assert_eq!(seen, trial.expected(), "{trial}");
        (count(0), count(1), seen[0].status)
    })
}

fn parallel(success_count: i32, failure_count: i32) -> Node {
    Node::Parallel {
        success_count: success_count.into(),
        failure_count: failure_count.into(),
    }
}

#[test]
fn parallel_never_runs_on_when_all_children_are_done() {
    for children in 1..=4 {
        let all = i32::from(children);
        for success_count in -all - 1..=all {
            for failure_count in -all - 1..=all {
                for (successes, failures, status) in
                    truth_table(parallel(success_count, failure_count), children)
                {
                    assert!(successes + failures < all || status != Status::Running);
                }
            }
        }
    }
}

#[test]
fn parallel_all_fails_when_failures_reach_the_limit() {
    for children in 1..=4 {
        for limit in 0..=i32::from(children) {
            for (successes, failures, status) in truth_table(
                Node::ParallelAll {
                    max_failures: limit.into(),
                },
                children,
            ) {
                let expected = match () {
                    () if successes + failures < children.into() => Status::Running,
                    () if failures >= limit => Status::Failure,
                    () => Status::Success,
                };
                assert_eq!(status, expected);
            }
        }
    }
}

#[test]
fn reactive_parallel_decides_as_soon_as_the_result_is_certain() {
    for children in 1..=4 {
        for threshold in 1..=children {
            for (successes, failures, status) in
                truth_table(Node::ReactiveParallel { threshold }, children)
            {
                assert_eq!(status == Status::Success, successes >= threshold.into());
                assert_eq!(
                    status == Status::Failure,
                    failures > (children - threshold).into()
                );
            }
        }
    }
}

#[test]
fn impossible_thresholds_are_refused() {
    for children in 0..=4 {
        let too_many = i32::from(children) + 1;
        for node in [
            parallel(too_many, 1),
            parallel(1, too_many),
            Node::ParallelAll {
                max_failures: Number::Fixed(too_many),
            },
            Node::ReactiveParallel {
                threshold: children + 1,
            },
            Node::ReactiveParallel { threshold: 0 },
        ] {
            assert!(
                ModelTree::from(&over_actions(node, children))
                    .graph()
                    .is_err(),
                "{node:?} over {children}"
            );
        }
    }
    assert!(
        ModelTree::from(&over_actions(parallel(0, 0), 0))
            .graph()
            .is_err()
    );
}
