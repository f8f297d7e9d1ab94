//! Runs generated code.

mod back_ends;
mod random;
mod reference;
mod shipping;
