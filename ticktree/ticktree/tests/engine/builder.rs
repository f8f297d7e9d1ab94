//! The run-time builder, and joining a table to its leaves.

use ticktree::table::{self, BindError, Bindings, Leaf, Leaves, Need, TableTree, Word};
use ticktree::{
    Answer, Arity, BuildError, Builder, Entry, Inspect, Instant, LeafId, MAX_DEPTH, Node, NodeId,
    Number, Status, Tree,
};

const ACTION: Node = Node::Action(LeafId(0));

/// Builds nodes, each given with its parent. The first is the root.
fn build(
    nodes: impl IntoIterator<Item = (Option<u16>, Node)>,
    room: usize,
) -> Result<Vec<Word>, BuildError> {
    let nodes: Vec<_> = nodes.into_iter().collect();
    let mut storage = vec![Entry::EMPTY; nodes.len()];
    let mut builder = Builder::new(&mut storage);
    for (parent, node) in nodes {
        builder.add(parent.map(NodeId), node)?;
    }
    builder.set_root(NodeId(0))?;
    Ok(
        table::build(&mut builder, &mut vec![Word::default(); room])?
            .words()
            .to_vec(),
    )
}

fn check(nodes: &[(Option<u16>, Node)], expected: BuildError) {
    assert_eq!(build(nodes.iter().copied(), 100), Err(expected));
}

#[test]
fn a_wrong_structure_is_an_error_value() {
    let node = NodeId(0);
    let allowed = Arity { min: 1, max: 1 };
    check(
        &[(None, Node::Inverter)],
        BuildError::ChildCount {
            node,
            found: 0,
            allowed,
        },
    );
    check(
        &[(None, Node::Inverter), (Some(0), ACTION), (Some(0), ACTION)],
        BuildError::ChildCount {
            node,
            found: 2,
            allowed,
        },
    );
    check(
        &[(None, ACTION), (None, ACTION)],
        BuildError::Detached { node: NodeId(1) },
    );
    check(
        &[(None, Node::Sequence), (Some(7), ACTION)],
        BuildError::UnknownNode { node: NodeId(7) },
    );
    check(
        &[(None, Node::Action(LeafId(1 << 15)))],
        BuildError::LeafIdTooLarge { node },
    );
}

#[test]
fn a_threshold_that_cannot_be_met_is_refused() {
    let parallel = |success_count: i32| Node::Parallel {
        success_count: success_count.into(),
        failure_count: 1.into(),
    };
    for (root, threshold) in [
        (Node::ReactiveParallel { threshold: 0 }, 0),
        (Node::ReactiveParallel { threshold: 2 }, 2),
        (parallel(2), 2),
        (
            Node::ParallelAll {
                max_failures: Number::Fixed(2),
            },
            2,
        ),
    ] {
        check(
            &[(None, root), (Some(0), ACTION)],
            BuildError::Threshold {
                node: NodeId(0),
                threshold,
                children: 1,
            },
        );
    }
}

#[test]
fn overflow_and_a_missing_root_are_error_values() {
    let mut storage = [Entry::EMPTY; 2];
    let mut builder = Builder::new(&mut storage);
    let root = builder.add(None, Node::Sequence).unwrap();
    let child = builder.add(Some(root), ACTION).unwrap();
    assert_eq!(
        builder.add(Some(root), ACTION),
        Err(BuildError::Full { capacity: 2 })
    );
    assert_eq!(builder.check(), Err(BuildError::NoRoot));
    assert_eq!(
        builder.set_root(child),
        Err(BuildError::RootHasParent { node: child })
    );
}

#[test]
fn too_few_words_are_counted() {
    let nodes = [(None, Node::Sequence), (Some(0), ACTION), (Some(0), ACTION)];
    let needed = build(nodes, 100).unwrap().len();
    assert_eq!(
        build(nodes, 3),
        Err(BuildError::TableFull {
            needed,
            available: 3
        })
    );
    assert!(build(nodes, needed).is_ok());
}

