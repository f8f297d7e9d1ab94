//! The values that a node's attributes may hold.

use ticktree_core::Status;

use crate::diagnostic::quoted;
use crate::text::SpannedText;
use crate::{Diagnostic, Result};

const STATUSES: [(&str, Status); 4] = [
    ("SUCCESS", Status::Success),
    ("FAILURE", Status::Failure),
    ("RUNNING", Status::Running),
    ("SKIPPED", Status::Skipped),
];

/// The `x` of `{x}`.
pub(crate) fn entry_name(value: &str) -> Option<&str> {
    let inner = value.trim().strip_prefix('{')?.strip_suffix('}')?;
    Some(inner).filter(|name| !name.is_empty())
}

fn expected(value: &SpannedText, what: &str) -> Diagnostic {
    let found = if value.is_empty() {
        "nothing".to_owned()
    } else {
        quoted(value)
    };
    Diagnostic::error(&value.span, format!("expected {what}, found {found}"))
}

pub(crate) fn real(value: &SpannedText) -> Result<f64> {
    let number = value
        .trim()
        .parse()
        .ok()
        .filter(|number: &f64| number.is_finite());
    number.ok_or_else(|| expected(value, "a number"))
}

/// A whole number from `least` to `most`. Editors save some as `1000.000000`.
pub(crate) fn whole<N: Into<i64> + TryFrom<i64>>(
    value: &SpannedText,
    least: i32,
    most: N,
) -> Result<N> {
    let (least, most) = (least.into(), most.into());
    let number = real(value).ok().filter(|number| number.fract() == 0.0);
    let number = number.ok_or_else(|| expected(value, "a whole number"))? as i64;
    let number = Some(number).filter(|number| (least..=most).contains(number));
    let number = number.and_then(|number| N::try_from(number).ok());
    number.ok_or_else(|| expected(value, &format!("a whole number from {least} to {most}")))
}

pub(crate) fn boolean(value: &SpannedText) -> Result<bool> {
    match value.trim() {
        word if word == "1" || word.eq_ignore_ascii_case("true") => Ok(true),
        word if word == "0" || word.eq_ignore_ascii_case("false") => Ok(false),
        _ => Err(expected(value, "`true` or `false`")),
    }
}

pub(crate) fn status(value: &SpannedText) -> Result<Status> {
    let found = STATUSES
        .iter()
        .find(|(word, _)| word.eq_ignore_ascii_case(value.trim()));
    let status = found.map(|&(_, status)| status);
    status.ok_or_else(|| expected(value, "`SUCCESS`, `FAILURE`, `RUNNING` or `SKIPPED`"))
}
