//! The board on a host: time moves only in sleep, and an interrupt is a call.

use std::cell::Cell;

use tickbench_agent::Output;
use ticktree::Instant;
use ticktree_scheduler::Platform;

use super::report::{Latency, RunTotals};
use super::{Events, Stimulus, earliest};

pub type Stamp = Instant;

// One process may run several agents, each in a thread of its own.
thread_local! {
    static NOW: Cell<Instant> = const { Cell::new(Instant::ZERO) };
}

pub fn stamp() -> Stamp {
    NOW.get()
}

/// Leaks a hundred bytes, as the chip's queue is a static.
pub fn empty_events() -> &'static Events {
    Box::leak(Box::default())
}

pub(super) struct StudyBoard {
    events: &'static Events,
    end: Instant,
    stimulus: Option<Stimulus>,
    unanswered_since: Option<Stamp>,
    refused: u32,
}

impl StudyBoard {
    pub fn start(
        events: &'static Events,
        now: Instant,
        end: Instant,
        stimulus: Option<Stimulus>,
        _: &mut Output,
    ) -> Result<Self, &'static str> {
        NOW.set(now);
        let mut board = Self {
            events,
            end,
            stimulus,
            unanswered_since: None,
            refused: 0,
        };
        board.raise_what_is_due();
        Ok(board)
    }

    pub fn stop(self, tally: &mut RunTotals) {
        tally.refused = self.refused;
    }

    pub fn note_reaction(&mut self, reaction: Stamp, tally: &mut RunTotals) {
        let latency = self.unanswered_since.take().map(|interrupt| Latency {
            ms: reaction.since(interrupt).0,
            cycles: 0,
        });
        tally.latency = tally.latency.max(latency);
    }

    fn raise_what_is_due(&mut self) {
        while let Some(stimulus) = &mut self.stimulus
            && stimulus.times > 0
            && NOW.get().has_reached(stimulus.at)
        {
            stimulus.times -= 1;
            stimulus.at = stimulus.at + stimulus.every;
            self.unanswered_since.get_or_insert(NOW.get());
            self.refused += u32::from(self.events.post(stimulus.signal).is_err());
        }
    }
}

impl Platform for StudyBoard {
    fn now(&mut self) -> Instant {
        NOW.get()
    }

    fn sleep(&mut self, alarm: Option<Instant>, has_work: impl FnOnce() -> bool) {
        if !has_work() {
            let interrupt = self.stimulus.filter(|stimulus| stimulus.times > 0);
            let interrupt = interrupt.map(|stimulus| stimulus.at);
            NOW.set(earliest(self.end, [alarm, interrupt]));
            self.raise_what_is_due();
        }
    }
}
