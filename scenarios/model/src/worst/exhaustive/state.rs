//! The engine's state, in a form that can be compared whatever the time.

use ticktree::script::{Blackboard, Fault};
use ticktree::table::{Table, TableTree};
use ticktree::{Answer, Inspect, Instant, LeafId, Millis, Node, NodeId, ScriptId, Status};
use ticktree_xml::LeafKind;
use ticktree_xml::blackboard::HostInterpreter;

use super::exposure::{AccessTracker, EntryAccess};
use crate::host::answer_of;
use crate::worst::SearchSpace;
use crate::worst::load::StepLoad;
use crate::worst::space::VALUES_FIT;
use crate::{Act, HostBindings, HostLeaves, ModelRun, ReplayedLeaves, Step, ValueWrite};

/// Changes every 16-bit cell of any time that it is added to.
const CLOCK_SHIFT: Millis = Millis(0x1001_1001);

type HostTable<'a> = TableTree<'a, AnswerEnumerator<'a>, HostBindings, Vec<u64>>;

/// What leads from one state to the next.
#[derive(Clone)]
pub enum StateChange {
    ClockAdvance(Millis),
    Set(ValueWrite),
    Do(Step),
}

/// A transition, its share of the board's budget, and the state after it.
pub type Successor<'a> = (StateChange, u64, EngineState<'a>);

/// One state of the tree, on the engine's table interpreter.
#[derive(Clone)]
pub struct EngineState<'a> {
    engine: HostTable<'a>,
    now: Instant,
    timers: Option<TimerState<'a>>,
    /// Those of the step that led here.
    pub faults: Vec<Fault>,
}

#[derive(Clone)]
struct TimerState<'a> {
    /// The same tree on a shifted clock. The cells in which the two differ hold times.
    shifted: HostTable<'a>,
    /// Says which of those times still lie ahead.
    run: ModelRun<'a>,
}

/// States with equal keys take the same path for the same answers, now and ever after.
#[derive(PartialEq, Eq, Hash)]
pub struct StateKey {
    /// `None` for a time.
    cells: Vec<Option<u16>>,
    deadlines: Vec<(NodeId, Millis)>,
    bindings: HostBindings,
}

impl<'a> EngineState<'a> {
    pub fn new(space: &'a SearchSpace, table: Table<'a>) -> Self {
        let bindings = HostBindings::new(space.definition);
        let engine = TableTree::new(table, bindings, vec![0; table.cells()])
            .expect("it has the cells that it needs");
        let timed = space.tree.nodes().iter().any(|it| is_timer(it.node));
        let timers = timed.then(|| TimerState {
            shifted: engine.clone(),
            run: space.start(),
        });
        Self {
            engine,
            now: Instant::ZERO,
            timers,
            faults: Vec::new(),
        }
    }

    /// `lasting_cells` are the 16-bit cells that a later tick may read.
    pub fn key(&self, lasting_cells: &[usize]) -> StateKey {
        let shifted = self.timers.as_ref().map_or(&self.engine, |it| &it.shifted);
        let [cells, shifted]: [&[u16]; 2] =
            [&self.engine, shifted].map(|it| bytemuck::must_cast_slice(it.cells()));
        let unless_time = |&cell: &usize| (cells[cell] == shifted[cell]).then_some(cells[cell]);
        StateKey {
            cells: lasting_cells.iter().map(unless_time).collect(),
            deadlines: self.deadlines(),
            bindings: self.engine.bindings().clone(),
        }
    }

    pub fn deadlines(&self) -> Vec<(NodeId, Millis)> {
        self.timers
            .iter()
            .flat_map(|timers| timers.run.tree.deadlines(self.now))
            .collect()
    }

