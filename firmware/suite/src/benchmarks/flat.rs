//! A sequence of eight actions.

use crate::benchmarks::leaves::*;

both_forms! {
    ReactiveSequence {
        action(a0, halt = h0),
        action(a1, halt = h1),
        action(a2, halt = h2),
        action(a3, halt = h3),
        action(a4, halt = h4),
        action(a5, halt = h5),
        action(a6, halt = h6),
        action(a7, halt = h7),
    }
}

/// The if-else.
pub type ByHand = crate::benchmarks::eight::Reactive<true>;

/// The twin that resumes.
pub mod resume {
    use crate::benchmarks::leaves::*;

    both_forms! {
        Sequence {
            action(a0, halt = h0),
            action(a1, halt = h1),
            action(a2, halt = h2),
            action(a3, halt = h3),
            action(a4, halt = h4),
            action(a5, halt = h5),
            action(a6, halt = h6),
            action(a7, halt = h7),
        }
    }

    /// The state machine.
    pub type ByHand = crate::benchmarks::eight::Resuming<true>;
}
