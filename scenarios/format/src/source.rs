//! A file's text, places in it, and errors that point at them.

use std::borrow::Cow;
use std::io::Read;
use std::ops::{Deref, Range};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer};

/// The newest version of the scenario and project formats.
pub const FORMAT: u32 = 1;

const MAX_FILE_BYTES: u64 = 16 << 20;
/// A message quotes the user's text, which can be of any length.
const MAX_MESSAGE_CHARS: usize = 400;

/// The text of a TOML file.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    text: String,
    /// Where each line ends.
    newlines: Vec<usize>,
}

/// What is wrong with a file, rendered with its place and a remedy.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem(String);

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Problem {}

impl Source {
    /// Text that stands for the file at `path`.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        let (path, text): (_, String) = (path.into(), text.into());
        let newlines = text.match_indices('\n').map(|found| found.0).collect();
        Self {
            path,
            text,
            newlines,
        }
    }

    /// Reads a file in UTF-8, or in the encoding that its byte-order mark names.
    pub fn read(path: &Path) -> Result<Self, Problem> {
        let name = path.display();
        let mut bytes = Vec::new();
        fs::File::open(path)
            .and_then(|file| file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Problem(format!("cannot read {name}: {error}")))?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            let problem = format!("{name} is larger than 16 MB: split it into several files");
            return Err(Problem(problem));
        }
        let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
        let source = Self::new(path, text);
        match source.text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if malformed => {
                Err(source.problem(at..at, "this is not UTF-8", "save the file as UTF-8"))
            }
            _ => Ok(source),
        }
    }

    /// Where the file is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file's name without its extension.
    pub fn stem(&self) -> String {
        let stem = self.path.file_stem().unwrap_or_default();
        stem.to_string_lossy().into_owned()
    }

    /// A path that the file gives relative to itself. Either kind of slash divides it.
    pub fn resolve(&self, relative: &str) -> PathBuf {
        let folder = self.path.parent().unwrap_or(Path::new(""));
        folder.join(relative.replace('\\', "/"))
    }

    /// The line, from 1, on which a span starts.
    pub fn line(&self, span: &Range<usize>) -> usize {
        1 + self.newlines.partition_point(|&end| end < span.start)
    }

    /// An error that points at `span`. `help` may be empty.
    pub fn problem(&self, span: Range<usize>, cause: &str, help: &str) -> Problem {
        let start = self.text.floor_char_boundary(span.start);
        let end = self.text.floor_char_boundary(span.end).max(start);
        let first_line = self.text[start..end].lines().next().unwrap_or_default();
        let snippet = Snippet::source(&self.text)
            .path(self.path.to_string_lossy())
            .annotation(AnnotationKind::Primary.span(start..start + first_line.len()));
        let mut report = Level::ERROR.primary_title(clip(cause)).element(snippet);
        if !help.is_empty() {
            report = report.element(Level::HELP.message(clip(help)));
        }
        Problem(Renderer::plain().term_width(120).render(&[report]))
    }

    /// An error about a name that is not among the `known` ones, with the nearest of them.
    pub fn unknown<'a>(
        &self,
        name: &Located<String>,
        cause: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Problem {
        self.problem(name.span(), cause, &suggest(name, known))
    }

    /// Whether the file has this key at its top level.
    pub fn has_key(&self, key: &str) -> bool {
        self.table().is_some_and(|table| table.contains_key(key))
    }

    /// The file as plain TOML, if it is that.
    pub fn table(&self) -> Option<toml::Table> {
        self.text.parse().ok()
    }

    /// Reads the text as a `T`, once its `format` key is known to be one that this release reads.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        #[derive(Deserialize)]
        struct Versioned {
            format: Option<Located<u32>>,
        }

        let explain = |error: toml::de::Error| self.explain(&error);
        let Versioned { format } = toml::from_str(&self.text).map_err(explain)?;
        if let Some(format) = format.filter(|format| **format != FORMAT) {
            let cause = format!("this release reads format {FORMAT}, not {}", *format);
            return Err(self.problem(format.span(), &cause, "update tickbench"));
        }
        toml::from_str(&self.text).map_err(explain)
    }

    /// Turns serde's "unknown field `a`, expected one of `b`, `c`" into a suggestion.
    fn explain(&self, error: &toml::de::Error) -> Problem {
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
                let help = lookalike(self.text.get(span.clone()).unwrap_or_default());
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

fn clip(text: &str) -> Cow<'_, str> {
    match text.char_indices().nth(MAX_MESSAGE_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Help for a name that is not among the `known` ones: the nearest, or else all of them.
pub fn suggest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let written = clip(written).to_lowercase();
    let mut known: Vec<&str> = known.into_iter().collect();
    known.sort_unstable();
    known.dedup();
    let nearest = known
        .iter()
        .map(|name| (strsim::jaro_winkler(&written, &name.to_lowercase()), name))
        .max_by(|a, b| a.0.total_cmp(&b.0));
    match nearest {
        None => "there are none".to_owned(),
        Some((likeness, name)) if likeness >= 0.8 => format!("did you mean `{name}`?"),
        Some(_) => clip(&format!("the choices are `{}`", known.join("`, `"))).into_owned(),
    }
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
