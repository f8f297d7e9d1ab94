//! The state machine of a robot vacuum. Its other forms are made from `vacuum.xml`.
//!
//! Each tick offers the robot to five jobs in the order of their priority. A job goes on from its
//! `Task`, or starts afresh. The first that does not fail takes the robot, and only then stops the
//! task of any lower one.

mod entries;
pub mod leaves;

use core::ops::ControlFlow::{self, Break, Continue};

use tickbench_agent::IfElse;
use tickbench_agent::leaves::{Opaque, PortArgument, Tape};
use ticktree::Answer::{self, Failure, Running, Success};
use ticktree::{Instant, Millis, Status};

pub use entries::{BATTERY, ESCAPES, LANES, MODE, START};
use leaves::*;

const DOCKING_ATTEMPTS: u8 = 3;
const LANES_A_ROOM: u8 = 4;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Mode {
    #[default]
    Unknown,
    Halted,
    Docking,
    Idle,
    Cleaning,
}

/// What the robot is doing between two ticks.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Task {
    #[default]
    Nothing,
    Stop,
    Alarm,
    CliffReverse,
    CliffTurn,
    CliffBeep,
    BumpReverse,
    BumpTurn,
    BumpBeep,
    ReadBattery,
    FanOff,
    RetryDock,
    FindDock,
    DriveToDock,
    Settle,
    Charge,
    FanHigh,
    FanLow,
    BetweenLanes,
    NextLane,
    DriveLane,
    Sleep,
}

/// `Break` ends the tick, and `Continue` says whether a step or a job has succeeded.
type Outcome = ControlFlow<Status, bool>;

/// The state machine. It checks neither overflow nor whether a value has been written.
#[derive(Default)]
pub struct ByHand {
    task: Task,
    /// Failed attempts to dock, or lanes that are done.
    round: u8,
    is_brushing: bool,
    mode: Mode,
    start: bool,
    battery: u8,
    deadline: Instant,
    escapes: i32,
    lanes: i32,
}

impl ByHand {
    /// Takes over the task, if it is one of a job's own.
    #[inline(always)]
    fn resume(&mut self, first: Task, last: Task) -> Task {
        match (first..=last).contains(&self.task) {
            true => core::mem::take(&mut self.task),
            false => Task::Nothing,
        }
    }

    /// Stops the task of any lower job.
    #[inline(always)]
    fn preempt(&mut self, tape: &mut Tape) {
        if self.task != Task::Nothing {
            self.stop(tape);
        }
    }

    #[inline(always)]
    fn wait(&mut self, tape: &mut Tape, task: Task) -> Outcome {
        self.preempt(tape);
        self.task = task;
        Break(Status::Running)
    }

    #[inline(always)]
    fn finish(&mut self, tape: &mut Tape) -> Outcome {
        self.preempt(tape);
        Break(Status::Success)
    }

    #[inline(always)]
    fn step(&mut self, answer: Answer, tape: &mut Tape, task: Task) -> Outcome {
        match answer {
            Running => self.wait(tape, task),
            _ => Continue(answer == Success),
        }
    }

    /// When a timed task ends. `None` if that time has come.
    #[inline(always)]
    fn deadline(&self, is_resumed: bool, now: Instant, limit: u32) -> Option<Instant> {
        match is_resumed {
            true => Some(self.deadline).filter(|&deadline| !now.has_reached(deadline)),
            false => Some(now + Millis(limit)),
        }
    }

    /// A step that fails when its time is up.
    #[inline(always)]
    fn timed(
        &mut self,
        tape: &mut Tape,
        task: Task,
        deadline: Option<Instant>,
        call: impl FnOnce(&mut Tape) -> Answer,
        halt: fn(&mut Tape),
    ) -> Outcome {
        let Some(deadline) = deadline else {
            halt(tape);
            return Continue(false);
        };
        let answer = call(tape);
        if answer == Running {
            self.deadline = deadline;
        }
        self.step(answer, tape, task)
    }

    #[inline(always)]
    fn stay_safe(&mut self, tape: &mut Tape) -> Outcome {
        if is_lifted(tape) || is_over_current(tape) {
            self.mode = Mode::Halted;
            self.resume(Task::Stop, Task::Stop);
            if self.step(stop_motors(tape), tape, Task::Stop)? {
                self.resume(Task::Alarm, Task::Alarm);
                3u8.pass();
                if self.step(beep(tape), tape, Task::Alarm)? {
                    return self.finish(tape);
                }
            }
        }
        if matches!(self.task, Task::Stop | Task::Alarm) {
            self.stop(tape);
        }
        Continue(false)
    }

