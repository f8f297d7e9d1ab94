//! Finds out what each node did, which a board cannot say.
//!
//! Lowering leaves no trace of a control node or of which use of a leaf is called. So the reference
//! model takes every step too, with the answers that the board reported, and it knows both. Its
//! account is used only while it agrees with the board on every call, status and entry.

use std::collections::HashSet;

use tickbench_model::trace::{Event, Value};
use tickbench_model::{HostBindings, Leaves, Model, Place, Shape};
use ticktree::script::{Blackboard, EntryId};
use ticktree::table::Bindings;
use ticktree::{Answer, ControlId, Inspect, LeafId, Node, NodeId, ScriptId, Status};
use ticktree_xml::Definition;
use ticktree_xml::blackboard::{Binding, Direction};

use crate::drive::{Move, Observed, Slot};
use crate::tree::{Outline, leaf_of};

/// What the nodes did in one tick, halt or reset.
pub struct Account {
    /// The nodes that were ticked, in order, with their answers.
    pub answers: Vec<(NodeId, Status)>,
    /// The node behind each of the board's calls and halts.
    pub callers: Vec<NodeId>,
}

/// The reference model, in step with a board.
pub struct Shadow<'a> {
    model: Model<'a, Follower<'a>>,
    callers: Vec<NodeId>,
    /// Whether the last step hung on a value that the board did not show.
    is_guess: bool,
}

/// The tree with each leaf's id changed to that of its node, so that a call says where it is.
pub fn shape_of(definition: &Definition) -> Shape {
    let by_node = |id: NodeId, place: &Place| match place.node {
        Node::Action(_) => (Node::Action(LeafId(id.0)), place.hooks),
        Node::Condition(_) => (Node::Condition(LeafId(id.0)), place.hooks),
        node => (node, place.hooks),
    };
    Shape::from(&Shape::from(definition).branch(Shape::ROOT, &by_node))
}

impl<'a> Shadow<'a> {
    /// `shape` is [`shape_of`] the definition. Only real leaves write their ports.
    pub fn new(definition: &'a Definition, shape: &'a Shape, has_real_leaves: bool) -> Self {
        let follower = Follower {
            definition,
            host: HostBindings::new(definition),
            has_real_leaves,
        };
        Self {
            model: Model::new(shape, follower),
            callers: Vec::new(),
            is_guess: false,
        }
    }

    /// Takes over a value that the firmware gave an entry as it built the tree.
    pub fn start_with(&mut self, index: u16, value: &Value) {
        let (host, entry) = (&mut self.model.bindings_mut().host, EntryId(index));
        if host.blackboard.get(entry).map(Value::from).as_ref() != Some(value) {
            write(host, entry, value);
        }
    }

    /// Makes the move that the board made. `None` if the model does anything else.
    pub fn follow(mut self, made: &Move, seen: &Observed, outline: &Outline) -> Option<Self> {
        for (slot, value) in &made.sets {
            if let Slot::Entry(index) = *slot {
                write(&mut self.model.bindings_mut().host, EntryId(index), value)?;
            }
        }
        let mut board = Replay {
            seen,
            calls: Vec::new(),
            written: HashSet::new(),
            is_guess: false,
        };
        made.act.apply(&mut self.model, &mut board, made.at);

        let Follower {
            definition, host, ..
        } = self.model.bindings();
        let ours =
            (board.calls.iter()).map(|&(node, event)| (&*definition.node(node).type_name, event));
        let theirs = (seen.calls.iter()).map(|&(leaf, event)| (outline.leaf_name(leaf), event));
        let holds = |(index, value): &(u16, Value)| {
            host.blackboard
                .get(EntryId(*index))
                .map(Value::from)
                .as_ref()
                == Some(value)
        };
        let agrees =
            ours.eq(theirs) && self.model.status() == seen.status && seen.entries.iter().all(holds);
        self.callers = board.calls.into_iter().map(|call| call.0).collect();
        self.is_guess = board.is_guess;
        agrees.then_some(self)
    }

