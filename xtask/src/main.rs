//! The project's chores. Any other command goes to `tickbench`.

mod install;
mod lint;
mod outside_trees;
mod package;
mod process;
mod set_up;

use std::env;
use std::ffi::OsString;
use std::process::ExitCode;

use process::{ChoreResult, cargo, hand_over, root, run};

const HELP: &str = "\
Chores of this checkout:
  cargo xtask test [ARGS…]    Install what the tests need, then run them all
  cargo xtask bench [ARGS…]   Run the criterion benchmarks on this computer
  cargo xtask lint            Check formatting, Clippy, the docs and the licences
  cargo xtask outside-trees FOLDER [--check-only]
                              Test other projects' tree files against the folder's SOURCES.tsv
  cargo xtask package [ARGS…] Make the crates for a registry, with the firmware's sources inside
  cargo xtask install-check   Install tickbench from git and from packages, and run each
";

fn main() -> ExitCode {
    let arguments: Vec<OsString> = env::args_os().skip(1).collect();
    let rest = arguments.get(1..).unwrap_or_default();
    let outcome = match arguments
        .first()
        .map_or(Some("--help"), |first| first.to_str())
    {
        Some("test") => test(rest),
        Some("bench") => hand_over(cargo(["bench", "--package", "tickbench-suite"]).args(rest)),
        Some("outside-trees") => outside_trees::run(rest),
        Some("install-check") => install::check(),
        Some("package") => package::all(rest),
        Some("lint") => lint::all(),
        Some("help" | "--help" | "-h") if rest.is_empty() => {
            println!("{HELP}");
            forward(&["--help".into()])
        }
        _ => forward(&arguments),
    };
    outcome.map_or_else(
        |error| {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn test(arguments: &[OsString]) -> ChoreResult {
    set_up::debian_programs(&["qemu-system-arm", "chromium"])?;
    run(cargo(["test", "--workspace", "--no-fail-fast"]).args(arguments))
}

/// Becomes `tickbench`, in the caller's folder.
fn forward(arguments: &[OsString]) -> ChoreResult {
    let mut command = cargo(["run", "--package", "tickbench", "--bin", "tickbench"]);
    // Only the first build is long enough to need cargo's progress.
    let program = format!("tickbench{}", env::consts::EXE_SUFFIX);
    if env::current_exe()?.with_file_name(program).exists() {
        command.arg("--quiet");
    }
    command
        .arg("--manifest-path")
        .arg(root().join("Cargo.toml"));
    hand_over(
        command
            .arg("--")
            .args(arguments)
            .current_dir(env::current_dir()?),
    )
}
