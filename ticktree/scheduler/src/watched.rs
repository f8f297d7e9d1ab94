//! Context values that wake the tree when they change.

use core::ops::Deref;

use crate::Waker;

/// A value in the context that asks for a tick whenever it changes.
#[derive(Debug)]
pub struct Watched<'a, T> {
    value: T,
    waker: Waker<'a>,
}

impl<'a, T: PartialEq> Watched<'a, T> {
    /// Starts to watch. This asks for no tick.
    pub const fn new(value: T, waker: Waker<'a>) -> Self {
        Self { value, waker }
    }

    /// Stores a value, and asks for a tick if it differs from the last.
    pub fn set(&mut self, value: T) {
        if self.value != value {
            self.value = value;
            self.waker.wake();
        }
    }
}

impl<T> Deref for Watched<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}
