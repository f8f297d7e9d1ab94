//! Nav2's control nodes, each played in both forms.

use ticktree::nav2::{Nav2, PipelineSequence, RateController, RecoveryNode, RoundRobin};
use ticktree::table::{self, Bindings, TableTree, Word};
use ticktree::{
    Answer, Builder, ControlId, Entry, Instant, LeafId, Millis, Node, NodeId, Status, Tree, tree,
};

/// Actions `a`, `b` and `c`, which give the answers that the present step expects of them.
#[derive(Default)]
struct Stage {
    expected: Vec<&'static str>,
    calls: Vec<String>,
}

impl Stage {
    fn call(&mut self, leaf: char) -> Answer {
        let expected = self.expected.get(self.calls.len());
        let letter = expected.and_then(|call| call.chars().nth(1)).unwrap_or('?');
        self.calls.push(format!("{leaf}{letter}"));
        match letter {
            'S' => Answer::Success,
            'R' => Answer::Running,
            _ => Answer::Failure,
        }
    }

    fn halt(&mut self, leaf: char) {
        self.calls.push(format!("{leaf}H"));
    }
}

macro_rules! actions {
    ($($action:ident $halt:ident $leaf:literal;)*) => {$(
        fn $action(stage: &mut Stage) -> Answer {
            stage.call($leaf)
        }

        fn $halt(stage: &mut Stage) {
            stage.halt($leaf);
        }
    )*};
}

actions! { a halt_a 'a'; b halt_b 'b'; c halt_c 'c'; }

/// A tree for the builder.
enum Part {
    Action(char),
    Ours(Node, Vec<Part>),
    Custom(Nav2, Vec<Part>),
}

use Part::{Action, Custom, Ours};

struct Controls(Vec<Nav2>);

impl Controls {
    fn add(&mut self, builder: &mut Builder, parent: Option<NodeId>, part: &Part) -> NodeId {
        let (node, children) = match part {
            Action(leaf) => (Node::Action(LeafId(*leaf as u16)), &[][..]),
            Ours(node, children) => (*node, &children[..]),
            Custom(control, children) => {
                self.0.push(*control);
                (
                    Node::Custom(ControlId(self.0.len() as u16 - 1)),
                    &children[..],
                )
            }
        };
        let id = builder.add(parent, node).unwrap();
        for child in children {
            self.add(builder, Some(id), child);
        }
        id
    }
}

impl Bindings<Stage> for Controls {
    type Control = Nav2;

    fn action(&mut self, leaf: LeafId, stage: &mut Stage) -> Answer {
        stage.call(leaf.0 as u8 as char)
    }

    fn halt(&mut self, leaf: LeafId, stage: &mut Stage) {
        stage.halt(leaf.0 as u8 as char);
    }

    fn condition(&mut self, _: LeafId, _: &mut Stage) -> bool {
        unreachable!("these trees have no condition")
    }

    fn control(&mut self, control: ControlId) -> Option<&mut Nav2> {
        self.0.get_mut(control.index())
    }
}

