//! Timers just before, at and just after their deadlines, wherever the clock starts.

use proptest::prelude::*;
use tickbench_model::random::{Trial, TrialEvent, TrialOutcome};
use tickbench_model::{Act, Branch, Step};
use ticktree::{Answer, Instant, LeafId, Millis, Node, Status};

use crate::on_table;
use crate::strategy::config;

const WORK: LeafId = LeafId(0);
const HOUR: u32 = 3_600_000;

/// The second of two ticks, `elapsed` apart. The first must ask to be woken at `msec`.
fn second_tick(
    node: Node,
    answers: &[Answer],
    start: u32,
    msec: u32,
    elapsed: u32,
) -> TrialOutcome {
    let children = vec![Branch::new(Node::Action(WORK), []); node.arity().min.into()];
    let trial = Trial {
        tree: Branch::new(node, children),
        answers: [(WORK, answers.to_vec())].into(),
        values: Default::default(),
        start: Instant(start),
        steps: [0, elapsed]
            .map(|advance| Step::new(Millis(advance), Act::Tick))
            .into(),
    };
    let mut seen = on_table(&trial);
    assert_eq!(seen, trial.expected());
    assert_eq!(
        (seen[0].status, seen[0].wake_after),
        (Status::Running, Some(Millis(msec)))
    );
    seen.remove(1)
}

/// A time, a start from which its deadline lies around some wrap, and a tick near that deadline.
fn around_a_deadline() -> impl Strategy<Value = (u32, u32, u32)> {
    let msec = prop_oneof![1..10u32, Just(HOUR), 1..i32::MAX as u32];
    let wrap = prop_oneof![Just(0u32), Just(1 << 31), Just(1 << 16), any::<u32>()];
    (msec, wrap, -2..=2i32, -1..=1i32).prop_map(|(msec, wrap, from_wrap, late)| {
        (
            wrap.wrapping_sub(msec).wrapping_add_signed(from_wrap),
            msec,
            msec.wrapping_add_signed(late),
        )
    })
}

proptest! {
    #![proptest_config(config(300))]

    #[test]
    fn sleep_ends_at_its_deadline((start, msec, elapsed) in around_a_deadline()) {
        let seen = second_tick(Node::Sleep { msec: (msec as i32).into() }, &[], start, msec, elapsed);
        let early = elapsed < msec;
        prop_assert_eq!(seen.status, if early { Status::Running } else { Status::Success });
        prop_assert_eq!(seen.wake_after, early.then_some(Millis(1)));
    }

    #[test]
    fn delay_ticks_its_child_from_its_deadline((start, msec, elapsed) in around_a_deadline()) {
        let delay = Node::Delay { delay_msec: (msec as i32).into() };
        let seen = second_tick(delay, &[Answer::Failure], start, msec, elapsed);
        prop_assert_eq!(seen.status, if elapsed < msec { Status::Running } else { Status::Failure });
    }

    /// The child would succeed on the second tick, so this says which of the two wins.
    #[test]
    fn timeout_wins_from_its_deadline((start, msec, elapsed) in around_a_deadline()) {
        let timeout = Node::Timeout { msec: (msec as i32).into() };
        let seen = second_tick(timeout, &[Answer::Running, Answer::Success], start, msec, elapsed);
        let expected = if elapsed < msec {
            (Status::Success, vec![TrialEvent::Called(WORK, Answer::Success)])
        } else {
            (Status::Failure, vec![TrialEvent::Halted(WORK)])
        };
        prop_assert_eq!((seen.status, seen.log), expected);
    }
}
