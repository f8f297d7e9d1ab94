//! Case studies: firmware that runs by its own clock, on the host's commands.

use tickbench_wire::{LeafSource, Refusal, Selected, SubjectInfo, SubjectKind};

use crate::selected::SelectedSubject;
use crate::{Output, Subject, SubjectSession};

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

struct StudySubject<B> {
    name: &'static str,
    build: B,
}

impl<S: Study, B: Fn() -> S> Subject for StudySubject<B> {
    fn info(&self) -> SubjectInfo<&'static str> {
        SubjectInfo {
            name: self.name,
            engine: "study",
            kind: SubjectKind::Study,
            leaves: LeafSource::Own,
        }
    }

    fn serve(&self, session: SubjectSession<'_, '_>) -> Result<(), Refusal> {
        session.serve(&mut BuiltStudy((self.build)()))
    }
}

struct BuiltStudy<S>(S);

impl<S: Study> SelectedSubject for BuiltStudy<S> {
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