    #[inline(always)]
    fn escape(
        &mut self,
        tape: &mut Tape,
        now: Instant,
        sensor: fn(&mut Tape) -> bool,
        tasks: [Task; 3],
        (mm, degrees): (u16, i16),
    ) -> Outcome {
        let [reversing, turning, beeping] = tasks;
        let at = self.resume(reversing, beeping);
        if at == Task::Nothing {
            if !sensor(tape) {
                return Continue(false);
            }
            self.escapes = self.escapes.wrapping_add(1);
        }
        let go_back = |tape: &mut Tape| with(mm, reverse, tape);
        let go_round = |tape: &mut Tape| with(degrees, turn, tape);
        let is_clear = (at > reversing
            || self.timed(
                tape,
                reversing,
                self.deadline(at == reversing, now, 2000),
                go_back,
                halt_reverse,
            )?)
            && (at > turning
                || self.timed(
                    tape,
                    turning,
                    self.deadline(at == turning, now, 3000),
                    go_round,
                    halt_turn,
                )?)
            && (at != beeping && self.escapes < 10
                || self.step(with(5u8, beep, tape), tape, beeping)?);
        if is_clear {
            self.finish(tape)
        } else {
            Continue(false)
        }
    }

    #[inline(always)]
    fn go_home(&mut self, tape: &mut Tape, now: Instant) -> Outcome {
        let at = self.resume(Task::ReadBattery, Task::Charge);
        if at <= Task::ReadBattery {
            ((&raw mut self.battery).expose_provenance() as u32).pass();
            let is_due = self.step(read_battery(tape), tape, Task::ReadBattery)?
                && (self.battery < 20 || self.mode == Mode::Docking || is_bin_full(tape));
            if !is_due {
                return Continue(false);
            }
            self.mode = Mode::Docking;
        }
        let is_charged = (at > Task::FanOff
            || self.step(with(0u8, set_fan, tape), tape, Task::FanOff)?)
            && (at == Task::Charge || self.dock(tape, now, at)?)
            && self.step(with(95u8, charge, tape), tape, Task::Charge)?;
        if !is_charged {
            return Continue(false);
        }
        (self.mode, self.escapes) = (Mode::Idle, 0);
        self.finish(tape)
    }

    #[inline(always)]
    fn dock(&mut self, tape: &mut Tape, now: Instant, mut at: Task) -> Outcome {
        // A first attempt always ends in waiting, so it may take `round` from the cleaning.
        if at < Task::RetryDock {
            self.round = 0;
        }
        loop {
            if self.try_to_dock(tape, now, at)? {
                return Continue(true);
            }
            self.round += 1;
            if self.round == DOCKING_ATTEMPTS {
                return Continue(false);
            }
            // An attempt that failed at once is the last of this tick.
            if core::mem::replace(&mut at, Task::RetryDock) <= Task::RetryDock {
                return self.wait(tape, Task::RetryDock);
            }
        }
    }

    #[inline(always)]
    fn try_to_dock(&mut self, tape: &mut Tape, now: Instant, at: Task) -> Outcome {
        let find = |tape: &mut Tape| with(&Opaque, find_dock, tape);
        let drive = |tape: &mut Tape| drive_at(0.15, tape);
        let has_arrived = (at > Task::FindDock
            || self.timed(
                tape,
                Task::FindDock,
                self.deadline(at == Task::FindDock, now, 60_000),
                find,
                halt_find_dock,
            )?)
            && (at > Task::DriveToDock
                || self.timed(
                    tape,
                    Task::DriveToDock,
                    self.deadline(at == Task::DriveToDock, now, 20_000),
                    drive,
                    halt_drive_to,
                )?);
        if !has_arrived {
            return Continue(false);
        }
        let Some(deadline) = self.deadline(at == Task::Settle, now, 500) else {
            return Continue(is_charging(tape));
        };
        self.deadline = deadline;
        self.wait(tape, Task::Settle)
    }

