//! Sorts the paths of a command line into scenario files and tree files.
//!
//! A scenario that is left out in silence is a test that always passes. So in a folder no name
//! excludes a file: its contents decide, and whatever is passed over in doubt gets a warning.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use tickbench_image::PROJECT_CRATES;
use tickbench_reports::Warning;
use tickbench_scenario::Project;
use walkdir::WalkDir;

use super::likeness::ScenarioLikeness;
use crate::Error;

/// Names under which a file that is no scenario needs no remark.
const OTHER_TOOLS: [&str; 9] = [
    Project::FILE_NAME,
    "Cargo.toml",
    "Embed.toml",
    "clippy.toml",
    "config.toml",
    "deny.toml",
    "pyproject.toml",
    "rust-toolchain.toml",
    "rustfmt.toml",
];

/// Files that mark a folder as a build's. Cargo leaves the first out of one that was already there.
const BUILD_MARKS: [&str; 3] = ["CACHEDIR.TAG", ".rustc_info.json", "tickbench-build.lock"];

#[derive(Default)]
pub struct FoundFiles {
    pub scenarios: Vec<PathBuf>,
    pub trees: Vec<PathBuf>,
    /// What was passed over, and might have been meant to run.
    pub warnings: Vec<Warning>,
}

pub fn find(paths: &[PathBuf]) -> Result<FoundFiles, Error> {
    let mut found = FoundFiles::default();
    for path in paths {
        let name = path.display();
        let metadata = path
            .metadata()
            .map_err(|error| Error::bad_input(format_args!("cannot read {name}: {error}")))?;
        if metadata.is_dir() {
            found.search(path)?;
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
    found.trees.retain(&mut is_new);
    // What another path brings in was not passed over.
    found
        .warnings
        .retain(|it| is_new(&PathBuf::from(&it.about)));
    Ok(found)
}

impl FoundFiles {
    /// Adds every scenario in a folder and below it, in the order of their paths.
    fn search(&mut self, folder: &Path) -> Result<(), Error> {
        let known = self.scenarios.len();
        let is_hidden = |path: &Path| {
            let mut parts = path.strip_prefix(folder).unwrap_or(path).iter();
            parts.any(|part| part.as_encoded_bytes().starts_with(b"."))
        };
        let mut walk = WalkDir::new(folder)
            .follow_links(true)
            .sort_by_file_name()
            .into_iter();
        while let Some(entry) = walk.next() {
            match entry {
                Ok(entry) if entry.file_type().is_file() => {
                    self.sort(entry.path(), is_hidden(entry.path()))
                }
                Ok(entry)
                    if entry.depth() > 0
                        && entry.file_type().is_dir()
                        && is_generated(entry.path()) =>
                {
                    walk.skip_current_dir();
                    self.warn_of_generated(entry.path());
                }
                Ok(_) => {}
                // Editors and other tools leave hidden links that lead nowhere.
                Err(error) => match error.path().filter(|path| is_hidden(path)) {
                    Some(path) => self.warn(path, "passed over, as it cannot be read"),
                    None => return Err(Error::bad_input(error)),
                },
            }
        }
        if self.scenarios.len() == known {
            self.warn(
                folder,
                "this folder holds no scenario (.toml). To measure trees, name their .xml files",
            );
        }
        Ok(())
    }

    fn sort(&mut self, file: &Path, is_hidden: bool) {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_tools = OTHER_TOOLS
            .iter()
            .any(|it| it.eq_ignore_ascii_case(name.trim_start_matches('.')));
        if !has_extension(file, "toml") {
            let is_near_miss = name.to_lowercase().contains(".tom") || has_extension(file, "tml");
            if is_near_miss && ScenarioLikeness::of(file) == ScenarioLikeness::Scenario {
                self.warn(
                    file,
                    "passed over, though it reads as a scenario; to run it, end its name in .toml",
                );
            }
            return;
        }
        match ScenarioLikeness::of(file) {
            ScenarioLikeness::Scenario => self.scenarios.push(file.to_owned()),
            // Loading it says what is wrong with it.
            ScenarioLikeness::Doubtful | ScenarioLikeness::Blank if !is_hidden && !is_tools => self.scenarios.push(file.to_owned()),
            ScenarioLikeness::Other | ScenarioLikeness::Blank if is_hidden || is_tools => {}
            _ => self.warn(file, "passed over, as it names no `tree`, `xml` or `study`; if it is a scenario, name the file to see what is wrong"),
        }
    }

    fn warn_of_generated(&mut self, folder: &Path) {
        let files = WalkDir::new(folder)
            .sort_by_file_name()
            .into_iter()
            .flatten();
        for file in files.filter(|it| it.file_type().is_file() && has_extension(it.path(), "toml"))
        {
            if ScenarioLikeness::of(file.path()) == ScenarioLikeness::Scenario {
                let message = format!(
                    "passed over, as a tool made {}; to run it, move it or name it",
                    folder.display()
                );
                self.warn(file.path(), &message);
            }
        }
    }

    fn warn(&mut self, path: &Path, message: &str) {
        self.warnings.push(Warning {
            about: path.display().to_string(),
            message: message.into(),
        });
    }
}

/// Whether a tool made the folder, so that a scenario in it is a copy or someone else's.
fn is_generated(folder: &Path) -> bool {
    folder.ends_with(".git")
        || folder.ends_with(PROJECT_CRATES)
        || BUILD_MARKS.iter().any(|mark| folder.join(mark).exists())
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
