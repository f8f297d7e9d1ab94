//! One test for each rule.

use ticktree::{Answer, Instant, Millis};
use ticktree_workflow::{Acceptance, End, GoalId, Percent, Rejection, Server, Ticket, Update};

use crate::rig::{Arm, Jobs};

struct Bench {
    server: Server<Jobs>,
    arm: Arm,
}

/// The clock wraps at 20.
fn at(time: u32) -> Instant {
    Instant(time.wrapping_sub(20))
}

impl Bench {
    /// A goal that started at 0 and has had one tick.
    fn running(name: &str, deadline: Option<u32>) -> (Self, GoalId) {
        let mut arm = Arm::default();
        let mut server = Server::new(Jobs::new(), Millis(50));
        let goal = server.start(name, deadline.map(Millis), &mut arm, at(0));
        let mut bench = Self { server, arm };
        assert_eq!(bench.poll(0), None);
        (bench, goal.unwrap())
    }

    fn start(&mut self, name: &str) -> Result<GoalId, Rejection> {
        self.server.start(name, None, &mut self.arm, at(100))
    }

    fn cancel(&mut self, goal: GoalId, time: u32) -> bool {
        self.server.cancel(goal, &mut self.arm, at(time))
    }

    fn poll(&mut self, time: u32) -> Option<End> {
        match self.server.poll(&mut self.arm, at(time)) {
            Update::Ended(_, end) => Some(end),
            _ => None,
        }
    }

    fn feedback(&mut self, time: u32) -> (Vec<&'static str>, Percent) {
        let Update::Running(feedback) = self.server.poll(&mut self.arm, at(time)) else {
            panic!("the goal is not running");
        };
        let names = feedback.active_nodes().map(|(_, name)| name);
        (names.collect(), feedback.progress())
    }

    fn finish(&mut self, ticket: u32, answer: Answer) {
        self.arm.task.finished(Ticket(ticket), answer);
    }
}

#[test]
fn a_goal_ends_as_its_tree_does_and_says_so_once() {
    for (answer, end) in [
        (Answer::Success, End::Succeeded),
        (Answer::Failure, End::Failed),
    ] {
        let (mut bench, _) = Bench::running("task", None);
        bench.finish(1, answer);
        assert_eq!([bench.poll(1), bench.poll(2)], [Some(end), None]);
        assert_eq!((bench.server.goal(), bench.arm.calls), (None, 2));
    }
}

#[test]
fn only_a_listed_name_starts_and_only_one_goal_at_a_time() {
    let (mut bench, goal) = Bench::running("task", None);
    for name in ["", "Task", "task ", "<Sequence/>"] {
        assert_eq!(bench.start(name), Err(Rejection::NotAllowed));
    }
    assert_eq!(bench.start("pick"), Err(Rejection::Busy));
    bench.cancel(goal, 1);
    assert_eq!(bench.start("pick"), Err(Rejection::Busy));
    assert_eq!(bench.server.goal(), Some(goal));
}

#[test]
fn feedback_has_every_active_node_and_a_progress() {
    let (mut bench, _) = Bench::running("pick", None);
    let both = [
        "Sequence",
        "Parallel",
        "ForceSuccess",
        "Timeout",
        "grip",
        "execute",
    ];
    assert_eq!(bench.feedback(1), (both.to_vec(), Percent(77)));
    bench.finish(1, Answer::Success);
    assert_eq!(bench.feedback(30), (vec!["Sequence", "cool"], Percent(88)));

    let (mut bench, _) = Bench::running("task", None);
    assert_eq!(bench.feedback(1), (vec!["execute"], Percent(2)));
}

#[test]
fn a_goal_starts_from_a_reset_tree() {
    let (mut bench, goal) = Bench::running("pick", None);
    bench.cancel(goal, 1);
    bench.finish(1, Answer::Failure);
    (bench.arm.is_gripper_closing, bench.arm.is_prepared) = (false, false);
    assert_eq!(bench.poll(2), Some(End::Cancelled));
    bench.start("pick").unwrap();
    bench.poll(100);
    assert!(bench.arm.is_prepared, "RunOnce has forgotten");
}

