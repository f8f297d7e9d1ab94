//! The state machine's rules, one by one and against a naive model.

mod model;
mod rules;
