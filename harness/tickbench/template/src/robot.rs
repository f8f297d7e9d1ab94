//! The context and its leaves. Nothing here knows of Tickbench, so this is the code that ships.

use ticktree::Answer;

// The struct `Patrol` and the trait `PatrolLeaves`, from trees/patrol.xml.
include!(concat!(env!("OUT_DIR"), "/patrol.rs"));

pub struct Robot {
    pub obstacle_cm: u16,
    pub steps_left: u16,
    pub motor_on: bool,
    pub reports: u32,
}

impl Robot {
    pub fn new() -> Self {
        Self {
            obstacle_cm: 200,
            steps_left: 5,
            motor_on: false,
            reports: 0,
        }
    }
}

impl PatrolLeaves for Robot {
    fn path_is_clear(&mut self) -> bool {
        self.obstacle_cm > 30
    }

    fn drive(&mut self) -> Answer {
        self.steps_left = self.steps_left.saturating_sub(1);
        self.motor_on = self.steps_left > 0;
        if self.motor_on {
            Answer::Running
        } else {
            Answer::Success
        }
    }

    fn halt_drive(&mut self) {
        self.motor_on = false;
    }

    fn report(&mut self) -> Answer {
        self.reports = self.reports.wrapping_add(1);
        Answer::Success
    }
}