#[test]
fn a_cancel_halts_at_once_and_waits_for_every_halted_action() {
    let (mut bench, goal) = Bench::running("pick", None);
    assert_eq!(bench.arm.task.accepted(Ticket(1)), Acceptance::Wanted);
    // `Cool` never ran, so its hook has no say.
    bench.arm.is_fan_on = true;
    assert!(bench.cancel(goal, 5));
    assert_eq!(bench.arm.cancelled, [Ticket(1)]);
    bench.finish(1, Answer::Failure);
    assert_eq!(bench.poll(6), None);
    bench.arm.is_gripper_closing = false;
    assert_eq!(bench.poll(7), Some(End::Cancelled));
    assert_eq!(bench.arm.calls, 1);
}

#[test]
fn an_action_that_the_tree_halted_earlier_has_to_confirm_too() {
    let (mut bench, goal) = Bench::running("pick", None);
    assert!(!bench.feedback(30).0.contains(&"grip"));
    bench.cancel(goal, 31);
    bench.finish(1, Answer::Failure);
    assert_eq!(bench.poll(81), Some(End::SafeStop));
}

#[test]
fn a_cancel_before_the_first_tick_calls_no_leaf() {
    let (mut bench, _) = Bench::running("task", None);
    bench.finish(1, Answer::Success);
    bench.poll(1);
    let goal = bench.start("task").unwrap();
    bench.cancel(goal, 100);
    assert_eq!(bench.poll(100), Some(End::Cancelled));
    assert_eq!(bench.arm.sent, [Ticket(1)]);
}

#[test]
fn a_cancel_before_acceptance_is_sent_on_acceptance() {
    let (mut bench, goal) = Bench::running("task", None);
    bench.cancel(goal, 1);
    assert_eq!((bench.poll(2), &*bench.arm.cancelled), (None, &[][..]));
    assert_eq!(bench.arm.task.accepted(Ticket(1)), Acceptance::CancelNow);
    assert_eq!(bench.poll(3), None);
    bench.finish(1, Answer::Failure);
    assert_eq!(bench.poll(4), Some(End::Cancelled));
}

#[test]
fn a_deadline_halts_in_place_of_a_tick() {
    let (mut bench, goal) = Bench::running("task", Some(40));
    assert_eq!(bench.poll(39), None);
    assert_eq!(bench.server.wake_after(at(39)), Some(Millis(1)));
    assert_eq!((bench.poll(40), bench.arm.calls), (None, 2));
    assert!(!bench.cancel(goal, 45));
    assert_eq!(bench.server.wake_after(at(45)), Some(Millis(45)));
    bench.finish(1, Answer::Success);
    assert_eq!(bench.poll(90), Some(End::DeadlinePassed));
}

#[test]
fn the_trees_own_deadline_wakes_the_server() {
    let (mut bench, _) = Bench::running("pick", Some(40));
    assert_eq!(bench.server.wake_after(at(0)), Some(Millis(30)));
}

#[test]
fn no_confirmation_gives_a_safe_stop_and_the_late_result_reaches_no_goal() {
    let (mut bench, old) = Bench::running("task", None);
    bench.cancel(old, 10);
    assert_eq!(
        [bench.poll(59), bench.poll(60)],
        [None, Some(End::SafeStop)]
    );
    assert_eq!(bench.start("task"), Err(Rejection::SafeStop));
    bench.server.clear_safe_stop();
    bench.start("task").unwrap();
    bench.poll(100);
    bench.finish(1, Answer::Success);
    assert!(!bench.cancel(old, 101));
    assert_eq!(bench.poll(101), None);
    bench.finish(2, Answer::Failure);
    assert_eq!(bench.poll(102), Some(End::Failed));
}

#[test]
fn a_shutdown_cancels_and_is_for_good() {
    for (is_confirmed, end) in [(true, End::Cancelled), (false, End::SafeStop)] {
        let (mut bench, _) = Bench::running("task", None);
        bench.server.shut_down(&mut bench.arm, at(1));
        if is_confirmed {
            bench.finish(1, Answer::Failure);
        }
        assert_eq!(bench.poll(51), Some(end));
        bench.server.clear_safe_stop();
        assert_eq!(bench.start("task"), Err(Rejection::ShutDown));
    }
}
