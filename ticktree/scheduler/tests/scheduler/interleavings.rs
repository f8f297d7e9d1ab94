//! Two posters against the scheduler's side of the queue, in the interleavings that loom finds.

use loom::sync::Arc;
use loom::thread;

use crate::events::{Event, Events};
use crate::sync::{UnsafeCell, events};

const STOP: u8 = 99;

impl Event for u8 {
    const URGENT: &'static [u8] = &[STOP];
}

fn explore(model: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    // LOOM_MAX_PREEMPTIONS asks for a longer run.
    builder.preemption_bound.get_or_insert(2);
    builder.check(model);
}

/// Drains only when a flag is up, as the scheduler does, so an event with no flag is lost.
fn serve(events: &Events<u8, 2>, served: &mut Vec<u8>) {
    if events.has_any() {
        events.drain(|event| served.push(event));
    }
}

/// Returns the events that were served, after checking them against those that were accepted.
fn race(lap: u32, posts: [&'static [u8]; 2]) -> Vec<u8> {
    let events = Arc::new(events::<u8, 2>(lap));
    let posters = posts.map(|posts| {
        let events = events.clone();
        thread::spawn(move || -> Vec<u8> {
            let accepted = |&event: &u8| events.post(event).is_ok();
            posts.iter().copied().filter(accepted).collect()
        })
    });
    let mut served = Vec::new();
    serve(&events, &mut served);
    let accepted = posters.map(|poster| poster.join().unwrap());
    serve(&events, &mut served);

    for from_one_poster in &accepted {
        let is_queued = |event: &&u8| **event != STOP && from_one_poster.contains(event);
        assert!(
            (served.iter().filter(is_queued)).eq(from_one_poster.iter().filter(is_queued)),
            "accepted {accepted:?}, served {served:?}"
        );
    }
    assert_eq!(served.len(), accepted.concat().len());
    served
}

#[test]
fn each_accepted_event_is_served_once_and_in_order() {
    explore(|| assert!(race(0, [&[1, 2], &[3]]).len() >= 2));
}

#[test]
fn positions_may_wrap() {
    explore(|| assert!(race(u32::MAX - 1, [&[1, 2], &[3]]).len() >= 2));
}

#[test]
fn a_full_queue_never_loses_an_urgent_event() {
    explore(|| assert!(race(0, [&[1, 2, 3], &[STOP]]).contains(&STOP)));
}

#[test]
fn what_was_written_before_an_urgent_post_can_be_read_when_it_is_served() {
    explore(|| {
        let events = Arc::new(events::<u8, 2>(0));
        let reading = Arc::new(UnsafeCell::new(0));
        let poster = thread::spawn({
            let (events, reading) = (events.clone(), reading.clone());
            move || {
                // SAFETY: loom fails the test if this races with the read.
                reading.with_mut(|reading| unsafe { *reading = 7 });
                events.post(STOP).unwrap();
            }
        });
        // SAFETY: as above.
        events.drain(|_| assert_eq!(reading.with(|reading| unsafe { *reading }), 7));
        poster.join().unwrap();
    });
}
