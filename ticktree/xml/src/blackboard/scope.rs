//! Which entry a name stands for.

use std::collections::HashMap;

use ticktree_core::script::EntryId;

/// The names of the main tree, or of one use of a subtree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Scope(usize);

impl Scope {
    /// The main tree's scope.
    pub const ROOT: Self = Self(0);
}

#[derive(Clone, Debug)]
pub(crate) enum Meaning {
    /// An entry of this scope.
    Own(EntryId),
    /// A name of the outer scope.
    Outer(String),
}

#[derive(Clone, Debug, Default)]
struct Names {
    outer: Scope,
    autoremap: bool,
    meanings: HashMap<String, Meaning>,
}

#[derive(Clone, Debug)]
pub(crate) struct Scopes(Vec<Names>);

/// Only the main tree's scope.
impl Default for Scopes {
    fn default() -> Self {
        Self(vec![Names::default()])
    }
}

impl Scopes {
    pub fn open(&mut self, outer: Scope, autoremap: bool) -> Scope {
        self.0.push(Names {
            outer,
            autoremap,
            meanings: HashMap::new(),
        });
        Scope(self.0.len() - 1)
    }

    pub fn define(&mut self, scope: Scope, name: &str, meaning: Meaning) {
        self.0[scope.0].meanings.insert(name.into(), meaning);
    }

    /// Follows remappings to the scope that owns the entry, its name there, and its id if it exists.
    pub fn find<'a>(
        &'a self,
        mut scope: Scope,
        mut name: &'a str,
    ) -> (Scope, &'a str, Option<EntryId>) {
        loop {
            if let Some(rooted) = name.strip_prefix('@') {
                (scope, name) = (Scope::ROOT, rooted);
            }
            let names = &self.0[scope.0];
            match names.meanings.get(name) {
                Some(&Meaning::Own(entry)) => return (scope, name, Some(entry)),
                Some(Meaning::Outer(outer_name)) => name = outer_name,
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
