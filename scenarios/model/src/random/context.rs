//! Leaves, scripts and controls that do what a trial says, and log it.

use std::collections::{BTreeMap, VecDeque};

use ticktree::table::Bindings;
use ticktree::{
    Answer, Children, Control, ControlId, Instant, LeafId, Millis, Node, NodeId, ScriptId, Status,
    Tree,
};

use crate::{ModelTree, ScriptRole, Step};

/// Something that a tree did to the outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TrialEvent {
    /// It called a leaf, which gave this answer.
    Called(LeafId, Answer),
    /// It halted an action.
    Halted(LeafId),
    /// It ran a script, which gave this value.
    Ran(ScriptId, Option<i32>),
    /// It ticked a custom control, which had this much memory of its run, and was idle or not.
    Controlled(ControlId, u8, bool),
}

/// Everything that one step showed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TrialOutcome {
    /// Calls, halts and scripts, in order.
    pub log: Vec<TrialEvent>,
    /// The tree's status afterwards.
    pub status: Status,
    /// The running nodes.
    pub active: Vec<NodeId>,
    /// When the tree wants its next tick.
    pub wake_after: Option<Millis>,
}

/// The context of a tree on trial.
#[derive(Clone, Debug)]
pub struct TrialContext {
    /// Each list is rotated as it is used, so its next item is at the front.
    answers: BTreeMap<LeafId, VecDeque<Answer>>,
    values: BTreeMap<ScriptId, (ScriptRole, VecDeque<Option<i32>>)>,
    now: Instant,
    steps: usize,
    log: Vec<TrialEvent>,
}

fn take_next<T: Copy>(list: &mut VecDeque<T>) -> T {
    list.rotate_left(1);
    list[list.len() - 1]
}

impl TrialContext {
    pub(super) fn new(
        answers: &BTreeMap<LeafId, Vec<Answer>>,
        values: &BTreeMap<ScriptId, (ScriptRole, Vec<Option<i32>>)>,
        now: Instant,
    ) -> Self {
        let answers = answers
            .clone()
            .into_iter()
            .map(|(id, list)| (id, list.into()));
        let values = values
            .clone()
            .into_iter()
            .map(|(id, (role, list))| (id, (role, list.into())));
        Self {
            answers: answers.collect(),
            values: values.collect(),
            now,
            steps: 0,
            log: Vec::new(),
        }
    }

    /// Takes one step.
    pub fn take(&mut self, step: &Step, tree: &mut dyn Tree<Self>) -> TrialOutcome {
        self.now = self.now + step.advance;
        let now = self.now;
        let status = step.act.apply(tree, self, now).unwrap_or_default();
        assert_eq!(status, tree.status(), "a tree reports its last answer");
        self.steps += 1;
        let nodes = (0..tree.node_count()).map(NodeId);
        TrialOutcome {
            log: std::mem::take(&mut self.log),
            status,
            active: nodes.filter(|&node| tree.is_running(node)).collect(),
            wake_after: tree.wake_after(),
        }
    }

    /// Calls an action.
    pub fn action(&mut self, leaf: LeafId) -> Answer {
        let answer = take_next(self.answers.get_mut(&leaf).expect("the tree has this leaf"));
        self.log.push(TrialEvent::Called(leaf, answer));
        answer
    }

    /// Calls a condition.
    pub fn condition(&mut self, leaf: LeafId) -> bool {
        self.action(leaf) == Answer::Success
    }

    /// Halts an action.
    pub fn halt(&mut self, leaf: LeafId) {
        self.log.push(TrialEvent::Halted(leaf));
    }

    /// Runs a script.
    ///
    /// Reading a number has no effect, so it is not logged and a tree may do it as often as it likes.
    /// The number changes with everything that is logged, so a read at the wrong moment shows.
    pub fn script(&mut self, script: ScriptId) -> Option<i32> {
        let (role, values) = self
            .values
            .get_mut(&script)
            .expect("the tree has this script");
        if let ScriptRole::Number(_) = role {
            return values[(self.steps + self.log.len()) % values.len()];
        }
        let value = take_next(values);
        self.log.push(TrialEvent::Ran(script, value));
        value
    }
}

/// Binds a table or the model to a [`TrialContext`] context.
#[derive(Clone, Debug)]
pub struct TrialBindings {
    controls: BTreeMap<ControlId, RandomControl>,
}

impl TrialBindings {
    /// Supplies a [`RandomControl`] for each custom control of the tree.
    pub fn new(model_tree: &ModelTree) -> Self {
        let controls = model_tree
            .nodes()
            .iter()
            .filter_map(|model_node| match model_node.node {
                Node::Custom(id) => Some((id, RandomControl::new(id))),
                _ => None,
            });
        Self {
            controls: controls.collect(),
        }
    }
}

impl Bindings<TrialContext> for TrialBindings {
    type Control = RandomControl;

    fn action(&mut self, leaf: LeafId, context: &mut TrialContext) -> Answer {
        context.action(leaf)
    }

    fn halt(&mut self, leaf: LeafId, context: &mut TrialContext) {
        context.halt(leaf);
    }

    fn condition(&mut self, leaf: LeafId, context: &mut TrialContext) -> bool {
        context.condition(leaf)
    }

    fn script(&mut self, script: ScriptId, context: &mut TrialContext) -> Option<i32> {
        context.script(script)
    }

    fn control(&mut self, id: ControlId) -> Option<&mut RandomControl> {
        self.controls.get_mut(&id)
    }

    fn reset(&mut self) {
        self.controls.values_mut().for_each(RandomControl::reset);
    }
}

/// A custom control that uses [`Children`] in every way that it allows, sensible or not.
#[derive(Clone, Debug)]
pub struct RandomControl {
    id: ControlId,
    /// Ticks since it last finished or was halted.
    ticks: u8,
}

impl RandomControl {
    /// The most children that one tick ticks.
    pub const MOST_TICKS: usize = 3;

    /// A control that has never run.
    pub const fn new(id: ControlId) -> Self {
        Self { id, ticks: 0 }
    }
}

impl Control<TrialContext> for RandomControl {
    fn tick(
        &mut self,
        context: &mut TrialContext,
        children: &mut dyn Children<TrialContext>,
    ) -> Status {
        context.log.push(TrialEvent::Controlled(
            self.id,
            self.ticks,
            children.was_idle(),
        ));
        let seed =
            u64::from(children.now().0) << 32 | u64::from(self.id.0) << 16 | context.steps as u64;
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut status = Status::Idle;
        for _ in 0..rng.usize(1..=Self::MOST_TICKS) {
            let child = rng.usize(..children.count()) + usize::from(rng.u8(..16) == 0);
            match rng.u8(..8) {
                0 => children.halt(child, context),
                1 => children.wake_after(Millis(rng.u32(..4))),
                _ => status = children.tick(child, context),
            }
        }
        if rng.bool() {
            status = Status::Running;
        }
        self.ticks = if status == Status::Running {
            self.ticks.wrapping_add(1)
        } else {
            0
        };
        status
    }

    fn halt(&mut self) {
        self.ticks = 0;
    }
}
