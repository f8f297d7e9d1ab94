//! A robot on patrol. The guards are checked on every tick, so an emergency or a low battery
//! halts the move in the tick that sees it.

use ticktree::{Answer, Instant, Millis, Tree, tree};
use ticktree_scheduler::Mode;

use crate::studies::bench::{
    Done, Journal, Order, Report, Scheduler, Signal, StudyFirmware, stamp,
};

const LOW_BATTERY_PERCENT: i32 = 20;
const TO_WAYPOINT: Millis = Millis(200);
const TO_BASE: Millis = Millis(300);

tree! {
    struct Patrol for Robot {
        ReactiveFallback {
            ReactiveSequence { condition(emergency), action(stop) },
            ReactiveSequence {
                condition(battery_good),
                Sequence { action(move_on, halt = halt_move), action(scan), action(report) },
            },
            ReactiveSequence { condition(battery_low), action(go_to_base, halt = halt_return) },
        }
    }
}

#[derive(Default)]
struct Robot {
    now: Instant,
    emergency: bool,
    battery_percent: i32,
    /// When each trip ends, while it is under way. An earlier branch starts its action before a
    /// later one is halted, so they do not share one field.
    reaches_waypoint: Option<Instant>,
    reaches_base: Option<Instant>,
    journal: Journal,
}

fn emergency(robot: &mut Robot) -> bool {
    robot.emergency
}

fn battery_good(robot: &mut Robot) -> bool {
    robot.battery_percent > LOW_BATTERY_PERCENT
}

fn battery_low(robot: &mut Robot) -> bool {
    !battery_good(robot)
}

fn stop(robot: &mut Robot) -> Answer {
    robot.journal.react(stamp());
    robot.journal.note("do", "stop");
    Answer::Success
}

fn move_on(robot: &mut Robot) -> Answer {
    let arrival = robot.reaches_waypoint.get_or_insert_with(|| {
        robot.journal.note("start", "move");
        robot.now + TO_WAYPOINT
    });
    if !robot.now.has_reached(*arrival) {
        return Answer::Running;
    }
    robot.reaches_waypoint = None;
    Answer::Success
}

fn halt_move(robot: &mut Robot) {
    robot.reaches_waypoint = None;
    robot.journal.note("halt", "move");
}

fn scan(robot: &mut Robot) -> Answer {
    robot.journal.note("do", "scan");
    Answer::Success
}

fn report(robot: &mut Robot) -> Answer {
    robot.journal.note("do", "report");
    Answer::Success
}

fn go_to_base(robot: &mut Robot) -> Answer {
    let arrival = robot.reaches_base.get_or_insert_with(|| {
        robot.journal.note("start", "return");
        robot.now + TO_BASE
    });
    if !robot.now.has_reached(*arrival) {
        return Answer::Running;
    }
    robot.reaches_base = None;
    robot.battery_percent = 100;
    robot.journal.note("do", "charge");
    Answer::Success
}

fn halt_return(robot: &mut Robot) {
    robot.reaches_base = None;
    robot.journal.note("halt", "return");
}

pub struct App {
    tree: Patrol,
    robot: Robot,
}

impl StudyFirmware for App {
    fn new(_: Instant) -> Self {
        let robot = Robot {
            battery_percent: 100,
            ..Robot::default()
        };
        let tree = Patrol::new();
        Self { tree, robot }
    }

    fn mode(&self) -> Mode {
        Mode::periodic(Millis(50))
    }

    fn serve(&mut self, signal: Signal) {
        self.robot.emergency |= signal == Signal::Emergency;
    }

    fn tick(&mut self, _: &mut Scheduler, now: Instant) {
        self.robot.now = now;
        self.tree.tick(&mut self.robot, now);
    }

    fn obey(&mut self, order: Order, _: Instant) -> Done {
        match order {
            Order::Set("battery", percent) => self.robot.battery_percent = percent,
            Order::Set("emergency", pressed) => self.robot.emergency = pressed != 0,
            _ => return Err("this study sets `battery` and `emergency`"),
        }
        Ok(())
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.robot.journal
    }

    fn report(&mut self, report: &mut Report) {
        let trip = self.robot.reaches_waypoint.or(self.robot.reaches_base);
        report.flag("moving", trip.is_some());
    }
}
