//! The rig, driven as the runner drives it, against firmware that only echoes.

mod boards;
mod connections;
mod dwt;
mod echo;
mod field_faults;
