//! Notices when a step could see a value that the map does not list.
//!
//! The map lists what the application writes to a `bool` between steps. It does not list the values
//! of a number, a text or an opaque entry, nor what a real leaf writes in the middle of a step.
//! Neither matters to a step whose scripts write such an entry themselves before they read it. If
//! that holds for every step in the map, no write from outside can change any cost.

use ticktree::script::{EntryId, Type};
use ticktree::{LeafId, ScriptId};
use ticktree_xml::blackboard::ScriptFootprint;

use crate::output_entries;
use crate::worst::SearchSpace;

/// What each script and leaf of a tree does with its entries.
pub struct EntryAccess {
    scripts: Vec<ScriptFootprint>,
    /// For each leaf, the entries that a real one may write.
    outputs: Vec<Vec<EntryId>>,
    /// For each entry, at the start of a step.
    at_start: Vec<EntryState>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum EntryState {
    /// The map has a state for each value that it can have, and this step has not used it yet.
    Unused,
    /// This step has used a listed value, or has written its own.
    Used,
    Unlisted,
}

/// Follows one step.
pub struct AccessTracker<'a> {
    exposure: &'a EntryAccess,
    contents: Vec<EntryState>,
    saw_unlisted_value: bool,
}

impl EntryAccess {
    pub fn new(space: &SearchSpace) -> Self {
        let program = space.definition.blackboard();
        let entries = program.entries();
        let outputs = space.definition.leaves().iter().map(|leaf| {
            let written = output_entries(leaf);
            written.filter(|it| entries[it.index()].writable).collect()
        });
        let at_start =
            entries
                .iter()
                .map(|entry| match entry.writable && entry.stored != Type::Bool {
                    true => EntryState::Unlisted,
                    false => EntryState::Unused,
                });
        Self {
            scripts: program.footprints(),
            outputs: outputs.collect(),
            at_start: at_start.collect(),
        }
    }

    pub fn watch(&self) -> AccessTracker<'_> {
        AccessTracker {
            exposure: self,
            contents: self.at_start.clone(),
            saw_unlisted_value: false,
        }
    }
}

impl AccessTracker<'_> {
    pub fn script_ran(&mut self, script: ScriptId, completed: bool) {
        let footprint = &self.exposure.scripts[script.index()];
        let mut read = footprint.reads_first.iter();
        self.saw_unlisted_value |= read.any(|it| self.contents[it.index()] == EntryState::Unlisted);
        for entry in footprint.reads_first.iter().chain(&footprint.writes) {
            let content = &mut self.contents[entry.index()];
            if *content == EntryState::Unused || completed && footprint.overwrites.contains(entry) {
                *content = EntryState::Used;
            }
        }
    }

    pub fn leaf_ran(&mut self, leaf: LeafId) {
        for entry in &self.exposure.outputs[leaf.index()] {
            // A write to an unused entry is as good as one that came before the step.
            if self.contents[entry.index()] == EntryState::Used {
                self.contents[entry.index()] = EntryState::Unlisted;
            }
        }
    }

    pub fn saw_unlisted_value(&self) -> bool {
        self.saw_unlisted_value
    }
}
