//! What the interpreter shares with generated code. It is no part of the API.

use crate::stored::FAILURE;
pub use crate::stored::status;
use crate::{Children, Control, Instant, Millis, NO_WAKE, Status};

/// The time at which a timer starts. The compiler cannot see through it: otherwise it works out every
/// deadline of a tree on each tick, and keeps them on the stack in case a timer starts.
#[inline(always)]
pub fn clock(now: Instant) -> i32 {
    core::hint::black_box(now.0) as i32
}

/// The milliseconds to a deadline: zero or less once it is due.
#[inline(always)]
pub const fn time_left(deadline: i32, now: Instant) -> i32 {
    deadline.wrapping_sub(now.0 as i32)
}

/// The same as a wish for a tick, which even the longest wait must be.
#[inline(always)]
pub const fn wake_time(deadline: i32, now: Instant) -> i32 {
    match time_left(deadline, now) {
        NO_WAKE => NO_WAKE - 1,
        time => time,
    }
}

/// The answer of a tick that leaves this in the root's cursor, when it cannot be Skipped.
#[inline(always)]
pub const fn finished(cursor: i32) -> Status {
    match cursor as u32 {
        cursor if cursor <= FAILURE as u32 => status(cursor as u16),
        _ => Status::Running,
    }
}

/// What a tree's wake slot means.
#[inline]
pub fn wake_after(status: Status, wake: i32) -> Option<Millis> {
    (status == Status::Running && wake != NO_WAKE).then_some(Millis(wake.max(0) as u32))
}

/// A case of a control node's list, below twice its children: even ticks a child, odd halts it.
#[derive(Debug)]
pub struct ChildRoutine(pub usize);

/// Ticks a user's control node. Returns its status, and the wake-up that it asked for.
pub fn tick_control<C>(
    control: &mut impl Control<C>,
    context: &mut C,
    children: u16,
    was_idle: bool,
    now: Instant,
    run: &mut dyn FnMut(ChildRoutine, &mut C) -> Status,
) -> (Status, i32) {
    let mut routines = ChildRoutines {
        count: children.into(),
        was_idle,
        now,
        wake: NO_WAKE,
        run,
    };
    (control.tick(context, &mut routines), routines.wake)
}

struct ChildRoutines<'run, C> {
    count: usize,
    was_idle: bool,
    now: Instant,
    wake: i32,
    run: &'run mut dyn FnMut(ChildRoutine, &mut C) -> Status,
}

impl<C> Children<C> for ChildRoutines<'_, C> {
    fn count(&self) -> usize {
        self.count
    }

    fn tick(&mut self, child: usize, context: &mut C) -> Status {
        if child < self.count {
            (self.run)(ChildRoutine(2 * child), context)
        } else {
            Status::Failure
        }
    }

    fn halt(&mut self, child: usize, context: &mut C) {
        if child < self.count {
            (self.run)(ChildRoutine(2 * child + 1), context);
        }
    }

    fn was_idle(&self) -> bool {
        self.was_idle
    }

    fn now(&self) -> Instant {
        self.now
    }

    fn wake_after(&mut self, time: Millis) {
        self.wake = self.wake.min(time.0.min(NO_WAKE as u32 - 1) as i32);
    }
}

/// Calls a leaf, and gives it its type, so that a closure's argument needs no annotation.
#[inline(always)]
pub fn call_leaf<C, R>(context: &mut C, leaf: impl FnOnce(&mut C) -> R) -> R {
    leaf(context)
}
