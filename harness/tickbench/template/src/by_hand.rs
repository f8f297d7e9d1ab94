//! The same behaviour as plain if-else, to measure the tree against.

use tickbench_agent::IfElse;
use ticktree::{Answer, Instant, Status};

use crate::robot::PatrolLeaves;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum ByHand {
    #[default]
    Idle,
    Driving,
    Reporting,
}

impl<R: PatrolLeaves> IfElse<R> for ByHand {
    fn tick(&mut self, robot: &mut R, _now: Instant) -> Status {
        if !robot.path_is_clear() {
            self.halt(robot);
            return Status::Failure;
        }
        let (answer, step) = if *self == Self::Reporting {
            (robot.report(), Self::Reporting)
        } else {
            match robot.drive() {
                Answer::Success => (robot.report(), Self::Reporting),
                answer => (answer, Self::Driving),
            }
        };
        *self = match answer {
            Answer::Running => step,
            _ => Self::Idle,
        };
        answer.into()
    }

    fn halt(&mut self, robot: &mut R) {
        match core::mem::take(self) {
            Self::Idle => {}
            Self::Driving => robot.halt_drive(),
            Self::Reporting => robot.halt_report(),
        }
    }
}