    #[inline(always)]
    fn clean(&mut self, tape: &mut Tape, now: Instant) -> Outcome {
        let mut at = self.resume(Task::FanHigh, Task::DriveLane);
        if at == Task::Nothing {
            if !self.start {
                return Continue(false);
            }
            self.mode = Mode::Cleaning;
            at = if is_carpet(tape) {
                Task::FanHigh
            } else {
                Task::FanLow
            };
        }
        if at <= Task::FanLow {
            u8::pass(if at == Task::FanHigh { 100 } else { 60 });
            if !self.step(set_fan(tape), tape, at)? {
                return Continue(false);
            }
            self.round = 0;
        }
        let (answer, task, deadline) = self.drive_lanes(tape, now, at);
        if answer == Running {
            let brush = spin_brush(tape);
            self.is_brushing = false;
            if brush == Failure {
                halt_task(task, tape);
                return Continue(false);
            }
            self.preempt(tape);
            (self.task, self.deadline, self.is_brushing) = (task, deadline, brush == Running);
            return Break(Status::Running);
        }
        self.stop_brush(tape);
        if answer == Failure {
            return Continue(false);
        }
        (self.start, self.mode) = (false, Mode::Docking);
        self.finish(tape)
    }

    /// With Running come the task and its deadline. The brush may still fail, so nothing is kept yet.
    #[inline(always)]
    fn drive_lanes(
        &mut self,
        tape: &mut Tape,
        now: Instant,
        mut at: Task,
    ) -> (Answer, Task, Instant) {
        loop {
            if at != Task::DriveLane {
                (&Opaque).pass();
                match next_lane(tape) {
                    Success => self.lanes = self.lanes.wrapping_add(1),
                    answer => return (answer, Task::NextLane, now),
                }
            }
            let Some(deadline) = self.deadline(at == Task::DriveLane, now, 30_000) else {
                halt_drive_to(tape);
                return (Failure, Task::Nothing, now);
            };
            match drive_at(0.3, tape) {
                Success => self.round += 1,
                answer => return (answer, Task::DriveLane, deadline),
            }
            if self.round == LANES_A_ROOM {
                return (Success, Task::Nothing, now);
            }
            // A lane that took no time at all is the last of this tick.
            if core::mem::replace(&mut at, Task::BetweenLanes) <= Task::BetweenLanes {
                return (Running, Task::BetweenLanes, now);
            }
        }
    }

    #[inline(always)]
    fn run(&mut self, tape: &mut Tape, now: Instant) -> Outcome {
        use Task::*;
        self.stay_safe(tape)?;
        self.escape(
            tape,
            now,
            sees_cliff,
            [CliffReverse, CliffTurn, CliffBeep],
            (120, 180),
        )?;
        self.escape(
            tape,
            now,
            is_bumped,
            [BumpReverse, BumpTurn, BumpBeep],
            (40, 45),
        )?;
        self.go_home(tape, now)?;
        self.clean(tape, now)?;
        let is_asleep = self.resume(Sleep, Sleep) == Sleep;
        let Some(deadline) = self.deadline(is_asleep, now, 1000) else {
            return Break(Status::Success);
        };
        (self.task, self.deadline) = (Sleep, deadline);
        Break(Status::Running)
    }

    #[inline(always)]
    fn stop_brush(&mut self, tape: &mut Tape) {
        if core::mem::take(&mut self.is_brushing) {
            halt_spin_brush(tape);
        }
    }

    #[cold]
    #[inline(never)]
    fn stop(&mut self, tape: &mut Tape) {
        halt_task(core::mem::take(&mut self.task), tape);
        self.stop_brush(tape);
    }
}

/// Calls a leaf with an argument.
#[inline(always)]
fn with(argument: impl PortArgument, leaf: fn(&mut Tape) -> Answer, tape: &mut Tape) -> Answer {
    argument.pass();
    leaf(tape)
}

#[inline(always)]
fn drive_at(speed: f32, tape: &mut Tape) -> Answer {
    (&Opaque).pass();
    with(speed, drive_to, tape)
}

fn halt_task(task: Task, tape: &mut Tape) {
    use Task::*;
    match task {
        Nothing | RetryDock | Settle | BetweenLanes | Sleep => {}
        Stop => halt_stop_motors(tape),
        Alarm | CliffBeep | BumpBeep => halt_beep(tape),
        CliffReverse | BumpReverse => halt_reverse(tape),
        CliffTurn | BumpTurn => halt_turn(tape),
        ReadBattery => halt_read_battery(tape),
        FanOff | FanHigh | FanLow => halt_set_fan(tape),
        FindDock => halt_find_dock(tape),
        DriveToDock | DriveLane => halt_drive_to(tape),
        Charge => halt_charge(tape),
        NextLane => halt_next_lane(tape),
    }
}

impl IfElse<Tape> for ByHand {
    #[inline(always)]
    fn tick(&mut self, tape: &mut Tape, now: Instant) -> Status {
        self.run(tape, now).break_value().unwrap_or(Status::Failure)
    }

    #[inline(always)]
    fn halt(&mut self, tape: &mut Tape) {
        self.stop(tape);
    }
}
