//! The engine's state, in a form that can be compared whatever the time.

use crate::trace::Act;
use crate::{HostBindings, Leaves};
use ticktree::script::{Blackboard, Fault};
use ticktree::table::{Table, TableTree};
use ticktree::{Answer, Inspect, Instant, LeafId, Millis, Node, NodeId, ScriptId, Status};
use ticktree_xml::blackboard::HostInterpreter;

use super::Move;
use super::exposure::{Exposure, Watch};
use crate::worst::history::Tape;
use crate::worst::load::Load;
use crate::worst::subject::{Run, write};
use crate::worst::{Setting, Step, Subject};

/// Changes every 16-bit cell of any time that it is added to.
const CLOCK_SHIFT: Millis = Millis(0x1001_1001);

type Engine<'a> = TableTree<'a, Odometer<'a>, HostBindings, Vec<u16>>;

#[derive(Clone)]
pub struct World<'a> {
    engine: Engine<'a>,
    now: Instant,
    timers: Option<Timers<'a>>,
    /// Those of the step that led here.
    pub faults: Vec<Fault>,
}

#[derive(Clone)]
struct Timers<'a> {
    /// The same tree on a shifted clock. The cells in which the two differ hold times.
    shifted: Engine<'a>,
    /// Says which of those times still lie ahead.
    run: Run<'a>,
}

/// Worlds with equal keys take the same path for the same answers, now and ever after.
#[derive(PartialEq, Eq, Hash)]
pub struct Key {
    /// `None` for a time, and for a value that no later tick reads.
    cells: Vec<Option<u16>>,
    deadlines: Vec<(NodeId, Millis)>,
    bindings: HostBindings,
}

impl<'a> World<'a> {
    pub fn new(subject: &'a Subject, table: Table<'a>) -> Self {
        let bindings = HostBindings::new(subject.definition);
        let engine = TableTree::new(table, bindings, vec![0; table.cells()])
            .expect("it has the cells that it needs");
        let timed = subject.shape.places().iter().any(|it| is_timer(it.node));
        let timers = timed.then(|| Timers {
            shifted: engine.clone(),
            run: subject.start(),
        });
        Self {
            engine,
            now: Instant::ZERO,
            timers,
            faults: Vec::new(),
        }
    }

    pub fn key(&self, scratch_cells: &[usize]) -> Key {
        let cells = self.engine.cells();
        let shifted = self
            .timers
            .as_ref()
            .map_or(cells, |timers| timers.shifted.cells());
        let mut cells: Vec<_> = cells
            .iter()
            .zip(shifted)
            .map(|(&cell, &other)| (cell == other).then_some(cell))
            .collect();
        scratch_cells.iter().for_each(|&cell| cells[cell] = None);
        Key {
            cells,
            deadlines: self.deadlines(),
            bindings: self.engine.bindings().clone(),
        }
    }

    pub fn deadlines(&self) -> Vec<(NodeId, Millis)> {
        self.timers
            .iter()
            .flat_map(|timers| timers.run.model.deadlines(self.now))
            .collect()
    }

    /// Every list of answers that the leaves can give to `act`, each with the world after it.
    /// `None` stands for a step whose cost depends on more than the map knows.
    pub fn outcomes(
        &self,
        act: Act,
        subject: &'a Subject,
        exposure: &'a Exposure,
    ) -> impl Iterator<Item = Option<(Move, Self)>> {
        let mut prefix = Some(Vec::new());
        std::iter::from_fn(move || {
            let mut odometer = Odometer::new(prefix.take()?, subject, exposure);
            let mut after = self.clone();
            act.apply(&mut after.engine, &mut odometer, self.now);
            let mut is_known = !odometer.watch.saw_unlisted_value();
            if let Some(Timers { shifted, run }) = &mut after.timers {
                let mut again = Odometer::new(odometer.answers.clone(), subject, exposure);
                act.apply(shifted, &mut again, self.now + CLOCK_SHIFT);
                act.apply(&mut run.model, &mut Tape::new(&odometer.answers), self.now);
                // Two timers that ask for a wake-up are compared, even if one is halted at once.
                let waiting = run.model.visits().iter().filter(|visit| {
                    visit.status == Status::Running && is_timer(subject.shape[visit.node].node)
                });
                is_known &= waiting.count() < 2 && !run.model.was_cut_short();
            }
            prefix = odometer.next_prefix();
            after.faults = odometer.faults;
            let load = Load {
                calls: odometer.answers.len(),
                // The engine does not count them, but the host's budget bounds nodes × edges.
                visits: 0,
                script_cycles: odometer.script_cycles,
            };
            let step = Step {
                advance: Millis(0),
                set: Vec::new(),
                act,
                answers: odometer.answers,
                halts: odometer.halts,
                status: after.engine.status(),
                work: load.work(),
            };
            Some((is_known && load.is_within(subject.limit)).then_some((Move::Do(step), after)))
        })
    }

    pub fn after_wait(&self, time: Millis) -> (Move, Self) {
        (
            Move::Wait(time),
            Self {
                now: self.now + time,
                ..self.clone()
            },
        )
    }

    pub fn after_set(&self, setting: &Setting) -> (Move, Self) {
        let mut after = self.clone();
        let settings = std::slice::from_ref(setting);
        write(after.engine.bindings_mut(), settings);
        if let Some(Timers { shifted, run }) = &mut after.timers {
            write(shifted.bindings_mut(), settings);
            write(run.model.bindings_mut(), settings);
        }
        (Move::Set(setting.clone()), after)
    }
}

fn is_timer(node: Node) -> bool {
    matches!(
        node,
        Node::Sleep { .. } | Node::Timeout { .. } | Node::Delay { .. }
    )
}

/// Gives the answers that it starts with and then `Success`, and can count on to the next list.
struct Odometer<'a> {
    subject: &'a Subject<'a>,
    watch: Watch<'a>,
    script_cycles: u64,
    faults: Vec<Fault>,
    answers: Vec<Answer>,
    /// For each call so far, the last answer to try there.
    last_answers: Vec<Answer>,
    halts: u32,
}

impl<'a> Odometer<'a> {
    fn new(answers: Vec<Answer>, subject: &'a Subject, exposure: &'a Exposure) -> Self {
        Self {
            subject,
            watch: exposure.watch(),
            script_cycles: 0,
            faults: Vec::new(),
            answers,
            last_answers: Vec::new(),
            halts: 0,
        }
    }

    fn answer(&mut self, leaf: LeafId, last: Answer) -> Answer {
        self.watch.leaf_ran(leaf);
        if self.answers.len() == self.last_answers.len() {
            self.answers.push(Answer::Success);
        }
        self.last_answers.push(last);
        self.answers[self.last_answers.len() - 1]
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

impl Leaves for Odometer<'_> {
    fn action(&mut self, leaf: LeafId) -> Answer {
        self.answer(leaf, Answer::Running)
    }

    fn condition(&mut self, leaf: LeafId) -> bool {
        self.answer(leaf, Answer::Failure) == Answer::Success
    }

    fn halt(&mut self, leaf: LeafId) {
        self.watch.leaf_ran(leaf);
        self.halts += 1;
    }

    fn script(&mut self, script: ScriptId, blackboard: &mut HostInterpreter) -> Option<i32> {
        self.script_cycles += self.subject.guess.script(script, blackboard);
        let value = blackboard.run(script);
        self.faults
            .extend(blackboard.take_fault().map(|it| it.fault));
        self.watch.script_ran(script, value.is_some());
        value
    }
}
