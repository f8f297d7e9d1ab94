//! Two ways to walk a state's path: one for speed and one for size.

use core::ops::ControlFlow;

use crate::State;

pub(crate) trait PathWalk {
    /// Calls `work` with the state's path.
    fn with_path<S: State>(state: S, work: impl FnOnce(&'static [S]));

    /// Visits each state with its level, innermost first.
    fn outwards<S: Copy>(path: &[S], visit: impl FnMut(usize, S) -> ControlFlow<()>);

    /// Visits each state with its level, outermost first.
    fn inwards<S: Copy>(path: &[S], visit: impl FnMut(usize, S));
}

/// One loop serves every state.
pub(crate) struct Looped;

impl PathWalk for Looped {
    #[inline(always)]
    fn with_path<S: State>(state: S, work: impl FnOnce(&'static [S])) {
        work(state.path());
    }

    #[inline(always)]
    fn outwards<S: Copy>(path: &[S], mut visit: impl FnMut(usize, S) -> ControlFlow<()>) {
        let mut levels = path.iter().enumerate().rev();
        let _ = levels.try_for_each(|(level, &state)| visit(level, state));
    }

    #[inline(always)]
    fn inwards<S: Copy>(path: &[S], mut visit: impl FnMut(usize, S)) {
        for (level, &state) in path.iter().enumerate() {
            visit(level, state);
        }
    }
}

/// Each state has code of its own, with the three outermost levels written out. The compiler
/// inlines before it unrolls a loop, so only thus does it see a constant state at each call, and
/// inline just that arm of the user's `match`.
pub(crate) struct Unrolled;

impl PathWalk for Unrolled {
    #[inline(always)]
    fn with_path<S: State>(state: S, work: impl FnOnce(&'static [S])) {
        state.as_constant(
            #[inline(always)]
            |state| work(state.path()),
        );
    }

    #[inline(always)]
    fn outwards<S: Copy>(path: &[S], mut visit: impl FnMut(usize, S) -> ControlFlow<()>) {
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

    #[inline(always)]
    #[expect(
        clippy::needless_range_loop,
        reason = "an empty range folds away before inlining"
    )]
    fn inwards<S: Copy>(path: &[S], mut visit: impl FnMut(usize, S)) {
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
}
