//! Shows that an installed `tickbench` works with no checkout, from git and from packages.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::{env, fs};

use crate::process::{ChoreResult, cargo, root, run};

/// Checks the last commit through git, and the working tree through packages.
pub fn check() -> ChoreResult {
    // Outside the checkout, whose workspace and cargo settings would otherwise apply.
    let work = env::temp_dir().join(format!("tickbench-install-{}", process::id()));
    fs::create_dir(&work)?;
    let outcome = from_git(&work.join("git")).and_then(|()| from_packages(&work.join("packages")));
    fs::remove_dir_all(&work)?;
    outcome
}

fn from_git(dir: &Path) -> ChoreResult {
    let source = dir.join("source");
    run(Command::new("git")
        .args(["clone", "--quiet"])
        .arg(root())
        .arg(&source))?;
    let url = format!("file://{}", source.display());
    run(install(dir)?.args(["--locked", "--git", &url, "tickbench"]))?;
    fs::remove_dir_all(source)?;
    use_installed(dir)
}

fn from_packages(dir: &Path) -> ChoreResult {
    let source = dir.join("source");
    fs::create_dir_all(&source)?;
    // Installing is the verification.
    let flags = ["--no-verify", "--quiet", "--target-dir"].map(Path::new);
    crate::package::all(&[&flags[..], &[&source]].concat())?;

    let version = format!("-{}", env!("CARGO_PKG_VERSION"));
    let mut patches = String::from("[patch.crates-io]\n");
    for entry in fs::read_dir(source.join("package"))? {
        let archive = entry?.path();
        let file_name = archive.file_name().unwrap_or_default().to_string_lossy();
        if let Some(name) = file_name.strip_suffix(&format!("{version}.crate")) {
            run(Command::new("tar")
                .arg("-xmzf")
                .arg(&archive)
                .current_dir(&source))?;
            // The crates are in no registry, so each stands in for its own name.
            writeln!(
                patches,
                "{name}.path = {:?}",
                source.join(format!("{name}{version}"))
            )?;
        }
    }
    fs::write(source.join("patches.toml"), patches)?;
    let tickbench = source.join(format!("tickbench{version}"));
    fs::copy(root().join("Cargo.lock"), tickbench.join("Cargo.lock"))?;
    let mut install = install(dir)?;
    run(install
        .arg("--locked")
        .arg("--config")
        .arg(source.join("patches.toml"))
        .arg("--path")
        .arg(tickbench))?;
    fs::remove_dir_all(source)?;
    use_installed(dir)
}

/// `cargo install` into `dir`, in the profile whose dependencies the checkout has built already.
fn install(dir: &Path) -> ChoreResult<Command> {
    // Cargo would take the checkout's build of our own crates for this one's. It keeps them apart
    // for each workspace wrapper, even one that does nothing.
    let wrapper = dir.join("wrapper");
    fs::write(&wrapper, "#!/bin/sh\nexec \"$@\"\n")?;
    run(Command::new("chmod").arg("+x").arg(&wrapper))?;
    let mut command = cargo(["install", "--quiet", "--debug", "--root"]);
    command
        .arg(dir)
        .arg("--target-dir")
        .arg(root().join("target"));
    command.args([
        "--config=profile.dev.debug=false",
        "--config=profile.dev.package.'*'.opt-level=1",
    ]);
    command.env("RUSTC_WORKSPACE_WRAPPER", wrapper);
    Ok(command)
}

fn use_installed(dir: &Path) -> ChoreResult {
    let program: PathBuf = dir.join("bin/tickbench");
    for (folder, commands) in [("anywhere", &["hil"][..]), ("My project", &["init", "hil"])] {
        fs::create_dir(dir.join(folder))?;
        for command in commands {
            run(Command::new(&program)
                .arg(command)
                .current_dir(dir.join(folder)))?;
        }
    }
    Ok(())
}
