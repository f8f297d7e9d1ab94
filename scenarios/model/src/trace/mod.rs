//! The `.jsonl` format that `tickbench replay` reads: one [`Case`] a line.
//!
//! Recordings, worst-tick witnesses and shrunk random cases all use it.

mod call;
mod compare;
mod file;
mod json;
mod value;

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ticktree::{Answer, Instant, Millis, Status, Tree};
use ticktree_xml::Options;
use ticktree_xml::blackboard::{Outside, Program, Purpose};

pub use call::{Call, Event, answer_letter, spell_calls, status_letter};
pub use compare::{Difference, Mismatch};
pub use file::{ReadError, parse, read, to_jsonl};
pub use value::{Entries, Value, entry_name, find_entry};

/// The newest version of the format. A case without one is version 1.
pub const FORMAT: u32 = 1;

/// A tree, what its leaves answer, and what each step should show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "json::Case", into = "json::Case")]
pub struct Case {
    /// The name that reports use.
    pub id: String,
    /// The tree file. The tree to run is [`Case::TREE`].
    pub xml: String,
    /// Each leaf's answers, one a call, by the leaf's name. None is empty. They wrap round, and
    /// neither a halt nor a reset rewinds them.
    pub leaves: BTreeMap<String, Vec<Answer>>,
    /// The clock before the first step.
    pub start: Instant,
    /// Whether the inputs' defaults are written before the first step and after each reset. The
    /// tree is then built as for [`shipped`](Self::shipped).
    pub default_inputs: bool,
    /// Whether the tree is built as firmware builds it, so that steps change no entry's type.
    pub shipped: bool,
    /// At least one.
    pub steps: Vec<Step>,
}

/// One thing done to a tree, and what it should show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "json::Step", into = "json::Step")]
pub struct Step {
    /// How far the clock moves before the step.
    pub advance: Millis,
    /// Root entries that are written before the step.
    pub set: Entries,
    /// What is done.
    pub act: Act,
    /// What it should show.
    pub expected: Outcome,
}

/// What a step does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Act {
    /// [`ticktree::Tree::tick`]
    Tick,
    /// [`ticktree::Tree::halt`]
    Halt,
    /// [`ticktree::Tree::reset`]
    Reset,
}

/// What a step shows, or should show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outcome {
    /// Leaf calls and halts, in order.
    pub calls: Vec<Call>,
    /// A tick's answer. Other steps have none.
    pub status: Option<Status>,
    /// Every root entry that has a value afterwards. Where none is expected, none is compared.
    pub blackboard: Option<Entries>,
}

impl Act {
    /// Does it to a tree. Only a tick has an answer.
    pub fn apply<C>(self, tree: &mut dyn Tree<C>, context: &mut C, now: Instant) -> Option<Status> {
        match self {
            Self::Tick => return Some(tree.tick(context, now)),
            Self::Halt => tree.halt(context, now),
            Self::Reset => tree.reset(context, now),
        }
        None
    }
}

impl Case {
    /// The ID of the tree that a case runs.
    pub const TREE: &str = "Main";

    /// How to load [`Case::xml`].
    pub fn options(&self) -> Options {
        let mut outside = Outside::new(match self.default_inputs || self.shipped {
            true => Purpose::Ship,
            false => Purpose::Test,
        });
        if outside.purpose == Purpose::Test {
            for (name, value) in self.steps.iter().flat_map(|step| &step.set) {
                outside.allow(name, &value.to_constant());
            }
        }
        Options {
            outside,
            ..Options::tree(Self::TREE)
        }
    }

    /// What is written before the step at this index, in order, by [`entry_name`].
    pub fn writes_before(&self, step: usize, program: &Program) -> Vec<(String, Value)> {
        let is_fresh = step == 0 || self.steps[step - 1].act == Act::Reset;
        let defaults = (self.default_inputs && is_fresh).then(|| program.default_inputs());
        let defaults = defaults.into_iter().flatten();
        defaults
            .map(|(entry, value)| (entry_name(program, entry), value.as_value().into()))
            .chain(self.steps[step].set.clone())
            .collect()
    }

    /// Each step with the clock's reading at it.
    pub fn timed_steps(&self) -> impl Iterator<Item = (Instant, &Step)> {
        self.steps.iter().scan(self.start, |now, step| {
            *now = *now + step.advance;
            Some((*now, step))
        })
    }
}
