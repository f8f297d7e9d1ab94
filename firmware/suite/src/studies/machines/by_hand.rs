//! The chart, flattened by hand.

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
        trace.enter_on();
        trace.enter_regulating();
        trace.enter_heating();
        Self::Heating
    }

    #[inline]
    fn dispatch(&mut self, input: &Input, trace: &mut Trace) {
        match (*self, input) {
            (Self::Heating, Input::Sample) => trace.heat(),
            (Self::Cooling, Input::Sample) => trace.cool(),
            (Self::Heating | Self::Cooling, Input::Status) => trace.answer(),
            (Self::Heating, Input::Swap) => {
                trace.exit_heating();
                *self = Self::Cooling;
                trace.enter_cooling();
            }
            (Self::Cooling, Input::Swap) => {
                trace.exit_cooling();
                *self = Self::Heating;
                trace.enter_heating();
            }
            (Self::Heating, Input::Power) => {
                trace.exit_heating();
                self.switch_off(trace);
            }
            (Self::Cooling, Input::Power) => {
                trace.exit_cooling();
                self.switch_off(trace);
            }
            (Self::Off, Input::Power) => {
                trace.exit_off();
                *self = Self::start(trace);
            }
            (Self::Off, _) => {}
        }
    }
}

impl ByHand {
    fn switch_off(&mut self, trace: &mut Trace) {
        trace.exit_regulating();
        trace.exit_on();
        *self = Self::Off;
        trace.enter_off();
    }
}
