//! Two workflows for a robot arm, from the XML in `definitions/`.

mod device;

use ticktree::{Answer, Instant, Millis, Tree};
use ticktree_scheduler::Mode;
use ticktree_workflow::{Acceptance, End, Exchange, GoalId, Server, Ticket, Update, allowlist};

use crate::studies::bench::{Done, Journal, Order, Report, Scheduler, StudyFirmware};
use device::{Device, Message};

mod trees {
    include!(concat!(env!("OUT_DIR"), "/single_task.rs"));
    include!(concat!(env!("OUT_DIR"), "/ready_then_task.rs"));
}

const STOP_WITHIN: Millis = Millis(50);

allowlist! {
    struct Jobs for Arm {
        single_task: trees::SingleTask { stopped: ["Execute" => Arm::has_stopped] },
        ready_then_task: trees::ReadyThenTask { stopped: ["Execute" => Arm::has_stopped] },
    }
}

#[derive(Default)]
struct Arm {
    now: Instant,
    /// How many more checks find it not ready.
    unready_checks: i32,
    /// The result is whether the task went well.
    task: Exchange<bool>,
    device: Device,
    journal: Journal,
}

impl Arm {
    fn is_ready(&mut self) -> bool {
        self.unready_checks -= 1;
        self.unready_checks < 0
    }

    #[inline(never)]
    fn run_task(&mut self) -> Answer {
        if let Some(ticket) = self.task.begin() {
            self.journal.note_number("send", ticket.0);
            self.device.command(ticket, self.now);
        }
        self.task.take().map_or(Answer::Running, Answer::from)
    }

    fn halt_task(&mut self) {
        self.journal.note("halt", "Execute");
        if let Some(ticket) = self.task.abandon() {
            self.send_cancel(ticket);
        }
    }

    fn has_stopped(&mut self) -> bool {
        self.task.has_stopped()
    }

    fn send_cancel(&mut self, ticket: Ticket) {
        self.journal.note_number("cancel", ticket.0);
        self.device.cancel(ticket, self.now);
    }

    fn read_messages(&mut self) {
        while let Some((ticket, message)) = self.device.receive(self.now) {
            match message {
                Message::Accepted => {
                    self.journal.note_number("accepted", ticket.0);
                    if self.task.accepted(ticket) == Acceptance::CancelNow {
                        self.send_cancel(ticket);
                    }
                }
                Message::Finished { is_success } => {
                    self.journal.note_number("result", ticket.0);
                    self.task.finished(ticket, is_success);
                }
                Message::Stopped => {
                    self.journal.note_number("stopped", ticket.0);
                    self.task.finished(ticket, false);
                }
            }
        }
    }
}

/// Each tree has a trait of its own, and these two have the same leaves.
macro_rules! leaves {
    ($($leaves:path),*) => {$(
        impl $leaves for Arm {
            fn ready(&mut self) -> bool {
                self.is_ready()
            }

            fn execute(&mut self) -> Answer {
                self.run_task()
            }

            fn halt_execute(&mut self) {
                self.halt_task();
            }
        }
    )*};
}

leaves!(trees::SingleTaskLeaves, trees::ReadyThenTaskLeaves);

/// `single_task` with no tree and no server: no allowlist, feedback, deadline or cancel.
fn single_task_by_hand(is_executing: &mut bool, arm: &mut Arm) -> Answer {
    if !*is_executing {
        if !arm.is_ready() {
            return Answer::Failure;
        }
        *is_executing = true;
    }
    let answer = arm.run_task();
    if answer != Answer::Running {
        *is_executing = false;
    }
    answer
}

pub struct App {
    server: Server<Jobs>,
    arm: Arm,
    last_goal: Option<GoalId>,
    end: Option<End>,
    active: heapless::Vec<&'static str, 4>,
    progress: u8,
    reports_costs: bool,
}

