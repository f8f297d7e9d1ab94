//! The user's names inside messages: cut short, made printable, and matched with known ones.

use std::fmt::Write;

/// Characters of a name that are repeated in a message.
const SHOWN_NAME: usize = 80;
/// Names that are listed in a message.
const SHOWN_NAMES: usize = 30;
/// Characters of a list of choices.
const SHOWN_CHOICES: usize = 400;

/// The first `most` characters of a text.
pub fn clipped(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((at, _)) => format!("{}…", &text[..at]),
        None => text.to_owned(),
    }
}

/// A name from a file, made fit for one line of a terminal.
pub fn printable(name: &str) -> String {
    let mut shown = String::new();
    for character in clipped(name, SHOWN_NAME).chars() {
        if character.is_control() {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// A name as it stands in a message.
pub fn quoted(name: &str) -> String {
    format!("`{}`", printable(name))
}

/// Names as they stand in a message.
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let shown = names.by_ref().take(SHOWN_NAMES);
    let shown: Vec<_> = shown.map(|name| quoted(name.as_ref())).collect();
    let mut list = shown.join(", ");
    if let more @ 1.. = names.count() {
        let _ = write!(list, " and {more} more");
    }
    list
}

/// The known name that `name` is most likely a slip for.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > SHOWN_NAME {
        return None;
    }
    let slips = if name.len() < 8 { 1 } else { 2 };
    let name = name.to_lowercase();
    known
        .into_iter()
        .filter(|known| known.len().abs_diff(name.len()) <= slips)
        .map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known))
        .filter(|&(distance, _)| distance <= slips)
        .min()
        .map(|(_, known)| known)
}

/// The remedy for a name that has to be one of the `known` ones: the most similar, or else all.
///
/// It guesses more boldly than [`nearest`], which also judges names that may well be the user's own.
pub fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let name = clipped(name, SHOWN_CHOICES).to_lowercase();
    let known = Vec::from_iter(std::collections::BTreeSet::from_iter(known));
    let likeness = |known: &str| strsim::jaro_winkler(&name, &known.to_lowercase());
    match known
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)))
    {
        None => "there are none".to_owned(),
        Some(meant) if likeness(meant) >= 0.8 => format!("did you mean `{meant}`?"),
        Some(_) => clipped(
            &format!("the choices are `{}`", known.join("`, `")),
            SHOWN_CHOICES,
        ),
    }
}
