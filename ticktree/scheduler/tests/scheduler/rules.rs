//! One test for each rule, on a simulated clock.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ticktree::{Inspect, Instant, Millis, NodeId, Status};
use ticktree_scheduler::{Event, Events, Mode, Next, Platform, Scheduler, Watched};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Input {
    Message(u32),
    Stop,
    Overheat,
}
use Input::*;

impl Event for Input {
    const URGENT: &'static [Self] = &[Stop, Overheat];
}

type Queue = Events<Input, 4>;

/// What a tree shows after a tick.
struct Shown(Status, Option<u32>);

const DONE: Shown = Shown(Status::Success, None);
const RUNNING: Shown = Shown(Status::Running, None);

impl Inspect for Shown {
    fn status(&self) -> Status {
        self.0
    }
    fn wake_after(&self) -> Option<Millis> {
        self.1.map(Millis)
    }
    fn node_count(&self) -> u16 {
        1
    }
    fn is_running(&self, _: NodeId) -> bool {
        self.0 == Status::Running
    }
}

/// The times of the ticks up to `end`. The clock moves only to an alarm or a post, and each run is
/// made a second time across the clock's wrap.
fn ticks(mode: Mode, posts: &[(u32, Input)], end: u32, tree: impl Fn(u32) -> Shown) -> Vec<u32> {
    let [plain, wrapping] = [Instant::ZERO, Instant(u32::MAX - 20)].map(|start| {
        let events = Queue::new();
        let mut scheduler = Scheduler::new(&events, mode);
        let mut posts = posts.iter().peekable();
        let (mut time, mut ticks) = (0, Vec::new());
        while time <= end {
            while let Some((_, event)) = posts.next_if(|(at, _)| *at == time) {
                let _ = events.post(*event);
            }
            match scheduler.poll(start + Millis(time), |_| {}) {
                Next::Tick => {
                    ticks.push(time);
                    scheduler.follow(&tree(time));
                }
                Next::Sleep(alarm) => {
                    let alarm = alarm.map_or(u32::MAX, |alarm| alarm.since(start).0);
                    assert!(alarm > time);
                    time = alarm.min(posts.peek().map_or(u32::MAX, |(at, _)| *at));
                }
            }
        }
        ticks
    });
    assert_eq!(plain, wrapping);
    plain
}

fn messages(times: impl IntoIterator<Item = u32>) -> Vec<(u32, Input)> {
    times.into_iter().map(|at| (at, Message(at))).collect()
}

fn poll(scheduler: &mut Scheduler<Input, 4>, now: u32) -> Next {
    scheduler.poll(Instant(now), |_| {})
}

fn sleep_until(time: u32) -> Next {
    Next::Sleep(Some(Instant(time)))
}

#[test]
fn a_period_ticks_evenly_whatever_is_posted() {
    for period in [1, 10, 50] {
        let mode = Mode::periodic(Millis(period));
        let expected: Vec<u32> = (0..=100).step_by(period as usize).collect();
        assert_eq!(ticks(mode, &messages([3, 47]), 100, |_| DONE), expected);
    }
}

#[test]
fn a_late_tick_does_not_move_the_next() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::periodic(Millis(10)));
    for (late, next) in [(0, 10), (13, 20), (29, 30), (65, 70)] {
        assert_eq!(poll(&mut scheduler, late), Next::Tick);
        assert_eq!(poll(&mut scheduler, late), sleep_until(next));
    }
}

#[test]
fn the_period_can_change() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::periodic(Millis(1)));
    assert_eq!(poll(&mut scheduler, 0), Next::Tick);
    assert_eq!(poll(&mut scheduler, 1), Next::Tick);
    scheduler.set_period(Millis(50));
    assert_eq!(poll(&mut scheduler, 2), sleep_until(51));
    scheduler.set_period(Millis(10));
    assert_eq!(poll(&mut scheduler, 2), sleep_until(11));
}

#[test]
fn a_period_of_zero_ticks_at_every_poll() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::periodic(Millis(0)));
    for now in [0, 0, 5, 1 << 30, 1 << 31, 3 << 30] {
        assert_eq!(poll(&mut scheduler, now), Next::Tick);
    }
}

