//! Tries a given history on the model, before an engine that cannot be stopped is given it.

use ticktree::{Answer, LeafId, NodeId, ScriptId};
use ticktree_xml::LeafKind;
use ticktree_xml::blackboard::HostInterpreter;

use crate::leaves::NamedLeaves;
use crate::worst::load::StepLoad;
use crate::worst::space::{SearchSpace, VALUES_FIT};
use crate::{HostLeaves, LeafAnswers, Step};

/// The board's budget for the history. Only loops within ticks use it up.
const MOST_WORK: u64 = 800_000;

/// How many steps of a history a board can take, if the leaves give these answers.
pub fn affordable_steps(space: &SearchSpace, answers: &LeafAnswers, history: &[Step]) -> usize {
    let mut meter = LoadMeter {
        space,
        leaves: NamedLeaves::new(space.definition, answers),
        load: StepLoad::default(),
    };
    let (mut run, mut work) = (space.start(), 0);
    let affordable = history.iter().take_while(|step| {
        run.take(step, &mut meter).expect(VALUES_FIT);
        let mut load = std::mem::take(&mut meter.load);
        load.visits = run.tree.visits().len();
        work += load.work();
        load.is_within(space.limit) && work <= MOST_WORK
    });
    affordable.count()
}

/// Counts the calls and the scripts' cycles of one step.
struct LoadMeter<'a> {
    space: &'a SearchSpace<'a>,
    leaves: NamedLeaves<'a>,
    load: StepLoad,
}

impl HostLeaves for LoadMeter<'_> {
    fn call(&mut self, LeafId(node): LeafId, _: LeafKind) -> Answer {
        self.load.calls += 1;
        self.leaves.next_answer(self.space.leaf(NodeId(node)))
    }

    fn halt(&mut self, _: LeafId) {}

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        self.load.script_cycles += self.space.guess.script(script, blackboard);
        blackboard.run(script)
    }
}
