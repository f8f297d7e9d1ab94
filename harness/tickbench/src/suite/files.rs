//! Sorts the paths of a command line into scenario files and tree files.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tickbench_scenario::Project;
use walkdir::{DirEntry, WalkDir};

use crate::Error;

/// TOML files that a folder of scenarios may hold for other tools.
const OTHER_TOOLS: [&str; 6] = [
    Project::FILE_NAME,
    "Cargo.toml",
    "rust-toolchain.toml",
    "rustfmt.toml",
    "clippy.toml",
    "deny.toml",
];

#[derive(Default)]
pub struct Found {
    pub scenarios: Vec<PathBuf>,
    pub trees: Vec<PathBuf>,
}

pub fn find(paths: &[PathBuf]) -> Result<Found, Error> {
    let mut found = Found::default();
    for path in paths {
        let name = path.display();
        let metadata = path
            .metadata()
            .map_err(|error| Error::bad_input(format_args!("cannot read {name}: {error}")))?;
        if metadata.is_dir() {
            found.scenarios.extend(scenarios_in(path)?);
        } else if has_extension(path, "toml") {
            found.scenarios.push(path.clone());
        } else if has_extension(path, "xml") || has_extension(path, "btproj") {
            found.trees.push(path.clone());
        } else {
            let hint = if has_extension(path, "jsonl") {
                "; recorded cases are for `tickbench replay`"
            } else {
                ""
            };
            return Err(Error::bad_input(format_args!(
                "{name} is neither a scenario (.toml), a tree (.xml) nor a folder{hint}"
            )));
        }
    }
    let mut seen = HashSet::new();
    let mut is_new =
        |path: &PathBuf| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone()));
    found.scenarios.retain(&mut is_new);
    found.trees.retain(is_new);
    Ok(found)
}

/// Every scenario in a folder and below it, in the order of their paths.
fn scenarios_in(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let is_ours = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || name == "target" || OTHER_TOOLS.contains(&&*name))
    };
    let mut scenarios = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_ours)
    {
        let entry = entry.map_err(Error::bad_input)?;
        if entry.file_type().is_file() && has_extension(entry.path(), "toml") {
            scenarios.push(entry.into_path());
        }
    }
    if scenarios.is_empty() {
        crate::output::note(format_args!(
            "{} holds no scenario (.toml). To measure trees, name their .xml files.",
            folder.display()
        ));
    }
    Ok(scenarios)
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
