//! Embeds the sources that firmware is built from, so that an installed `tickbench` needs no checkout.
//!
//! `cargo package` leaves out every folder that has a `Cargo.toml`, even behind a link. So
//! `packaged/` mirrors the checkout with links to what lies inside those folders, and calls each
//! manifest `Cargo.toml.in`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

/// The crates for the chip, and those that their macros and a user's build script need.
const ROOTS: [&str; 6] = [
    "Cargo.toml",
    "firmware",
    "scenarios/blackboard",
    "scenarios/chart",
    "scenarios/codegen",
    "scenarios/xml",
];
const LEFT_OUT: [&str; 4] = ["benches", "examples", "target", "tests"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let here = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
    // A checkout on Windows may have no links, so the mirror is read only in a package.
    let is_package = here.join("Cargo.toml.orig").exists();
    let base = here.join(if is_package { "packaged" } else { "../.." });
    let roots = if is_package { &[""][..] } else { &ROOTS };

    let mut list = String::from("&[\n");
    for root in roots {
        let walk = WalkDir::new(base.join(root))
            .sort_by_file_name()
            .into_iter();
        for entry in walk.filter_entry(|entry| !is_left_out(entry.path())) {
            let entry = entry?;
            let path = entry.path();
            if entry.file_type().is_file() || path.ends_with("src") {
                println!("cargo::rerun-if-changed={}", path.display());
            }
            if entry.file_type().is_file() {
                let name = path
                    .strip_prefix(&base)?
                    .to_string_lossy()
                    .replace('\\', "/");
                let name = name.replace("Cargo.toml.in", "Cargo.toml");
                writeln!(list, "({name:?}, include_bytes!({path:?})),")?;
            }
        }
    }
    fs::write(
        Path::new(&env::var("OUT_DIR")?).join("sources.rs"),
        list + "]",
    )?;
    Ok(())
}

fn is_left_out(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || LEFT_OUT.contains(&&*name)
}
