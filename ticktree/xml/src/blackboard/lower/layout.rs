//! How each entry is stored. It starts narrow, and grows as the writes to it are lowered.

use ticktree_core::script::{NumberType, Type, text};

use crate::Result;
use crate::blackboard::Constant;
use crate::blackboard::constant::describe;
use crate::blackboard::infer::{InferredKind, ValueKind};
use crate::blackboard::step::StorageType;
use crate::blackboard::untyped::UntypedEntry;
use crate::diagnostic::{Diagnostic, quoted};
use crate::text::LazySpan;

/// The room for a text that a leaf or the application writes: that of the default `Text`.
pub(crate) const OPEN_TEXT_BYTES: usize = 63;

/// What is known so far of one entry's values.
#[derive(Clone, Debug)]
pub(crate) struct TypedEntry {
    pub kind: ValueKind,
    pub storage: StorageType,
    /// The number that ports declare it to be. Such an entry never grows.
    pub declared: Option<NumberType>,
    /// The place that decided its kind.
    pub site: Option<LazySpan>,
    pub start: Option<Constant>,
    /// Whether nothing can change `start`, so that the entry needs no storage.
    pub constant: bool,
    /// Whether it ends up in a text, where `-0.000000` differs from `0.000000`.
    pub printed: bool,
}

impl TypedEntry {
    pub fn new(entry: &UntypedEntry, inferred: InferredKind) -> Result<Self> {
        let stored = inferred.kind.stored();
        // An undeclared port has one type for all its entries, so they keep the usual ones.
        let declared = entry
            .number
            .filter(|it| it.stored() == stored && !entry.on_untyped_port);
        let declared = declared.or(entry.number.and(NumberType::widest(stored)));
        // Groot leaves a port empty to say that it is not connected.
        let literal = entry
            .literal
            .as_ref()
            .filter(|it| stored == Type::Text || !it.is_empty());
        let mut layout = Self {
            kind: inferred.kind,
            storage: StorageType::of(stored),
            declared,
            site: inferred.site,
            start: None,
            constant: literal.is_some()
                && !(entry.tree_writes || entry.leaf_writes)
                && !(entry.can_be_unset || entry.watched),
            printed: false,
        };
        if let Some(given) = &entry.given {
            layout.start = given.start.as_ref().and_then(|it| it.convert(stored));
            layout.storage.bytes = given.bytes;
        }
        if let Some(literal) = literal {
            let start = Constant::parse(literal, stored).ok_or_else(|| {
                let message = format!("{} is not {}", quoted(literal), describe(stored));
                layout.explain(entry, error_at(entry.site.as_ref(), message))
            })?;
            layout.storage.bytes = start.bytes();
            layout.start = Some(start);
        }
        if let (Some(start), Some(number)) = (&layout.start, declared) {
            let message = format!("{start} does not fit a `{}`", number.name());
            let error = || layout.explain(entry, error_at(entry.site.as_ref(), message));
            layout.start = Some(start.fit(number).ok_or_else(error)?);
        }
        if entry.given.is_some() || entry.leaf_writes {
            layout.open();
        }
        if layout.storage.bytes > text::MAX_BYTES && !layout.constant {
            return Err(too_long(layout.storage.bytes, entry.site.as_ref()));
        }
        Ok(layout)
    }

    /// Its Rust type so far, if it is a number.
    pub fn number(&self) -> Option<NumberType> {
        self.declared.or(NumberType::widest(self.storage.stored))
    }

    /// Makes room for texts that no script shows. Returns whether the entry grew.
    pub fn open(&mut self) -> bool {
        let grows = self.kind == ValueKind::Text && self.storage.bytes < OPEN_TEXT_BYTES;
        if grows {
            self.storage.bytes = OPEN_TEXT_BYTES;
        }
        grows
    }

    /// Adds to an error why the entry has its type.
    pub fn explain(&self, entry: &UntypedEntry, error: Diagnostic) -> Diagnostic {
        let stored = match self.storage.stored {
            Type::Bool if self.kind.is_real() => Type::Real,
            stored => stored,
        };
        let (name, what) = (quoted(&entry.name), describe(stored));
        match &self.site {
            Some(site) => error.also(&site.span(), format!("this makes {name} {what}")),
            None => Diagnostic {
                message: format!("{}: {name} is given {what} from outside", error.message),
                ..error
            },
        }
    }
}

pub(super) fn too_long(bytes: usize, site: Option<&LazySpan>) -> Diagnostic {
    let limit = text::MAX_BYTES;
    let message = format!("a text has {bytes} bytes, and an entry holds {limit}");
    error_at(site, message).help("give a long text straight to the leaf's port, which has no limit")
}

/// An entry that only the application names has no place in the file.
fn error_at(site: Option<&LazySpan>, message: String) -> Diagnostic {
    match site {
        Some(site) => Diagnostic::error(&site.span(), message),
        None => Diagnostic::without_span(message),
    }
}
