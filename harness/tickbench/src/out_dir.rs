//! The folder that `--out` names. It may be the user's own, and hold anything.

mod first_release;

use std::fs;
use std::path::{Path, PathBuf};

use tickbench_image::{OwnedFiles, Owner, WriteError};
use tickbench_reports::{Results, render::Format};

use crate::Error;

const RESULTS: &str = "results.json";
/// The last run's results are kept under this name, as they may be someone's only baseline.
const PREVIOUS: &str = "results.previous.json";
const WITNESSES: &str = "worst.jsonl";
const REPORTS: [(&str, Format); 3] = [
    ("report.md", Format::Markdown),
    ("report.html", Format::Html),
    ("junit.xml", Format::Junit),
];

/// A folder that holds no earlier run's reports under a current name.
pub struct OutDir(PathBuf);

impl OutDir {
    /// Makes the folder and retires the last run's files. Call it before anything else can fail,
    /// so that a run which dies leaves nothing that looks like its result.
    ///
    /// It changes nothing and fails if the run would replace one of its own `inputs`, or a file
    /// that is not ours. `may_save` says which other names the run may write.
    pub fn prepare(
        dir: &Path,
        inputs: &[&PathBuf],
        may_save: impl Fn(&str) -> bool,
    ) -> Result<Self, Error> {
        let retired = || REPORTS.iter().map(|report| report.0).chain([WITNESSES]);
        let mut names: Vec<String> = retired()
            .chain([RESULTS, PREVIOUS])
            .map(String::from)
            .collect();
        let present = fs::read_dir(dir).into_iter().flatten().flatten();
        let present = present.filter_map(|entry| entry.file_name().into_string().ok());
        names.extend(present.filter(|name| may_save(name)));
        refuse_inputs(dir, &names, inputs)?;

        let mut files = OwnedFiles::open(dir).map_err(refusal)?;
        names.retain(|name| files.owner(name) == Owner::User);
        if let Some(name) = names
            .iter()
            .find(|name| !first_release::wrote(dir, name, &files))
        {
            return Err(refusal(WriteError::NotOurs(dir.join(name))));
        }
        (files.start_record())
            .and_then(|()| first_release::set_aside(dir, &names, &mut files))
            .and_then(|()| files.rename(RESULTS, PREVIOUS))
            .and_then(|()| retired().try_for_each(|name| files.remove(name)))
            .map_err(refusal)?;
        Ok(Self(dir.to_owned()))
    }

    /// The folder.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Writes the results, their reports, and any witnesses as a file for `replay`.
    pub fn write(&self, results: &Results) -> Result<(), Error> {
        let runs = std::slice::from_ref(results);
        for (name, format) in [(RESULTS, Format::Json)].into_iter().chain(REPORTS) {
            save(&self.0, name, &format.render(runs))?;
        }
        let worst = results.benchmarks.iter().filter_map(|it| it.worst.as_ref());
        let witnesses = worst.filter_map(|worst| worst.witness.as_ref());
        match witnesses
            .map(|witness| format!("{witness}\n"))
            .collect::<String>()
        {
            text if text.is_empty() => Ok(()),
            text => save(&self.0, WITNESSES, &text),
        }
    }
}

/// Writes a file into the output folder, whole or not at all.
pub fn save(dir: &Path, name: &str, text: &str) -> Result<(), Error> {
    let saved = OwnedFiles::open(dir).and_then(|mut files| files.write(name, text.as_bytes()));
    saved.map_err(refusal)
}

fn refuse_inputs(dir: &Path, names: &[String], inputs: &[&PathBuf]) -> Result<(), Error> {
    let replaced = names
        .iter()
        .filter_map(|name| dir.join(name).canonicalize().ok());
    let replaced: Vec<PathBuf> = replaced.collect();
    let is_replaced =
        |input: &&&PathBuf| input.canonicalize().is_ok_and(|it| replaced.contains(&it));
    match inputs.iter().find(is_replaced) {
        None => Ok(()),
        Some(input) => Err(Error::bad_input(format_args!(
            "{} is an input of this run, and the run would replace it; \
             copy it out of {} first, or choose another folder with --out",
            input.display(),
            dir.display()
        ))),
    }
}

fn refusal(error: WriteError) -> Error {
    let or_move = match error {
        WriteError::NotOurs(_) => "move it away, or ",
        WriteError::Io { .. } => "",
    };
    Error::bad_input(format_args!(
        "{error}; {or_move}choose another folder with --out"
    ))
}
