//! Faults for tests to inject into `virtual-pico`.

/// What is to go wrong. By default, nothing.
#[derive(Clone, Debug, Default)]
pub struct Faults {}
