//! Reports the calls of leaves to the host.
//!
//! Wrap the firmware's own leaves in these functions, in a context whose [`Context::TRACED`] is
//! true, and the harness can compare a tree's calls with its if-else's.
//!
//! [`Context::TRACED`]: crate::Context::TRACED

use tickbench_leaves::Tape;
use tickbench_wire::{Answer, Count, LeafId, Reply, Timing};

use crate::counter::{Call, Meter, Stopwatch};
use crate::outbox::Outbox;
use crate::session::tape_over;
use crate::store::{NO_TAPE, Store};
use crate::tables::{tape_action, tape_halt};

crate::scoped::slot!(RECORDER);

/// Calls an action and reports its answer. `leaf` is its place in the context's `LEAF_NAMES`.
pub fn action(leaf: u16, call: impl FnOnce() -> Answer) -> Answer {
    let (answer, timing) = timed(call);
    let leaf = LeafId(leaf);
    report(&Reply::Called { leaf, answer }, timing);
    answer
}

/// Calls a condition and reports its answer.
pub fn condition(leaf: u16, call: impl FnOnce() -> bool) -> bool {
    action(leaf, || call().into()) == Answer::Success
}

/// Halts an action and reports it.
pub fn halt(leaf: u16, call: impl FnOnce()) {
    let ((), timing) = timed(call);
    report(&Reply::Halted(LeafId(leaf)), timing);
}

/// Answers for a stand-in from its script, and reports it.
#[inline(never)]
pub(crate) fn stand_in(leaf: LeafId) -> Answer {
    let engine = lap();
    let next =
        with_recorder(|recorder| (recorder.store.next_answer(leaf), recorder.leaf_costs.call));
    let (answer, cost) = next.unwrap_or((Answer::Success, 0));
    report(
        &Reply::Called { leaf, answer },
        Timing { engine, leaf: cost },
    );
    answer
}

#[inline(never)]
pub(crate) fn halt_stand_in(leaf: LeafId) {
    let engine = lap();
    let cost = with_recorder(|recorder| recorder.leaf_costs.halt).unwrap_or(0);
    report(&Reply::Halted(leaf), Timing { engine, leaf: cost });
}

/// Where calls go during one step.
pub(crate) struct Recorder<'r, 'a, 's> {
    pub outbox: &'r mut Outbox<'a>,
    pub store: &'r mut Store<'s>,
    /// Present in a profiling run.
    pub stopwatch: Option<Stopwatch>,
    pub leaf_costs: LeafCosts,
}

/// What benchmark leaves cost on this board. A profile charges it to stand-ins.
#[derive(Clone, Copy, Default)]
pub(crate) struct LeafCosts {
    call: Count,
    halt: Count,
}

impl LeafCosts {
    pub fn measure(meter: &Meter) -> Self {
        let tape = &mut tape_over(NO_TAPE);
        let mut least = |call: fn(&mut Tape) -> Call<'_>| {
            (0..3)
                .filter_map(|_| meter.count(call(tape), None).ok())
                .min()
                .unwrap_or(0)
        };
        Self {
            call: least(|tape| Call::leaf(tape_action, tape)),
            halt: least(|tape| Call::leaf(tape_halt, tape)),
        }
    }
}

impl Recorder<'_, '_, '_> {
    /// Runs a step, and reports the calls that it makes.
    pub fn record(mut self, step: &mut dyn FnMut()) {
        let timed = self.stopwatch.is_some();
        let engine = RECORDER.with(|slot| {
            slot.lend((&raw mut self).cast(), || {
                if timed {
                    calibrate();
                }
                restart();
                step();
                lap()
            })
        });
        if timed {
            self.outbox.send(&Reply::Timing(Timing { engine, leaf: 0 }));
        }
    }
}

/// Takes the cost of the stopwatch itself out of later laps.
fn calibrate() {
    let empty_laps = [(); 4].map(|()| {
        restart();
        lap()
    });
    let overhead = empty_laps.into_iter().min().unwrap_or(0);
    with_stopwatch(|stopwatch| stopwatch.overhead = overhead);
}

fn timed<R>(call: impl FnOnce() -> R) -> (R, Timing) {
    let engine = lap();
    restart();
    let result = call();
    (
        result,
        Timing {
            engine,
            leaf: lap(),
        },
    )
}

#[inline(never)]
fn report(event: &Reply<&str>, timing: Timing) {
    with_recorder(|recorder| {
        if recorder.stopwatch.is_some() {
            recorder.outbox.send(&Reply::Timing(timing));
        }
        recorder.outbox.send(event);
    });
    restart();
}

#[inline(never)]
fn lap() -> Count {
    with_stopwatch(|stopwatch| stopwatch.elapsed()).unwrap_or(0)
}

#[inline(never)]
fn restart() {
    with_stopwatch(Stopwatch::restart);
}

fn with_stopwatch<R>(work: impl FnOnce(&mut Stopwatch) -> R) -> Option<R> {
    with_recorder(|recorder| recorder.stopwatch.as_mut().map(work)).flatten()
}

fn with_recorder<R>(work: impl FnOnce(&mut Recorder<'_, '_, '_>) -> R) -> Option<R> {
    // SAFETY: the slot holds a recorder only while `record` leaves it alone. No `work` calls a
    // leaf, and interrupts are masked during a step, so this is the only reference.
    let recorder =
        RECORDER.with(|slot| unsafe { slot.get().cast::<Recorder<'_, '_, '_>>().as_mut() });
    recorder.map(work)
}
