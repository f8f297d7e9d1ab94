//! Embeds the sources that firmware is built from, so that an installed `tickbench` needs no checkout.
//!
//! In the checkout they are read where they lie. A package cannot reach outside its folder, so
//! `cargo xtask package` first copies them to `packaged/`. It calls each manifest `Cargo.toml.in`
//! there, because cargo leaves out every folder that has a `Cargo.toml`.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use walkdir::WalkDir;

/// The crates for the chip, and those that their macros and a user's build script need.
const ROOTS: [&str; 3] = ["Cargo.toml", "firmware", "ticktree"];
const LEFT_OUT: [&str; 4] = ["benches", "examples", "target", "tests"];

/// Users' manifests name these crates by their paths under `.tickbench/`, so those never change.
const KEPT_PATHS: [(&str, &str); 6] = [
    ("ticktree/ticktree", "firmware/ticktree"),
    ("ticktree/scheduler", "firmware/ticktree-scheduler"),
    ("ticktree/hsm", "firmware/ticktree-hsm"),
    ("ticktree/workflow", "firmware/ticktree-workflow"),
    ("ticktree/xml", "scenarios/xml"),
    ("ticktree/chart", "scenarios/chart"),
];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let here = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?);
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
                let name = with_kept_paths(&name.replace("Cargo.toml.in", "Cargo.toml"));
                if name == "Cargo.toml" {
                    let manifest = with_kept_paths(&fs::read_to_string(path)?);
                    writeln!(list, "({name:?}, {manifest:?}.as_bytes()),")?;
                } else {
                    writeln!(list, "({name:?}, include_bytes!({path:?})),")?;
                }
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

fn with_kept_paths(text: &str) -> String {
    let moved = |text: String, &(from, to): &(&str, &str)| text.replace(from, to);
    KEPT_PATHS.iter().fold(text.into(), moved)
}
