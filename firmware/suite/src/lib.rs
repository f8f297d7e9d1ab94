//! What the bundled suite runs on the chip. An image takes only the parts that it needs.
#![cfg_attr(target_os = "none", no_std)]

#[cfg(feature = "benchmarks")]
pub mod benchmarks;
#[cfg(feature = "studies")]
pub mod studies;
