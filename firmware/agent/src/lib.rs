//! The part of Tickbench that runs on the chip: it serves the host's requests, and counts ticks.
//!
//! Firmware lists its [`Subject`]s, made with [`tree`], [`function`] or [`study`], and hands them
//! to an [`Agent`]. `docs/own-firmware.md` shows how. The same code runs on a host, for
//! `--board host`.
//!
//! # How a request is served
//!
//! The agent is two nested loops. The outer one, in `agent.rs`, shakes hands and waits until the
//! host selects a subject. That subject is then built as a local variable, and calls the inner
//! loop, in `session.rs`. So only one subject takes RAM at a time, and no heap is needed. The inner
//! loop sees the subject through the object-safe trait in `selected.rs`, so an image holds one copy
//! of the agent however many kinds of tree it has.
//!
//! The inner loop hands each step to `executor.rs`. If the subject's leaves report their calls, the
//! step runs with the recorder of `trace.rs`. Otherwise it is counted by `counter/`, with interrupts
//! masked and no I/O. What the host has loaded for the subject, such as the leaves' answers, is in
//! `data.rs`.
#![cfg_attr(target_os = "none", no_std)]

mod agent;
mod arena;
mod context;
mod counter;
mod data;
mod entries;
mod executor;
#[cfg(not(target_os = "none"))]
pub mod host;
mod inbox;
pub mod leaves;
mod link;
mod measure;
mod outbox;
mod output;
mod panic;
mod profile;
mod rehearsal;
#[cfg(target_os = "none")]
mod rtt;
mod scoped;
mod selected;
mod session;
mod subject;
mod tables;
pub mod trace;

pub use agent::Agent;
pub use context::{Context, Field, StandIns};
pub use counter::Clock;
pub use link::{Closed, Link};
pub use output::Output;
#[cfg(target_os = "none")]
pub use panic::report_panic;
#[cfg(target_os = "none")]
pub use rtt::Rtt;
pub use session::{Subject, SubjectSession};
pub use subject::{
    FunctionSubject, IfElse, Plain, Study, TreeSubject, function, raw_function, study, tree,
    tree_on_tape,
};
pub use tables::table_ram_bytes;
pub use tickbench_wire::{self as wire, Refusal, Value};
