//! Lends several values of one array at once.

use core::marker::PhantomData;
use core::ptr::NonNull;

/// Lends at most `PORTS` of some values to the ports of one call, and none twice if it may be written.
#[derive(Debug)]
pub struct Lender<'a, T, const PORTS: usize> {
    values: NonNull<[T]>,
    /// Each slot that is lent out, and whether it may be written.
    lent: [Option<(usize, bool)>; PORTS],
    borrow: PhantomData<&'a mut [T]>,
}

impl<'a, T, const PORTS: usize> Lender<'a, T, PORTS> {
    /// None is lent yet.
    #[inline(always)]
    pub fn new(values: &'a mut [T]) -> Self {
        Self {
            values: NonNull::from_mut(values),
            lent: [None; PORTS],
            borrow: PhantomData,
        }
    }

    #[inline(always)]
    fn lend(&mut self, slot: usize, to_write: bool) -> Option<NonNull<T>> {
        let clashes =
            |&(other, is_written): &(usize, bool)| other == slot && (to_write || is_written);
        if slot >= self.values.len() || self.lent.iter().flatten().any(clashes) {
            return None;
        }
        *self.lent.iter_mut().find(|it| it.is_none())? = Some((slot, to_write));
        // SAFETY: it is in bounds.
        Some(unsafe { self.values.cast().add(slot) })
    }

    /// A value to read.
    #[inline(always)]
    pub fn read(&mut self, slot: usize) -> Option<&'a T> {
        // SAFETY: it has not been lent to write, and now cannot be.
        self.lend(slot, false)
            .map(|value| unsafe { value.as_ref() })
    }

    /// A value to write.
    #[inline(always)]
    pub fn write(&mut self, slot: usize) -> Option<&'a mut T> {
        // SAFETY: it has not been lent, and now cannot be.
        self.lend(slot, true)
            .map(|mut value| unsafe { value.as_mut() })
    }
}
