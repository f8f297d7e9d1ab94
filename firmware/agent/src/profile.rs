//! Times the parts of a tick, for the cycles of each node.
//!
//! A stopwatch runs from one leaf call to the next, which is the engine's time, and again during
//! each leaf. It stands still while a call is reported to the host. Stopping and starting it still
//! costs some cycles. So each step is preceded by a rehearsal with empty leaves, whose laps are
//! nothing but that overhead, and which is taken off the real laps.

use tickbench_wire::{Count, Counter, Timing};

use crate::counter::{ErasedCall, Meter, Stopwatch};
use crate::data::{NO_TAPE, tape_over};
use crate::leaves::Tape;

crate::leaves! {
    action 0 sample_action;
    halt 0 sample_halt;
}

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

pub struct Profiler {
    pub stopwatch: Stopwatch,
    /// While this is set, the step is a rehearsal's and its laps become the overhead.
    pub rehearsing: bool,
    overhead: Overhead,
    in_first_lap: bool,
    /// The bare call of a leaf, which the rehearsal's laps hold too, but which is the engine's.
    bare_call: Count,
    /// What benchmark leaves cost on this board. Stand-ins are charged that.
    call_cost: Count,
    halt_cost: Count,
}

impl Profiler {
    pub fn new(meter: &Meter) -> Self {
        let tape = &mut tape_over(NO_TAPE);
        let mut least = |call: fn(&mut Tape) -> ErasedCall<'_>| {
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
            call_cost: least(|tape| ErasedCall::leaf(sample_action, tape)),
            halt_cost: least(|tape| ErasedCall::leaf(sample_halt, tape)),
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
