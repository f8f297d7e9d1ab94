//! One tree, ticked at 10 Hz or on events.

use ticktree::{Answer, Instant, Millis, Tree, tree};
use ticktree_scheduler::Mode;

use crate::studies::bench::{
    Done, Journal, Order, Report, Scheduler, Signal, StudyFirmware, stamp,
};

const PERIODIC: Mode = Mode::periodic(Millis(100));
const ON_EVENTS: Mode = Mode::on_events().min_interval(Millis(10));

tree! {
    struct Watch for Sensor {
        ReactiveFallback {
            ReactiveSequence { condition(emergency), action(stop) },
            ReactiveSequence { condition(has_samples), action(process) },
        }
    }
}

#[derive(Default)]
struct Sensor {
    emergency: bool,
    waiting_samples: u32,
    processed_samples: u32,
    journal: Journal,
}

/// The first leaf. It is kept a real call, since the urgent latency is counted up to it.
#[inline(never)]
fn emergency(sensor: &mut Sensor) -> bool {
    let called = stamp();
    if sensor.emergency {
        sensor.journal.react(called);
    }
    sensor.emergency
}

fn stop(sensor: &mut Sensor) -> Answer {
    sensor.emergency = false;
    sensor.journal.note("do", "stop");
    Answer::Success
}

fn has_samples(sensor: &mut Sensor) -> bool {
    sensor.waiting_samples > 0
}

fn process(sensor: &mut Sensor) -> Answer {
    sensor.journal.react(stamp());
    sensor.processed_samples += core::mem::take(&mut sensor.waiting_samples);
    Answer::Success
}

pub struct App {
    tree: Watch,
    sensor: Sensor,
    mode: Mode,
}

impl StudyFirmware for App {
    fn new(_: Instant) -> Self {
        Self {
            tree: Watch::new(),
            sensor: Sensor::default(),
            mode: ON_EVENTS,
        }
    }

    fn mode(&self) -> Mode {
        self.mode
    }

    fn serve(&mut self, signal: Signal) {
        match signal {
            Signal::Emergency => self.sensor.emergency = true,
            Signal::Sample => self.sensor.waiting_samples += 1,
        }
    }

    #[inline(always)]
    fn tick(&mut self, scheduler: &mut Scheduler, now: Instant) {
        self.tree.tick(&mut self.sensor, now);
        scheduler.follow(&self.tree);
    }

    fn obey(&mut self, order: Order, _: Instant) -> Done {
        let Order::Set("periodic", on) = order else {
            return Err("this study sets `periodic`");
        };
        self.mode = if on != 0 { PERIODIC } else { ON_EVENTS };
        Ok(())
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.sensor.journal
    }

    fn report(&mut self, report: &mut Report) {
        let processed = core::mem::take(&mut self.sensor.processed_samples);
        report.number("processed", processed);
    }
}
