//! What a tree should do: recorded traces, a reference model, and random trees to try it on.

pub mod trace;
