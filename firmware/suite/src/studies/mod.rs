//! The case studies: small firmware that runs by the board's own timer, under a scenario's orders.
//!
//! Each study is one file that reads as an example. `bench` is what they share in order to be
//! tested. The devices that their leaves drive are simulated, and take real board time.

mod bench;
mod device_controller;
mod drive_assist;
mod event_wake;
pub mod machines;
mod patrol;
mod preview_boot;
mod workflows;

use tickbench_agent::{Subject, study};

use bench::StudyRunner;

/// Every study, for an image's list of subjects.
pub const SUBJECTS: &[&dyn Subject] = &[
    &study("patrol", StudyRunner::<patrol::App>::new),
    &study(
        "device-controller",
        StudyRunner::<device_controller::App>::new,
    ),
    &study("preview-boot", StudyRunner::<preview_boot::App>::new),
    &study("workflows", StudyRunner::<workflows::App>::new),
    &study("drive-assist", StudyRunner::<drive_assist::App>::new),
    &study("event-wake", StudyRunner::<event_wake::App>::new),
    &study("state-machine", machines::Comparison::default),
];

/// The manual's pages on these parts, whose examples run as tests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../../docs/scheduler.md")]
    struct Scheduler;
    #[doc = include_str!("../../../../docs/state-machine.md")]
    struct StateMachine;
    #[doc = include_str!("../../../../docs/workflows.md")]
    struct Workflows;
    #[doc = include_str!("../../../../docs/studies.md")]
    struct Studies;
}
