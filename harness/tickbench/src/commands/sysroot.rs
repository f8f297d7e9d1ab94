//! `tickbench sysroot`

use std::path::Path;

use tickbench_image::toolchain::Toolchain;

use crate::{Error, Exit, output};

/// Install a Cortex-M target if it is missing, and print the sysroot that has it
#[derive(clap::Args)]
#[command(after_help = "\
Example, for building firmware of your own where rustup cannot add the target:
  RUSTFLAGS=\"--sysroot $(tickbench sysroot thumbv6m-none-eabi)\" cargo build --target thumbv6m-none-eabi")]
pub struct Args {
    /// The Rust target
    #[arg(value_parser = [
        "thumbv6m-none-eabi",
        "thumbv7m-none-eabi",
        "thumbv7em-none-eabi",
        "thumbv7em-none-eabihf",
        "thumbv8m.base-none-eabi",
        "thumbv8m.main-none-eabi",
        "thumbv8m.main-none-eabihf",
    ])]
    target: String,
}

pub fn run(args: Args) -> Result<Exit, Error> {
    let sysroot = Toolchain::of(Path::new("."))
        .and_then(|toolchain| toolchain.install(&args.target, &mut |line| output::note(line)))
        .map_err(|error| Error::new(Exit::BuildFailed, error))?;
    output::print(format_args!("{}\n", sysroot.display()))?;
    Ok(Exit::Passed)
}
