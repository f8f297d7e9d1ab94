//! How each entry is stored. It starts narrow, and grows as the writes to it are lowered.

use ticktree_core::script::{Type, text};

use crate::Result;
use crate::blackboard::Constant;
use crate::blackboard::constant::describe;
use crate::blackboard::draft::DraftEntry;
use crate::blackboard::infer::{Inferred, Sort};
use crate::blackboard::step::Storage;
use crate::diagnostic::{Diagnostic, quoted};
use crate::text::Site;

/// The room for a text that a leaf or the application writes: that of the default `Text`.
pub(crate) const OPEN_TEXT_BYTES: usize = 63;

/// What is known so far of one entry's values.
#[derive(Clone, Debug)]
pub(crate) struct Shape {
    pub sort: Sort,
    pub storage: Storage,
    /// The place that decided its sort.
    pub site: Option<Site>,
    pub start: Option<Constant>,
    /// Whether nothing can change `start`, so that the entry needs no storage.
    pub constant: bool,
    /// Whether it ends up in a text, where `-0.000000` differs from `0.000000`.
    pub printed: bool,
}

impl Shape {
    pub fn new(entry: &DraftEntry, inferred: Inferred) -> Result<Self> {
        let stored = inferred.sort.stored();
        // Groot leaves a port empty to say that it is not connected.
        let literal = entry
            .literal
            .as_ref()
            .filter(|it| stored == Type::Text || !it.is_empty());
        let mut shape = Self {
            sort: inferred.sort,
            storage: Storage::of(stored),
            site: inferred.site,
            start: None,
            constant: literal.is_some()
                && !(entry.tree_writes || entry.leaf_writes)
                && !(entry.can_be_unset || entry.watched),
            printed: false,
        };
        if let Some(given) = &entry.given {
            shape.start = given.start.as_ref().and_then(|it| it.convert(stored));
            shape.storage.bytes = given.bytes;
        }
        if let Some(literal) = literal {
            let start = Constant::parse(literal, stored).ok_or_else(|| {
                let message = format!("{} is not {}", quoted(literal), describe(stored));
                shape.explain(entry, error_at(entry.site.as_ref(), message))
            })?;
            shape.storage.bytes = start.bytes();
            shape.start = Some(start);
        }
        if entry.given.is_some() || entry.leaf_writes {
            shape.open();
        }
        if shape.storage.bytes > text::MAX_BYTES && !shape.constant {
            return Err(too_long(shape.storage.bytes, entry.site.as_ref()));
        }
        Ok(shape)
    }

    /// Makes room for texts that no script shows. Returns whether the entry grew.
    pub fn open(&mut self) -> bool {
        let grows = self.sort == Sort::Text && self.storage.bytes < OPEN_TEXT_BYTES;
        if grows {
            self.storage.bytes = OPEN_TEXT_BYTES;
        }
        grows
    }

    /// Adds to an error why the entry has its type.
    pub fn explain(&self, entry: &DraftEntry, error: Diagnostic) -> Diagnostic {
        let stored = match self.storage.stored {
            Type::Bool if self.sort.is_real() => Type::Real,
            stored => stored,
        };
        let (name, what) = (quoted(&entry.name), describe(stored));
        match &self.site {
            Some(site) => error.also(&site.place(), format!("this makes {name} {what}")),
            None => Diagnostic {
                message: format!("{}: {name} is given {what} from outside", error.message),
                ..error
            },
        }
    }
}

pub(super) fn too_long(bytes: usize, site: Option<&Site>) -> Diagnostic {
    let limit = text::MAX_BYTES;
    let message = format!("a text has {bytes} bytes, and an entry holds {limit}");
    error_at(site, message).help("give a long text straight to the leaf's port, which has no limit")
}

/// An entry that only the application names has no place in the file.
fn error_at(site: Option<&Site>, message: String) -> Diagnostic {
    match site {
        Some(site) => Diagnostic::error(&site.place(), message),
        None => Diagnostic::without_place(message),
    }
}
