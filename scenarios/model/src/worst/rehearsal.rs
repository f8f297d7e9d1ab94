//! Tries a given history on the model, before an engine that cannot be stopped is given it.

use std::collections::{BTreeMap, HashMap};

use crate::Leaves;
use crate::trace::Act;
use ticktree::{Answer, Instant, LeafId, NodeId, ScriptId};
use ticktree_xml::blackboard::HostInterpreter;

use crate::worst::Subject;
use crate::worst::load::Load;

/// The board's budget for the history. Only loops within ticks use it up.
const MOST_WORK: u64 = 800_000;

/// How many of these steps a board can take, from a fresh tree with its default inputs.
///
/// Each leaf's `answers`, by its name, go round. A leaf that has none succeeds.
pub fn affordable_steps(
    subject: &Subject,
    answers: &BTreeMap<String, Vec<Answer>>,
    steps: &[(Instant, Act)],
) -> usize {
    let mut leaves = ByName {
        subject,
        answers,
        taken: HashMap::new(),
        load: Load::default(),
    };
    let (mut run, mut work) = (subject.start(), 0);
    let mut set = &subject.defaults[..];
    let affordable = steps.iter().take_while(|&&(at, act)| {
        run.take(
            at.since(run.now),
            std::mem::take(&mut set),
            act,
            &mut leaves,
        );
        let load = Load {
            visits: run.model.visits().len(),
            ..std::mem::take(&mut leaves.load)
        };
        work += load.work();
        load.is_within(subject.limit) && work <= MOST_WORK
    });
    affordable.count()
}

struct ByName<'a> {
    subject: &'a Subject<'a>,
    answers: &'a BTreeMap<String, Vec<Answer>>,
    taken: HashMap<&'a str, usize>,
    load: Load,
}

impl Leaves for ByName<'_> {
    fn action(&mut self, LeafId(node): LeafId) -> Answer {
        self.load.calls += 1;
        let leaf = self.subject.leaf(NodeId(node));
        let name = &self.subject.definition.leaf(leaf).name;
        self.answers.get(name).map_or(Answer::Success, |answers| {
            let taken = self.taken.entry(name).or_default();
            *taken += 1;
            answers[(*taken - 1) % answers.len()]
        })
    }

    fn condition(&mut self, leaf: LeafId) -> bool {
        self.action(leaf) == Answer::Success
    }

    fn halt(&mut self, _: LeafId) {}

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        self.load.script_cycles += self.subject.guess.script(script, blackboard);
        blackboard.run(script)
    }
}
