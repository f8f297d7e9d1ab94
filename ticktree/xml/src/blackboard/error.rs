//! Errors, and the places in the user's text that they point at.

use std::ops::Range;

/// The loader's own number for a place in the user's text. This crate only hands it back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Origin(pub u32);

/// The value of an attribute, and where it stands.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// The value, with entities replaced.
    pub text: &'a str,
    /// Where it stands.
    pub origin: Origin,
}

/// A place that an [`Error`] points at.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// The attribute.
    pub origin: Origin,
    /// The bytes of [`Attribute::text`] that are meant, or `None` for all.
    pub range: Option<Range<usize>>,
    /// What to say there. It may be empty.
    pub text: String,
}

/// Why the entries and scripts of a tree cannot be compiled.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    /// The cause.
    pub message: String,
    /// The place of the error, then related places. Empty if it concerns the whole tree.
    pub labels: Vec<Label>,
    /// The remedy.
    pub help: Option<String>,
}

impl Error {
    /// An error with no place yet.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            labels: Vec::new(),
            help: None,
        }
    }

    /// Adds a place, and what to say there.
    pub fn at(self, origin: Origin, text: impl Into<String>) -> Self {
        self.at_site(&origin.into(), text)
    }

    pub(crate) fn at_site(mut self, site: &Site, text: impl Into<String>) -> Self {
        self.labels.push(Label {
            origin: site.origin,
            range: site.range.clone(),
            text: text.into(),
        });
        self
    }

    /// Adds the remedy.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }
}

/// An attribute, or a part of one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Site {
    pub origin: Origin,
    pub range: Option<Range<usize>>,
}

impl Site {
    pub fn within(origin: Origin, range: &Range<usize>) -> Self {
        Self {
            origin,
            range: Some(range.clone()),
        }
    }
}

impl From<Origin> for Site {
    fn from(origin: Origin) -> Self {
        Self {
            origin,
            range: None,
        }
    }
}

/// The user's text in backticks, cut so that a message stays short.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("`{}…`", &text[..end]),
        None => format!("`{text}`"),
    }
}
