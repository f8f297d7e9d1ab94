//! A case, and how its names become the numbers of a loaded tree.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ticktree::script::EntryId;
use ticktree::{Instant, Millis, Status};
use ticktree_xml::Options;
use ticktree_xml::blackboard::{BlackboardOptions, LeafPorts, Program, Purpose};

use super::call::LeafCall;
use crate::{Act, LeafAnswers, Step, Value, ValueWrite};

/// Root entries by name.
pub type RootEntries = BTreeMap<String, Value>;

/// The newest version of the format. A case without one is version 1.
pub const FORMAT: u32 = 1;

/// A tree, what its leaves answer, and what each step should show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "super::json::JsonCase", into = "super::json::JsonCase")]
pub struct Case {
    /// The name that reports use.
    pub id: String,
    /// The tree file. The tree to run is [`Case::TREE`].
    pub xml: String,
    /// Each leaf's answers, one a call, by the leaf's name. None is empty. They wrap round, and
    /// neither a halt nor a reset rewinds them.
    pub leaves: LeafAnswers,
    /// The clock before the first step.
    pub start: Instant,
    /// Whether the inputs' defaults are written before the first step and after each reset. The
    /// tree is then built as for [`shipped`](Self::shipped).
    pub default_inputs: bool,
    /// Whether the tree is built as firmware builds it, so that steps change no entry's type.
    pub shipped: bool,
    /// Whether every finished action repeats its answer until it is reset. Recordings have these.
    pub stateful_actions: bool,
    /// At least one.
    pub steps: Vec<CaseStep>,
}

/// One thing done to a tree, and what it should show.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "super::json::JsonStep", into = "super::json::JsonStep")]
pub struct CaseStep {
    /// How far the clock moves before the step.
    pub advance: Millis,
    /// Root entries that are written before the step.
    pub set: RootEntries,
    /// What is done.
    pub act: Act,
    /// What it should show.
    pub expected: CaseOutcome,
}

/// What a step shows, or should show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CaseOutcome {
    /// Leaf calls and halts, in order.
    pub calls: Vec<LeafCall>,
    /// A tick's answer. Other steps have none.
    pub status: Option<Status>,
    /// Every root entry that has a value afterwards. Where none is expected, none is compared.
    pub blackboard: Option<RootEntries>,
}

impl Case {
    /// The ID of the tree that a case runs.
    pub const TREE: &str = "Main";

    /// How to load [`Case::xml`].
    pub fn options(&self) -> Options {
        let mut outside = BlackboardOptions::new(match self.default_inputs || self.shipped {
            true => Purpose::Ship,
            false => Purpose::Test,
        });
        if !self.shipped {
            outside.leaf_ports = LeafPorts::Ignored;
        }
        if outside.purpose == Purpose::Test {
            for (name, value) in self.steps.iter().flat_map(|step| &step.set) {
                outside.allow(name, &value.as_script().into());
            }
        }
        Options {
            outside,
            stateful_actions: self.stateful_actions,
            ..Options::tree(Self::TREE)
        }
    }

    /// The steps to take on a tree with this program, from a clock at 0. The error is the name of an
    /// entry that the tree lacks.
    pub fn history(&self, program: &Program) -> Result<Vec<Step>, String> {
        let (mut history, mut before) = (Vec::<Step>::new(), Instant::ZERO);
        for (now, stored) in self.timed_steps() {
            let mut step = Step::new(now.since(before), stored.act);
            before = now;
            if self.default_inputs && history.last().is_none_or(|last| last.act == Act::Reset) {
                step.set = ValueWrite::defaults(program);
            }
            for (name, value) in &stored.set {
                let entry = find_entry(program, name).ok_or(name)?;
                step.set.push(ValueWrite::entry(entry, value.clone()));
            }
            let CaseOutcome { calls, status, .. } = &stored.expected;
            step.expect(calls.iter().map(|call| call.event), *status);
            history.push(step);
        }
        Ok(history)
    }

    /// Each step with the clock's reading at it.
    pub fn timed_steps(&self) -> impl Iterator<Item = (Instant, &CaseStep)> {
        self.steps.iter().scan(self.start, |now, step| {
            *now = *now + step.advance;
            Some((*now, step))
        })
    }
}

/// The name by which a step sets an entry. One that a subtree owns is `name#id`.
pub fn entry_name(program: &Program, id: EntryId) -> String {
    let entry = &program.entries()[id.index()];
    if entry.root {
        entry.name.clone()
    } else {
        format!("{}#{}", entry.name, id.0)
    }
}

/// The entry that has this [`entry_name`].
fn find_entry(program: &Program, name: &str) -> Option<EntryId> {
    let in_subtree = || {
        let (name, id) = name.rsplit_once('#')?;
        let entry = program.entries().get(id.parse::<usize>().ok()?)?;
        (entry.name == name).then_some(entry)
    };
    program.find(name).or_else(in_subtree).map(|entry| entry.id)
}
