//! Makes the `.crate` files, with the firmware's sources inside that of `tickbench-image`.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::process::{ChoreResult, cargo, read, root, run};

/// Where `harness/image/build.rs` looks for the sources when it is built from a package.
const STAGE: &str = "harness/image/packaged";

/// Runs `cargo package` on the workspace, with these further arguments.
pub fn all(arguments: &[impl AsRef<OsStr>]) -> ChoreResult {
    let stage = root().join(STAGE);
    fs::create_dir(&stage).map_err(|error| format!("cannot make {STAGE}: {error}"))?;
    // The staged files are not in git, which is what "dirty" means to cargo.
    let mut package = cargo(["package", "--workspace", "--allow-dirty"]);
    let packaged = copy_sources(&stage).and_then(|()| run(package.args(arguments)));
    fs::remove_dir_all(&stage)?;
    packaged
}

fn copy_sources(stage: &Path) -> ChoreResult {
    let mut git = Command::new("git");
    git.current_dir(root());
    let files = read(git.args(["ls-files", "Cargo.toml", "firmware", "ticktree"]))?;
    for file in files.lines() {
        let copy = stage.join(file.replace("Cargo.toml", "Cargo.toml.in"));
        fs::create_dir_all(copy.parent().unwrap_or(stage))?;
        fs::copy(root().join(file), copy)?;
    }
    Ok(())
}
