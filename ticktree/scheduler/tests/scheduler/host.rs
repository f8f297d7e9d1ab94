//! On a host, threads and signal handlers take the place of interrupts.

use std::sync::OnceLock;
use std::thread::{self, Thread};

use ticktree::Instant;
use ticktree_scheduler::{Event, Events, Mode, Platform, Scheduler};

#[derive(Clone, Copy, Debug, PartialEq)]
struct Message(u32);

impl Event for Message {}

/// A clock that stands still, so that only a post can end a sleep.
struct Parked;

impl Platform for Parked {
    fn now(&mut self) -> Instant {
        Instant::ZERO
    }

    fn sleep(&mut self, _: Option<Instant>, has_work: impl FnOnce() -> bool) {
        if !has_work() {
            thread::park();
        }
    }
}

#[test]
fn four_threads_post_at_once() {
    static SLEEPER: OnceLock<Thread> = OnceLock::new();
    static EVENTS: Events<Message, 8> = Events::notifying(|| SLEEPER.wait().unpark());
    SLEEPER.set(thread::current()).unwrap();
    for poster in 0..4 {
        thread::spawn(move || {
            for number in poster * 250..(poster + 1) * 250 {
                while EVENTS.post(Message(number)).is_err() {
                    thread::yield_now();
                }
            }
        });
    }
    let mut scheduler = Scheduler::new(&EVENTS, Mode::on_events());
    let mut served = Vec::new();
    while served.len() < 1000 {
        scheduler.wait(&mut Parked, |Message(number)| served.push(number));
    }
    served.sort_unstable();
    assert!(served.into_iter().eq(0..1000));
}

#[cfg(unix)]
#[test]
fn a_signal_handler_posts() {
    static EVENTS: Events<Message, 2> = Events::new();
    extern "C" fn handler(_: libc::c_int) {
        let _ = EVENTS.post(Message(7));
    }
    // SAFETY: the handler only posts, which takes no lock, and no other test uses this signal.
    unsafe {
        libc::signal(libc::SIGUSR1, handler as *const () as libc::sighandler_t);
        libc::raise(libc::SIGUSR1);
    }
    let mut served = Vec::new();
    Scheduler::new(&EVENTS, Mode::on_events()).wait(&mut Parked, |event| served.push(event));
    assert_eq!(served, [Message(7)]);
}
