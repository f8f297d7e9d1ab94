//! Leaves, scripts and controls that do what a [`Trial`] says, and log it.

use std::collections::BTreeMap;

use ticktree::table::Bindings;
use ticktree::{
    Answer, Children, Control, ControlId, Instant, LeafId, Millis, Node, ScriptId, Status, Tree,
};

use super::{Move, Seen, Trial};
use crate::{Role, Shape};

/// Something that a tree did to the outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Logged {
    /// It called a leaf, which gave this answer.
    Called(LeafId, Answer),
    /// It halted an action.
    Halted(LeafId),
    /// It ran a script, which gave this value.
    Ran(ScriptId, Option<i32>),
    /// It ticked a custom control, which had this much memory of its run, and was idle or not.
    Controlled(ControlId, u8, bool),
}

/// The context of a tree on trial.
#[derive(Clone, Debug)]
pub struct Scripted {
    answers: BTreeMap<LeafId, Round<Answer>>,
    values: BTreeMap<ScriptId, (Role, Round<Option<i32>>)>,
    now: Instant,
    steps: usize,
    log: Vec<Logged>,
}

#[derive(Clone, Debug)]
struct Round<T> {
    items: Vec<T>,
    taken: usize,
}

impl<T: Copy> Round<T> {
    fn new(items: &[T]) -> Self {
        Self {
            items: items.to_vec(),
            taken: 0,
        }
    }

    fn at(&self, index: usize) -> T {
        self.items[index % self.items.len()]
    }

    fn take(&mut self) -> T {
        self.taken += 1;
        self.at(self.taken - 1)
    }
}

impl Scripted {
    /// The context at the start of a trial.
    pub fn new(trial: &Trial) -> Self {
        let answers = trial
            .answers
            .iter()
            .map(|(&leaf, list)| (leaf, Round::new(list)));
        let values = trial
            .values
            .iter()
            .map(|(&script, (role, list))| (script, (*role, Round::new(list))));
        Self {
            answers: answers.collect(),
            values: values.collect(),
            now: trial.start,
            steps: 0,
            log: Vec::new(),
        }
    }

    /// Takes one step.
    pub fn take(&mut self, step: Move, tree: &mut dyn Tree<Self>) -> Seen {
        self.now = self.now + step.advance;
        let now = self.now;
        let status = step.act.apply(tree, self, now);
        assert_eq!(
            status.unwrap_or_default(),
            tree.status(),
            "a tree reports its last answer"
        );
        self.steps += 1;
        Seen::of(tree, std::mem::take(&mut self.log))
    }

    /// Calls an action.
    pub fn action(&mut self, leaf: LeafId) -> Answer {
        let answer = self
            .answers
            .get_mut(&leaf)
            .expect("the tree has this leaf")
            .take();
        self.log.push(Logged::Called(leaf, answer));
        answer
    }

    /// Calls a condition.
    pub fn condition(&mut self, leaf: LeafId) -> bool {
        self.action(leaf) == Answer::Success
    }

    /// Halts an action.
    pub fn halt(&mut self, leaf: LeafId) {
        self.log.push(Logged::Halted(leaf));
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
        if let Role::Number(_) = role {
            return values.at(self.steps + self.log.len());
        }
        let value = values.take();
        self.log.push(Logged::Ran(script, value));
        value
    }
}

/// Binds a table or the model to a [`Scripted`] context.
#[derive(Clone, Debug)]
pub struct ScriptedBindings {
    controls: BTreeMap<ControlId, Puppet>,
}

impl ScriptedBindings {
    /// Supplies a [`Puppet`] for each custom control of the tree.
    pub fn new(shape: &Shape) -> Self {
        let controls = shape.places().iter().filter_map(|place| match place.node {
            Node::Custom(id) => Some((id, Puppet::new(id))),
            _ => None,
        });
        Self {
            controls: controls.collect(),
        }
    }
}

impl Bindings<Scripted> for ScriptedBindings {
    type Control = Puppet;

    fn action(&mut self, leaf: LeafId, world: &mut Scripted) -> Answer {
        world.action(leaf)
    }

    fn halt(&mut self, leaf: LeafId, world: &mut Scripted) {
        world.halt(leaf);
    }

    fn condition(&mut self, leaf: LeafId, world: &mut Scripted) -> bool {
        world.condition(leaf)
    }

    fn script(&mut self, script: ScriptId, world: &mut Scripted) -> Option<i32> {
        world.script(script)
    }

    fn control(&mut self, id: ControlId) -> Option<&mut Puppet> {
        self.controls.get_mut(&id)
    }

    fn reset(&mut self) {
        self.controls.values_mut().for_each(Puppet::reset);
    }
}

/// A custom control that uses [`Children`] in every way that it allows, sensible or not.
#[derive(Clone, Debug)]
pub struct Puppet {
    id: ControlId,
    /// Ticks since it last finished or was halted.
    ticks: u8,
}

impl Puppet {
    /// The most children that one tick ticks.
    pub const MOST_TICKS: usize = 3;

    /// A control that has never run.
    pub const fn new(id: ControlId) -> Self {
        Self { id, ticks: 0 }
    }
}

impl Control<Scripted> for Puppet {
    fn tick(&mut self, world: &mut Scripted, children: &mut dyn Children<Scripted>) -> Status {
        world
            .log
            .push(Logged::Controlled(self.id, self.ticks, children.was_idle()));
        let seed =
            u64::from(children.now().0) << 32 | u64::from(self.id.0) << 16 | world.steps as u64;
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut status = Status::Idle;
        for _ in 0..rng.usize(1..=Self::MOST_TICKS) {
            let child = rng.usize(..children.count()) + usize::from(rng.u8(..16) == 0);
            match rng.u8(..8) {
                0 => children.halt(child, world),
                1 => children.wake_after(Millis(rng.u32(..4))),
                _ => status = children.tick(child, world),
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
