//! Collects the warnings about one tree.

use crate::{Diagnostic, limits};

/// The warnings about one tree, each once.
#[derive(Clone, Default)]
pub(crate) struct Warnings {
    kept: Vec<Diagnostic>,
    more: bool,
}

impl Warnings {
    pub(crate) fn push(&mut self, warning: Diagnostic) {
        if self.more || self.kept.contains(&warning) {
            return;
        }
        self.more = self.kept.len() == limits::WARNINGS;
        self.kept.push(match self.more {
            false => warning.into_warning(),
            true => Diagnostic::without_span("further warnings are not shown").into_warning(),
        });
    }

    /// Whether further warnings would be dropped, so that looking for them is wasted.
    pub(crate) fn is_full(&self) -> bool {
        self.more
    }

    pub(crate) fn as_slice(&self) -> &[Diagnostic] {
        &self.kept
    }
}
