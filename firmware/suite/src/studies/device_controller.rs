//! A device whose state machine decides when to work, and whose tree decides how.

use ticktree::{Answer, Instant, Millis, Status, Tree, tree};
use ticktree_hsm::{Chart, Event, Machine, Response, Scope, State as _, states};
use ticktree_scheduler::Mode;

use crate::studies::bench::{Done, Journal, Order, Report, Scheduler, Signal, StudyFirmware};

const WARM_UP: Millis = Millis(30);
const TASK: Millis = Millis(50);
/// With this many errors, a reset is refused.
const ERROR_LIMIT: u32 = 3;

states! { enum State { Idle, Initializing, Running, Error, Shutdown } }

enum Input {
    Start,
    Fault,
    Reset,
    Stop,
}

impl Event<State> for Input {}

tree! {
    struct WorkTree for Device {
        ReactiveSequence {
            condition(sensors_ok),
            Sequence { action(do_task, halt = abort_task), action(report) },
        }
    }
}

struct Controller {
    work: WorkTree,
}

impl Chart for Controller {
    type State = State;
    type Event = Input;
    type Context = Device;

    fn handle(&mut self, state: State, input: &Input, scope: &mut Scope<Self>) -> Response<State> {
        Response::Transition(match (state, input) {
            (State::Idle, Input::Start) => State::Initializing,
            (State::Initializing | State::Running, Input::Fault) => State::Error,
            (State::Running, Input::Stop) => State::Shutdown,
            (State::Error, Input::Reset) if scope.context.errors < ERROR_LIMIT => State::Idle,
            _ => return Response::Unhandled,
        })
    }

    fn enter(&mut self, state: State, scope: &mut Scope<Self>) {
        scope.context.journal.note("enter", state.name());
        match state {
            State::Initializing => scope.context.warm_at = scope.now + WARM_UP,
            State::Error => scope.context.errors += 1,
            _ => {}
        }
    }

    fn update(&mut self, state: State, scope: &mut Scope<Self>) -> Option<State> {
        let is_warm = scope.now.has_reached(scope.context.warm_at);
        (state == State::Initializing && is_warm).then_some(State::Running)
    }

    fn exit(&mut self, state: State, scope: &mut Scope<Self>) {
        scope.context.journal.note("exit", state.name());
    }

    fn tree(&mut self, state: State) -> Option<&mut dyn Tree<Device>> {
        (state == State::Running).then_some(&mut self.work)
    }

    fn tree_finished(&mut self, _: State, status: Status, _: &mut Scope<Self>) -> Option<State> {
        (status == Status::Failure).then_some(State::Error)
    }
}

#[derive(Default)]
struct Device {
    now: Instant,
    warm_at: Instant,
    task_ends: Option<Instant>,
    has_bad_sensor: bool,
    sensor_checks: u32,
    errors: u32,
    journal: Journal,
}

fn sensors_ok(device: &mut Device) -> bool {
    device.sensor_checks += 1;
    !device.has_bad_sensor
}

fn do_task(device: &mut Device) -> Answer {
    let end = device.task_ends.get_or_insert_with(|| {
        device.journal.note("start", "task");
        device.now + TASK
    });
    if !device.now.has_reached(*end) {
        return Answer::Running;
    }
    device.task_ends = None;
    Answer::Success
}

fn abort_task(device: &mut Device) {
    device.task_ends = None;
    device.journal.note("halt", "task");
}

fn report(device: &mut Device) -> Answer {
    device.journal.note("do", "report");
    Answer::Success
}

pub struct App {
    machine: Machine<Controller, 4>,
    device: Device,
}

impl StudyFirmware for App {
    fn new(now: Instant) -> Self {
        let mut device = Device::default();
        let machine = Machine::start(
            Controller {
                work: WorkTree::new(),
            },
            &mut device,
            now,
        );
        Self { machine, device }
    }

    fn mode(&self) -> Mode {
        Mode::periodic(Millis(10))
    }

    fn serve(&mut self, signal: Signal) {
        if signal == Signal::Emergency {
            // What a full queue hands back is an ordinary event, which no longer matters.
            let _ = self.machine.post_abnormal(Input::Fault);
        }
    }

    fn tick(&mut self, _: &mut Scheduler, now: Instant) {
        self.device.now = now;
        self.machine.cycle(&mut self.device, now);
    }

    fn obey(&mut self, order: Order, _: Instant) -> Done {
        let input = match order {
            Order::Post("start") => Input::Start,
            Order::Post("fault") => Input::Fault,
            Order::Post("reset") => Input::Reset,
            Order::Post("stop") => Input::Stop,
            Order::Set("bad_sensor", is_bad) => {
                self.device.has_bad_sensor = is_bad != 0;
                return Ok(());
            }
            _ => return Err("this study posts start, fault, reset and stop, and sets bad_sensor"),
        };
        self.machine.post(input).map_err(|_| "the queue is full")
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.device.journal
    }

    fn report(&mut self, report: &mut Report) {
        report.state(self.machine.state());
        report.number("errors", self.device.errors);
        // Each tick of the tree begins with this check.
        let ticks = core::mem::take(&mut self.device.sensor_checks);
        report.number("tree_ticks", ticks);
    }
}
