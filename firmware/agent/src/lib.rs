//! The part of Tickbench that runs on the chip: it serves the host's requests, and counts ticks.
//!
//! Firmware lists its [`Subject`]s, made with [`tree`], [`function`] or [`study`], and hands them
//! to an [`Agent`]. `docs/own-firmware.md` shows how. The same code runs on a host, for
//! `--board host`.
#![cfg_attr(target_os = "none", no_std)]

mod agent;
mod arena;
mod context;
mod counter;
mod entries;
#[cfg(not(target_os = "none"))]
pub mod host;
mod inbox;
pub mod leaves;
mod link;
mod measure;
mod outbox;
mod panic;
mod profile;
#[cfg(target_os = "none")]
mod rtt;
mod run;
mod scoped;
mod session;
mod store;
mod subject;
mod tables;
mod target;
pub mod trace;

pub use agent::Agent;
pub use context::{Context, Field, StandIns};
pub use counter::Clock;
pub use link::{Closed, Link};
#[cfg(target_os = "none")]
pub use panic::report_panic;
#[cfg(target_os = "none")]
pub use rtt::Rtt;
pub use session::Session;
pub use subject::{
    FunctionSubject, IfElse, Output, Plain, Study, Subject, TreeSubject, function, raw_function,
    study, tree, tree_on_tape,
};
pub use tables::table_ram_bytes;
pub use tickbench_wire::{self as wire, Refusal, Value};
