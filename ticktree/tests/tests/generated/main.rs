//! Runs generated code.

mod back_ends;
mod checks;
mod nodes;
mod random;
mod reference;
mod refusals;
mod shipping;
mod typed_ports;
mod updates;
