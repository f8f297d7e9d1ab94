//! Errors and warnings that point at the user's text.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};

use super::names::{clipped, nearest, quoted};
use super::span::Span;

/// Characters of a line that are shown before a place, and from it onwards.
const SHOWN_BEFORE: usize = 200;
const SHOWN_ONWARDS: usize = 70;
/// Whether a [`Diagnostic`] stops the tree from loading.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// It does.
    Error,
    /// The tree is legal, but may not be what its author meant.
    Warning,
    /// The tree depends on a rule that often surprises.
    Note,
}

/// What is wrong, where, and how to fix it.
///
/// It prints as the cause, an excerpt of each place, and the remedy. It has no `error:` or
/// `warning:` in front, and is short however long the user's line is.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The cause, in one line.
    pub message: String,
    /// The places concerned, the main one first. Each has a remark, which may be empty.
    pub spans: Vec<(Span, String)>,
    /// The remedy, or the accepted form.
    pub help: Option<String>,
    /// What else is doubtful in a tree that this error stops. They print after it.
    pub(crate) warnings: Vec<Diagnostic>,
}

impl Diagnostic {
    /// An error at a place.
    pub fn error(span: &Span, message: impl Into<String>) -> Self {
        Self::without_span(message).also(span, "")
    }

    /// A warning at a place.
    pub fn warning(span: &Span, message: impl Into<String>) -> Self {
        Self::error(span, message).into_warning()
    }

    pub(crate) fn note(span: &Span, message: &str) -> Self {
        let severity = Severity::Note;
        Self {
            severity,
            ..Self::error(span, message)
        }
    }

    /// An error that concerns no one place, such as a file that cannot be read.
    pub fn without_span(message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            message: message.into(),
            spans: Vec::new(),
            help: None,
            warnings: Vec::new(),
        }
    }

    /// Adds another place.
    pub fn also(mut self, span: &Span, remark: impl Into<String>) -> Self {
        self.spans.push((span.clone(), remark.into()));
        self
    }

    /// Sets the remedy.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Sets the remedy to "did you mean …?" if `name` looks like a slip for a `known` name. If it
    /// does not, the remedy stays as it was.
    pub fn did_you_mean<'a>(self, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(name, known) {
            Some(meant) => self.help(format!("did you mean {}?", quoted(meant))),
            None => self,
        }
    }

    /// Gives it this place if it has none.
    pub(crate) fn or_at(self, span: &Span) -> Self {
        match self.spans.is_empty() {
            true => self.also(span, ""),
            false => self,
        }
    }

    pub(crate) fn into_warning(mut self) -> Self {
        self.severity = Severity::Warning;
        self
    }

    /// The place, the cause and the remedy on one line, with no excerpt.
    pub fn to_line(&self) -> String {
        let span = self.span().map(|span| format!("{}: ", span.short()));
        let help = self.help.as_ref().map(|help| format!("; {help}"));
        let line = span.unwrap_or_default() + &self.message + &help.unwrap_or_default();
        line.replace(['\n', '\r'], " ")
    }

    /// The main place.
    pub fn span(&self) -> Option<&Span> {
        self.spans.first().map(|(span, _)| span)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let title = Level::ERROR.no_name().primary_title(&self.message);
        let mut group = Group::with_title(title);
        for (span, remark) in &self.spans {
            group = with_excerpt(group, span, remark);
        }
        let group = group.elements(self.help.iter().map(|help| Level::HELP.message(help)));
        f.write_str(&Renderer::plain().render(&[group]))?;
        let mut warnings = self.warnings.iter();
        warnings.try_for_each(|warning| write!(f, "\n\nwarning: {warning}"))
    }
}

/// The same as `Display`, so that `unwrap` and `?` in a build script show the excerpt.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}

/// Adds the part of a place's first line that lies around it.
fn with_excerpt<'a>(group: Group<'a>, span: &'a Span, remark: &'a str) -> Group<'a> {
    let (before, path) = (span.before(), span.path().to_string_lossy());
    let (group, mut shown, path) = match before.char_indices().nth_back(SHOWN_BEFORE) {
        None => (group, before.to_owned(), Some(path)),
        // The renderer counts columns in the text that it is given, so tell it the true one.
        Some((at, _)) => {
            let origin = Origin::path(path)
                .line(span.line())
                .char_column(span.column());
            (group.element(origin), format!("…{}", &before[at..]), None)
        }
    };
    let start = shown.len();
    shown += &clipped(span.onwards().lines().next().unwrap_or(""), SHOWN_ONWARDS);
    let end = shown.floor_char_boundary(start + span.text().len());
    let label = Some(remark).filter(|remark| !remark.is_empty());
    let mark = AnnotationKind::Primary.span(start..end).label(label);
    group.element(
        Snippet::source(shown)
            .path(path)
            .line_start(span.line())
            .annotation(mark),
    )
}
