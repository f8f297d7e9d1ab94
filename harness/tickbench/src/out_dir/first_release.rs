//! Output folders of the first release, which kept no record of what it wrote.
//!
//! Its files can be recognised, but an edit in the middle of one cannot. So they are never
//! replaced: they are moved into a hidden folder, once.

use std::path::Path;
use std::{fs, io};

use tickbench_image::{OwnedFiles, Owner, WriteError};
use tickbench_model::trace;
use tickbench_reports::Results;

use super::{PREVIOUS, RESULTS, WITNESSES};
use crate::output;

/// Whether a file that the record does not vouch for looks like that release's.
pub fn wrote(dir: &Path, name: &str, files: &OwnedFiles) -> bool {
    let Some(text) = read(dir, name) else {
        return false;
    };
    let cases = || trace::parse(Path::new(name), &text).unwrap_or_default();
    if let Some(id) = name.strip_suffix(".jsonl").filter(|_| name != WITNESSES) {
        // A random tree's case outlives the run that saved it, and that run's results.
        let is_unrecorded = !files.names().iter().any(|it| it == name);
        return is_unrecorded && matches!(&cases()[..], [(_, case)] if case.id == id);
    }
    let has = |start, inside, end| {
        text.starts_with(start) && text.contains(inside) && text.trim_end().ends_with(end)
    };
    ran_last(dir, files)
        && match name {
            "report.md" => has("## ", " Tickbench: ", "</details>"),
            "report.html" => has("<!doctype html>", " · Tickbench</title>", "</html>"),
            "junit.xml" => has("<?xml", "<testsuites name=\"tickbench\"", "</testsuites>"),
            WITNESSES => !cases().is_empty(),
            _ => is_its_results(&text),
        }
}

/// Moves its files out of the run's way. Its newest results stay too, as ours.
pub fn set_aside(dir: &Path, names: &[String], files: &mut OwnedFiles) -> Result<(), WriteError> {
    if names.is_empty() {
        return Ok(());
    }
    let moved = || -> io::Result<_> {
        let aside = tempfile::Builder::new()
            .prefix(".earlier-")
            .tempdir_in(dir)?
            .keep();
        names
            .iter()
            .try_for_each(|name| fs::rename(dir.join(name), aside.join(name)))?;
        Ok(aside)
    };
    let aside = moved().map_err(|cause| WriteError::Io {
        path: dir.to_owned(),
        cause,
    })?;
    output::note(format_args!(
        "Moved an earlier release's files to {}",
        aside.display()
    ));
    let mut results = [RESULTS, PREVIOUS].into_iter().map(|name| aside.join(name));
    match results.find(|file| file.exists()) {
        Some(newest) => files.copy(&newest, PREVIOUS),
        None => Ok(()),
    }
}

/// Whether the folder's newest results are that release's.
fn ran_last(dir: &Path, files: &OwnedFiles) -> bool {
    let newest = [RESULTS, PREVIOUS]
        .into_iter()
        .find(|name| files.owner(name) != Owner::Nobody);
    newest.is_some_and(|name| {
        files.owner(name) == Owner::User
            && read(dir, name).is_some_and(|text| is_its_results(&text))
    })
}

fn is_its_results(text: &str) -> bool {
    let results = serde_json::from_str::<Results>(text);
    results.is_ok_and(|it| it.run.tickbench.is_some() && it.run.method.is_none())
}

/// That release made no links.
fn read(dir: &Path, name: &str) -> Option<String> {
    let path = dir.join(name);
    path.symlink_metadata().ok().filter(fs::Metadata::is_file)?;
    fs::read_to_string(path).ok()
}
