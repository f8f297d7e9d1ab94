//! Errors and warnings that point at the user's text, for every kind of file: trees, state
//! machines, scenarios and projects.
//!
//! A reader keeps a file's text in a [`SourceFile`], and notes a [`Span`] with each name and value that
//! it takes from there. A span keeps its file alive, so a later stage can make a [`Diagnostic`] from
//! it with no further context:
//!
//! ```
//! use ticktree_xml::diagnostic::{Diagnostic, SourceFile};
//!
//! let file = SourceFile::new("door.xml", "<Sequnce/>".to_owned());
//! let error = Diagnostic::error(&file.span(1..8), "unknown node").did_you_mean("Sequnce", ["Sequence"]);
//! assert_eq!(error.to_line(), "door.xml:1: unknown node; did you mean `Sequence`?");
//! ```
//!
//! A file may hold anything, so put its names in a message only through [`quoted`] or [`listed`].

mod file;
mod names;
mod report;
mod span;

pub use file::{MAX_FILE_BYTES, decode_utf8, read_file};
pub use names::{clipped, listed, nearest, printable, quoted, suggest};
pub use report::{Diagnostic, Severity};
pub use span::{SourceFile, Span};
