//! Runs generated code.

mod back_ends;
mod benchmark;
mod checks;
mod nodes;
mod random;
mod reference;
mod refusals;
mod shipping;