/// The time, the calls and halts in order, and the answer. `Idle` stands for a halt of the tree.
type Step = (u32, &'static str, Status);

const S: Status = Status::Success;
const F: Status = Status::Failure;
const R: Status = Status::Running;
const HALT: Status = Status::Idle;

#[track_caller]
fn check(compiled: impl Tree<Stage>, part: Part, steps: &[Step]) {
    play("compiled", compiled, steps);

    let (mut storage, mut words) = ([Entry::EMPTY; 8], [Word::default(); 256]);
    let (mut builder, mut controls) = (Builder::new(&mut storage), Controls(Vec::new()));
    let root = controls.add(&mut builder, None, &part);
    builder.set_root(root).unwrap();
    let table = table::build(&mut builder, &mut words).unwrap();
    play(
        "table",
        TableTree::new(table, controls, [0; 32]).unwrap(),
        steps,
    );
}

#[track_caller]
fn play(form: &str, mut tree: impl Tree<Stage>, steps: &[Step]) {
    // The clock wraps during the timed cases.
    let start = Instant(u32::MAX - 50);
    for (number, &(time, calls, status)) in steps.iter().enumerate() {
        let expected = calls.split_whitespace().collect();
        let mut stage = Stage {
            expected,
            calls: Vec::new(),
        };
        let answer = if status == HALT {
            tree.halt(&mut stage, start + Millis(time));
            HALT
        } else {
            tree.tick(&mut stage, start + Millis(time))
        };
        assert_eq!(
            (&*stage.calls.join(" "), answer),
            (calls, status),
            "{form}, step {number}"
        );
    }
}

fn actions(leaves: &str) -> Vec<Part> {
    leaves.chars().map(Action).collect()
}

#[test]
fn a_pipeline_ticks_its_earlier_children_again() {
    tree! { struct Compiled for Stage {
        control(PipelineSequence = PipelineSequence::new()) {
            action(a, halt = halt_a), action(b, halt = halt_b), action(c, halt = halt_c)
        }
    } }
    let part = Custom(
        Nav2::PipelineSequence(PipelineSequence::new()),
        actions("abc"),
    );
    check(
        Compiled::new(),
        part,
        &[
            (0, "aR", R),
            (0, "aS bR", R),
            (0, "aR bS cR", R),
            (0, "aR bS cS aH", S),
            (0, "aR", R),
            (0, "aS bS cR", R),
            (0, "aR bF aH cH", F),
            (0, "aS bR", R),
            (0, "bH", HALT),
            (0, "aR", R),
        ],
    );
}

#[test]
fn a_recovery_node_retries_after_each_recovery() {
    tree! { struct Compiled for Stage {
        control(RecoveryNode = RecoveryNode::new(2)) { action(a, halt = halt_a), action(b, halt = halt_b) }
    } }
    let part = Custom(Nav2::RecoveryNode(RecoveryNode::new(2)), actions("ab"));
    check(
        Compiled::new(),
        part,
        &[
            (0, "aS", S),
            (0, "aF bS aF bS aF", F),
            (0, "aF bR", R),
            (0, "bS aR", R),
            (0, "aF bS aS", S),
            (0, "aF bF", F),
            (0, "aF bS aF bR", R),
            (0, "bH", HALT),
            (0, "aF bS aF bS aF", F),
        ],
    );
}

fn round_robin(wrap_around: bool, children: Vec<Part>) -> Part {
    Custom(Nav2::RoundRobin(RoundRobin::new(wrap_around)), children)
}

#[test]
fn a_round_robin_goes_on_from_its_last_success() {
    tree! { struct Compiled for Stage {
        control(RoundRobin = RoundRobin::new(true)) {
            action(a, halt = halt_a), action(b, halt = halt_b), action(c, halt = halt_c)
        }
    } }
    check(
        Compiled::new(),
        round_robin(true, actions("abc")),
        &[
            (0, "aF bR", R),
            (0, "bS", S),
            (0, "cF aS", S),
            (0, "bF cR", R),
            (0, "cF aF", F),
            (0, "aS", S),
            (0, "bR", R),
            (0, "bH", HALT),
            (0, "aF bF cS", S),
            (0, "aS", S),
        ],
    );
}

#[test]
fn a_round_robin_that_does_not_wrap_fails_after_its_last_child() {
    tree! { struct Compiled for Stage {
        control(RoundRobin = RoundRobin::new(false)) { action(a), action(b) }
    } }
    let steps = [
        (0, "aS", S),
        (0, "bF", F),
        (0, "aS", S),
        (0, "bS", F),
        (0, "aF bF", F),
    ];
    check(Compiled::new(), round_robin(false, actions("ab")), &steps);
}

#[test]
fn a_node_whose_children_are_all_skipped_is_skipped() {
    tree! { struct Compiled for Stage {
        control(PipelineSequence = PipelineSequence::new()) {
            control(RoundRobin = RoundRobin::new(true)) { RunOnce { action(a) }, RunOnce { action(b) } }
        }
    } }
    let once = |leaf| Ours(Node::RunOnce { then_skip: true }, actions(leaf));
    let inner = round_robin(true, vec![once("a"), once("b")]);
    let part = Custom(Nav2::PipelineSequence(PipelineSequence::new()), vec![inner]);
    check(
        Compiled::new(),
        part,
        &[(0, "aS", S), (0, "bF", F), (0, "", Status::Skipped)],
    );
}

#[test]
fn a_rate_controller_throttles_its_child_within_a_pipeline() {
    tree! { struct Compiled for Stage {
        control(PipelineSequence = PipelineSequence::new()) {
            control(RateController = RateController::new(Millis(100))) { action(a, halt = halt_a) },
            action(b, halt = halt_b)
        }
    } }
    let rate = Custom(
        Nav2::RateController(RateController::new(Millis(100))),
        actions("a"),
    );
    let part = Custom(
        Nav2::PipelineSequence(PipelineSequence::new()),
        vec![rate, Action('b')],
    );
    check(
        Compiled::new(),
        part,
        &[
            (0, "aR", R),
            (10, "aS bR", R),
            (109, "bR", R),
            (110, "aR bR", R),
            (120, "aS bR", R),
            (219, "bR", R),
            (220, "aS bS", S),
            // A new run plans at once, though the period has not passed.
            (221, "aS bR", R),
            (222, "bH", HALT),
            (223, "aF", F),
        ],
    );
}

#[test]
fn a_waiting_rate_controller_asks_for_a_tick_when_its_period_ends() {
    use ticktree::Inspect;
    tree! { struct Compiled for Stage {
        control(PipelineSequence = PipelineSequence::new()) {
            control(RateController = RateController::new(Millis(100))) { action(a) }, action(b)
        }
    } }
    let mut tree = Compiled::new();
    let mut stage = Stage {
        expected: vec!["aS", "bR", "bR"],
        calls: Vec::new(),
    };
    tree.tick(&mut stage, Instant(0));
    tree.tick(&mut stage, Instant(30));
    assert_eq!(tree.wake_after(), Some(Millis(70)));
}