    /// What the nodes did in the last move, after which `running` were running on the board.
    pub fn account(&self, running: &[NodeId]) -> Option<Account> {
        let agrees = self.model.active_nodes().eq(running.iter().copied());
        let visits = self.model.visits().iter();
        (agrees && !self.is_guess).then(|| Account {
            answers: visits.map(|visit| (visit.node, visit.status)).collect(),
            callers: self.callers.clone(),
        })
    }
}

fn write(host: &mut HostBindings, entry: EntryId, value: &Value) -> Option<()> {
    let value = value.to_constant();
    host.blackboard.set(entry, value.as_value()).ok()
}

/// Gives the model's leaves the answers that the board's gave.
struct Replay<'s> {
    seen: &'s Observed,
    calls: Vec<(NodeId, Event)>,
    /// The entries that real leaves may have written in this move.
    written: HashSet<EntryId>,
    is_guess: bool,
}

impl Leaves for Replay<'_> {
    fn action(&mut self, node: LeafId) -> Answer {
        let answer = match self.seen.calls.get(self.calls.len()) {
            Some(&(_, Event::Answered(answer))) => answer,
            // The two have parted. This answer ends every loop.
            _ => Answer::Running,
        };
        self.calls.push((NodeId(node.0), Event::Answered(answer)));
        answer
    }

    fn condition(&mut self, node: LeafId) -> bool {
        self.action(node) == Answer::Success
    }

    fn halt(&mut self, node: LeafId) {
        self.calls.push((NodeId(node.0), Event::Halted));
    }
}

/// The host's scripts and control nodes, with the writes of real leaves put in.
struct Follower<'a> {
    definition: &'a Definition,
    host: HostBindings,
    has_real_leaves: bool,
}

impl Follower<'_> {
    /// The board shows an entry only when the move has ended. That is what the leaf wrote, unless
    /// something wrote it again.
    fn write_outputs(&mut self, node: LeafId, board: &mut Replay<'_>) {
        let leaf = leaf_of(&self.definition.node(NodeId(node.0)).node);
        let Some(leaf) = leaf.filter(|_| self.has_real_leaves) else {
            return;
        };
        for port in self.definition.leaf(leaf).ports.iter() {
            let Binding::Entry(entry) = port.binding else {
                continue;
            };
            let value = board.seen.entries.iter().find(|it| it.0 == entry.0);
            if let (true, Some((_, value))) = (port.direction != Direction::Input, value) {
                let is_read = self.definition.blackboard().entries()[entry.index()].input;
                board.is_guess |= !board.written.insert(entry) && is_read;
                write(&mut self.host, entry, value);
            }
        }
    }
}

impl<'s> Bindings<Replay<'s>> for Follower<'_> {
    type Control = <HostBindings as Bindings<Replay<'s>>>::Control;

    fn action(&mut self, node: LeafId, board: &mut Replay<'s>) -> Answer {
        self.write_outputs(node, board);
        board.action(node)
    }

    fn condition(&mut self, node: LeafId, board: &mut Replay<'s>) -> bool {
        self.write_outputs(node, board);
        board.condition(node)
    }

    fn halt(&mut self, node: LeafId, board: &mut Replay<'s>) {
        board.halt(node);
    }

    fn script(&mut self, script: ScriptId, board: &mut Replay<'s>) -> Option<i32> {
        if !board.written.is_empty() {
            let mut writes = self.definition.blackboard().writes(script).into_iter();
            board.is_guess |= writes.any(|entry| board.written.contains(&entry));
        }
        self.host.script(script, board)
    }

    fn control(&mut self, control: ControlId) -> Option<&mut Self::Control> {
        Bindings::<Replay<'s>>::control(&mut self.host, control)
    }

    fn reset(&mut self) {
        Bindings::<Replay<'s>>::reset(&mut self.host);
    }
}
