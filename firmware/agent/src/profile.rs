//! The profiling run: laps of a stopwatch that stands still while each call is reported.

use crate::leaves::Tape;
use tickbench_wire::{Answer, Count, Counter, Selected, Timing};
use ticktree::Instant;

use crate::counter::{Call, Meter, Stopwatch};
use crate::session::tape_over;
use crate::store::NO_TAPE;
use crate::tables::{tape_action, tape_halt};
use crate::target::Target;
use crate::{StandIns, trace};

/// What a lap ends with.
#[derive(Clone, Copy)]
pub enum LapEnd {
    /// A leaf of the firmware's own, which took so long.
    Leaf(Count),
    StandIn,
    StandInHalt,
    Step,
}

/// What the tracing itself adds to each sort of lap.
#[derive(Clone, Copy, Default)]
struct Overhead {
    first: Count,
    between: Count,
    last: Count,
    leaf: Count,
}

pub struct Profile {
    pub stopwatch: Stopwatch,
    /// While this is set, the step is a [`Rehearsal`]'s and its laps become the overhead.
    pub rehearsing: bool,
    overhead: Overhead,
    in_first_lap: bool,
    /// The bare call of a leaf, which the rehearsal's laps hold too, but which is the engine's.
    bare_call: Count,
    /// What benchmark leaves cost on this board. Stand-ins are charged that.
    call_cost: Count,
    halt_cost: Count,
}

impl Profile {
    pub fn new(meter: &Meter) -> Self {
        let tape = &mut tape_over(NO_TAPE);
        let mut least = |call: fn(&mut Tape) -> Call<'_>| {
            (0..3)
                .filter_map(|_| meter.count(call(tape), None).ok())
                .min()
                .unwrap_or(0)
        };
        Self {
            stopwatch: meter.stopwatch(),
            rehearsing: true,
            overhead: Overhead::default(),
            in_first_lap: true,
            bare_call: match meter.counter() {
                Counter::Dwt | Counter::SysTick => 4,
                Counter::Instructions => 2,
                Counter::HostClock => 0,
            },
            call_cost: least(|tape| Call::leaf(tape_action, tape)),
            halt_cost: least(|tape| Call::leaf(tape_halt, tape)),
        }
    }

    /// Takes the overhead out of a lap. A rehearsal's laps give nothing.
    pub fn timing(&mut self, lap: Count, end: LapEnd) -> Option<Timing> {
        let is_last = matches!(end, LapEnd::Step);
        let is_first = core::mem::replace(&mut self.in_first_lap, is_last);
        let overhead = &mut self.overhead;
        if self.rehearsing {
            *match (is_first, is_last) {
                (true, _) => &mut overhead.first,
                (_, true) => &mut overhead.last,
                _ => &mut overhead.between,
            } = lap.saturating_sub(self.bare_call);
            if let LapEnd::Leaf(lap) = end {
                overhead.leaf = lap;
            }
            return None;
        }
        let added = match (is_first, is_last) {
            (true, true) => (overhead.first + overhead.last).saturating_sub(overhead.between),
            (true, false) => overhead.first,
            (false, true) => overhead.last,
            (false, false) => overhead.between,
        };
        Some(Timing {
            engine: lap.saturating_sub(added),
            leaf: match end {
                LapEnd::Leaf(lap) => lap.saturating_sub(overhead.leaf),
                LapEnd::StandIn => self.call_cost,
                LapEnd::StandInHalt => self.halt_cost,
                LapEnd::Step => 0,
            },
        })
    }
}

/// A tick that does nothing but call two leaves that do nothing.
pub struct Rehearsal {
    pub stand_ins: bool,
}

impl Target for Rehearsal {
    fn selected(&mut self) -> Selected {
        Selected::default()
    }

    fn tick(&mut self, _: Instant) -> Option<Call<'_>> {
        // No tree has this many leaves, so no script moves on.
        const NO_LEAF: u16 = u16::MAX;
        extern "C" fn stand_ins() {
            StandIns.action(NO_LEAF);
            StandIns.action(NO_LEAF);
        }
        extern "C" fn own_leaves() {
            trace::action(NO_LEAF, || Answer::Success);
            trace::action(NO_LEAF, || Answer::Success);
        }
        Some(Call::bare(if self.stand_ins {
            stand_ins
        } else {
            own_leaves
        }))
    }
}
