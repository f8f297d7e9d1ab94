//! Tries a history on the model, before an engine that cannot be stopped is given it.

use ticktree::{Answer, Inspect, LeafId, NodeId, ScriptId};
use ticktree_xml::LeafKind;
use ticktree_xml::blackboard::HostInterpreter;

use crate::leaves::NamedLeaves;
use crate::worst::load::StepLoad;
use crate::worst::space::{SearchSpace, VALUES_FIT};
use crate::{HostLeaves, LeafAnswers, ModelRun, Step};

/// The board's budget for the history. Only loops within ticks, or thousands of nodes, use it up.
const MOST_WORK: u64 = 800_000;

/// How many steps of a history a board can take, if the leaves give these answers.
pub fn affordable_steps(space: &SearchSpace, answers: &LeafAnswers, history: &[Step]) -> usize {
    let (mut rehearsal, mut leaves) = (
        Rehearsal::new(space),
        NamedLeaves::new(space.definition, answers),
    );
    let mut answer = |LeafId(node), _| leaves.next_answer(space.leaf(NodeId(node)));
    history
        .iter()
        .take_while(|&step| rehearsal.take(&mut step.clone(), &mut answer))
        .count()
}

/// A run on the model, with the work that it would have cost a board.
pub struct Rehearsal<'a> {
    space: &'a SearchSpace<'a>,
    run: ModelRun<'a>,
    work: u64,
}

impl<'a> Rehearsal<'a> {
    pub fn new(space: &'a SearchSpace<'a>) -> Self {
        Self {
            space,
            run: space.start(),
            work: 0,
        }
    }

    /// Takes a step, and makes it expect what it did. `false` if a board cannot afford it. A leaf's
    /// id is that of its node.
    pub fn take(
        &mut self,
        step: &mut Step,
        answer: &mut dyn FnMut(LeafId, LeafKind) -> Answer,
    ) -> bool {
        let mut meter = LoadMeter {
            space: self.space,
            answer,
            answers: Vec::new(),
            halts: 0,
            script_cycles: 0,
        };
        self.run.take(step, &mut meter).expect(VALUES_FIT);
        let load = StepLoad {
            calls: meter.answers.len(),
            visits: self.run.tree.visits().len(),
            script_cycles: meter.script_cycles,
        };
        (step.answers, step.halts, step.status) =
            (meter.answers, meter.halts, Some(self.run.tree.status()));
        self.work += load.work();
        load.is_within(self.space.limit) && self.work <= MOST_WORK
    }
}

/// Notes the calls and the scripts' cycles of one step.
struct LoadMeter<'a> {
    space: &'a SearchSpace<'a>,
    answer: &'a mut dyn FnMut(LeafId, LeafKind) -> Answer,
    answers: Vec<Answer>,
    halts: u32,
    script_cycles: u64,
}

impl HostLeaves for LoadMeter<'_> {
    fn call(&mut self, node: LeafId, kind: LeafKind) -> Answer {
        let answer = (self.answer)(node, kind);
        self.answers.push(answer);
        answer
    }

    fn halt(&mut self, _: LeafId) {
        self.halts += 1;
    }

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        self.script_cycles += self.space.guess.script(script, blackboard);
        blackboard.run(script)
    }
}
