//! A camera's start-up. Its three slow parts do not depend on one another, so they run at once,
//! and a dead sensor or image processor gives a degraded picture in place of none.

use ticktree::{Answer, Instant, Millis, Status, Tree, tree};
use ticktree_scheduler::Mode;

use crate::studies::bench::{Done, Journal, Order, Report, Scheduler, StudyFirmware};

tree! {
    struct Boot for Camera {
        Sequence {
            Parallel { condition(power_good), condition(clocks_locked) },
            Parallel {
                Fallback {
                    Timeout(msec = 400) { action(init_sensor, halt = give_up_sensor) },
                    action(use_test_pattern),
                },
                Fallback {
                    Timeout(msec = 600) { action(init_processor, halt = give_up_processor) },
                    action(use_raw_frames),
                },
                action(load_config),
            },
            Sequence { action(set_up_pipeline), action(set_up_display) },
            Parallel { action(start_stream), action(start_overlay) },
        }
    }
}

tree! {
    /// The same leaves, one after another.
    struct SerialBoot for Camera {
        Sequence {
            condition(power_good),
            condition(clocks_locked),
            action(init_sensor),
            action(init_processor),
            action(load_config),
            action(set_up_pipeline),
            action(set_up_display),
            action(start_stream),
            action(start_overlay),
        }
    }
}

/// Something that is told to start, and is ready some time later.
struct Part {
    name: &'static str,
    takes: Millis,
    is_dead: bool,
    ready_at: Option<Instant>,
}

impl Part {
    const fn new(name: &'static str, takes: Millis) -> Self {
        Self {
            name,
            takes,
            is_dead: false,
            ready_at: None,
        }
    }

    /// A call after Success starts the part again, as it would a real one.
    fn init(&mut self, now: Instant, journal: &mut Journal) -> Answer {
        let ready_at = self.ready_at.get_or_insert_with(|| {
            journal.note("init", self.name);
            now + self.takes
        });
        if self.is_dead || !now.has_reached(*ready_at) {
            return Answer::Running;
        }
        self.ready_at = None;
        journal.note("ready", self.name);
        Answer::Success
    }

    fn give_up(&mut self, journal: &mut Journal) {
        self.ready_at = None;
        journal.note("halt", self.name);
    }
}

struct Camera {
    now: Instant,
    has_power: bool,
    has_clocks: bool,
    sensor: Part,
    processor: Part,
    config: Part,
    is_degraded: bool,
    journal: Journal,
}

impl Camera {
    fn step(&mut self, verb: &'static str, name: &'static str) -> Answer {
        self.journal.note(verb, name);
        Answer::Success
    }
}

fn power_good(camera: &mut Camera) -> bool {
    camera.has_power
}

fn clocks_locked(camera: &mut Camera) -> bool {
    camera.has_clocks
}

fn init_sensor(camera: &mut Camera) -> Answer {
    camera.sensor.init(camera.now, &mut camera.journal)
}

fn give_up_sensor(camera: &mut Camera) {
    camera.sensor.give_up(&mut camera.journal);
}

fn use_test_pattern(camera: &mut Camera) -> Answer {
    camera.is_degraded = true;
    camera.step("use", "test pattern")
}

fn init_processor(camera: &mut Camera) -> Answer {
    camera.processor.init(camera.now, &mut camera.journal)
}

fn give_up_processor(camera: &mut Camera) {
    camera.processor.give_up(&mut camera.journal);
}

fn use_raw_frames(camera: &mut Camera) -> Answer {
    camera.is_degraded = true;
    camera.step("use", "raw frames")
}

fn load_config(camera: &mut Camera) -> Answer {
    camera.config.init(camera.now, &mut camera.journal)
}

fn set_up_pipeline(camera: &mut Camera) -> Answer {
    camera.step("set up", "pipeline")
}

fn set_up_display(camera: &mut Camera) -> Answer {
    camera.step("set up", "display")
}

fn start_stream(camera: &mut Camera) -> Answer {
    camera.step("start", "stream")
}

fn start_overlay(camera: &mut Camera) -> Answer {
    camera.step("start", "overlay")
}

pub struct App {
    boot: Boot,
    serial_boot: Option<SerialBoot>,
    camera: Camera,
    power_on: Instant,
    /// How the boot ended and how long it took.
    outcome: Option<(Status, Millis)>,
}

impl StudyFirmware for App {
    fn new(now: Instant) -> Self {
        Self {
            boot: Boot::new(),
            serial_boot: None,
            camera: Camera {
                now,
                has_power: true,
                has_clocks: true,
                sensor: Part::new("sensor", Millis(300)),
                processor: Part::new("processor", Millis(500)),
                config: Part::new("config", Millis(800)),
                is_degraded: false,
                journal: Journal::default(),
            },
            power_on: now,
            outcome: None,
        }
    }

    fn mode(&self) -> Mode {
        Mode::periodic(Millis(10))
    }

    fn tick(&mut self, scheduler: &mut Scheduler, now: Instant) {
        // A finished tree would start again if it were ticked.
        if self.outcome.is_some() {
            return;
        }
        self.camera.now = now;
        let status = match &mut self.serial_boot {
            Some(serial_boot) => serial_boot.tick(&mut self.camera, now),
            None => self.boot.tick(&mut self.camera, now),
        };
        if status != Status::Running {
            self.outcome = Some((status, now.since(self.power_on)));
            scheduler.set_period(Millis(50));
        }
    }

    fn obey(&mut self, order: Order, _: Instant) -> Done {
        match order {
            Order::Set("serial", on) => self.serial_boot = (on != 0).then(SerialBoot::new),
            Order::Set("power", on) => self.camera.has_power = on != 0,
            Order::Set("clocks", on) => self.camera.has_clocks = on != 0,
            Order::Set("dead_sensor", dead) => self.camera.sensor.is_dead = dead != 0,
            Order::Set("dead_processor", dead) => self.camera.processor.is_dead = dead != 0,
            _ => return Err("this study sets serial, power, clocks, dead_sensor, dead_processor"),
        }
        Ok(())
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.camera.journal
    }

    fn report(&mut self, report: &mut Report) {
        let picture = match self.outcome {
            None => "booting",
            Some((Status::Success, _)) if self.camera.is_degraded => "degraded",
            Some((Status::Success, _)) => "full",
            Some(_) => "none",
        };
        report.text("picture", picture);
        if let Some((_, time)) = self.outcome {
            report.number("boot_ms", time.0);
        }
    }
}
