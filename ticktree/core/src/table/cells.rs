//! Where a table keeps its state.

/// Storage for the state of a table, in cells of eight bytes: an array, a borrowed slice or, with the
/// `alloc` feature, a `Vec`.
///
/// # Safety
///
/// Both methods must give the same cells, and always as many, as must a clone. The interpreter
/// checks their number only once.
pub unsafe trait Cells {
    /// The cells.
    fn cells(&self) -> &[u64];

    /// The cells, to change.
    fn cells_mut(&mut self) -> &mut [u64];
}

macro_rules! cells {
    ($([$($generics:tt)*] $storage:ty),*) => {$(
        // SAFETY: only a `&mut` to the storage itself could change its length, and none is given out.
        unsafe impl<$($generics)*> Cells for $storage {
            #[inline(always)]
            fn cells(&self) -> &[u64] {
                self
            }

            #[inline(always)]
            fn cells_mut(&mut self) -> &mut [u64] {
                self
            }
        }
    )*};
}

cells!([const N: usize] [u64; N], [] &mut [u64]);
#[cfg(feature = "alloc")]
cells!([] alloc::vec::Vec<u64>);
