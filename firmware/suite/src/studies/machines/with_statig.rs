//! The chart in statig, with the machine that skips the check for a first event.

use statig::blocking::InitializedStateMachine;
use statig::prelude::*;

use super::{Input, Thermostat, Trace};

struct Actions;

#[state_machine(initial = "State::heating()")]
impl Actions {
    #[state(
        superstate = "regulating",
        entry_action = "enter_heating",
        exit_action = "exit_heating"
    )]
    fn heating(event: &Input, context: &mut Trace) -> Outcome<State> {
        match event {
            Input::Sample => {
                context.heat();
                Handled
            }
            Input::Swap => Transition(State::cooling()),
            _ => Super,
        }
    }

    #[state(
        superstate = "regulating",
        entry_action = "enter_cooling",
        exit_action = "exit_cooling"
    )]
    fn cooling(event: &Input, context: &mut Trace) -> Outcome<State> {
        match event {
            Input::Sample => {
                context.cool();
                Handled
            }
            Input::Swap => Transition(State::heating()),
            _ => Super,
        }
    }

    #[superstate(
        superstate = "on",
        entry_action = "enter_regulating",
        exit_action = "exit_regulating"
    )]
    fn regulating() -> Outcome<State> {
        Super
    }

    #[superstate(entry_action = "enter_on", exit_action = "exit_on")]
    fn on(event: &Input, context: &mut Trace) -> Outcome<State> {
        match event {
            Input::Status => {
                context.answer();
                Handled
            }
            Input::Power => Transition(State::off()),
            _ => Super,
        }
    }

    #[state(entry_action = "enter_off", exit_action = "exit_off")]
    fn off(event: &Input) -> Outcome<State> {
        match event {
            Input::Power => Transition(State::heating()),
            _ => Super,
        }
    }

    #[action]
    fn enter_heating(context: &mut Trace) {
        context.enter_heating();
    }

    #[action]
    fn exit_heating(context: &mut Trace) {
        context.exit_heating();
    }

    #[action]
    fn enter_cooling(context: &mut Trace) {
        context.enter_cooling();
    }

    #[action]
    fn exit_cooling(context: &mut Trace) {
        context.exit_cooling();
    }

    #[action]
    fn enter_regulating(context: &mut Trace) {
        context.enter_regulating();
    }

    #[action]
    fn exit_regulating(context: &mut Trace) {
        context.exit_regulating();
    }

    #[action]
    fn enter_on(context: &mut Trace) {
        context.enter_on();
    }

    #[action]
    fn exit_on(context: &mut Trace) {
        context.exit_on();
    }

    #[action]
    fn enter_off(context: &mut Trace) {
        context.enter_off();
    }

    #[action]
    fn exit_off(context: &mut Trace) {
        context.exit_off();
    }
}

/// The chart in statig.
pub struct WithStatig(InitializedStateMachine<Actions>);

impl Thermostat for WithStatig {
    fn start(trace: &mut Trace) -> Self {
        Self(
            Actions
                .uninitialized_state_machine()
                .init_with_context(trace),
        )
    }

    #[inline]
    fn dispatch(&mut self, input: &Input, trace: &mut Trace) {
        self.0.handle_with_context(input, trace);
    }
}
