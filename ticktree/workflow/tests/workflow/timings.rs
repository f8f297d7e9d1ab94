//! Goals in a row against a device with random delays. Each end is worked out from the times alone.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use ticktree::{Answer, Instant, Millis};
use ticktree_workflow::{Acceptance, End, Server, Ticket, Update};

use crate::rig::{Arm, Jobs};

const STOP_WITHIN: u32 = 12;

/// Times in milliseconds, the first four from the goal's start.
#[derive(Clone, Debug)]
struct Timing {
    accept: u32,
    finish: u32,
    cancel: Option<u32>,
    deadline: Option<u32>,
    /// From the cancel's arrival to its confirmation, if the device heeds it.
    confirm: Option<u32>,
    is_success: bool,
}

impl Timing {
    /// In one millisecond the device speaks first, then the client, and then the server is polled.
    fn expected(&self) -> (u32, End) {
        let halts = [
            self.cancel.map(|at| (at, End::Cancelled)),
            self.deadline.map(|at| (at, End::DeadlinePassed)),
        ];
        let halt = halts.into_iter().flatten().min_by_key(|halt| halt.0);
        match halt.filter(|halt| halt.0 <= self.finish) {
            None if self.is_success => (self.finish, End::Succeeded),
            None => (self.finish, End::Failed),
            Some((0, end)) => (0, end),
            Some((halted, end)) => {
                let confirmed = self.confirm.map(|delay| halted.max(self.accept) + delay);
                match confirmed.unwrap_or(u32::MAX).min(self.finish) {
                    quiet if quiet <= halted + STOP_WITHIN => (quiet, end),
                    _ => (halted + STOP_WITHIN, End::SafeStop),
                }
            }
        }
    }
}

/// A command on the device. It outlives its goal.
struct Job {
    ticket: Ticket,
    accepts_at: u32,
    ends_at: u32,
    result: Answer,
    confirm: Option<u32>,
}

fn speak(jobs: &[Job], arm: &mut Arm, now: u32) {
    for job in jobs {
        if job.accepts_at == now && arm.task.accepted(job.ticket) == Acceptance::CancelNow {
            arm.cancelled.push(job.ticket);
        }
        if job.ends_at == now {
            arm.task.finished(job.ticket, job.result);
        }
    }
}

fn listen(jobs: &mut Vec<Job>, arm: &mut Arm, timing: &Timing, now: u32) {
    jobs.extend(arm.sent.drain(..).map(|ticket| Job {
        ticket,
        accepts_at: now + timing.accept,
        ends_at: now + timing.finish,
        result: timing.is_success.into(),
        confirm: timing.confirm,
    }));
    for ticket in arm.cancelled.drain(..) {
        let job = jobs.iter_mut().find(|job| job.ticket == ticket).unwrap();
        assert!(job.accepts_at <= now, "the device would ignore this cancel");
        if let Some(delay) = job.confirm.filter(|delay| now + delay < job.ends_at) {
            (job.ends_at, job.result) = (now + delay, Answer::Failure);
        }
    }
}

fn timing() -> impl Strategy<Value = Timing> {
    let maybe = |times: std::ops::Range<u32>| prop::option::weighted(0.6, times);
    let times = (1..20u32, 1..40u32, maybe(0..40), maybe(0..60), maybe(1..20));
    (times, any::<bool>()).prop_map(|((accept, work, cancel, deadline, confirm), is_success)| {
        Timing {
            accept,
            finish: accept + work,
            cancel,
            deadline,
            confirm,
            is_success,
        }
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), ..Default::default() })]

    #[test]
    fn each_goal_ends_by_its_own_times(timings in prop::collection::vec(timing(), 1..12)) {
        let clock = |time: u32| Instant(time.wrapping_sub(100));
        let mut server = Server::new(Jobs::new(), Millis(STOP_WITHIN));
        let (mut arm, mut jobs, mut start) = (Arm::default(), Vec::new(), 0);
        for timing in &timings {
            let deadline = timing.deadline.map(Millis);
            let goal = server.start("task", deadline, &mut arm, clock(start)).unwrap();
            arm.calls = 0;
            let ended = (0..200).find_map(|elapsed| {
                let now = start + elapsed;
                speak(&jobs, &mut arm, now);
                if timing.cancel == Some(elapsed) {
                    server.cancel(goal, &mut arm, clock(now));
                }
                let update = server.poll(&mut arm, clock(now));
                listen(&mut jobs, &mut arm, timing, now);
                match update {
                    Update::Ended(id, end) if id == goal => Some((elapsed, end)),
                    _ => None,
                }
            });
            prop_assert_eq!(ended, Some(timing.expected()));
            let ticked_until = [timing.cancel, timing.deadline, Some(timing.finish + 1)];
            prop_assert_eq!(Some(arm.calls), ticked_until.into_iter().flatten().min());
            server.clear_safe_stop();
            start += timing.expected().0 + 1;
        }
    }
}
