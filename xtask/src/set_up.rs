//! Installs the programs that tests and lints need. Tickbench installs Cortex-M targets itself.

use std::path::PathBuf;
use std::process::Command;

use crate::process::{ChoreResult, cargo, is_on_path, read, root, run};

/// Installs those of these programs that are missing, from Debian's packages of the same names.
pub fn debian_programs(programs: &[&str]) -> ChoreResult {
    let missing: Vec<&str> = programs
        .iter()
        .copied()
        .filter(|it| !is_on_path(it))
        .collect();
    if missing.is_empty() {
        return Ok(());
    }
    let names = missing.join(" and ");
    if !is_on_path("apt-get") {
        return Err(format!(
            "the tests need {names} on the PATH, and there is no apt-get to install with"
        )
        .into());
    }
    eprintln!("installing {names} with apt-get");
    let is_root = read(Command::new("id").arg("-u"))? == "0";
    let apt_get = || {
        let mut command = Command::new(if is_root { "env" } else { "sudo" });
        command.args(["DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]);
        command
    };
    // One unreachable source fails the update, though the others have what is needed.
    if let Err(error) = run(apt_get().arg("update")) {
        eprintln!("warning: {error}");
    }
    run(apt_get()
        .args(["install", "--yes", "--no-install-recommends"])
        .args(missing))
}

/// The path of cargo-deny, which is installed under `target` if it is not on the PATH.
pub fn cargo_deny() -> ChoreResult<PathBuf> {
    if is_on_path("cargo-deny") {
        return Ok("cargo-deny".into());
    }
    let prefix = root().join("target/cargo-deny");
    let program = prefix.join("bin/cargo-deny");
    if !program.exists() {
        eprintln!("installing cargo-deny into {}", prefix.display());
        if is_on_path("micromamba") {
            let mut micromamba = Command::new("micromamba");
            micromamba.args(["create", "--yes", "--quiet", "--override-channels"]);
            run(micromamba
                .args(["--channel", "conda-forge", "cargo-deny", "--prefix"])
                .arg(&prefix))?;
        } else {
            run(cargo(["install", "--locked", "cargo-deny", "--root"]).arg(&prefix))?;
        }
    }
    Ok(program)
}
