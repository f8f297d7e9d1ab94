//! An emulated RP2040 that probe-rs sees as a debug probe.
