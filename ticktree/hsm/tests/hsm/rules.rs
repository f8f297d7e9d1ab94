//! One test for each rule, on the whole order of handlers, exits and entries.

use ticktree::{Inspect, Instant, Millis, NodeId, Status, Tree};
use ticktree_hsm::{Chart, Event, Machine, Priority, Response, Scope, State, states};

states! { enum Mode { A11: A1, A, A1: A, A2: A, B, B1: B, Work = "at work" } }
use Mode::*;

/// An event that says how it is to be treated.
#[derive(Clone, Copy, Debug, PartialEq)]
struct Order {
    /// The state that takes it.
    to: Mode,
    goes: Option<Mode>,
    /// Whether `goes` is a declared transition, or else the handler's answer.
    is_declared: bool,
    priority: i32,
    raises: Option<&'static Order>,
}

const fn note(to: Mode, priority: i32) -> Order {
    Order {
        to,
        goes: None,
        is_declared: false,
        priority,
        raises: None,
    }
}

const fn go(from: Mode, target: Mode, priority: i32) -> Order {
    Order {
        goes: Some(target),
        ..note(from, priority)
    }
}

impl Event<Mode> for Order {
    fn priority(&self, _: Mode) -> Priority {
        Priority(self.priority)
    }

    fn target(&self, state: Mode) -> Option<Mode> {
        self.goes.filter(|_| self.is_declared && state == self.to)
    }
}

type Log = Vec<String>;

/// A tree that succeeds on its third tick.
#[derive(Default)]
struct Job(u8);

impl Tree<Log> for Job {
    fn tick(&mut self, log: &mut Log, _: Instant) -> Status {
        self.0 += 1;
        log.push(format!("tick{}", self.0));
        self.status()
    }
    fn halt(&mut self, _: &mut Log, _: Instant) {
        unreachable!("a state resets its tree");
    }
    fn reset(&mut self, log: &mut Log, _: Instant) {
        self.0 = 0;
        log.push("reset".into());
    }
}

impl Inspect for Job {
    fn status(&self) -> Status {
        match self.0 {
            0 => Status::Idle,
            1 | 2 => Status::Running,
            _ => Status::Success,
        }
    }
    fn wake_after(&self) -> Option<Millis> {
        None
    }
    fn node_count(&self) -> u16 {
        1
    }
    fn is_running(&self, _: NodeId) -> bool {
        self.status() == Status::Running
    }
}

#[derive(Default)]
struct Logged {
    job: Job,
    is_locked: bool,
}

impl Chart for Logged {
    type State = Mode;
    type Event = Order;
    type Context = Log;

    fn enter(&mut self, state: Mode, scope: &mut Scope<Self>) {
        scope.context.push(format!("+{state:?}"));
    }

    fn update(&mut self, state: Mode, scope: &mut Scope<Self>) -> Option<Mode> {
        scope.context.push(format!("~{state:?}"));
        None
    }

    fn exit(&mut self, state: Mode, scope: &mut Scope<Self>) {
        scope.context.push(format!("-{state:?}"));
    }

    fn handle(&mut self, state: Mode, order: &Order, scope: &mut Scope<Self>) -> Response<Mode> {
        scope.context.push(format!("{state:?}?{}", order.priority));
        if state != order.to {
            return Response::Unhandled;
        }
        if let Some(&raised) = order.raises {
            scope.raise(raised).unwrap();
        }
        match order.goes {
            Some(target) if !order.is_declared => Response::Transition(target),
            _ => Response::Handled,
        }
    }

    fn allows(&self, _: Mode, _: &Order, _: &Log) -> bool {
        !self.is_locked
    }

    fn tree(&mut self, state: Mode) -> Option<&mut dyn Tree<Log>> {
        (state == Work).then_some(&mut self.job)
    }

    fn tree_finished(&mut self, _: Mode, status: Status, _: &mut Scope<Self>) -> Option<Mode> {
        (status == Status::Success).then_some(B)
    }
}

type Tested = Machine<Logged, 4>;

fn started() -> Tested {
    Machine::start(Logged::default(), &mut Log::new(), Instant::ZERO)
}

fn dispatch(machine: &mut Tested, order: Order) -> String {
    let mut log = Log::new();
    machine.dispatch(&order, &mut log, Instant::ZERO);
    log.join(" ")
}

fn cycle(machine: &mut Tested, orders: &[Order]) -> String {
    let mut log = Log::new();
    for &order in orders {
        machine.post(order).unwrap();
    }
    machine.cycle(&mut log, Instant::ZERO);
    log.join(" ")
}

#[test]
fn the_first_state_is_entered_and_updated_parent_first() {
    let mut log = Log::new();
    let mut machine = Tested::start(Logged::default(), &mut log, Instant::ZERO);
    assert_eq!(log, ["+A", "+A1", "+A11"]);
    assert_eq!(machine.path(), [A, A1, A11]);
    assert!(machine.state().is_in(A) && !machine.state().is_in(B));
    assert_eq!(cycle(&mut machine, &[]), "~A ~A1 ~A11");
    assert!(!machine.wants_cycle());
}

#[test]
fn states_have_names() {
    assert_eq!([A1.name(), Work.name()], ["A1", "at work"]);
}

