//! Two workflows, and a context that records what is asked of it.

use ticktree::{Answer, tree};
use ticktree_workflow::{Exchange, Percent, Ticket, allowlist};

#[derive(Default)]
pub struct Arm {
    pub task: Exchange<Answer>,
    pub sent: Vec<Ticket>,
    pub cancelled: Vec<Ticket>,
    /// Calls of any leaf.
    pub calls: u32,
    pub is_gripper_closing: bool,
    pub is_prepared: bool,
    pub is_fan_on: bool,
}

fn execute(arm: &mut Arm) -> Answer {
    arm.calls += 1;
    arm.sent.extend(arm.task.begin());
    arm.task.take().unwrap_or(Answer::Running)
}

fn halt_execute(arm: &mut Arm) {
    arm.cancelled.extend(arm.task.abandon());
}

fn grip(arm: &mut Arm) -> Answer {
    arm.is_gripper_closing = true;
    Answer::Running
}

fn prepare(arm: &mut Arm) -> Answer {
    arm.is_prepared = true;
    Answer::Success
}

fn cool(_: &mut Arm) -> Answer {
    Answer::Running
}

tree! { pub struct Task for Arm { action(execute, halt = halt_execute) } }

tree! {
    pub struct Pick for Arm {
        Sequence {
            RunOnce { action(prepare) },
            Parallel {
                ForceSuccess { Timeout(msec = 30) { action(grip) } },
                action(execute, halt = halt_execute),
            },
            action(cool),
        }
    }
}

// A tree from XML has these already.
impl Task {
    const NODE_ACTIONS: &[Option<&str>] = &[Some("Execute")];
}

impl Pick {
    const NODE_ACTIONS: &[Option<&str>] = &[
        None,
        None,
        Some("Prepare"),
        None,
        None,
        None,
        Some("Grip"),
        Some("Execute"),
        Some("Cool"),
    ];
}

allowlist! {
    pub struct Jobs for Arm {
        task: Task {
            stopped: ["Execute" => |arm| arm.task.has_stopped()],
            progress: |arm| Percent(arm.calls as u8),
        },
        pick: Pick {
            stopped: [
                "Execute" => |arm| arm.task.has_stopped(),
                "Grip" => |arm| !arm.is_gripper_closing,
                "Cool" => |arm| !arm.is_fan_on,
            ],
        },
    }
}
