//! Finds the entry that a name stands for.
//!
//! The main tree has a scope, and so has each use of a subtree. In `<SubTree ID="Go" goal="{home}"/>`
//! the inner name `goal` stands for the outer name `home`, which may itself be remapped. With
//! `_autoremap`, every name that does not start with `_` stands for the same name outside. A name that
//! starts with `@` belongs to the main tree. All this is followed once, at load time.

use std::collections::HashMap;

use ticktree_core::script::EntryId;

/// The names of the main tree, or of one use of a subtree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ScopeId(usize);

impl ScopeId {
    /// The main tree's scope.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Debug)]
pub(crate) enum NameTarget {
    /// An entry of this scope.
    Own(EntryId),
    /// A name of the outer scope.
    Outer(String),
}

#[derive(Clone, Debug, Default)]
struct ScopeNames {
    outer: ScopeId,
    autoremap: bool,
    meanings: HashMap<String, NameTarget>,
}

#[derive(Clone, Debug)]
pub(crate) struct Scopes(Vec<ScopeNames>);

/// Only the main tree's scope.
impl Default for Scopes {
    fn default() -> Self {
        Self(vec![ScopeNames::default()])
    }
}

impl Scopes {
    pub fn open(&mut self, outer: ScopeId, autoremap: bool) -> ScopeId {
        self.0.push(ScopeNames {
            outer,
            autoremap,
            meanings: HashMap::new(),
        });
        ScopeId(self.0.len() - 1)
    }

    pub fn outer(&self, scope: ScopeId) -> ScopeId {
        self.0[scope.0].outer
    }

    pub fn define(&mut self, scope: ScopeId, name: &str, meaning: NameTarget) {
        self.0[scope.0].meanings.insert(name.into(), meaning);
    }

    /// Follows remappings to the scope that owns the entry, its name there, and its id if it exists.
    pub fn find<'a>(
        &'a self,
        mut scope: ScopeId,
        mut name: &'a str,
    ) -> (ScopeId, &'a str, Option<EntryId>) {
        loop {
            if let Some(rooted) = name.strip_prefix('@') {
                (scope, name) = (ScopeId::ROOT, rooted);
            }
            let names = &self.0[scope.0];
            match names.meanings.get(name) {
                Some(&NameTarget::Own(entry)) => return (scope, name, Some(entry)),
                Some(NameTarget::Outer(outer_name)) => name = outer_name,
                None if names.autoremap && !name.starts_with('_') => {}
                None => return (scope, name, None),
            }
            scope = names.outer;
        }
    }
}

/// The name in a port's value such as `{goal}`. `{=}` stands for the port's own name.
pub(crate) fn entry_name<'a>(port: &'a str, value: &'a str) -> Option<&'a str> {
    let name = match value.trim() {
        "=" => "=",
        braced => braced.strip_prefix('{')?.strip_suffix('}')?.trim(),
    };
    match name {
        "" => None,
        "=" => Some(port),
        _ => Some(name),
    }
}
