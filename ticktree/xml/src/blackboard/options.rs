//! What the code around a tree does with its blackboard.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ticktree_core::script::Type;

use crate::blackboard::Constant;

/// What a tree is compiled for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Purpose {
    /// Scenarios and recorded traces. Every root entry knows whether it has a value.
    #[default]
    Test,
    /// Firmware. Only an entry that a script must check knows whether it has a value. From outside,
    /// the others read as their type's default until they are written.
    Ship,
}

/// What the user's own nodes do with their ports.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LeafPorts {
    /// They are real: a node is not called while one of its inputs has no value.
    #[default]
    Used,
    /// They are a scenario's stand-ins. Their declared inputs are checked in the same way, and they
    /// count as having written their outputs.
    StoodIn,
    /// They are the stubs of a recorded trace, which never looked at a port.
    Ignored,
}

/// What is known of one root entry from outside the tree.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct ExternalEntry {
    pub stored: Type,
    /// The longest text that will be written.
    pub bytes: usize,
    pub start: Option<Constant>,
    /// A type that was also given, and that cannot share an entry with `stored`.
    pub clash: Option<Type>,
}

/// What the tree's own text cannot tell: its purpose, and the entries and names given to it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BlackboardOptions {
    /// What the tree is compiled for.
    pub purpose: Purpose,
    /// What its leaves do with their ports.
    pub leaf_ports: LeafPorts,
    pub(crate) entries: BTreeMap<String, ExternalEntry>,
    pub(crate) constants: BTreeMap<String, i32>,
}

impl BlackboardOptions {
    /// Nothing is given from outside.
    pub fn new(purpose: Purpose) -> Self {
        Self {
            purpose,
            ..Self::default()
        }
    }

    /// Makes the root entry `name` exist and hold this type. Of several numbers, the widest counts.
    pub fn declare(&mut self, name: &str, stored: Type) -> &mut Self {
        self.given(name, stored);
        self
    }

    /// Makes the root entry `name` exist and be able to hold `value`.
    pub fn allow(&mut self, name: &str, value: &Constant) -> &mut Self {
        let given = self.given(name, value.stored());
        given.bytes = given.bytes.max(value.bytes());
        self
    }

    /// Makes the root entry `name` hold `value` from the start, so that no read needs a check.
    pub fn start(&mut self, name: &str, value: Constant) -> &mut Self {
        let stored = value.stored();
        self.allow(name, &value);
        self.given(name, stored).start = Some(value);
        self
    }

    /// Makes `name` stand for a number in every script, as a registered enum does in
    /// BehaviorTree.CPP.
    pub fn constant(&mut self, name: &str, value: i32) -> &mut Self {
        self.constants.insert(name.into(), value);
        self
    }

    fn given(&mut self, name: &str, stored: Type) -> &mut ExternalEntry {
        let name = name.strip_prefix('@').unwrap_or(name);
        let given = self.entries.entry(name.into()).or_insert(ExternalEntry {
            stored,
            bytes: 0,
            start: None,
            clash: None,
        });
        match given.stored.max(stored) {
            widest if widest <= Type::Real => given.stored = widest,
            _ if given.stored != stored => given.clash = Some(stored),
            _ => {}
        }
        given
    }
}
