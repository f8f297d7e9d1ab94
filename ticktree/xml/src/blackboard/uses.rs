//! Which entries a script uses, and which values an entry takes from outside.

use std::collections::BTreeSet;

use ticktree_core::ScriptId;
use ticktree_core::script::{EntryId, Type};

use crate::blackboard::{Constant, Entry, Footprint, Program, symbols};

impl Program {
    /// The entries that a script may write.
    pub fn writes(&self, script: ScriptId) -> BTreeSet<EntryId> {
        Footprint::of(&self.scripts[script.index()]).writes
    }

    /// Whether the application can write this value to an entry, in both forms, and lose nothing.
    /// A real is for a Real alone, even if it is whole.
    pub fn accepts(&self, entry: &Entry, value: &Constant) -> bool {
        match (entry.stored, value) {
            (Type::Text, Constant::Text(text)) if entry.closed => {
                match &symbols::find(self)[entry.id.index()] {
                    Some(known) => known.contains(&text.as_str()),
                    None => text.len() <= entry.capacity,
                }
            }
            (Type::Text, Constant::Text(text)) => text.len() <= entry.capacity,
            (Type::Bool | Type::Int, Constant::Real(_)) => false,
            (Type::Bool, _) => value.as_value().to_bool().is_ok(),
            (Type::Int, _) => value.as_value().to_int().is_ok(),
            (Type::Real, _) => value.as_value().to_real().is_ok(),
            (Type::Text | Type::Opaque, _) => false,
        }
    }
}
