//! `tickbench completions`

use clap::CommandFactory;
use clap_complete::Shell;

use crate::{Error, Exit, output};

/// Print a completion script for your shell
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tickbench completions bash > ~/.local/share/bash-completion/completions/tickbench
  tickbench completions fish > ~/.config/fish/completions/tickbench.fish")]
pub struct Args {
    /// The shell to complete for
    shell: Shell,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let mut script = Vec::new();
    let mut command = super::Cli::command();
    clap_complete::generate(args.shell, &mut command, "tickbench", &mut script);
    output::print(String::from_utf8_lossy(&script))?;
    Ok(Exit::Passed)
}
