//! The text of a file, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

/// One file, decoded.
#[derive(Debug)]
pub struct SourceFile {
    path: PathBuf,
    text: String,
    line_starts: OnceLock<Vec<u32>>,
}

impl SourceFile {
    /// The limit on a file's size keeps every offset into `text` within 32 bits.
    pub fn new(path: impl Into<PathBuf>, text: String) -> Arc<Self> {
        Arc::new(Self {
            path: path.into(),
            text,
            line_starts: OnceLock::new(),
        })
    }

    /// The file, as the user named it.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The place of a range of bytes, widened to whole characters.
    pub fn span(self: &Arc<Self>, range: Range<usize>) -> Span {
        Span {
            source: Arc::clone(self),
            start: self.text.floor_char_boundary(range.start) as u32,
            end: self.text.ceil_char_boundary(range.end.max(range.start)) as u32,
        }
    }

    /// The place of `part`, which must be a slice of this source's text.
    pub fn span_of(self: &Arc<Self>, part: &str) -> Span {
        let start = part.as_ptr().addr().wrapping_sub(self.text.as_ptr().addr());
        self.span(start..start.saturating_add(part.len()))
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices('\n').map(|(at, _)| at as u32 + 1);
            std::iter::once(0).chain(ends).collect()
        })
    }
}

/// A stretch of the user's text. It prints as `file:line:column`.
#[derive(Clone)]
pub struct Span {
    source: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    /// `file:line`, without the folders, which differ from one machine to the next.
    pub(crate) fn short(&self) -> String {
        let file = self.path().file_name().unwrap_or_default();
        format!("{}:{}", file.to_string_lossy(), self.line())
    }

    /// The file, as the user named it.
    pub fn path(&self) -> &Path {
        &self.source.path
    }

    /// The line on which it starts, from 1.
    pub fn line(&self) -> usize {
        let starts = self.source.line_starts();
        starts.partition_point(|&start| start <= self.start)
    }

    /// The character of that line at which it starts, from 1.
    pub fn column(&self) -> usize {
        self.before().chars().count() + 1
    }

    /// The text itself.
    pub fn text(&self) -> &str {
        &self.source.text[self.start as usize..self.end as usize]
    }

    /// What stands before it on its line.
    pub(crate) fn before(&self) -> &str {
        let line_start = self.source.line_starts()[self.line() - 1];
        &self.source.text[line_start as usize..self.start as usize]
    }

    /// The text from its start to the end of the file.
    pub(crate) fn onwards(&self) -> &str {
        &self.source.text[self.start as usize..]
    }

    /// A part of this place, in bytes from its start.
    pub(crate) fn part(&self, range: Range<usize>) -> Self {
        let at = |offset: usize| self.start as usize + offset.min(self.text().len());
        self.source.span(at(range.start)..at(range.end))
    }

    /// Equal for equal places.
    pub(crate) fn key(&self) -> (*const SourceFile, u32, u32) {
        (Arc::as_ptr(&self.source), self.start, self.end)
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Span {}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let path = self.path().display();
        write!(f, "{path}:{}:{}", self.line(), self.column())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
