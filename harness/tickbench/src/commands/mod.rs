//! The subcommands, one to a file.
//!
//! A file has a `clap::Args` struct called `Args`, whose doc comment is the command's help, and
//! `pub fn run(args: Args) -> Result<Exit, Error>`. Register it with one line at the bottom.

mod check_chart;

use clap::{Parser, Subcommand};

use crate::{Error, Exit};

const AFTER_HELP: &str = "\
Examples:
  tickbench hil                     Run the suite on an emulated Pico
  tickbench hil my_tree.xml         Measure a BehaviorTree.CPP file
  tickbench hil --board pico        Run the suite on a connected Pico
  tickbench init my-robot           Start a project of your own

Exit codes:
  0 passed        1 a scenario failed     2 bad usage or input     3 budget or baseline broken
  4 nothing ran   5 rig fault (retry)   101 firmware did not build   130 interrupted";

/// Runs behavior trees on a Cortex-M and reports what they do and what they cost.
#[derive(Parser)]
#[command(name = "tickbench", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: CliCommand,
}

macro_rules! commands {
    ($($variant:ident => $module:ident,)*) => {
        #[derive(Subcommand)]
        enum CliCommand {
            $($variant(Box<$module::Args>),)*
        }

        impl Cli {
            pub fn run(self) -> Result<Exit, Error> {
                match self.command {
                    $(CliCommand::$variant(args) => $module::run(*args),)*
                }
            }
        }
    };
}

mod boards;
pub mod check;
mod completions;
mod doctor;
mod hil;
mod init;
mod replay;
mod report;
mod rig_args;
mod schema;
mod self_test;
mod sysroot;
mod table;

commands! {
    Hil => hil,
    Replay => replay,
    Check => check,
    Table => table,
    Report => report,
    Boards => boards,
    Doctor => doctor,
    SelfTest => self_test,
    Schema => schema,
    Init => init,
    Completions => completions,
    Sysroot => sysroot,
}
