//! What a study did, kept in RAM until its timed run is over.

use heapless::Vec;
use tickbench_agent::Output;

use super::Done;
use super::board::Stamp;

enum JournalTopic {
    Name(&'static str),
    Number(u32),
}

#[derive(Default)]
pub struct Journal {
    reaction: Option<Stamp>,
    entries: Vec<(&'static str, JournalTopic), 40>,
    has_overflowed: bool,
}

impl Journal {
    /// Notes the cycle at which a leaf reacts to an interrupt, for the latency.
    #[inline(always)]
    pub fn react(&mut self, at: Stamp) {
        self.reaction = Some(at);
    }

    /// Notes a line such as `halt drive`.
    pub fn note(&mut self, verb: &'static str, name: &'static str) {
        self.has_overflowed |= self.entries.push((verb, JournalTopic::Name(name))).is_err();
    }

    /// Notes a line such as `send 2`.
    pub fn note_number(&mut self, verb: &'static str, number: u32) {
        self.has_overflowed |= self
            .entries
            .push((verb, JournalTopic::Number(number)))
            .is_err();
    }

    pub(super) fn take_reaction(&mut self) -> Option<Stamp> {
        self.reaction.take()
    }

    pub(super) fn flush(&mut self, output: &mut Output) -> Done {
        for (verb, subject) in self.entries.drain(..) {
            match subject {
                JournalTopic::Name(name) => output.log(format_args!("{verb} {name}")),
                JournalTopic::Number(number) => output.log(format_args!("{verb} {number}")),
            }
        }
        match core::mem::take(&mut self.has_overflowed) {
            true => Err("one step logged over 40 lines: run for a shorter time"),
            false => Ok(()),
        }
    }
}
