//! What a case study can tell the host while it carries out a command.

use core::fmt;

use tickbench_wire::{Count, Counter, Reply, Value};

use crate::counter::{Clock, ErasedCall, Meter, counted};
use crate::outbox::{BoundedText, Outbox};

/// Where a study reports. A report may wait for the link, so make none inside a timed stretch.
pub struct Output<'o, 'a> {
    pub(crate) outbox: &'o mut Outbox<'a>,
    pub(crate) meter: Option<Meter>,
    pub(crate) clock: Clock,
}

impl Output<'_, '_> {
    /// Reports that something happened, in up to 96 bytes.
    pub fn log(&mut self, line: fmt::Arguments<'_>) {
        self.outbox
            .send(&Reply::Log(BoundedText::<96>::new(line).as_str()));
    }

    /// Reports a named value.
    pub fn value(&mut self, name: &str, value: Value<&str>) {
        self.outbox.send(&Reply::Value { name, value });
    }

    /// Reports that this board cannot give a value, and why.
    pub fn unavailable(&mut self, name: &str, reason: &str) {
        self.outbox.send(&Reply::Unavailable { name, reason });
    }

    /// The rate of the core and of SysTick, if the firmware knows it.
    pub fn clock_hz(&self) -> Option<u32> {
        self.clock.hz
    }

    /// What counts on this board.
    pub fn counter(&self) -> Option<Counter> {
        self.meter.as_ref().map(Meter::counter)
    }

    /// Counts one call as a tick is counted. It restarts SysTick's period.
    pub fn count<S, F: Fn(&mut S)>(&mut self, call: F, state: &mut S) -> Option<Count> {
        let call = &mut &call;
        self.meter?
            .count(ErasedCall::new(counted::<S, (), F>, state, call), None)
            .ok()
    }
}
