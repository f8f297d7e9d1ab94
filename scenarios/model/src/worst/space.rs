//! The tree that is searched, with all that the search may choose for it.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use ticktree::{LeafId, Millis, NodeId, ScriptId};
use ticktree_xml::Definition;

use crate::worst::LeafCosts;
use crate::worst::guess::CostModel;
use crate::worst::load::StepLoad;
use crate::worst::values::InputValues;
use crate::{
    CallEvent, HostBindings, Model, ModelRun, ModelTree, ReplayedLeaves, ScriptRole, Step,
    ValueWrite, leaf_of,
};

/// A tree, made ready for a [`Search`](crate::worst::Search).
pub struct SearchSpace<'a> {
    pub(crate) definition: &'a Definition,
    /// The tree with each leaf's id changed to that of its node, so that a call says where it is.
    pub(crate) tree: ModelTree,
    /// For each node, its index and those of everything below it.
    pub(crate) spans: Vec<Range<usize>>,
    pub(crate) guess: CostModel,
    pub(crate) leaf_costs: LeafCosts,
    /// For each entry that can be written from outside, the values to try.
    pub(crate) inputs: Vec<InputValues>,
    /// What a fresh tree is usually given first.
    pub(crate) defaults: Rc<[ValueWrite]>,
    /// For each node, its scripts that read inputs.
    pub(crate) input_scripts: Vec<Vec<InputScript>>,
    /// For each script, the node that carries it.
    pub(crate) carriers: Vec<usize>,
    /// The period of each `RateController`.
    pub(crate) periods: Vec<Millis>,
    /// The most that one step may do.
    pub(crate) limit: StepLoad,
    pub(crate) avoids_faults: bool,
    /// The host's work on this tree so far, in the unit of `SearchBudget::host_visits`.
    spent: Cell<u64>,
}

/// A script through which inputs steer the tree.
pub struct InputScript {
    pub script: ScriptId,
    /// Whether its node uses its value.
    pub steers: bool,
    /// Indices into [`SearchSpace::inputs`].
    pub inputs: Vec<usize>,
}

impl<'a> SearchSpace<'a> {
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
        let tree = ModelTree::numbered_by_node(definition);
        let program = definition.blackboard();
        let mut inputs = program.writable();
        inputs.retain(|it| !is_hand_written || program.entries()[it.entry.index()].input);
        let input_of = |entry| {
            inputs
                .binary_search_by_key(&entry, |input| input.entry)
                .ok()
        };
        let mut input_scripts: Vec<_> = tree.ids().map(|_| Vec::new()).collect();
        let mut carriers = vec![0; program.script_count()];
        for id in tree.ids() {
            for (script, role) in tree[id].scripts() {
                carriers[script.index()] = id.index();
                let read = program.reads(script).into_iter();
                let inputs: Vec<usize> = read.filter_map(input_of).collect();
                if !inputs.is_empty() {
                    let steers = role != ScriptRole::Effect;
                    input_scripts[id.index()].push(InputScript {
                        script,
                        steers,
                        inputs,
                    });
                }
            }
        }
        let inputs = inputs.into_iter().map(|it| InputValues::new(it, program));
        let periods = definition.nodes().iter().filter_map(|it| match it.node {
            ticktree::Node::RateController { period_msec } => Some(Millis(period_msec as u32)),
            _ => None,
        });
        Self {
            definition,
            input_scripts,
            spans: tree.ids().map(|id| tree.span(id)).collect(),
            periods: periods.collect(),
            guess: CostModel::new(definition, &leaf_costs),
            limit: StepLoad::limit(&tree),
            tree,
            leaf_costs,
            inputs: inputs.collect(),
            defaults: ValueWrite::defaults(program).into(),
            carriers,
            avoids_faults: is_hand_written,
            spent: Cell::new(0),
        }
    }

    /// What it takes to copy one state of the tree, in nodes.
    pub(crate) fn size(&self) -> usize {
        self.tree.nodes().len() + self.definition.blackboard().memory_words() / 8
    }

    pub(crate) fn spend(&self, visits: u64) {
        self.spent.set(self.spent.get() + visits);
    }

    pub(crate) fn spent(&self) -> u64 {
        self.spent.get()
    }

    /// A fresh tree on the model.
    pub(crate) fn start(&self) -> ModelRun<'_> {
        let model = Model::new(&self.tree, HostBindings::new(self.definition));
        ModelRun::new(model.with_visit_limit(self.limit.visits))
    }

    pub(crate) fn leaf(&self, node: NodeId) -> LeafId {
        leaf_of(self.definition.node(node).node).expect("only leaves are called")
    }
}

/// Why the search's own writes cannot fail.
pub const VALUES_FIT: &str = "an input holds each of its candidates";

/// Takes a step again with the answers that it had, and gives its calls and halts.
pub fn replay(run: &mut ModelRun, step: &Step) -> Vec<(NodeId, CallEvent)> {
    let mut leaves = ReplayedLeaves::new(&step.answers);
    run.take(step, &mut leaves).expect(VALUES_FIT);
    leaves.calls
}
