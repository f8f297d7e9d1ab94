//! One chart, written for Ticktree, for statig and as a `match`, with the same actions.
//!
//! ```text
//! On                  answers Status; Power leads to Off
//!   Regulating
//!     Heating         answers Sample; Swap leads to Cooling     (initial)
//!     Cooling         answers Sample; Swap leads to Heating
//! Off                 Power leads to Heating
//! ```
//!
//! Every state has an entry and an exit action.

mod by_hand;
mod with_statig;
mod with_ticktree;

use tickbench_agent::{Output, Study};

use crate::studies::bench::{Done, Report};
pub use by_hand::ByHand;
pub use with_statig::WithStatig;
pub use with_ticktree::WithTicktree;

/// An event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// Answered by the active state.
    Sample,
    /// Answered two levels up.
    Status,
    /// A transition between siblings.
    Swap,
    /// A transition across three levels.
    Power,
}

/// The chart, in any of its three forms.
pub trait Thermostat {
    /// Enters the initial state.
    fn start(trace: &mut Trace) -> Self;

    /// Hands one event straight to the machine.
    fn dispatch(&mut self, input: &Input, trace: &mut Trace);
}

/// A digest of every action so far, in order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Trace(u32);

macro_rules! actions {
    ($($action:ident = $code:literal,)*) => {
        // Each is a function of its own, never inlined, as the trees' benchmark leaves are.
        impl Trace {$(
            #[inline(never)]
            fn $action(&mut self) {
                self.0 = self.0.wrapping_mul(31).wrapping_add($code);
            }
        )*}
    };
}

actions! {
    enter_on = 1,
    exit_on = 2,
    enter_regulating = 3,
    exit_regulating = 4,
    enter_heating = 5,
    exit_heating = 6,
    enter_cooling = 7,
    exit_cooling = 8,
    enter_off = 9,
    exit_off = 10,
    heat = 11,
    cool = 12,
    answer = 13,
}

/// Counts one event in each form, with the machine in the state that `cooling` picks.
#[derive(Default)]
pub(crate) struct Comparison {
    is_cooling: bool,
}

impl Study for Comparison {
    fn command(&mut self, name: &str, text: &str, numbers: &[i32], output: &mut Output) -> Done {
        let input = match (name, text) {
            ("post", "sample") => Input::Sample,
            ("post", "status") => Input::Status,
            ("post", "swap") => Input::Swap,
            ("post", "power") => Input::Power,
            ("set", "cooling") => {
                self.is_cooling = numbers != [0];
                return Ok(());
            }
            _ => return Err("this study posts sample, status, swap and power, and sets cooling"),
        };
        let report = &mut Report::new(output);
        let ours = self.count::<WithTicktree>("ticktree_cost", input, report);
        let statig = self.count::<WithStatig>("statig_cost", input, report);
        let by_hand = self.count::<ByHand>("match_cost", input, report);
        report.flag("same_actions", ours == statig && ours == by_hand);
        Ok(())
    }
}

impl Comparison {
    fn count<T: Thermostat>(&self, name: &str, input: Input, report: &mut Report) -> Trace {
        let mut trace = Trace::default();
        let mut machine = T::start(&mut trace);
        if self.is_cooling {
            machine.dispatch(&Input::Swap, &mut trace);
        }
        // The compiler must know neither the state nor the event.
        let mut parts = MachineParts {
            trace,
            input,
            machine,
        };
        report.cost(name, core::hint::black_box(&mut parts), |parts| {
            parts.machine.dispatch(&parts.input, &mut parts.trace);
        });
        parts.trace
    }
}

/// Laid out alike for every form.
#[repr(C)]
struct MachineParts<T> {
    trace: Trace,
    input: Input,
    machine: T,
}
