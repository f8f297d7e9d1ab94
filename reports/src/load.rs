//! Opening saved results.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::DeserializeOwned};

use crate::{FORMAT, Results, text};

const MAX_MEGABYTES: u64 = 256;

/// Results, with the file that they came from.
#[derive(Clone, Debug)]
pub struct Saved {
    /// The file, for messages.
    pub path: PathBuf,
    /// What it holds.
    pub results: Results,
}

/// A file that cannot be used as results.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", path.display())]
pub struct LoadError {
    path: PathBuf,
    cause: Cause,
}

#[derive(Debug, thiserror::Error)]
enum Cause {
    #[error("cannot read it: {0}; name the results.json that `tickbench hil` wrote")]
    Read(io::Error),
    #[error("it is larger than {MAX_MEGABYTES} MB, the limit for a results file")]
    TooLarge,
    #[error("the file is empty; run `tickbench hil` again to write it")]
    Empty,
    #[error("the file is cut short at line {0}; copy it again, or run `tickbench hil` again")]
    CutShort(usize),
    #[error(
        "it has format {0}, newer than the format {FORMAT} that this release reads; \
         update Tickbench"
    )]
    Newer(u64),
    #[error("not valid results: {0}; name a results.json as `tickbench hil` wrote it")]
    Invalid(String),
}

impl Cause {
    fn of(error: &serde_json::Error, json: &str) -> Self {
        // serde_json calls a number that is cut after its point invalid, not unfinished.
        let at_end = error.line() == json.lines().count() && json.starts_with(['{', '[']);
        if error.is_eof() || at_end && json.ends_with('.') {
            return Self::CutShort(error.line());
        }
        // The message quotes the offending value, which can be huge.
        let message = error
            .to_string()
            .replace("expected u64", "expected a whole number");
        let message = message.replace("expected f64", "expected a number");
        let (what, _) = message.rsplit_once(" at line ").unwrap_or((&message, ""));
        let (what, line, column) = (text::clipped(what, 160), error.line(), error.column());
        Self::Invalid(format!("{what} at line {line}, column {column}"))
    }
}

impl Saved {
    /// Opens each file. One that `report --format json` made of several boards gives one value each.
    pub fn load(paths: &[impl AsRef<Path>]) -> Result<Vec<Self>, LoadError> {
        let mut saved = Vec::new();
        for path in paths.iter().map(AsRef::as_ref) {
            let runs = read(path).and_then(|bytes| parse(&bytes));
            let runs = runs.map_err(|cause| LoadError {
                path: path.to_owned(),
                cause,
            })?;
            saved.extend(runs.into_iter().map(|results| Self {
                path: path.to_owned(),
                results,
            }));
        }
        Ok(saved)
    }
}

fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    let limit = MAX_MEGABYTES << 20;
    let mut bytes = Vec::new();
    let file = File::open(path).map_err(Cause::Read)?;
    let size = file
        .take(limit + 1)
        .read_to_end(&mut bytes)
        .map_err(Cause::Read)?;
    if size as u64 > limit {
        Err(Cause::TooLarge)
    } else {
        Ok(bytes)
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Results>, Cause> {
    #[derive(Deserialize)]
    #[serde(expecting = "an object with a `format` field")]
    struct FormatField {
        format: u64,
    }

    let (json, _, damaged) = encoding_rs::UTF_8.decode(bytes);
    if json.trim().is_empty() {
        return Err(Cause::Empty);
    }
    // The version comes first, since a newer file may differ in any other way.
    match one_or_many::<FormatField>(&json)?
        .iter()
        .map(|version| version.format)
        .max()
    {
        None => return Err(Cause::Empty),
        Some(0) => return Err(Cause::Invalid("there is no format 0".into())),
        Some(format) if format > FORMAT.into() => return Err(Cause::Newer(format)),
        Some(_) if damaged => return Err(Cause::Invalid("the text is not UTF-8".into())),
        Some(_) => {}
    }
    let runs = one_or_many(&json)?;
    runs.iter().try_for_each(check).map_err(Cause::Invalid)?;
    Ok(runs)
}

fn one_or_many<T: DeserializeOwned>(json: &str) -> Result<Vec<T>, Cause> {
    let parsed = if json.trim_start().starts_with('[') {
        serde_json::from_str(json)
    } else {
        serde_json::from_str(json).map(|one| vec![one])
    };
    parsed.map_err(|error| Cause::of(&error, json))
}

/// Refuses what the types allow but no run writes, and what would mislead a gate or a merge.
fn check(results: &Results) -> Result<(), String> {
    if let Some(shard) = &results.run.shard
        && !(1..=shard.count).contains(&shard.index)
    {
        return Err(format!("there is no shard {shard}"));
    }
    let mut seen = HashSet::new();
    for measured in results.measured() {
        let name = text::clipped(&measured.subject.to_string(), 80);
        if measured.stats.mean < 0.0 {
            return Err(format!("the mean of {name} is negative"));
        }
        if !seen.insert(measured.subject) {
            return Err(format!("{name} is listed twice"));
        }
    }
    Ok(())
}
