//! A lane-keeping assistant. Its states, transitions and priorities are in
//! `definitions/drive_assist.json`; this file adds the actions and one guard.

use ticktree::{Instant, Millis};
use ticktree_hsm::{Chart, Machine, Response, Scope, State as _};
use ticktree_scheduler::Mode;

use crate::studies::bench::{Done, Journal, Order, Report, Scheduler, StudyFirmware};

include!(concat!(env!("OUT_DIR"), "/drive_assist.rs"));
use {DriveAssistEvent as Event, DriveAssistState as State};

const LOWEST_SPEED_KMH: i32 = 30;

#[derive(Default)]
struct Car {
    speed_kmh: i32,
    journal: Journal,
}

struct Assistant;

impl Chart for Assistant {
    type State = State;
    type Event = Event;
    type Context = Car;

    fn handle(&mut self, state: State, event: &Event, scope: &mut Scope<Self>) -> Response<State> {
        match (state, event) {
            // `Driving` gets this after the cycle's first transition, and takes the second.
            (State::Pending, Event::Engage) => _ = scope.raise(Event::Activate),
            // The driver is warned even if an override wins the transition.
            (State::Driving, Event::CameraLost | Event::RadarLost) => {
                scope.context.journal.note("warn", event.name());
            }
            _ => return Response::Unhandled,
        }
        Response::Handled
    }

    fn allows(&self, _: State, event: &Event, car: &Car) -> bool {
        *event != Event::Engage || car.speed_kmh >= LOWEST_SPEED_KMH
    }

    fn enter(&mut self, state: State, scope: &mut Scope<Self>) {
        scope.context.journal.note("enter", state.name());
    }

    fn exit(&mut self, state: State, scope: &mut Scope<Self>) {
        scope.context.journal.note("exit", state.name());
    }
}

pub struct App {
    machine: Machine<Assistant>,
    car: Car,
}

impl StudyFirmware for App {
    fn new(now: Instant) -> Self {
        let mut car = Car::default();
        let machine = Machine::start(Assistant, &mut car, now);
        Self { machine, car }
    }

    fn mode(&self) -> Mode {
        Mode::on_events().min_interval(Millis(10))
    }

    fn tick(&mut self, scheduler: &mut Scheduler, now: Instant) {
        self.machine.cycle(&mut self.car, now);
        if self.machine.wants_cycle() {
            scheduler.tick_after(Millis(0));
        }
    }

    fn obey(&mut self, order: Order, _: Instant) -> Done {
        match order {
            Order::Set("speed", kmh) => self.car.speed_kmh = kmh,
            Order::Post(name) => {
                let event = Event::ALL.iter().find(|event| event.name() == name);
                let event = event.ok_or("drive_assist.json has no such event")?;
                self.machine.post(*event).map_err(|_| "the queue is full")?;
            }
            _ => return Err("this study posts events and sets `speed`"),
        }
        Ok(())
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.car.journal
    }

    fn report(&mut self, report: &mut Report) {
        report.state(self.machine.state());
    }
}
