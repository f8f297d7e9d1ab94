//! Reads a TOML file, and turns the parser's errors into diagnostics in plain words.

use std::borrow::Cow;

use std::fmt;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};
use ticktree_xml::diagnostic::{self, Diagnostic, MAX_FILE_BYTES, clipped, suggest};

/// The newest version of the scenario and project formats.
pub const FORMAT: u32 = 1;

/// A message quotes the user's text, which can be of any length.
const MAX_MESSAGE_CHARS: usize = 400;

/// The text of a TOML file.
#[derive(Clone, Debug)]
pub struct TomlFile(Arc<diagnostic::SourceFile>);

impl TomlFile {
    /// Text that stands for the file at `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self(diagnostic::SourceFile::new(path, text.into()))
    }

    /// Reads a file in UTF-8, or in the encoding that its byte-order mark names.
    pub fn read(path: &Path) -> Result<Self, Diagnostic> {
        let name = path.display();
        let refusal = match diagnostic::read_file(path) {
            Ok(bytes) if bytes.len() <= MAX_FILE_BYTES => {
                return diagnostic::decode_utf8(path, &bytes).map(Self);
            }
            Ok(_) => format!("{name} is larger than 16 MB: split it into several files"),
            Err(error) => format!("cannot read {name}: {error}"),
        };
        Err(Diagnostic::without_span(refusal))
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        let stem = self.path().file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    /// A path that the file gives relative to itself. Either kind of slash divides it.
    pub fn resolve(&self, relative: &str) -> PathBuf {
        let folder = self.path().parent().unwrap_or(Path::new(""));
        folder.join(relative.replace('\\', "/"))
    }

    /// The line, from 1, on which a span starts.
    pub fn line(&self, span: &Range<usize>) -> usize {
        self.0.span(span.clone()).line()
    }

    /// An error that points at `span`. `help` may be empty.
    pub fn problem(&self, span: Range<usize>, cause: &str, help: &str) -> Diagnostic {
        let mut error = Diagnostic::error(&self.0.span(span), clipped(cause, MAX_MESSAGE_CHARS));
        error.help = (!help.is_empty()).then(|| clipped(help, MAX_MESSAGE_CHARS));
        error
    }

    /// An error about a name that is not among the `known` ones, with the nearest of them.
    pub fn unknown<'a>(
        &self,
        name: &Located<String>,
        cause: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        self.problem(name.span(), cause, &suggest(name, known))
    }

    /// Whether the file has this key at its top level.
    pub fn has_key(&self, key: &str) -> bool {
        self.table().is_some_and(|table| table.contains_key(key))
    }

    /// The file as plain TOML, if it is that.
    pub fn table(&self) -> Option<toml::Table> {
        self.0.text().parse().ok()
    }

    /// Reads the text as a `T`, once its `format` key is known to be one that this release reads.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<Located<u32>>,
        }

        let explain = |error: toml::de::Error| self.explain(&error);
        let Versioned { format } = toml::from_str(self.0.text()).map_err(explain)?;
        if let Some(format) = format.filter(|format| **format != FORMAT) {
            let cause = format!("this release reads format {FORMAT}, not {}", *format);
            return Err(self.problem(format.span(), &cause, "update tickbench"));
        }
        toml::from_str(self.0.text()).map_err(explain)
    }

    /// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
    fn explain(&self, error: &toml::de::Error) -> Diagnostic {
        let (span, message) = (error.span().unwrap_or(0..0), error.message());
        match message.rsplit_once(", expected ") {
            Some((cause, expected)) if cause.starts_with("unknown ") => {
                let written = cause.split('`').nth(1).unwrap_or_default();
                let known = expected.split('`').skip(1).step_by(2);
                let cause = cause.replacen("unknown field", "unknown key", 1).replacen(
                    "unknown variant",
                    "unknown value",
                    1,
                );
                self.problem(span, &cause, &suggest(written, known))
            }
            _ => {
                let help = lookalike(self.0.text().get(span.clone()).unwrap_or_default());
                self.problem(span, &in_plain_words(message), help)
            }
        }
    }
}

/// Text that was pasted from a page can look right and still be refused.
fn lookalike(text: &str) -> &'static str {
    if text.contains(|letter: char| letter.is_whitespace() && !letter.is_ascii()) {
        "there is a no-break space here: type a plain one"
    } else if text.starts_with(['“', '”', '„', '‘', '’']) {
        "these quotes are curly: type straight ones"
    } else {
        ""
    }
}

fn in_plain_words(message: &str) -> String {
    message
        .replace("missing field", "missing key")
        .replace(
            "expected u32",
            "expected a whole number from 0 to 4294967295",
        )
        .replace("expected u64", "expected a whole number, 0 or more")
        .replace("expected a sequence", "expected a list in [brackets]")
}

/// A value and its place in the file. Comparisons ignore the place.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Located<T>(toml::Spanned<T>);

impl<T> Located<T> {
    /// The bytes of the file that hold the value.
    pub fn span(&self) -> Range<usize> {
        self.0.span()
    }

    /// The value alone.
    pub fn into_inner(self) -> T {
        self.0.into_inner()
    }
}

impl<T> Deref for Located<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.0.get_ref()
    }
}

impl<T: fmt::Display> fmt::Display for Located<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Located<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        toml::Spanned::deserialize(deserializer).map(Self)
    }
}

impl<T: JsonSchema> JsonSchema for Located<T> {
    fn inline_schema() -> bool {
        T::inline_schema()
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn schema_id() -> Cow<'static, str> {
        T::schema_id()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        T::json_schema(generator)
    }
}
