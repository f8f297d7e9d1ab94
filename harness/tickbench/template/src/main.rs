//! The test image: what `tickbench hil` can run and measure.
#![cfg_attr(target_os = "none", no_std, no_main)]

mod by_hand;
mod robot;

use tickbench_agent::{Plain, Subject, function, tree};

use by_hand::ByHand;
use robot::{Patrol, PatrolLeaves, Robot};

// The fields that scenarios may set and expect.
tickbench_agent::context!(Robot {
    obstacle_cm,
    steps_left,
    motor_on,
    reports,
});

tickbench_agent::traced! {
    /// The robot with leaves that report their calls. Behaviour is checked on this one.
    struct Traced(Robot): PatrolLeaves {
        condition "PathIsClear" => path_is_clear();
        action "Drive" => drive(), halt_drive;
        action "Report" => report(), halt_report;
    }
}

const SUBJECTS: &[&dyn Subject] = &[
    &tree("patrol", "compiled", || (Patrol::new(), Robot::new())),
    &tree("patrol", "compiled", || {
        (Patrol::new(), Traced(Robot::new()))
    }),
    &tree("patrol", "if-else", || (Plain(ByHand::Idle), Robot::new())),
    &tree("patrol", "if-else", || {
        (Plain(ByHand::Idle), Traced(Robot::new()))
    }),
    // Any function can be timed: a name, its state, and the call.
    &function("path-is-clear", Robot::new, Robot::path_is_clear),
];

tickbench_images::main!(tables; SUBJECTS);
