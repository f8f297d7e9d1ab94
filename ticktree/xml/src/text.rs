//! Names and values that remember where they stand in the file.

use std::borrow::Cow;
use std::fmt::Write;
use std::ops::Deref;
use std::sync::Arc;

use quick_xml::escape;

use crate::Span;

/// The longest reference is `&#x10FFFF;`.
const LONGEST_REFERENCE: usize = 10;

/// A name or a value, and the place that it came from.
#[derive(Clone, Debug)]
pub(crate) struct SpannedText {
    pub span: Span,
    /// The text, if it is not what stands at the place.
    replaced: Option<Arc<str>>,
}

impl SpannedText {
    /// The value of an attribute, with its references resolved.
    pub fn of_value(span: Span) -> Self {
        let replaced = unescaped(span.text());
        Self { span, replaced }
    }

    /// Other text that is blamed on the same place.
    pub fn respelt(&self, text: impl Into<Arc<str>>) -> Self {
        Self {
            span: self.span.clone(),
            replaced: Some(text.into()),
        }
    }

    /// The place of a range of this text, or of all of it if the file does not spell it.
    pub fn span_of(&self, range: std::ops::Range<usize>) -> Span {
        let raw = self.span.text();
        if self.replaced.is_some() && self.replaced != unescaped(raw) {
            return self.span.clone();
        }
        let raw_offset = |offset: usize| {
            let mut length = 0;
            let mut characters = characters(raw).skip_while(|(_, character)| {
                length += character.len_utf8();
                length <= offset
            });
            characters.next().map_or(raw.len(), |(at, _)| at)
        };
        self.span
            .part(raw_offset(range.start)..raw_offset(range.end))
    }

    pub fn as_str(&self) -> &str {
        self.replaced.as_deref().unwrap_or_else(|| self.span.text())
    }
}

impl From<Span> for SpannedText {
    fn from(span: Span) -> Self {
        let replaced = None;
        Self { span, replaced }
    }
}

impl Deref for SpannedText {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

/// A value, or a part of one such as one name in a script.
///
/// To find a part in the file takes a pass over the value's `&…;` references, so that is put off
/// until an error needs it.
#[derive(Clone, Debug)]
pub(crate) struct LazySpan {
    pub text: SpannedText,
    pub range: Option<std::ops::Range<usize>>,
}

impl LazySpan {
    pub fn span(&self) -> Span {
        match self.range.clone() {
            Some(range) => self.text.span_of(range),
            None => self.text.span.clone(),
        }
    }
}

impl From<&SpannedText> for LazySpan {
    fn from(text: &SpannedText) -> Self {
        let text = text.clone();
        Self { text, range: None }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: SpannedText,
    pub value: SpannedText,
}

impl Attribute {
    /// An attribute that the file implies, blamed on the text that implies it.
    pub fn implied(by: &SpannedText, name: &str, value: &str) -> Self {
        Self {
            name: by.respelt(name),
            value: by.respelt(value),
        }
    }
}

/// The value of the attribute of this name.
pub(crate) fn value_of<'a>(attributes: &'a [Attribute], name: &str) -> Option<&'a SpannedText> {
    let found = attributes.iter().find(|found| &*found.name == name);
    found.map(|found| &found.value)
}

/// An attribute's value, if it is not what stands in the file.
fn unescaped(raw: &str) -> Option<Arc<str>> {
    let may_differ = raw.bytes().any(|byte| byte == b'&' || byte == b'\r');
    may_differ.then(|| String::from_iter(characters(raw).map(|(_, character)| character)).into())
}

/// The characters of a value, each with its offset in the file. An `&` that starts no reference
/// stands for itself, as BehaviorTree.CPP has it.
fn characters(raw: &str) -> impl Iterator<Item = (usize, char)> {
    let mut rest = raw;
    std::iter::from_fn(move || {
        let at = raw.len() - rest.len();
        let (character, length) = match rest.chars().next()? {
            '&' => reference(rest).unwrap_or(('&', 1)),
            '\r' if rest.starts_with("\r\n") => ('\n', 2),
            plain => (plain, plain.len_utf8()),
        };
        rest = &rest[length..];
        Some((at, character))
    })
}

/// The character that a text's leading reference stands for, and the reference's length.
fn reference(text: &str) -> Option<(char, usize)> {
    let length = text
        .bytes()
        .take(LONGEST_REFERENCE)
        .position(|byte| byte == b';')?
        + 1;
    Some((
        escape::unescape(&text[..length]).ok()?.chars().next()?,
        length,
    ))
}

/// A start tag without its closing `>` or `/>`.
pub(crate) fn start_tag<'a>(
    tag: &str,
    attributes: impl IntoIterator<Item = (&'a str, &'a str)>,
) -> String {
    let mut xml = format!("<{tag}");
    for (name, value) in attributes {
        let _ = write!(xml, " {name}=\"{}\"", escaped(value));
    }
    xml
}

/// Leaves `'` alone, so that scripts stay readable, and keeps line breaks from becoming spaces.
fn escaped(value: &str) -> Cow<'_, str> {
    const OTHERS: [(char, &str); 4] = [
        ('"', "&quot;"),
        ('\n', "&#10;"),
        ('\r', "&#13;"),
        ('\t', "&#9;"),
    ];
    let mut text = escape::partial_escape(value);
    for (sign, reference) in OTHERS {
        if text.contains(sign) {
            text = text.replace(sign, reference).into();
        }
    }
    text
}
