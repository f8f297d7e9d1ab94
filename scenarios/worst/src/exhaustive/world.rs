//! The engine's state, in a form that can be compared whatever the time.

use tickbench_model::trace::Act;
use tickbench_model::{HostBindings, Leaves};
use ticktree::table::{Table, TableTree};
use ticktree::{Answer, Inspect, Instant, LeafId, Millis, Node, NodeId};
use ticktree_script::Blackboard;

use super::Move;
use crate::history::Tape;
use crate::subject::{Run, write};
use crate::{Setting, Step, Subject};

/// Changes every 16-bit cell of any time that it is added to.
const CLOCK_SHIFT: Millis = Millis(0x1001_1001);

type Engine<'a> = TableTree<'a, Odometer, HostBindings, Vec<u16>>;

#[derive(Clone)]
pub struct World<'a> {
    engine: Engine<'a>,
    now: Instant,
    timers: Option<Timers<'a>>,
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
        let mut nodes = subject.shape.places().iter();
        let timed = nodes.any(|place| {
            matches!(
                place.node,
                Node::Sleep { .. } | Node::Timeout { .. } | Node::Delay { .. }
            )
        });
        let timers = timed.then(|| Timers {
            shifted: engine.clone(),
            run: subject.start(),
        });
        Self {
            engine,
            now: Instant::ZERO,
            timers,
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

    pub fn has_faulted(&mut self) -> bool {
        self.engine.bindings_mut().blackboard.take_fault().is_some()
    }

    pub fn deadlines(&self) -> Vec<(NodeId, Millis)> {
        self.timers
            .iter()
            .flat_map(|timers| timers.run.model.deadlines(self.now))
            .collect()
    }

    /// Every list of answers that the leaves can give to `act`, each with the world after it.
    pub fn outcomes(&self, act: Act) -> impl Iterator<Item = (Move, Self)> {
        let mut prefix = Some(Vec::new());
        std::iter::from_fn(move || {
            let mut odometer = Odometer::starting_with(prefix.take()?);
            let mut after = self.clone();
            act.apply(&mut after.engine, &mut odometer, self.now);
            if let Some(Timers { shifted, run }) = &mut after.timers {
                act.apply(
                    shifted,
                    &mut Odometer::starting_with(odometer.answers.clone()),
                    self.now + CLOCK_SHIFT,
                );
                act.apply(&mut run.model, &mut Tape::new(&odometer.answers), self.now);
            }
            prefix = odometer.next_prefix();
            let (Odometer { answers, halts, .. }, status) = (odometer, after.engine.status());
            Some((
                Move::Do(Step {
                    advance: Millis(0),
                    set: Vec::new(),
                    act,
                    answers,
                    halts,
                    status,
                }),
                after,
            ))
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

/// Gives the answers that it starts with and then `Success`, and can count on to the next list.
struct Odometer {
    answers: Vec<Answer>,
    /// For each call so far, the last answer to try there.
    last_answers: Vec<Answer>,
    halts: u32,
}

impl Odometer {
    fn starting_with(answers: Vec<Answer>) -> Self {
        Self {
            answers,
            last_answers: Vec::new(),
            halts: 0,
        }
    }

    fn answer(&mut self, last: Answer) -> Answer {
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

impl Leaves for Odometer {
    fn action(&mut self, _: LeafId) -> Answer {
        self.answer(Answer::Running)
    }

    fn condition(&mut self, _: LeafId) -> bool {
        self.answer(Answer::Failure) == Answer::Success
    }

    fn halt(&mut self, _: LeafId) {
        self.halts += 1;
    }
}
