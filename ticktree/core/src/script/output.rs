//! The argument by which a leaf writes a port.

use core::ops::{Deref, DerefMut};

/// An entry that a leaf may write. It reads as the entry's present value.
///
/// It is not a plain `&mut T` because nodes such as `SkipUnlessUpdated` must know whether the leaf
/// wrote. [`set`](Self::set) and any mutable access count as a write.
#[derive(Debug)]
pub struct Output<'a, T> {
    value: &'a mut T,
    written: Option<&'a mut bool>,
}

impl<'a, T> Output<'a, T> {
    /// An output whose writes nothing watches.
    #[inline(always)]
    pub fn new(value: &'a mut T) -> Self {
        Self {
            value,
            written: None,
        }
    }

    /// An output that raises `written` when it is written.
    #[inline(always)]
    pub fn watched(value: &'a mut T, written: &'a mut bool) -> Self {
        Self {
            value,
            written: Some(written),
        }
    }

    /// Writes the entry.
    #[inline(always)]
    pub fn set(mut self, value: T) {
        *self = value;
    }
}

impl<T> Deref for Output<'_, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        self.value
    }
}

impl<T> DerefMut for Output<'_, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        if let Some(written) = &mut self.written {
            **written = true;
        }
        self.value
    }
}
