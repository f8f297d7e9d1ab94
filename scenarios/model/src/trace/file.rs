//! Reading and writing files of cases.

use std::path::Path;

use serde::Deserialize;

use super::{Case, FORMAT};

/// The longest cause that an error quotes, in characters. A line may be megabytes long.
const LONGEST_CAUSE: usize = 240;

/// Why a file of cases was refused: the place, what is wrong there, and what to write.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct TraceError(String);

/// Reads every case of a file, each with its line, counted from 1. A blank file has none.
pub fn read(file: &Path) -> Result<Vec<(usize, Case)>, TraceError> {
    let text = std::fs::read_to_string(file)
        .map_err(|cause| TraceError(format!("cannot read {}: {cause}", file.display())))?;
    parse(file, &text)
}

/// [`read`] for text that is already in memory. `file` is only for errors.
pub fn parse(file: &Path, text: &str) -> Result<Vec<(usize, Case)>, TraceError> {
    (1..)
        .zip(text.trim_start_matches('\u{feff}').lines())
        .filter(|(_, json)| !json.trim().is_empty())
        .map(|(line, json)| match parse_line(json) {
            Ok(case) => Ok((line, case)),
            Err((column, cause)) => Err(TraceError(format!(
                "{}:{line}:{column}: {cause}",
                file.display()
            ))),
        })
        .collect()
}

fn parse_line(json: &str) -> Result<Case, (usize, String)> {
    #[derive(Deserialize)]
    struct CaseVersion {
        format: u32,
    }
    if let Ok(CaseVersion { format }) = serde_json::from_str(json)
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
        // A value's own message is worded for a scenario, where the text is shown beside it.
        let cause = cause.trim_end_matches(&place).replace(
            "expected true, false, a number or a string",
            "an entry's value must be a number, a string, true or false",
        );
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
