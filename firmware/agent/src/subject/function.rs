//! Any function as a subject.

use tickbench_wire::{LeafSource, Refusal, Selected, SubjectInfo, SubjectKind};
use ticktree::Instant;

use crate::counter::{ErasedCall, counted};
use crate::selected::SelectedSubject;
use crate::{Subject, SubjectSession};

/// A function to time, with the state that it works on. Each tick calls it once.
///
/// ```
/// use tickbench_agent::{Subject, function};
///
/// const CHECKSUM: &dyn Subject = &function(
///     "checksum",
///     || [7_u8; 64],
///     |bytes| bytes.iter().fold(0, |sum, byte| sum ^ byte),
/// );
/// ```
pub const fn function<S, R, B, F>(name: &'static str, build: B, call: F) -> FunctionSubject<B, F>
where
    B: Fn() -> S,
    F: Fn(&mut S) -> R,
{
    FunctionSubject {
        info: info(name),
        build,
        call,
    }
}

/// A function to time as it stands, with no wrapper: for one written in assembly.
pub const fn raw_function(name: &'static str, function: extern "C" fn()) -> impl Subject {
    RawFunction { name, function }
}

const fn info(name: &'static str) -> SubjectInfo<&'static str> {
    SubjectInfo {
        name,
        engine: "function",
        kind: SubjectKind::Function,
        leaves: LeafSource::Own,
    }
}

/// What [`function`] gives.
pub struct FunctionSubject<B, F> {
    info: SubjectInfo<&'static str>,
    build: B,
    call: F,
}

impl<B, F> FunctionSubject<B, F> {
    /// Names what implements it, to set several side by side under one name.
    pub const fn engine(mut self, engine: &'static str) -> Self {
        self.info.engine = engine;
        self
    }
}

impl<S, R, B: Fn() -> S, F: Fn(&mut S) -> R> Subject for FunctionSubject<B, F> {
    fn info(&self) -> SubjectInfo<&'static str> {
        self.info
    }

    fn serve(&self, session: SubjectSession<'_, '_>) -> Result<(), Refusal> {
        session.serve(&mut BuiltFunction {
            state: (self.build)(),
            call: &self.call,
        })
    }
}

struct BuiltFunction<'a, S, F> {
    state: S,
    call: &'a F,
}

impl<S, R, F: Fn(&mut S) -> R> SelectedSubject for BuiltFunction<'_, S, F> {
    fn selected(&mut self) -> Selected {
        Selected {
            ram_bytes: size_of::<S>() as u32,
            tick_address: self.tick(Instant::ZERO).map_or(0, |call| call.address()),
            ..Selected::default()
        }
    }

    fn tick(&mut self, _: Instant) -> Option<ErasedCall<'_>> {
        Some(ErasedCall::new(
            counted::<S, R, F>,
            &mut self.state,
            &mut self.call,
        ))
    }
}

#[derive(Clone, Copy)]
struct RawFunction {
    name: &'static str,
    function: extern "C" fn(),
}

impl Subject for RawFunction {
    fn info(&self) -> SubjectInfo<&'static str> {
        info(self.name)
    }

    fn serve(&self, session: SubjectSession<'_, '_>) -> Result<(), Refusal> {
        session.serve(&mut { *self })
    }
}

impl SelectedSubject for RawFunction {
    fn selected(&mut self) -> Selected {
        Selected {
            tick_address: ErasedCall::bare(self.function).address(),
            ..Selected::default()
        }
    }

    fn tick(&mut self, _: Instant) -> Option<ErasedCall<'_>> {
        Some(ErasedCall::bare(self.function))
    }
}
