//! The chart in `ticktree-hsm`.

use ticktree::Instant;
use ticktree_hsm::{Chart, Event, Machine, Response, Scope, states};

use super::Action::*;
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
            (State::Heating, Input::Sample) => scope.context.act(Heat),
            (State::Cooling, Input::Sample) => scope.context.act(Cool),
            (State::On, Input::Status) => scope.context.act(Answer),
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
            State::Heating => scope.context.act(EnterHeating),
            State::Cooling => scope.context.act(EnterCooling),
            State::Regulating => scope.context.act(EnterRegulating),
            State::On => scope.context.act(EnterOn),
            State::Off => scope.context.act(EnterOff),
        }
    }

    fn exit(&mut self, state: State, scope: &mut Scope<Self>) {
        match state {
            State::Heating => scope.context.act(ExitHeating),
            State::Cooling => scope.context.act(ExitCooling),
            State::Regulating => scope.context.act(ExitRegulating),
            State::On => scope.context.act(ExitOn),
            State::Off => scope.context.act(ExitOff),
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
