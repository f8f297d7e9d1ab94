//! Reading and writing files of cases.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::{Case, FORMAT};

/// The longest cause that an error quotes, in characters. A line may be megabytes long.
const LONGEST_CAUSE: usize = 240;

/// Why a file of cases was refused.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file could not be read as UTF-8 text.
    #[error("cannot read {}: {cause}", file.display())]
    Unreadable {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// A line is not a case.
    #[error("{}:{line}:{column}: {cause}", file.display())]
    Malformed {
        /// The file.
        file: PathBuf,
        /// Counted from 1.
        line: usize,
        /// Counted from 1.
        column: usize,
        /// What is wrong, and what to write.
        cause: String,
    },
}

/// Reads every case of a file, each with its line, counted from 1. A blank file has none.
pub fn read(file: &Path) -> Result<Vec<(usize, Case)>, ReadError> {
    let text = std::fs::read_to_string(file).map_err(|cause| ReadError::Unreadable {
        file: file.into(),
        cause,
    })?;
    parse(file, &text)
}

/// [`read`] for text that is already in memory. `file` is only for errors.
pub fn parse(file: &Path, text: &str) -> Result<Vec<(usize, Case)>, ReadError> {
    (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .filter(|(_, json)| !json.trim().is_empty())
        .map(|(line, json)| match parse_line(json) {
            Ok(case) => Ok((line, case)),
            Err((column, cause)) => Err(ReadError::Malformed {
                file: file.into(),
                line,
                column,
                cause,
            }),
        })
        .collect()
}

fn parse_line(json: &str) -> Result<Case, (usize, String)> {
    #[derive(Deserialize)]
    struct Version {
        format: u32,
    }
    if let Ok(Version { format }) = serde_json::from_str(json)
        && format > FORMAT
    {
        let cause = format!(
            "the case has format {format}, and this release reads up to {FORMAT}: update Tickbench"
        );
        return Err((1, cause));
    }
    serde_json::from_str(json).map_err(|error| {
        let place = format!(" at line {} column {}", error.line(), error.column());
        let cause = error.to_string();
        let cause = cause.trim_end_matches(&place);
        let remedy = if error.is_data() {
            ""
        } else {
            "; each line must hold one whole case, as a JSON object"
        };
        (
            error.column().max(1),
            format!("{cause:.LONGEST_CAUSE$}{remedy}"),
        )
    })
}

/// The text of a file that holds these cases.
pub fn to_jsonl<'a>(cases: impl IntoIterator<Item = &'a Case>) -> String {
    cases
        .into_iter()
        .map(|case| serde_json::to_string(case).expect("every key is a string") + "\n")
        .collect()
}
