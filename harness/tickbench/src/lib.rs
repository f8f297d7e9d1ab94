//! The `tickbench` command: a hardware-in-the-loop harness for behavior trees on Cortex-M.
//!
//! This is the only crate that knows every other part. A run of `tickbench hil` goes like this.
//!
//! 1. `commands` reads the command line, and `suite` loads every scenario and tree that it names.
//!    A mistake in a file is found here, before the board is touched.
//! 2. `run` goes through the suite. `image_builder` builds the firmware that each item needs, and
//!    `board` flashes it, talks to it, and tries again after a fault of the rig.
//! 3. Each item becomes a *history*: a list of steps for a tree. `scenario` makes one from a file,
//!    `random` from a seed, and `measure` from a standard workload or the worst-tick search.
//!    `execute` takes those steps on the board. A `study` has no such steps: it is firmware that runs
//!    by its own clock, and is sent commands.
//! 4. `verdicts` and `provenance` fill in the results, and `out_dir` writes the reports.
//!
//! A module uses only those below it in this order: `commands`, `run`, `suite`, `measure`, then
//! `scenario`, `study` and `random`, then `image_builder` and `execute`, `tree`, and `board`.

mod board;
mod commands;
mod execute;
mod exit;
mod image_builder;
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

pub use exit::{Error, Exit, OrExit};

use clap::Parser;

/// Runs the command that the process's arguments name, and prints its error if it has one.
pub fn main() -> Exit {
    commands::Cli::parse().run().unwrap_or_else(|error| {
        output::error(&error);
        error.exit()
    })
}