#[test]
fn no_event_no_tick_and_no_alarm() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events());
    assert_eq!(poll(&mut scheduler, 0), Next::Sleep(None));
    assert_eq!(poll(&mut scheduler, 3_600_000), Next::Sleep(None));
}

#[test]
fn an_event_ticks_at_once() {
    let posts = messages([0, 7, 8, 90]);
    assert_eq!(
        ticks(Mode::on_events(), &posts, 100, |_| DONE),
        [0, 7, 8, 90]
    );
}

#[test]
fn a_pile_is_served_by_one_tick_with_urgent_events_first() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events());
    let queued = [0, 1, 2, 3].map(Message);
    for event in queued {
        assert_eq!(events.post(event), Ok(()));
    }
    assert_eq!(events.post(Message(4)), Err(Message(4)));
    assert_eq!(events.post(Overheat), Ok(()));
    assert_eq!(events.post(Stop), Ok(()));
    let mut served = Vec::new();
    let next = scheduler.poll(Instant(0), |event| served.push(event));
    assert_eq!(next, Next::Tick);
    assert_eq!(served, [&[Stop, Overheat][..], &queued].concat());
    assert_eq!(poll(&mut scheduler, 0), Next::Sleep(None));
}

#[test]
fn a_flood_cannot_hold_the_tick_off() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events());
    events.post(Message(0)).unwrap();
    for _ in 0..2 {
        let next = scheduler.poll(Instant(0), |event| events.post(event).unwrap());
        assert_eq!(next, Next::Tick);
    }
}

#[test]
fn an_early_tick_is_put_off_and_not_dropped() {
    let mode = Mode::on_events().min_interval(Millis(10));
    let posts = messages([1, 2, 3, 12, 50]);
    assert_eq!(ticks(mode, &posts, 100, |_| DONE), [1, 11, 21, 50]);
}

#[test]
fn a_month_of_silence_does_not_put_a_tick_off() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events().min_interval(Millis(10)));
    for now in [0, 30 * 24 * 3_600_000] {
        events.waker().wake();
        assert_eq!(poll(&mut scheduler, now), Next::Tick);
    }
}

#[test]
fn an_urgent_event_ignores_the_minimum_interval_and_the_period() {
    let posts = [(1, Message(0)), (2, Stop), (3, Stop)];
    let throttled = Mode::on_events().min_interval(Millis(10));
    assert_eq!(ticks(throttled, &posts, 30, |_| DONE), [1, 2, 3]);
    let periodic = Mode::periodic(Millis(10));
    assert_eq!(ticks(periodic, &posts, 20, |_| DONE), [0, 2, 3, 10, 20]);
}

#[test]
fn the_helper_timer_ticks_while_something_runs_and_then_stops() {
    let tree = |time| if time % 100 < 30 { RUNNING } else { DONE };
    assert_eq!(
        ticks(Mode::on_events(), &messages([3, 117]), 500, tree),
        [3, 13, 23, 33, 117, 127, 137]
    );
}

/// A tree that waits for one deadline.
fn waiting_until(deadline: u32) -> impl Fn(u32) -> Shown {
    move |time| match deadline.checked_sub(time) {
        Some(left @ 1..) => Shown(Status::Running, Some(left)),
        _ => DONE,
    }
}

#[test]
fn a_waiting_tree_wakes_at_its_deadline() {
    let mode = Mode::on_events().while_running(None);
    let hour = 3_600_000;
    assert_eq!(
        ticks(mode, &messages([0]), 2 * hour, waiting_until(hour)),
        [0, hour]
    );
}

#[test]
fn the_nearest_deadline_of_several_trees_counts() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events());
    events.waker().wake();
    assert_eq!(poll(&mut scheduler, 100), Next::Tick);
    for tree in [waiting_until(7)(0), waiting_until(4)(0), DONE] {
        scheduler.follow(&tree);
    }
    assert_eq!(poll(&mut scheduler, 100), sleep_until(104));
}

