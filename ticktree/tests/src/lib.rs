//! The trees of `trees/`, generated as firmware would generate them: `no_std`, with no `unsafe` of
//! their own, and with no warning.
#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings)]

include!(concat!(env!("OUT_DIR"), "/delivery.rs"));
include!(concat!(env!("OUT_DIR"), "/ports.rs"));
include!(concat!(env!("OUT_DIR"), "/controls.rs"));
include!(concat!(env!("OUT_DIR"), "/typed.rs"));
include!(concat!(env!("OUT_DIR"), "/awkward.rs"));

#[cfg(doctest)]
#[doc = include_str!("../../../docs/shipping.md")]
struct Guide;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/updates.md")]
struct Updates;
