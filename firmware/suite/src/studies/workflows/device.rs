//! A simulated arm at the far end of a link: it accepts, finishes and stops each after a delay.

use heapless::Vec;
use ticktree::{Instant, Millis};
use ticktree_workflow::Ticket;

const TO_ACCEPT: Millis = Millis(20);
const TO_FINISH: Millis = Millis(200);
const TO_STOP: Millis = Millis(20);

#[derive(Clone, Copy)]
pub enum Message {
    Accepted,
    Finished { is_success: bool },
    Stopped,
}

/// A command, and what the device will next say of it.
struct DeviceJob {
    ticket: Ticket,
    next: Message,
    at: Instant,
}

#[derive(Default)]
pub struct Device {
    /// It ignores every cancel.
    pub is_deaf: bool,
    /// Its work ends badly.
    pub is_faulty: bool,
    jobs: Vec<DeviceJob, 4>,
}

impl Device {
    /// A command that finds the device with four others is lost.
    pub fn command(&mut self, ticket: Ticket, now: Instant) {
        let _ = self.jobs.push(DeviceJob {
            ticket,
            next: Message::Accepted,
            at: now + TO_ACCEPT,
        });
    }

    /// A cancel for a command that has not been accepted has no effect.
    pub fn cancel(&mut self, ticket: Ticket, now: Instant) {
        for job in &mut self.jobs {
            let is_at_work = matches!(job.next, Message::Finished { .. });
            if job.ticket == ticket && is_at_work && !self.is_deaf {
                (job.next, job.at) = (Message::Stopped, now + TO_STOP);
            }
        }
    }

    pub fn receive(&mut self, now: Instant) -> Option<(Ticket, Message)> {
        let index = self.jobs.iter().position(|job| now.has_reached(job.at))?;
        let job = &mut self.jobs[index];
        let message = (job.ticket, job.next);
        if let Message::Accepted = job.next {
            let is_success = !self.is_faulty;
            (job.next, job.at) = (Message::Finished { is_success }, now + TO_FINISH);
        } else {
            self.jobs.remove(index);
        }
        Some(message)
    }
}