#[test]
fn a_yield_gets_another_tick() {
    let mode = Mode::on_events().min_interval(Millis(2));
    let tree = |time| match time {
        ..4 => Shown(Status::Running, Some(0)),
        _ => DONE,
    };
    assert_eq!(ticks(mode, &messages([0]), 50, tree), [0, 2, 4]);
}

#[test]
fn a_burst_moves_no_deadline() {
    let mode = Mode::on_events()
        .min_interval(Millis(7))
        .while_running(Some(Millis(300)));
    let ticks = ticks(mode, &messages(0..1000), 2000, waiting_until(950));
    for deadline in [300, 600, 900, 950] {
        assert!(ticks.contains(&deadline), "{deadline} in {ticks:?}");
    }
}

#[test]
fn a_timer_outlasts_earlier_ticks_and_fires_once() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events());
    scheduler.set_timer(Some(Instant(40)));
    events.waker().wake();
    assert_eq!(poll(&mut scheduler, 5), Next::Tick);
    assert_eq!(poll(&mut scheduler, 5), sleep_until(40));
    assert_eq!(poll(&mut scheduler, 40), Next::Tick);
    assert_eq!(poll(&mut scheduler, 40), Next::Sleep(None));
}

#[test]
fn a_watched_value_wakes_only_when_it_changes() {
    let events = Queue::new();
    let mut scheduler = Scheduler::new(&events, Mode::on_events());
    let mut battery = Watched::new(80, events.waker());
    battery.set(80);
    assert_eq!(poll(&mut scheduler, 0), Next::Sleep(None));
    battery.set(79);
    assert_eq!(poll(&mut scheduler, 0), Next::Tick);
    assert_eq!(*battery, 79);
}

/// Posts an event after the scheduler's last look at the queue, and counts the sleeps.
struct LateEvent<'a> {
    events: &'a Queue,
    event: Option<Input>,
    now: Instant,
    sleeps: u32,
}

impl Platform for LateEvent<'_> {
    fn now(&mut self) -> Instant {
        self.now
    }

    fn sleep(&mut self, alarm: Option<Instant>, has_work: impl FnOnce() -> bool) {
        if let Some(event) = self.event.take() {
            self.events.post(event).unwrap();
        }
        self.sleeps += 1;
        if !has_work() {
            self.now = alarm.expect("asleep for ever");
        }
    }
}

#[test]
fn an_event_just_before_the_sleep_is_neither_lost_nor_spun_on() {
    let throttled = Mode::on_events().min_interval(Millis(5));
    for (mode, event, expected) in [
        (Mode::on_events(), Message(0), 0),
        (throttled, Message(0), 5),
        (throttled, Stop, 0),
        (Mode::periodic(Millis(10)), Message(0), 10),
        (Mode::periodic(Millis(10)), Stop, 0),
    ] {
        let events = Queue::new();
        let mut scheduler = Scheduler::new(&events, mode);
        events.waker().wake();
        assert_eq!(poll(&mut scheduler, 0), Next::Tick);
        let mut platform = LateEvent {
            events: &events,
            event: Some(event),
            now: Instant(0),
            sleeps: 0,
        };
        let mut served = None;
        let now = scheduler.wait(&mut platform, |event| served = Some(event));
        assert_eq!((now, served), (Instant(expected), Some(event)));
        assert!(platform.sleeps <= 2);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn every_event_gets_its_tick_and_no_tick_is_needless(
        interval in 0..20u32,
        mut posts in prop::collection::vec((0..200u32, prop::bool::weighted(0.2)), 0..40),
    ) {
        posts.sort_unstable();
        let posts: Vec<_> = (posts.into_iter())
            .map(|(at, urgent)| (at, if urgent { Stop } else { Message(at) }))
            .collect();
        let mut expected: Vec<u32> = Vec::new();
        let mut waiting = false;
        for time in 0..300 {
            waiting |= posts.iter().any(|&(at, _)| at == time);
            let rested = expected.last().is_none_or(|last| time - last >= interval);
            if posts.contains(&(time, Stop)) || (waiting && rested) {
                expected.push(time);
                waiting = false;
            }
        }
        let mode = Mode::on_events().min_interval(Millis(interval));
        prop_assert_eq!(ticks(mode, &posts, 300, |_| DONE), expected);
    }
}