#[test]
fn an_event_climbs_until_a_state_takes_it() {
    assert_eq!(dispatch(&mut started(), note(A1, 0)), "A11?0 A1?0");
    assert_eq!(dispatch(&mut started(), note(B, 0)), "A11?0 A1?0 A?0");
}

#[test]
fn a_transition_exits_to_the_common_ancestor_and_enters_down_from_it() {
    for (source, target, expected) in [
        (A11, A2, "-A11 -A1 +A2"),
        (A11, B1, "-A11 -A1 -A +B +B1"),
        (A11, B, "-A11 -A1 -A +B"),
        (A11, A, "-A11 -A1"),
        (A11, A11, "-A11 +A11"),
        (A, A, "-A11 -A1 -A +A"),
        (A1, A1, "-A11 -A1 +A1"),
        (A, A11, "-A11 -A1 +A1 +A11"),
    ] {
        let mut machine = started();
        let log = dispatch(&mut machine, go(source, target, 0));
        assert_eq!(log.rsplit("?0 ").next(), Some(expected));
        assert_eq!(machine.state(), target);
    }
}

#[test]
fn every_event_is_served_by_priority_and_only_the_best_transition_is_taken() {
    let orders = [
        go(A11, B, 1),
        note(A11, 200),
        go(A11, A2, 100),
        go(A11, B, 100),
    ];
    let mut machine = started();
    assert_eq!(
        cycle(&mut machine, &orders),
        "A11?200 A11?100 A11?100 A11?1 -A11 -A1 +A2 ~A ~A2"
    );
    assert_eq!(cycle(&mut machine, &[]), "~A ~A2");
}

#[test]
fn an_abnormal_event_goes_first_and_wins() {
    let mut machine = started();
    machine.post(go(A11, A2, 100)).unwrap();
    machine.post_abnormal(go(A11, B, 0)).unwrap();
    assert_eq!(cycle(&mut machine, &[]), "A11?0 A11?100 -A11 -A1 -A +B ~B");
}

#[test]
fn a_full_queue_hands_back_an_ordinary_event() {
    let mut machine = started();
    for priority in [3, 1, 4, 2] {
        machine.post(note(A11, priority)).unwrap();
    }
    assert_eq!(machine.post(note(A11, 9)), Err(note(A11, 9)));
    for displaced in [1, 2, 3, 4] {
        assert_eq!(machine.post_abnormal(note(B, 0)), Err(note(A11, displaced)));
    }
    assert_eq!(machine.post_abnormal(note(B, 7)), Err(note(B, 7)));
}

#[test]
fn a_cycle_holds_at_most_two_transitions() {
    const THIRD: Order = go(Work, B, 3);
    const SECOND: Order = Order {
        raises: Some(&THIRD),
        ..go(B, Work, 2)
    };
    let first = Order {
        raises: Some(&SECOND),
        ..go(A11, B, 1)
    };
    let mut machine = started();
    assert_eq!(
        cycle(&mut machine, &[first]),
        "A11?1 -A11 -A1 -A +B ~B B?2 -B +Work"
    );
    assert!(machine.wants_cycle());
    assert_eq!(
        cycle(&mut machine, &[]),
        "~Work tick1 Work?3 reset -Work +B"
    );
}

#[test]
fn a_state_is_not_offered_what_it_raised() {
    const TO_ITSELF: Order = go(A1, B, 2);
    let order = Order {
        raises: Some(&TO_ITSELF),
        ..note(A1, 1)
    };
    assert_eq!(
        cycle(&mut started(), &[order]),
        "A11?1 A1?1 ~A ~A1 ~A11 A11?2 A?2"
    );
}

#[test]
fn a_declared_transition_is_an_ordinary_event_too_and_has_a_guard() {
    let order = Order {
        is_declared: true,
        ..go(A11, A2, 0)
    };
    assert_eq!(dispatch(&mut started(), order), "A11?0 -A11 -A1 +A2");
    let locked = Logged {
        is_locked: true,
        ..Logged::default()
    };
    let mut machine = Machine::start(locked, &mut Log::new(), Instant::ZERO);
    assert_eq!(dispatch(&mut machine, order), "A11?0");
}

#[test]
fn a_tree_ticks_only_in_its_state_and_is_reset_on_exit() {
    let mut machine = started();
    assert!(cycle(&mut machine, &[go(A, Work, 0)]).ends_with("+Work ~Work tick1"));
    let mut statuses = Vec::new();
    machine.each_tree(|tree| statuses.push(tree.status()));
    assert_eq!(statuses, [Status::Running]);
    assert_eq!(
        cycle(&mut machine, &[go(Work, B, 0)]),
        "Work?0 reset -Work +B ~B"
    );
    machine.each_tree(|_| panic!("B has no tree"));
    assert!(cycle(&mut machine, &[go(B, Work, 0)]).ends_with("tick1"));
    assert_eq!(cycle(&mut machine, &[]), "~Work tick2");
    assert_eq!(cycle(&mut machine, &[]), "~Work tick3 reset -Work +B");
}

#[test]
fn machines_side_by_side_keep_their_own_states() {
    let (mut left, mut right) = (started(), started());
    left.post(go(A, B1, 0)).unwrap();
    cycle(&mut right, &[]);
    cycle(&mut left, &[]);
    assert_eq!((left.state(), right.state()), (B1, A11));
}
