//! The tree that is searched.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use crate::trace::{Act, Event};
use crate::{HostBindings, Leaves, Model, Place, Role, Shape};
use ticktree::nav2::Nav2;
use ticktree::script::Blackboard;
use ticktree::{Instant, LeafId, Millis, Node, NodeId, ScriptId};
use ticktree_xml::{Definition, Supply};

use crate::worst::guess::Guess;
use crate::worst::history::Tape;
use crate::worst::load::Load;
use crate::worst::values::Values;
use crate::worst::{LeafCosts, Setting, Step};

/// A tree, made ready for a [`Search`](crate::worst::Search).
pub struct Subject<'a> {
    pub(crate) definition: &'a Definition,
    /// The tree with each leaf's id changed to that of its node, so that a call says where it is.
    pub(crate) shape: Shape,
    /// For each node, its index and those of everything below it.
    pub(crate) spans: Vec<Range<usize>>,
    pub(crate) guess: Guess,
    pub(crate) leaf_costs: LeafCosts,
    /// For each entry that can be written from outside, the values to try.
    pub(crate) inputs: Vec<Values>,
    /// What a fresh tree is usually given first.
    pub(crate) defaults: Rc<[Setting]>,
    /// For each node, its scripts that read inputs.
    pub(crate) levers: Vec<Vec<Lever>>,
    /// For each script, the node that carries it.
    pub(crate) carriers: Vec<usize>,
    /// The period of each `RateController`, whose timer is hidden inside it.
    pub(crate) periods: Vec<Millis>,
    /// The most that one step may do.
    pub(crate) limit: Load,
    pub(crate) avoids_faults: bool,
    /// The host's work on this tree so far, in the unit of [`Budget::host_visits`](crate::worst::Budget).
    spent: Cell<u64>,
}

/// A script through which inputs steer the tree.
pub struct Lever {
    pub script: ScriptId,
    /// Whether its node uses its value.
    pub steers: bool,
    /// Indices into [`Subject::inputs`].
    pub inputs: Vec<usize>,
}

impl<'a> Subject<'a> {
    /// `leaf_costs` is empty unless the figure is to be an estimate for the user's real leaves.
    pub fn new(definition: &'a Definition, leaf_costs: LeafCosts) -> Self {
        Self::build(definition, leaf_costs, false)
    }

    /// For hand-written code that stands for the tree. It has only the tree's inputs, and no
    /// checks, so its histories write no other entry and make no script fault.
    pub fn for_hand_written(definition: &'a Definition) -> Self {
        Self::build(definition, LeafCosts::default(), true)
    }

    fn build(definition: &'a Definition, leaf_costs: LeafCosts, is_hand_written: bool) -> Self {
        let shape = Shape::from(definition);
        let by_node = |id: NodeId, place: &Place| match place.node {
            Node::Action(_) => (Node::Action(LeafId(id.0)), place.hooks),
            Node::Condition(_) => (Node::Condition(LeafId(id.0)), place.hooks),
            node => (node, place.hooks),
        };
        let program = definition.blackboard();
        let mut inputs = program.writable();
        inputs.retain(|it| !is_hand_written || program.entries()[it.entry.index()].input);
        let input_of = |entry| {
            inputs
                .binary_search_by_key(&entry, |input| input.entry)
                .ok()
        };
        let levers = shape.places().iter().map(|place| {
            let levers = place.scripts().into_iter().map(|(script, role)| Lever {
                script,
                steers: role != Role::Effect,
                inputs: program
                    .reads(script)
                    .into_iter()
                    .filter_map(input_of)
                    .collect(),
            });
            levers.filter(|lever| !lever.inputs.is_empty()).collect()
        });
        let levers = levers.collect();
        let inputs = inputs.into_iter().map(|it| Values::new(it, program));
        let defaults = program.default_inputs().into_iter();
        let defaults = defaults.map(|(entry, value)| Setting { entry, value });
        let mut carriers = vec![0; program.script_count()];
        for (node, place) in shape.places().iter().enumerate() {
            for (script, _) in place.scripts() {
                carriers[script.index()] = node;
            }
        }
        let periods = definition
            .controls()
            .iter()
            .filter_map(|control| match &control.supply {
                Supply::Shipped(shipped) if let Nav2::RateController(node) = shipped.value() => {
                    Some(node.period)
                }
                _ => None,
            });
        Self {
            definition,
            levers,
            spans: shape.ids().map(|id| shape.span(id)).collect(),
            periods: periods.collect(),
            guess: Guess::new(&shape, program, &leaf_costs),
            limit: Load::limit(&shape),
            shape: Shape::from(&shape.branch(Shape::ROOT, &by_node)),
            leaf_costs,
            inputs: inputs.collect(),
            defaults: defaults.collect(),
            carriers,
            avoids_faults: is_hand_written,
            spent: Cell::new(0),
        }
    }

    /// What it takes to copy one state of the tree, in nodes.
    pub(crate) fn size(&self) -> usize {
        self.shape.places().len() + self.definition.blackboard().memory_words() / 8
    }

    pub(crate) fn spend(&self, visits: u64) {
        self.spent.set(self.spent.get() + visits);
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    pub(crate) fn start(&self) -> Run<'_> {
        Run {
            model: Model::new(&self.shape, HostBindings::new(self.definition))
                .with_visit_limit(self.limit.visits),
            now: Instant::ZERO,
        }
    }

    pub(crate) fn leaf(&self, node: NodeId) -> LeafId {
        match self.definition.node(node).node {
            Node::Action(leaf) | Node::Condition(leaf) => leaf,
            _ => unreachable!("only leaves are called"),
        }
    }
}

/// The tree on the model, some way into a history.
#[derive(Clone)]
pub struct Run<'a> {
    pub model: Model<'a, HostBindings>,
    pub now: Instant,
}

impl Run<'_> {
    pub fn take(&mut self, advance: Millis, set: &[Setting], act: Act, leaves: &mut impl Leaves) {
        self.now = self.now + advance;
        write(self.model.bindings_mut(), set);
        act.apply(&mut self.model, leaves, self.now);
    }

    /// Takes a step again, and gives its calls and halts.
    pub fn replay(&mut self, step: &Step) -> Vec<(NodeId, Event)> {
        let mut tape = Tape::new(&step.answers);
        self.take(step.advance, &step.set, step.act, &mut tape);
        let events = tape.events.into_iter();
        events
            .map(|(leaf, event)| (NodeId(leaf.0), event))
            .collect()
    }
}

pub fn write(bindings: &mut HostBindings, settings: &[Setting]) {
    for Setting { entry, value } in settings {
        let written = bindings.blackboard.set(*entry, value.as_value());
        written.expect("an input holds each of its candidates");
    }
}
