//! Turns syntax into typed steps.
//!
//! BehaviorTree.CPP computes in reals. Here a real that can only be whole is kept as an `i32`, and
//! one that can only be 0 or 1 as a `bool`. Each entry starts with the narrowest storage of its
//! sort; a write that needs more widens it, and the scripts that name it are lowered again.

mod convert;
mod emit;
mod expression;
mod job;

use std::collections::BTreeSet;

use ticktree_core::script::{Type, text};

use self::emit::Emitter;
use crate::blackboard::constant::describe;
use crate::blackboard::draft::{Draft, DraftEntry};
use crate::blackboard::error::{Site, quoted};
use crate::blackboard::infer::{Inferred, Sort};
use crate::blackboard::step::{Script, Storage};
use crate::blackboard::{Constant, Error};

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
    printed: bool,
}

impl Shape {
    pub fn new(entry: &DraftEntry, inferred: Inferred) -> Result<Self, Error> {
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
                let error =
                    Error::new(message).at_site(&entry.site.clone().unwrap_or_default(), "");
                shape.explain(entry, error)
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
    fn explain(&self, entry: &DraftEntry, error: Error) -> Error {
        let stored = match self.storage.stored {
            Type::Bool if self.sort.is_real() => Type::Real,
            stored => stored,
        };
        let (name, what) = (quoted(&entry.name), describe(stored));
        match &self.site {
            Some(site) => error.at_site(site, format!("this makes {name} {what}")),
            None => Error {
                message: format!("{}: {name} is given {what} from outside", error.message),
                ..error
            },
        }
    }
}

fn too_long(bytes: usize, site: Option<&Site>) -> Error {
    let limit = text::MAX_BYTES;
    let error = Error::new(format!(
        "a text has {bytes} bytes, and an entry holds {limit}"
    ))
    .help("give a long text straight to the leaf's port, which has no limit");
    site.into_iter()
        .fold(error, |error, site| error.at_site(site, ""))
}

/// Lowers every job, and widens `shapes` until they hold all that is written to them.
pub(crate) fn lower(draft: &Draft, shapes: &mut [Shape]) -> Result<Vec<Script>, Error> {
    let mut scripts = Vec::with_capacity(draft.jobs.len());
    let mut users = vec![BTreeSet::new(); shapes.len()];
    let mut stale: BTreeSet<_> = (0..draft.jobs.len()).collect();
    // Whole sweeps in tree order, so that many writes to one entry cause one more sweep at most.
    while !stale.is_empty() {
        let mut changed = BTreeSet::new();
        for index in std::mem::take(&mut stale) {
            let (job, origin) = &draft.jobs[index];
            let mut emitter = Emitter::new(draft, shapes, *origin);
            let result = emitter.job(job)?;
            changed.extend(emitter.changed.iter().copied());
            for entry in &emitter.used {
                users[entry.index()].insert(index);
            }
            let script = emitter.finish(result);
            match scripts.get_mut(index) {
                Some(earlier) => *earlier = script,
                None => scripts.push(script),
            }
        }
        stale.extend(changed.iter().flat_map(|entry| &users[entry.index()]));
    }
    Ok(scripts)
}
