//! Walks along a state's path.
//!
//! The three outermost levels are written out. The compiler inlines before it unrolls a loop, so
//! only thus does it see a constant state at each call, and inline just that arm of the user's `match`.

use core::ops::ControlFlow;

/// Visits each state with its level, innermost first.
#[inline(always)]
pub(crate) fn outwards<S: Copy>(path: &[S], mut visit: impl FnMut(usize, S) -> ControlFlow<()>) {
    for level in (3..path.len()).rev() {
        if visit(level, path[level]).is_break() {
            return;
        }
    }
    if let [_, _, state, ..] = *path
        && visit(2, state).is_break()
    {
        return;
    }
    if let [_, state, ..] = *path
        && visit(1, state).is_break()
    {
        return;
    }
    if let [state, ..] = *path {
        let _ = visit(0, state);
    }
}

/// Visits each state with its level, outermost first.
#[inline(always)]
#[expect(
    clippy::needless_range_loop,
    reason = "an empty range folds away before inlining"
)]
pub(crate) fn inwards<S: Copy>(path: &[S], mut visit: impl FnMut(usize, S)) {
    if let [state, ..] = *path {
        visit(0, state);
    }
    if let [_, state, ..] = *path {
        visit(1, state);
    }
    if let [_, _, state, ..] = *path {
        visit(2, state);
    }
    for level in 3..path.len() {
        visit(level, path[level]);
    }
}
