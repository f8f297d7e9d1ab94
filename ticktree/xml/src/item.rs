//! A node as the later stages see it: in one spelling, with its defaults filled in.

use ticktree_core::{Hooks, ScriptId};

use crate::builtin::Builtin;
use crate::control::ShippedKind;
use crate::text::{Attribute, Text, value_of};
use crate::{Result, setting};

/// One element of a tree. A subtree is still only a name.
pub(crate) struct Item {
    pub role: Role,
    /// The node's kind, or the ID of a leaf or a subtree.
    pub type_name: Text,
    pub name: Option<Text>,
    /// Settings or ports.
    pub attributes: Vec<Attribute>,
    pub hooks: Vec<Attribute>,
    pub children: Vec<Item>,
}

/// The subtree attribute that remaps every name to the same name outside.
pub(crate) const AUTOREMAP: &str = "_autoremap";
/// Version 3's attribute for a subtree that has no scope of its own.
pub(crate) const SHARED_BLACKBOARD: &str = "__shared_blackboard";

impl Item {
    /// Whether a subtree has [`AUTOREMAP`] or [`SHARED_BLACKBOARD`] set.
    pub fn flag(&self, name: &str) -> Result<bool> {
        let value = value_of(&self.attributes, name).filter(|value| !value.is_empty());
        value.map_or(Ok(false), setting::boolean)
    }

    /// A subtree's attributes, without its flags.
    pub fn subtree_ports(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes
            .iter()
            .filter(|port| !port.name.starts_with('_'))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Role {
    Builtin(&'static Builtin),
    Shipped(&'static ShippedKind),
    SubTree,
    /// An action or a condition of the user's.
    Leaf,
    /// A control node or decorator of the user's.
    Custom,
}

type HookField = fn(&mut Hooks) -> &mut Option<ScriptId>;

/// The scripts that any node may carry. The first [`CONDITIONS`] are tests.
pub(crate) const HOOKS: [(&str, HookField); 8] = [
    ("_failureIf", |hooks| &mut hooks.failure_if),
    ("_successIf", |hooks| &mut hooks.success_if),
    ("_skipIf", |hooks| &mut hooks.skip_if),
    ("_while", |hooks| &mut hooks.run_while),
    ("_onSuccess", |hooks| &mut hooks.on_success),
    ("_onFailure", |hooks| &mut hooks.on_failure),
    ("_post", |hooks| &mut hooks.post),
    ("_onHalted", |hooks| &mut hooks.on_halted),
];
pub(crate) const CONDITIONS: usize = 4;

pub(crate) fn is_hook(name: &str) -> bool {
    HOOKS.iter().any(|(hook, _)| *hook == name)
}
