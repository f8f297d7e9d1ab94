//! The chart in `ticktree-hsm`.

use ticktree::Instant;
use ticktree_hsm::{Chart, Event, Machine, Response, Scope, states};

use super::{Input, Thermostat, Trace};

states! { enum State { Heating: Regulating, Cooling: Regulating, Regulating: On, On, Off } }

impl Event<State> for Input {}

struct Actions;

impl Chart for Actions {
    type State = State;
    type Event = Input;
    type Context = Trace;

    fn handle(&mut self, state: State, input: &Input, scope: &mut Scope<Self>) -> Response<State> {
        match (state, input) {
            (State::Heating, Input::Sample) => scope.context.heat(),
            (State::Cooling, Input::Sample) => scope.context.cool(),
            (State::On, Input::Status) => scope.context.answer(),
            (State::Heating, Input::Swap) => return Response::Transition(State::Cooling),
            (State::Cooling, Input::Swap) => return Response::Transition(State::Heating),
            (State::On, Input::Power) => return Response::Transition(State::Off),
            (State::Off, Input::Power) => return Response::Transition(State::Heating),
            _ => return Response::Unhandled,
        }
        Response::Handled
    }

    fn enter(&mut self, state: State, scope: &mut Scope<Self>) {
        match state {
            State::Heating => scope.context.enter_heating(),
            State::Cooling => scope.context.enter_cooling(),
            State::Regulating => scope.context.enter_regulating(),
            State::On => scope.context.enter_on(),
            State::Off => scope.context.enter_off(),
        }
    }

    fn exit(&mut self, state: State, scope: &mut Scope<Self>) {
        match state {
            State::Heating => scope.context.exit_heating(),
            State::Cooling => scope.context.exit_cooling(),
            State::Regulating => scope.context.exit_regulating(),
            State::On => scope.context.exit_on(),
            State::Off => scope.context.exit_off(),
        }
    }
}

/// The chart in `ticktree-hsm`.
pub struct WithTicktree(Machine<Actions, 0>);

impl Thermostat for WithTicktree {
    fn start(trace: &mut Trace) -> Self {
        Self(Machine::start(Actions, trace, Instant::ZERO))
    }

    #[inline]
    fn dispatch(&mut self, input: &Input, trace: &mut Trace) {
        self.0.dispatch(input, trace, Instant::ZERO);
    }
}
