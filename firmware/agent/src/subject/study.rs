//! Case studies: firmware that runs by its own clock, on the host's commands.

use core::fmt;

use tickbench_wire::{Count, Counter, Kind, Leaves, Refusal, Reply, Selected, SubjectInfo, Value};

use super::function::counted;
use crate::counter::{Call, Clock, Meter};
use crate::outbox::{Line, Outbox};
use crate::target::Target;
use crate::{Session, Subject};

/// A piece of firmware that takes named commands. Interrupts stay on while it runs one.
pub trait Study {
    /// Carries out a command, or says why not.
    fn command(
        &mut self,
        name: &str,
        text: &str,
        numbers: &[i32],
        output: &mut Output<'_, '_>,
    ) -> Result<(), &'static str>;
}

/// A case study, which `build` makes afresh each time that it is selected.
pub const fn study<S: Study>(name: &'static str, build: impl Fn() -> S) -> impl Subject {
    StudySubject { name, build }
}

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
            .send(&Reply::Log(Line::<96>::new(line).as_str()));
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
            .count(Call::new(counted::<S, (), F>, state, call), None)
            .ok()
    }
}

struct StudySubject<B> {
    name: &'static str,
    build: B,
}

impl<S: Study, B: Fn() -> S> Subject for StudySubject<B> {
    fn info(&self) -> SubjectInfo<&'static str> {
        SubjectInfo {
            name: self.name,
            engine: "study",
            kind: Kind::Study,
            leaves: Leaves::Own,
        }
    }

    fn serve(&self, session: Session<'_, '_>) -> Result<(), Refusal> {
        session.serve(&mut Built((self.build)()))
    }
}

struct Built<S>(S);

impl<S: Study> Target for Built<S> {
    fn selected(&mut self) -> Selected {
        Selected {
            ram_bytes: size_of::<S>() as u32,
            ..Selected::default()
        }
    }

    fn command(
        &mut self,
        name: &str,
        text: &str,
        numbers: &[i32],
        output: &mut Output<'_, '_>,
    ) -> Result<(), &'static str> {
        self.0.command(name, text, numbers, output)
    }
}
