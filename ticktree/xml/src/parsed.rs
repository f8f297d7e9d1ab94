//! A node as the later stages see it: in one spelling, with its defaults filled in.

use ticktree_core::node_table::NodeKind;
use ticktree_core::{Arity, Hooks, ScriptId};

use crate::diagnostic::{Diagnostic, quoted};
use crate::text::{Attribute, SpannedText, value_of};
use crate::{Result, setting};

/// One element of a tree. A subtree is still only a name.
pub(crate) struct ParsedNode {
    pub role: NodeRole,
    /// The node's kind, or the ID of a leaf or a subtree.
    pub type_name: SpannedText,
    pub name: Option<SpannedText>,
    /// Settings or ports.
    pub attributes: Vec<Attribute>,
    pub hooks: Vec<Attribute>,
    pub children: Vec<ParsedNode>,
}

/// The subtree attribute that remaps every name to the same name outside.
pub(crate) const AUTOREMAP: &str = "_autoremap";
/// Version 3's attribute for a subtree that has no scope of its own.
pub(crate) const SHARED_BLACKBOARD: &str = "__shared_blackboard";
/// Marks a `SubTree` or a `Switch` of version 3, whose literals are texts whatever they spell. As an
/// attribute, it survives in the version 4 file that we write of a tree.
pub(crate) const TEXTS: &str = "_texts";

impl ParsedNode {
    /// Whether the node has [`AUTOREMAP`], [`SHARED_BLACKBOARD`] or [`TEXTS`] set.
    pub fn flag(&self, name: &str) -> Result<bool> {
        let value = value_of(&self.attributes, name).filter(|value| !value.is_empty());
        value.map_or(Ok(false), setting::boolean)
    }

    /// Refuses a number of children that `arity` does not allow.
    pub fn check_child_count(&self, arity: Arity) -> Result<()> {
        match (arity.min.into()..=arity.max.into()).contains(&self.children.len()) {
            true => Ok(()),
            false => Err(self.wrong_child_count(arity)),
        }
    }

    pub fn wrong_child_count(&self, arity: Arity) -> Diagnostic {
        let takes = match (arity.min, arity.max) {
            (0, 0) => "no child".to_owned(),
            (1, 1) => "exactly one child".to_owned(),
            (min, max) if min == max => format!("exactly {min} children"),
            (min, max) if min + 1 == max => format!("{min} or {max} children"),
            _ => arity.to_string(),
        };
        let (name, count) = (&*self.type_name, self.children.len());
        let help = if arity.max == 0 {
            "end its tag with `/>`, and put it in a `<Sequence>` with the others".to_owned()
        } else if count < arity.min.into() {
            format!("put its children between `<{name}>` and `</{name}>`")
        } else {
            "put the nodes that belong together in a `<Sequence>`".to_owned()
        };
        let message = format!("{} takes {takes}, but has {count}", quoted(name));
        Diagnostic::error(&self.type_name.span, message).help(help)
    }

    /// A subtree's attributes, without its flags.
    pub fn subtree_ports(&self) -> impl Iterator<Item = &Attribute> {
        self.attributes
            .iter()
            .filter(|port| !port.name.starts_with('_'))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum NodeRole {
    /// A node of the engine's table.
    Ours(&'static NodeKind),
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
