//! The chart, flattened by hand.

use super::Action::*;
use super::{Input, Thermostat, Trace};

/// The chart as one `match`.
#[allow(missing_docs)]
#[derive(Clone, Copy)]
pub enum ByHand {
    Heating,
    Cooling,
    Off,
}

impl Thermostat for ByHand {
    fn start(trace: &mut Trace) -> Self {
        trace.act(EnterOn);
        trace.act(EnterRegulating);
        trace.act(EnterHeating);
        Self::Heating
    }

    #[inline]
    fn dispatch(&mut self, input: &Input, trace: &mut Trace) {
        match (*self, input) {
            (Self::Heating, Input::Sample) => trace.act(Heat),
            (Self::Cooling, Input::Sample) => trace.act(Cool),
            (Self::Heating | Self::Cooling, Input::Status) => trace.act(Answer),
            (Self::Heating, Input::Swap) => {
                trace.act(ExitHeating);
                *self = Self::Cooling;
                trace.act(EnterCooling);
            }
            (Self::Cooling, Input::Swap) => {
                trace.act(ExitCooling);
                *self = Self::Heating;
                trace.act(EnterHeating);
            }
            (Self::Heating, Input::Power) => self.switch_off(ExitHeating, trace),
            (Self::Cooling, Input::Power) => self.switch_off(ExitCooling, trace),
            (Self::Off, Input::Power) => {
                trace.act(ExitOff);
                *self = Self::start(trace);
            }
            (Self::Off, _) => {}
        }
    }
}

impl ByHand {
    fn switch_off(&mut self, first_exit: super::Action, trace: &mut Trace) {
        trace.act(first_exit);
        trace.act(ExitRegulating);
        trace.act(ExitOn);
        *self = Self::Off;
        trace.act(EnterOff);
    }
}
