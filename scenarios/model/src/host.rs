//! What a loaded tree needs in order to run on the host.

use std::hash::{Hash, Hasher};

use ticktree::nav2::Nav2;
use ticktree::table::Bindings;
use ticktree::{Answer, Control, ControlId, LeafId, ScriptId};
use ticktree_xml::blackboard::HostInterpreter;
use ticktree_xml::{Definition, Supply};

/// A context that stands in for all of a tree's leaves.
pub trait Leaves {
    /// Calls an action.
    fn action(&mut self, leaf: LeafId) -> Answer;
    /// Calls a condition.
    fn condition(&mut self, leaf: LeafId) -> bool;
    /// Halts an action.
    fn halt(&mut self, leaf: LeafId);
    /// Runs a script. A context that wants to watch scripts does so here.
    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        blackboard.run(script)
    }
}

/// The scripts and controls of a [`Definition`], for the model or a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostBindings {
    /// The entries, and the scripts that work on them.
    pub blackboard: HostInterpreter,
    /// `None` for a control that only the user's firmware has. Its node fails.
    controls: Vec<Option<Nav2>>,
}

impl HostBindings {
    /// The bindings of a fresh tree.
    pub fn new(definition: &Definition) -> Self {
        let controls = definition
            .controls()
            .iter()
            .map(|control| match &control.supply {
                Supply::Shipped(shipped) => Some(shipped.value()),
                Supply::Missing => None,
            });
        Self {
            blackboard: definition.blackboard().interpreter(),
            controls: controls.collect(),
        }
    }
}

impl Hash for HostBindings {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.blackboard.hash(state);
    }
}

impl<C: Leaves> Bindings<C> for HostBindings {
    type Control = Nav2;

    fn action(&mut self, leaf: LeafId, leaves: &mut C) -> Answer {
        leaves.action(leaf)
    }

    fn halt(&mut self, leaf: LeafId, leaves: &mut C) {
        leaves.halt(leaf);
    }

    fn condition(&mut self, leaf: LeafId, leaves: &mut C) -> bool {
        leaves.condition(leaf)
    }

    fn script(&mut self, script: ScriptId, leaves: &mut C) -> Option<i32> {
        leaves.script(script, &mut self.blackboard)
    }

    fn control(&mut self, control: ControlId) -> Option<&mut Nav2> {
        self.controls.get_mut(control.index())?.as_mut()
    }

    fn reset(&mut self) {
        self.blackboard.reset();
        self.controls
            .iter_mut()
            .flatten()
            .for_each(Control::<C>::reset);
    }
}