impl StudyFirmware for App {
    fn new(_: Instant) -> Self {
        Self {
            server: Server::new(Jobs::new(), STOP_WITHIN),
            arm: Arm::default(),
            last_goal: None,
            end: None,
            active: heapless::Vec::new(),
            progress: 0,
            reports_costs: false,
        }
    }

    fn mode(&self) -> Mode {
        Mode::on_events()
    }

    fn tick(&mut self, scheduler: &mut Scheduler, now: Instant) {
        self.arm.now = now;
        self.arm.read_messages();
        self.active.clear();
        match self.server.poll(&mut self.arm, now) {
            Update::Running(feedback) => {
                let names = feedback.active_nodes().map(|(_, name)| name);
                self.active.extend(names.take(self.active.capacity()));
                self.progress = feedback.progress().0;
                scheduler.keep_ticking();
            }
            Update::Stopping(_) => scheduler.keep_ticking(),
            Update::Ended(_, end) => self.end = Some(end),
            Update::Idle => {}
        }
        if let Some(time) = self.server.wake_after(now) {
            scheduler.tick_after(time);
        }
    }

    fn obey(&mut self, order: Order, now: Instant) -> Done {
        let Self { server, arm, .. } = self;
        arm.now = now;
        match order {
            Order::Other("start-goal", name, deadline) => {
                let deadline = deadline.first().map(|ms| Millis(ms.unsigned_abs()));
                let started = server.start(name, deadline, arm, now);
                self.last_goal = started.ok().or(self.last_goal);
                self.end = started.err().map(End::from);
            }
            Order::Other("cancel-goal", ..) => {
                server.cancel(self.last_goal.ok_or("no goal has started")?, arm, now);
            }
            Order::Other("shutdown", ..) => server.shut_down(arm, now),
            Order::Other("clear-safe-stop", ..) => server.clear_safe_stop(),
            Order::Set("unready_checks", checks) => arm.unready_checks = checks,
            Order::Set("deaf", is_deaf) => arm.device.is_deaf = is_deaf != 0,
            Order::Set("faulty", is_faulty) => arm.device.is_faulty = is_faulty != 0,
            Order::Set("costs", wanted) => self.reports_costs = wanted != 0,
            _ => return Err("this study runs goals, and sets unready_checks, deaf, faulty, costs"),
        }
        Ok(())
    }

    fn journal(&mut self) -> &mut Journal {
        &mut self.arm.journal
    }

    fn report(&mut self, report: &mut Report) {
        let end = match self.end {
            None => "none",
            Some(End::Succeeded) => "succeeded",
            Some(End::Failed) => "failed",
            Some(End::Rejected(_)) => "rejected",
            Some(End::Cancelled) => "cancelled",
            Some(End::DeadlinePassed) => "deadline passed",
            Some(End::SafeStop) => "safe stop",
        };
        report.text("end", end);
        report.names("active", self.active.iter().copied());
        report.number("progress", self.progress.into());
        if self.reports_costs {
            report_costs(report);
        }
    }
}

/// Counts a tick of `single_task` while its task is under way, in three forms.
fn report_costs(report: &mut Report) {
    fn second_tick<T>(report: &mut Report, name: &str, form: T, tick: impl Fn(&mut T, &mut Arm)) {
        let mut parts = (form, Arm::default());
        tick(&mut parts.0, &mut parts.1);
        let hidden = core::hint::black_box(&mut parts);
        report.cost(name, hidden, |(form, arm)| tick(form, arm));
    }

    second_tick(report, "if_else_cost", false, |is_executing, arm| {
        single_task_by_hand(is_executing, arm);
    });
    second_tick(
        report,
        "tree_cost",
        trees::SingleTask::new(),
        |tree, arm| {
            tree.tick(arm, Instant::ZERO);
        },
    );
    let mut server = Server::new(Jobs::new(), STOP_WITHIN);
    let deadline = Some(Millis(1000));
    let _ = server.start("single_task", deadline, &mut Arm::default(), Instant::ZERO);
    second_tick(report, "workflow_cost", server, |server, arm| {
        let _ = server.poll(arm, Instant::ZERO);
    });
}
