//! The rules of a goal's life, one by one and under random timings.

mod rig;
mod rules;
mod timings;
