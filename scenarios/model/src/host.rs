//! Runs a history on this computer.
//!
//! A loaded tree can run here in two ways: on the reference model, or on the engine's own table
//! interpreter. Both get their scripts from [`HostBindings`], and their leaves from
//! whatever implements [`HostLeaves`]. [`HostRun::take`] takes one step on either.

use ticktree::script::{Blackboard, EntryId};
use ticktree::table::{Bindings, TableTree};
use ticktree::{Answer, Instant, LeafId, ScriptId, Status, Tree};
use ticktree_xml::blackboard::{Binding, Direction, HostInterpreter};
use ticktree_xml::{BoundLeaf, Definition, LeafKind};

use crate::{Model, Step, ValueKey, ValueWrite};

/// A context that stands in for all of a tree's leaves.
pub trait HostLeaves {
    /// Calls a leaf. A condition holds if it answers `Success`.
    fn call(&mut self, leaf: LeafId, kind: LeafKind) -> Answer;
    /// Halts an action.
    fn halt(&mut self, leaf: LeafId);
    /// Comes before each call. A context whose leaves write their output ports does so here.
    fn write_outputs(&mut self, _leaf: LeafId, _blackboard: &mut HostInterpreter) {}
    /// Runs a script. A context that wants to watch scripts does so here.
    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        blackboard.run(script)
    }
}

/// What a leaf of this kind makes of an answer. A condition cannot run, so it fails instead.
pub(crate) fn answer_of(kind: LeafKind, answer: Answer) -> Answer {
    match (kind, answer) {
        (LeafKind::Condition, Answer::Running) => Answer::Failure,
        _ => answer,
    }
}

/// The scripts of a [`Definition`], for the model or a table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct HostBindings {
    /// The entries, and the scripts that work on them.
    pub blackboard: HostInterpreter,
}

impl HostBindings {
    /// The bindings of a fresh tree.
    pub fn new(definition: &Definition) -> Self {
        Self {
            blackboard: definition.blackboard().interpreter(),
        }
    }

    /// Writes entries. It stops at the first that cannot hold its value, and names that one.
    pub fn write(&mut self, set: &[ValueWrite]) -> Result<(), EntryId> {
        write_entries(&mut self.blackboard, set)
    }
}

pub(crate) fn write_entries(
    blackboard: &mut dyn Blackboard,
    set: &[ValueWrite],
) -> Result<(), EntryId> {
    for ValueWrite { key, value } in set {
        if let ValueKey::Entry(entry) = *key {
            blackboard.set(entry, value.as_script()).or(Err(entry))?;
        }
    }
    Ok(())
}

impl<C: HostLeaves> Bindings<C> for HostBindings {
    type Control = std::convert::Infallible;

    fn action(&mut self, leaf: LeafId, leaves: &mut C) -> Answer {
        leaves.write_outputs(leaf, &mut self.blackboard);
        leaves.call(leaf, LeafKind::Action)
    }

    fn halt(&mut self, leaf: LeafId, leaves: &mut C) {
        leaves.halt(leaf);
    }

    fn condition(&mut self, leaf: LeafId, leaves: &mut C) -> bool {
        leaves.write_outputs(leaf, &mut self.blackboard);
        leaves.call(leaf, LeafKind::Condition) == Answer::Success
    }

    fn script(&mut self, script: ScriptId, leaves: &mut C) -> Option<i32> {
        leaves.script(script, &mut self.blackboard)
    }

    fn blackboard(&mut self) -> Option<&mut dyn Blackboard> {
        Some(&mut self.blackboard)
    }

    fn reset(&mut self) {
        self.blackboard.reset();
    }
}

/// The model or a table, some way into a history.
#[derive(Clone, Debug)]
pub struct HostRun<T> {
    /// The tree.
    pub tree: T,
    /// Its clock.
    pub now: Instant,
}

/// A run on the reference model.
pub type ModelRun<'a> = HostRun<Model<'a, HostBindings>>;

impl<T: AsMut<HostBindings>> HostRun<T> {
    /// Starts the clock at 0.
    pub fn new(tree: T) -> Self {
        let now = Instant::ZERO;
        Self { tree, now }
    }

    /// Takes a step, and gives the answer of a tick. The step's expectations are not looked at.
    /// It fails as [`HostBindings::write`] does.
    pub fn take<L>(&mut self, step: &Step, leaves: &mut L) -> Result<Option<Status>, EntryId>
    where
        T: Tree<L>,
    {
        self.now = self.now + step.advance;
        self.tree.as_mut().write(&step.set)?;
        Ok(step.act.apply(&mut self.tree, leaves, self.now))
    }
}

impl<C: HostLeaves> AsMut<HostBindings> for TableTree<'_, C, HostBindings, Vec<u64>> {
    fn as_mut(&mut self) -> &mut HostBindings {
        self.bindings_mut()
    }
}

impl AsMut<HostBindings> for Model<'_, HostBindings> {
    fn as_mut(&mut self) -> &mut HostBindings {
        self.bindings_mut()
    }
}

/// The entries that a real leaf may write through its ports.
pub fn output_entries(leaf: &BoundLeaf) -> impl Iterator<Item = EntryId> {
    let ports = leaf.ports.iter();
    ports.filter_map(|port| match port.binding {
        Binding::Entry(entry) if port.direction != Direction::Input => Some(entry),
        _ => None,
    })
}
