//! Takes steps on the selected subject, and reports what they did.

use tickbench_wire::{Count, Key, LeafSource, Observe, Refusal, Reply, Step, Value};
use ticktree::script::Blackboard;
use ticktree::{Instant, Millis};

use crate::counter::{ErasedCall, Meter, PaintedStack, undisturbed};
use crate::data::SubjectData;
use crate::entries;
use crate::outbox::Outbox;
use crate::profile::Profiler;
use crate::rehearsal::Rehearsal;
use crate::selected::SelectedSubject;
use crate::trace::Recorder;

pub struct Executor<'r, 'a> {
    pub target: &'r mut dyn SelectedSubject,
    pub outbox: &'r mut Outbox<'a>,
    pub meter: Option<Meter>,
    pub observe: Observe,
    pub now: &'r mut Instant,
}

impl Executor<'_, '_> {
    pub fn step(&mut self, step: Step<'_>, store: &mut SubjectData<'_>) -> Result<(), Refusal> {
        let answers = store.tape().1;
        if !matches!(step, Step::Tick | Step::Halt | Step::Reset) {
            return self.plain_step(step, answers);
        }
        // A reset forgets the faults of its own halt, so that comes first, by itself.
        if step == Step::Reset && self.target.blackboard().is_some() {
            self.take(Step::Halt, store)?;
            self.send_fault();
        }
        let count = self.take(step, store)?;
        self.send_state(count);
        // The host tells a slow tick from a hang by the time since it last heard of one. Only
        // real leaves and scripts can be slow without filling a frame.
        if self.target.leaves() != LeafSource::StandIns || self.target.blackboard().is_some() {
            self.outbox.flush();
        }
        Ok(())
    }

    /// Ticks, halts or resets. A tick is counted unless its leaves report their calls.
    fn take(
        &mut self,
        step: Step<'_>,
        store: &mut SubjectData<'_>,
    ) -> Result<Option<Count>, Refusal> {
        let answers = store.tape().1;
        match step {
            _ if self.is_traced() => self.traced_step(step, store),
            Step::Tick => return self.counted_step(step, None, answers).map(Some),
            _ => self.plain_step(step, answers)?,
        }
        Ok(None)
    }

    /// Counts a tick, halt or reset, where the tape holds so many answers.
    pub fn counted_step(
        &mut self,
        step: Step<'_>,
        stack: Option<&PaintedStack>,
        answers: usize,
    ) -> Result<Count, Refusal> {
        let meter = self.meter.as_ref().ok_or(Refusal::NoCounter)?;
        let count = match call(self.target, step, *self.now) {
            Some(call) => meter.count(call, stack)?,
            None if step == Step::Tick => return Err(Refusal::Unsupported),
            None => 0,
        };
        self.check_tape(answers)?;
        Ok(count)
    }

    /// Takes a step that is neither counted nor traced.
    pub fn plain_step(&mut self, step: Step<'_>, answers: usize) -> Result<(), Refusal> {
        match step {
            Step::Tick | Step::Halt | Step::Reset => drive(self.target, step, *self.now),
            Step::At(time) => *self.now = Instant(time),
            Step::Advance(time) => *self.now = *self.now + Millis(time),
            Step::Seek(answer) if answer as usize > answers => return Err(Refusal::TapeOverrun),
            Step::Seek(answer) => self
                .target
                .tape()
                .ok_or(Refusal::Unsupported)?
                .seek(answer as usize),
            Step::Set(Key::Named(name), value) => self.target.set(name, value)?,
            Step::Set(Key::Entry(index), value) => {
                let blackboard = self.target.blackboard().ok_or(Refusal::Unknown)?;
                entries::set(blackboard, index, value)?;
            }
        }
        self.check_tape(answers)
    }

    fn traced_step(&mut self, step: Step<'_>, store: &mut SubjectData<'_>) {
        let meter = self.meter.filter(|_| self.observe.timing);
        let mut recorder = Recorder {
            outbox: self.outbox,
            store,
            profile: meter.as_ref().map(Profiler::new),
        };
        let now = *self.now;
        let record =
            |recorder: &mut Recorder<'_, '_, '_>, target: &mut dyn SelectedSubject, step| {
                recorder.record(&mut || drive(target, step, now));
            };
        undisturbed(|| match meter {
            None => record(&mut recorder, self.target, step),
            Some(meter) => meter.keep_running(|| {
                let stand_ins = self.target.leaves() == LeafSource::StandIns;
                // The first rehearsal only warms the caches.
                for _ in 0..2 {
                    record(&mut recorder, &mut Rehearsal { stand_ins }, Step::Tick);
                }
                recorder
                    .profile
                    .iter_mut()
                    .for_each(|profile| profile.rehearsing = false);
                record(&mut recorder, self.target, step);
            }),
        });
    }

    /// Whether the subject's leaves report their calls.
    pub fn is_traced(&self) -> bool {
        matches!(
            self.target.leaves(),
            LeafSource::StandIns | LeafSource::OwnTraced
        )
    }

    fn check_tape(&mut self, answers: usize) -> Result<(), Refusal> {
        match self.target.tape() {
            Some(tape) if tape.calls() > answers => {
                tape.seek(answers);
                Err(Refusal::TapeOverrun)
            }
            _ => Ok(()),
        }
    }

    /// Ends the report of a tick, a halt or a reset.
    pub fn send_state(&mut self, count: Option<Count>) {
        if self.observe.active {
            self.target
                .active_nodes(&mut |node| self.outbox.send(&Reply::Active(node)));
        }
        self.send_fault();
        if self.observe.entries {
            self.send_entries();
        }
        let status = self.target.status();
        self.outbox.send(&Reply::Stepped { status, count });
    }

    /// If a script has faulted, sends that and the entries that may explain it.
    fn send_fault(&mut self) {
        if let Some(incident) = self.target.blackboard().and_then(Blackboard::take_fault) {
            self.send_entries();
            self.outbox.send(&Reply::ScriptFault(incident));
        }
    }

    fn send_entries(&mut self) {
        let Some(blackboard) = self.target.blackboard() else {
            return;
        };
        for index in 0..self.observe.entry_count {
            let value = entries::get(blackboard, index);
            if !matches!(value, Value::Unset) {
                self.outbox.send(&Reply::Entry { index, value });
            }
        }
    }

    pub fn send_entry(&mut self, index: u16) -> Result<(), Refusal> {
        let value = entries::get(self.target.blackboard().ok_or(Refusal::Unknown)?, index);
        self.outbox.send(&Reply::Entry { index, value });
        Ok(())
    }

    /// Sends the context's value of this name, or else all of them.
    pub fn send_values(&mut self, only: Option<&str>) -> Result<(), Refusal> {
        let mut found = only.is_none();
        self.target.values(&mut |name, value| {
            if only.is_none_or(|only| only == name) {
                self.outbox.send(&Reply::Value { name, value });
                found = true;
            }
        });
        found.then_some(()).ok_or(Refusal::Unknown)
    }
}

/// Not inlined, so that a rehearsal and the step that follows it run the same code.
#[inline(never)]
fn drive(target: &mut dyn SelectedSubject, step: Step<'_>, now: Instant) {
    if let Some(call) = call(target, step, now) {
        call.run();
    }
}

#[inline(always)]
fn call<'t>(
    target: &'t mut dyn SelectedSubject,
    step: Step<'_>,
    now: Instant,
) -> Option<ErasedCall<'t>> {
    match step {
        Step::Halt => target.halt(now),
        Step::Reset => target.reset(now),
        _ => target.tick(now),
    }
}
