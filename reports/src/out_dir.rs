//! The folder that `--out` names.

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use crate::{Results, render::Format};

const RESULTS: &str = "results.json";
/// The last run's results are kept under this name, as they may be someone's only baseline.
const PREVIOUS: &str = "results.previous.json";
const REPORTS: &[(&str, Format)] = &[
    ("report.md", Format::Markdown),
    ("report.html", Format::Html),
    ("junit.xml", Format::Junit),
];

/// A folder that holds no earlier run's reports under a current name.
#[derive(Debug)]
pub struct OutDir(PathBuf);

/// The output folder cannot be written.
#[derive(Debug, thiserror::Error)]
#[error("cannot write {}: {cause}; choose another folder with --out", path.display())]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

impl OutDir {
    /// Makes the folder and retires the last run's files.
    ///
    /// Call it before anything can fail, so that a run which dies leaves nothing that looks like
    /// its result, but after reading the baseline, which may be one of those files.
    pub fn prepare(path: impl Into<PathBuf>) -> Result<Self, WriteError> {
        let dir = path.into();
        fs::create_dir_all(&dir).map_err(at(&dir))?;
        let results = dir.join(RESULTS);
        if_present(fs::rename(&results, dir.join(PREVIOUS))).map_err(at(&results))?;
        for report in REPORTS.iter().map(|(name, _)| dir.join(name)) {
            if_present(fs::remove_file(&report)).map_err(at(&report))?;
        }
        Ok(Self(dir))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes the results and their reports. Each file appears whole or not at all.
    pub fn write(&self, results: &Results) -> Result<(), WriteError> {
        let runs = std::slice::from_ref(results);
        self.write_file(RESULTS, &Format::Json.render(runs))?;
        REPORTS
            .iter()
            .try_for_each(|(name, format)| self.write_file(name, &format.render(runs)))
    }

    /// Writes one more file into the folder, whole or not at all.
    pub fn write_file(&self, name: &str, text: &str) -> Result<(), WriteError> {
        let path = self.0.join(name);
        // A file in a temporary folder gets the usual permissions; a temporary file would be private.
        let staging = tempfile::tempdir_in(&self.0).map_err(at(&path))?;
        let staged = staging.path().join(name);
        fs::write(&staged, text)
            .and_then(|()| fs::rename(&staged, &path))
            .map_err(at(&path))
    }
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    move |cause| WriteError {
        path: path.to_owned(),
        cause,
    }
}

fn if_present(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(()),
        other => other,
    }
}