#[test]
fn depth_has_a_limit() {
    let chain = |levels: u16| {
        (0..levels).map(move |id| {
            (
                id.checked_sub(1),
                if id + 1 < levels {
                    Node::Inverter
                } else {
                    ACTION
                },
            )
        })
    };
    assert!(build(chain(MAX_DEPTH), 1000).is_ok());
    assert_eq!(
        build(chain(MAX_DEPTH + 1), 1000),
        Err(BuildError::TooDeep {
            parent: NodeId(MAX_DEPTH - 1)
        })
    );
}

#[test]
fn a_table_is_refused_what_it_lacks() {
    let words = build([(None, ACTION)], 100).unwrap();
    let table = table::Table::validate(&words).unwrap();
    let missing = Some(BindError::Missing(Need::Action(LeafId(0))));
    assert_eq!(
        TableTree::new(table, &Leaves::<(), 0>::new([]), [0; 1]).err(),
        missing
    );
    assert_eq!(
        TableTree::new(table, &[Leaf::condition(|()| true)][..], [0; 1]).err(),
        missing
    );
    let leaves = Leaves::new([Leaf::action(|()| Answer::Success)]);
    assert_eq!(
        TableTree::new(table, &leaves, [0; 0]).err(),
        Some(BindError::TooFewCells {
            needed: 1,
            available: 0
        })
    );
}

/// Every action succeeds but one, which runs.
struct OneRuns {
    running: u16,
    calls: usize,
    halted: Vec<u16>,
}

struct ById;

impl Bindings<OneRuns> for ById {
    type Control = std::convert::Infallible;

    fn action(&mut self, leaf: LeafId, context: &mut OneRuns) -> Answer {
        context.calls += 1;
        if leaf.0 == context.running {
            Answer::Running
        } else {
            Answer::Success
        }
    }

    fn halt(&mut self, leaf: LeafId, context: &mut OneRuns) {
        context.halted.push(leaf.0);
    }

    fn condition(&mut self, _: LeafId, _: &mut OneRuns) -> bool {
        unreachable!("the tree has no condition")
    }
}

/// So many that the first child's successors are out of a short jump's reach.
#[test]
fn children_have_no_cap() {
    const CHILDREN: u16 = 19_999;
    for (root, second_calls, halted) in [
        (Node::ReactiveSequence, 4, &[19_000, 3][..]),
        (Node::Sequence, 999, &[]),
    ] {
        let children = (0..CHILDREN).map(|leaf| (Some(0), Node::Action(LeafId(leaf))));
        let words = build([(None, root)].into_iter().chain(children), 200_000).unwrap();
        let mut tree =
            TableTree::new(table::Table::validate(&words).unwrap(), ById, [0; 1]).unwrap();
        let context = &mut OneRuns {
            running: 19_000,
            calls: 0,
            halted: Vec::new(),
        };

        assert_eq!(tree.tick(context, Instant::ZERO), Status::Running);
        assert!(tree.active_nodes().eq([NodeId(0), NodeId(19_001)]));
        (context.running, context.calls) = (3, 0);
        tree.tick(context, Instant::ZERO);
        tree.halt(context, Instant::ZERO);
        assert_eq!(
            (context.calls, &context.halted[..]),
            (second_calls, halted),
            "{root:?}"
        );
    }
}

#[test]
fn leaves_that_are_swapped_after_the_check_only_fail() {
    let words = build([(None, ACTION)], 100).unwrap();
    let table = table::Table::validate(&words).unwrap();
    let leaves = [Leaf::action(|()| Answer::Success)];
    let mut tree = TableTree::new(table, &leaves[..], [0; 1]).unwrap();
    *tree.bindings_mut() = &[];
    assert_eq!(tree.tick(&mut (), Instant::ZERO), Status::Failure);
}

#[test]
fn a_cursor_that_names_no_point_starts_afresh() {
    let nodes = [(None, Node::Sequence), (Some(0), ACTION), (Some(0), ACTION)];
    let words = build(nodes, 100).unwrap();
    let table = table::Table::validate(&words).unwrap();
    let leaves = Leaves::new([Leaf::action(|calls: &mut u32| {
        *calls += 1;
        Answer::Success
    })]);
    let mut tree = TableTree::new(table, &leaves, [0; 1]).unwrap();
    tree.cells_mut().fill(u64::MAX);
    let mut calls = 0;
    assert_eq!(tree.tick(&mut calls, Instant::ZERO), Status::Success);
    assert_eq!(calls, 2);
}
