//! A hardware-in-the-loop harness and benchmark suite for behavior trees on Cortex-M.
//!
//! This crate is the `tickbench` command and the runner behind it. It alone knows every part:
//! scenario → image or table → board → frames → results → report.

mod board;
mod commands;
mod drive;
mod exit;
mod interrupt;
mod measure;
mod out_dir;
mod output;
mod progress;
mod provenance;
mod random;
mod run;
mod scenario;
mod study;
mod suite;
mod tree;
mod verdicts;
mod workshop;

pub use exit::{Error, Exit, OrExit};

use clap::Parser;

/// Runs the command that the process's arguments name, and prints its error if it has one.
pub fn main() -> Exit {
    commands::Cli::parse().run().unwrap_or_else(|error| {
        output::error(&error);
        error.exit()
    })
}
