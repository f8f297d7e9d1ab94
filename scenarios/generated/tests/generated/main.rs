//! Runs generated code.

mod back_ends;
mod benchmark;
mod random;
mod reference;
mod shipping;
