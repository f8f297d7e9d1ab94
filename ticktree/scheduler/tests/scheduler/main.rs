//! The scheduler's rules, on a simulated clock, on real threads and under loom.

// The queue's own source, compiled against loom's atomics.
#[allow(dead_code)]
#[path = "../../src/events.rs"]
mod events;
#[path = "../../src/queue.rs"]
mod queue;
mod sync;

mod host;
mod interleavings;
mod rules;
