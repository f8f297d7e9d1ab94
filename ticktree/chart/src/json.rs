//! JSON values that know their place in the file. serde_json does the parsing.

use std::fmt;
use std::sync::Arc;

use serde_core::de::{Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use ticktree_xml::Result;
use ticktree_xml::diagnostic::{Diagnostic, SourceFile, Span};

/// A well-formed value, not yet looked into.
#[derive(Clone, Copy)]
pub(crate) struct Json<'a> {
    source: &'a Arc<SourceFile>,
    text: &'a str,
}

/// A string and its place.
pub(crate) struct JsonString {
    pub value: String,
    pub span: Span,
}

impl<'a> Json<'a> {
    pub fn parse(source: &'a Arc<SourceFile>) -> Result<Self> {
        let raw: &RawValue =
            serde_json::from_str(source.text()).map_err(|error| syntax_error(source, &error))?;
        let text = raw.get();
        Ok(Self { source, text })
    }

    pub fn span(self) -> Span {
        self.source.span_of(self.text)
    }

    pub fn is_null(self) -> bool {
        self.text == "null"
    }

    /// A string, without the spaces around it.
    pub fn string(self) -> Option<JsonString> {
        let value: String = serde_json::from_str(self.text).ok()?;
        Some(JsonString {
            value: value.trim().to_owned(),
            span: self.span(),
        })
    }

    /// A whole number, which may be in quotes or be written as `1.0`.
    pub fn integer(self) -> Option<i32> {
        let number: f64 = self.text.trim_matches('"').trim().parse().ok()?;
        Some(number as i32).filter(|&whole| f64::from(whole) == number)
    }

    pub fn list(self) -> Option<Vec<Self>> {
        let items: Vec<&RawValue> = serde_json::from_str(self.text).ok()?;
        Some(items.into_iter().map(|item| self.part(item)).collect())
    }

    /// An object's members in their order, with any that are repeated.
    pub fn members(self) -> Option<Vec<(JsonString, Self)>> {
        let mut parser = serde_json::Deserializer::from_str(self.text);
        let members = parser.deserialize_map(MembersVisitor).ok()?.into_iter();
        members
            .map(|(key, value)| Some((self.part(key).string()?, self.part(value))))
            .collect()
    }

    fn part(self, raw: &'a RawValue) -> Self {
        let text = raw.get();
        Self { text, ..self }
    }
}

struct MembersVisitor;

impl<'de> Visitor<'de> for MembersVisitor {
    type Value = Vec<(&'de RawValue, &'de RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

fn syntax_error(source: &Arc<SourceFile>, error: &serde_json::Error) -> Diagnostic {
    let lines = source.text().split_inclusive('\n');
    let line_start: usize = lines.take(error.line() - 1).map(str::len).sum();
    let at = line_start + error.column().saturating_sub(1);
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    Diagnostic::error(
        &source.span(at..at + 1),
        format!("this is not JSON: {cause}"),
    )
    .help("JSON has straight double quotes, no comments, and no comma before `]` or `}`")
}
