//! Boards, probes and byte links for Tickbench.
//!
//! [`BoardOptions::select`] turns what the user named into a [`Selection`], which holds the
//! [`Board`] to build for and opens a [`Connection`] to it. This crate carries bytes and knows
//! nothing of frames, trees or results.

mod board;
mod chip;
mod connect;
mod connection;
mod elf;
mod error;
mod options;
mod ports;
mod probed;
mod probes;
mod qemu;
mod setup;
mod uart;

pub use board::{Board, BootHeader, Machine, Region, Tested};
pub use connection::{Connection, CoreState, FlashProgressFn, Loaded, Registers};
pub use error::{Error, Result};
pub use options::{BoardOptions, Link, Selection};
pub use ports::{PluggedPort, plugged_ports};
pub use probes::{PROBE_RS_VERSION, PluggedProbe, plugged_probes};
pub use setup::SetupStep;
pub use uart::{RegisterFlag, Uart, UartKind, UartRegisters};
pub use virtual_board::{Faults, VirtualPico};

/// The program that runs the QEMU boards, looked up on the `PATH`.
pub const QEMU_PROGRAM: &str = "qemu-system-arm";
