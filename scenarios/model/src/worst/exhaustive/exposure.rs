//! Notices when a step could see a value that the map does not list.
//!
//! The map lists what the application writes to a `bool` between steps. It does not list the values
//! of a number, a text or an opaque entry, nor what a real leaf writes in the middle of a step.
//! Neither matters to a step whose scripts write such an entry themselves before they read it. If
//! that holds for every step in the map, no write from outside can change any cost.

use ticktree::script::{EntryId, Type};
use ticktree::{LeafId, ScriptId};
use ticktree_xml::blackboard::{Binding, Direction, Footprint};

use crate::worst::Subject;

/// What each script and leaf of a tree does with its entries.
pub struct Exposure {
    scripts: Vec<Footprint>,
    /// For each leaf, the entries that a real one may write.
    outputs: Vec<Vec<EntryId>>,
    /// For each entry, at the start of a step.
    at_start: Vec<Content>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Content {
    /// The map has a state for each value that it can have, and this step has not used it yet.
    Unused,
    /// This step has used a listed value, or has written its own.
    Used,
    Unlisted,
}

/// Follows one step.
pub struct Watch<'a> {
    exposure: &'a Exposure,
    contents: Vec<Content>,
    saw_unlisted_value: bool,
}

impl Exposure {
    pub fn new(subject: &Subject) -> Self {
        let program = subject.definition.blackboard();
        let entries = program.entries();
        let outputs = subject.definition.leaves().iter().map(|leaf| {
            let ports = leaf.ports.iter();
            let written = ports.filter_map(|port| match port.binding {
                Binding::Entry(entry) if port.direction != Direction::Input => Some(entry),
                _ => None,
            });
            written.filter(|it| entries[it.index()].writable).collect()
        });
        let at_start =
            entries
                .iter()
                .map(|entry| match entry.writable && entry.stored != Type::Bool {
                    true => Content::Unlisted,
                    false => Content::Unused,
                });
        Self {
            scripts: program.footprints(),
            outputs: outputs.collect(),
            at_start: at_start.collect(),
        }
    }

    pub fn watch(&self) -> Watch<'_> {
        Watch {
            exposure: self,
            contents: self.at_start.clone(),
            saw_unlisted_value: false,
        }
    }
}

impl Watch<'_> {
    pub fn script_ran(&mut self, script: ScriptId, completed: bool) {
        let footprint = &self.exposure.scripts[script.index()];
        let mut read = footprint.reads_first.iter();
        self.saw_unlisted_value |= read.any(|it| self.contents[it.index()] == Content::Unlisted);
        for entry in footprint.reads_first.iter().chain(&footprint.writes) {
            let content = &mut self.contents[entry.index()];
            if *content == Content::Unused || completed && footprint.overwrites.contains(entry) {
                *content = Content::Used;
            }
        }
    }

    pub fn leaf_ran(&mut self, leaf: LeafId) {
        for entry in &self.exposure.outputs[leaf.index()] {
            // A write to an unused entry is as good as one that came before the step.
            if self.contents[entry.index()] == Content::Used {
                self.contents[entry.index()] = Content::Unlisted;
            }
        }
    }

    pub fn saw_unlisted_value(&self) -> bool {
        self.saw_unlisted_value
    }
}
