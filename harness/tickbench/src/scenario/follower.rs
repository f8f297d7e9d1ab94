//! Finds out what each node did, which a board cannot say.
//!
//! A compiled tree or a table has no control nodes left in it, only jumps, and several nodes can share
//! one leaf. So the reference model takes every step too, with the answers that the board reported,
//! and it knows which node did what. Its report is used only while it agrees with the board on every
//! call, status and entry.

use std::collections::HashSet;

use tickbench_model::{
    HostBindings, HostLeaves, Model, ModelRun, ModelTree, ReplayedLeaves, Step, Value, ValueWrite,
    leaf_of, output_entries,
};
use ticktree::script::{Blackboard, EntryId};
use ticktree::{Answer, Inspect, LeafId, NodeId, ScriptId, Status};
use ticktree_xml::blackboard::{BlackboardEntry, HostInterpreter, LeafPorts, Type, WriteTracking};
use ticktree_xml::{Definition, LeafKind};

use crate::execute::ObservedStep;
use crate::tree::TreeNames;

/// What the nodes did in one tick, halt or reset.
pub struct NodeReport {
    /// The nodes that were ticked, in order, with their answers.
    pub answers: Vec<(NodeId, Status)>,
    /// The node behind each of the board's calls and halts.
    pub callers: Vec<NodeId>,
}

/// The reference model, in step with a board.
pub struct ModelFollower<'a> {
    definition: &'a Definition,
    run: ModelRun<'a>,
    callers: Vec<NodeId>,
    /// Whether the last step hung on a value that the board did not show.
    is_guess: bool,
}

impl<'a> ModelFollower<'a> {
    /// `model_tree` is the definition, [numbered by node](ModelTree::numbered_by_node).
    pub fn new(definition: &'a Definition, model_tree: &'a ModelTree) -> Self {
        let mut bindings = HostBindings::new(definition);
        let entries = definition.blackboard().entries().iter();
        for entry in entries.filter(|it| it.root && !it.written) {
            note_unseen_write(definition, entry.id, &mut bindings.blackboard);
        }
        Self {
            definition,
            run: ModelRun::new(Model::new(model_tree, bindings)),
            callers: Vec::new(),
            is_guess: false,
        }
    }

    /// Takes over a value that the firmware gave an entry as it built the tree.
    pub fn start_with(&mut self, index: u16, value: Value) {
        if !self.holds(index, &value) {
            let set = [ValueWrite::entry(EntryId(index), value)];
            _ = self.run.tree.bindings_mut().write(&set);
        }
    }

    /// Takes the step that the board took. `None` if the model does anything else.
    pub fn follow(mut self, step: &Step, seen: &ObservedStep, names: &TreeNames) -> Option<Self> {
        let definition = self.definition;
        let mut leaves = BoardLeaves {
            definition,
            answers: ReplayedLeaves::new(&step.answers),
            entries: &seen.entries,
            written: HashSet::new(),
            is_guess: false,
        };
        self.run.take(step, &mut leaves).ok()?;
        let calls = leaves.answers.calls;
        let ours = (calls.iter()).map(|&(node, event)| (&*definition.node(node).type_name, event));
        let theirs = (seen.calls.iter()).map(|&(leaf, event)| (names.leaf_name(leaf), event));
        let agrees = ours.eq(theirs)
            && self.run.tree.status() == seen.status
            && seen.entries.iter().all(|it| self.holds(it.0, &it.1));
        self.callers = calls.into_iter().map(|call| call.0).collect();
        self.is_guess = leaves.is_guess;
        agrees.then_some(self)
    }

    /// What the nodes did in the last step, after which `running` were running on the board.
    pub fn account(&self, running: &[NodeId]) -> Option<NodeReport> {
        let agrees = self.run.tree.active_nodes().eq(running.iter().copied());
        let visits = self.run.tree.visits().iter();
        (agrees && !self.is_guess).then(|| NodeReport {
            answers: visits.map(|visit| (visit.node, visit.status)).collect(),
            callers: self.callers.clone(),
        })
    }

    fn holds(&self, index: u16, value: &Value) -> bool {
        let ours = self.run.tree.bindings().blackboard.get(EntryId(index));
        ours.map(Value::from).as_ref() == Some(value)
    }
}

/// A board cannot show a value of the user's own type, so one that a leaf needs is taken as written.
fn note_unseen_write(definition: &Definition, entry: EntryId, blackboard: &mut HostInterpreter) {
    let entries = definition.blackboard().entries();
    let is_needed =
        |it: &BlackboardEntry| it.stored == Type::Opaque && it.mark == WriteTracking::Flag;
    if definition.blackboard().leaf_ports == LeafPorts::Used && is_needed(&entries[entry.index()]) {
        _ = blackboard.set(entry, ticktree::script::Value::Bool(true));
    }
}

/// Does on the model what the board's leaves did: gives their answers, and writes their outputs.
struct BoardLeaves<'a> {
    definition: &'a Definition,
    answers: ReplayedLeaves<'a>,
    /// The board's entries after the step. They are asked for only if the leaves are real ones,
    /// since a stand-in writes nothing.
    entries: &'a [(u16, Value)],
    /// The entries that leaves may have written in this step.
    written: HashSet<EntryId>,
    is_guess: bool,
}

impl HostLeaves for BoardLeaves<'_> {
    fn call(&mut self, node: LeafId, kind: LeafKind) -> Answer {
        self.answers.call(node, kind)
    }

    fn halt(&mut self, node: LeafId) {
        self.answers.halt(node);
    }

    /// The board shows an entry only when the step has ended. That is what the leaf wrote, unless
    /// something wrote it again.
    fn write_outputs(&mut self, LeafId(node): LeafId, blackboard: &mut HostInterpreter) {
        let leaf =
            leaf_of(self.definition.node(NodeId(node)).node).expect("only leaves are called");
        for entry in output_entries(self.definition.leaf(leaf)) {
            note_unseen_write(self.definition, entry, blackboard);
            if let Some((_, value)) = self.entries.iter().find(|it| it.0 == entry.0) {
                let is_read = self.definition.blackboard().entries()[entry.index()].input;
                self.is_guess |= !self.written.insert(entry) && is_read;
                _ = blackboard.set(entry, value.as_script());
            }
        }
    }

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        if !self.written.is_empty() {
            let mut writes = self.definition.blackboard().writes(script).into_iter();
            self.is_guess |= writes.any(|entry| self.written.contains(&entry));
        }
        blackboard.run(script)
    }
}