    /// Every list of answers that the leaves can give to `act`, each with the state after it.
    /// `None` stands for a step whose cost depends on more than the map knows.
    pub fn outcomes(
        &self,
        act: Act,
        space: &'a SearchSpace,
        exposure: &'a EntryAccess,
    ) -> impl Iterator<Item = Option<Successor<'a>>> {
        let mut prefix = Some(Vec::new());
        std::iter::from_fn(move || {
            let mut enumerator = AnswerEnumerator::new(prefix.take()?, space, exposure);
            let mut after = self.clone();
            act.apply(&mut after.engine, &mut enumerator, self.now);
            let mut is_known = !enumerator.watch.saw_unlisted_value();
            if let Some(TimerState { shifted, run }) = &mut after.timers {
                let mut again = AnswerEnumerator::new(enumerator.answers.clone(), space, exposure);
                act.apply(shifted, &mut again, self.now + CLOCK_SHIFT);
                act.apply(
                    &mut run.tree,
                    &mut ReplayedLeaves::new(&enumerator.answers),
                    self.now,
                );
                // Two timers that ask for a wake-up are compared, even if one is halted at once.
                let waiting = run.tree.visits().iter().filter(|visit| {
                    visit.status == Status::Running && is_timer(space.tree[visit.node].node)
                });
                is_known &= waiting.count() < 2 && !run.tree.was_cut_short();
            }
            prefix = enumerator.next_prefix();
            after.faults = enumerator.faults;
            let load = StepLoad {
                calls: enumerator.answers.len(),
                // The engine does not count them, but the host's budget bounds nodes × edges.
                visits: 0,
                script_cycles: enumerator.script_cycles,
            };
            let step = Step {
                answers: enumerator.answers,
                halts: enumerator.halts,
                status: Some(after.engine.status()),
                ..Step::new(Millis(0), act)
            };
            is_known &= load.is_within(space.limit);
            Some(is_known.then_some((StateChange::Do(step), load.work(), after)))
        })
    }

    pub fn after_wait(&self, time: Millis) -> Successor<'a> {
        let mut after = self.clone();
        after.now = self.now + time;
        (StateChange::ClockAdvance(time), 1, after)
    }

    pub fn after_set(&self, assignment: &ValueWrite) -> Successor<'a> {
        let mut after = self.clone();
        let set = std::slice::from_ref(assignment);
        after.engine.bindings_mut().write(set).expect(VALUES_FIT);
        if let Some(TimerState { shifted, run }) = &mut after.timers {
            shifted.bindings_mut().write(set).expect(VALUES_FIT);
            run.tree.bindings_mut().write(set).expect(VALUES_FIT);
        }
        (StateChange::Set(assignment.clone()), 1, after)
    }
}

fn is_timer(node: Node) -> bool {
    matches!(
        node,
        Node::Sleep { .. } | Node::Timeout { .. } | Node::Delay { .. }
    )
}

/// Gives the answers that it starts with and then `Success`, and can count on to the next list.
struct AnswerEnumerator<'a> {
    space: &'a SearchSpace<'a>,
    watch: AccessTracker<'a>,
    script_cycles: u64,
    faults: Vec<Fault>,
    answers: Vec<Answer>,
    /// For each call so far, the last answer to try there.
    last_answers: Vec<Answer>,
    halts: u32,
}

impl<'a> AnswerEnumerator<'a> {
    fn new(answers: Vec<Answer>, space: &'a SearchSpace, exposure: &'a EntryAccess) -> Self {
        Self {
            space,
            watch: exposure.watch(),
            script_cycles: 0,
            faults: Vec::new(),
            answers,
            last_answers: Vec::new(),
            halts: 0,
        }
    }

    fn next_prefix(&self) -> Option<Vec<Answer>> {
        let at = self
            .answers
            .iter()
            .zip(&self.last_answers)
            .rposition(|(answer, last)| answer != last)?;
        let next = if self.answers[at] == Answer::Success {
            Answer::Failure
        } else {
            Answer::Running
        };
        Some([&self.answers[..at], &[next]].concat())
    }
}

impl HostLeaves for AnswerEnumerator<'_> {
    fn call(&mut self, leaf: LeafId, kind: LeafKind) -> Answer {
        self.watch.leaf_ran(leaf);
        if self.answers.len() == self.last_answers.len() {
            self.answers.push(Answer::Success);
        }
        self.last_answers.push(answer_of(kind, Answer::Running));
        self.answers[self.last_answers.len() - 1]
    }

    fn halt(&mut self, leaf: LeafId) {
        self.watch.leaf_ran(leaf);
        self.halts += 1;
    }

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        self.script_cycles += self.space.guess.script(script, blackboard);
        let value = blackboard.run(script);
        self.faults
            .extend(blackboard.take_fault().map(|it| it.fault));
        self.watch.script_ran(script, value.is_some());
        value
    }
}
