//! The checks that are not tests, for the host and for the chip.

use std::process::Command;

use crate::process::{ChoreResult, cargo, read, root, run};
use crate::set_up;

const IMAGES: &str = "firmware/images/Cargo.toml";
const EXAMPLES: &str = "examples/scheduler/Cargo.toml";
/// The poorest target: no atomic read-modify-write, no divide and no cycle counter.
const CHIP: &str = "thumbv6m-none-eabi";
const DENY_WARNINGS: [&str; 2] = ["--", "-Dwarnings"];

pub fn all() -> ChoreResult {
    run(&mut cargo(["fmt", "--all", "--check"]))?;
    run(&mut cargo(["fmt", "--check", "--manifest-path", IMAGES]))?;
    run(&mut cargo(["fmt", "--check", "--manifest-path", EXAMPLES]))?;
    run(cargo(["clippy", "--locked", "--workspace", "--all-targets"]).args(DENY_WARNINGS))?;
    firmware()?;
    run(cargo(["doc", "--workspace", "--no-deps"]).env("RUSTDOCFLAGS", "-Dwarnings"))?;
    licences()
}

/// Lints what is compiled only for a chip.
fn firmware() -> ChoreResult {
    let sysroot = read(&mut cargo([
        "run",
        "--quiet",
        "--package",
        "tickbench",
        "--",
        "sysroot",
        CHIP,
    ]))?;
    let clippy = || {
        let mut command = cargo([
            "clippy",
            "--locked",
            "--target",
            CHIP,
            "--target-dir",
            "target",
        ]);
        command.env("CARGO_ENCODED_RUSTFLAGS", format!("--sysroot={sysroot}"));
        command
    };
    let crates = ["tickbench-agent", "tickbench-suite"];
    run(clippy()
        .args(crates.map(|name| format!("--package={name}")))
        .args(DENY_WARNINGS))?;
    run(clippy()
        .args(["--manifest-path", EXAMPLES])
        .args(DENY_WARNINGS))?;
    run(clippy()
        .args(["--all-features", "--manifest-path", IMAGES])
        .args(DENY_WARNINGS))
}

fn licences() -> ChoreResult {
    let cargo_deny = set_up::cargo_deny()?;
    for manifest in ["Cargo.toml", IMAGES] {
        let mut command = Command::new(&cargo_deny);
        command
            .current_dir(root())
            .args(["--manifest-path", manifest]);
        run(command.args(["check", "--config", "deny.toml", "licenses"]))?;
    }
    Ok(())
}
