//! The agent's outer loop: the handshake, tables, and the choice of a subject.

use tickbench_wire::{BuildId, Choice, Hello, PROTOCOL, Refusal, Reply, Request};

use crate::arena::Arena;
use crate::counter::{Clock, Meter, PaintedStack};
use crate::inbox::Inbox;
use crate::outbox::Outbox;
use crate::session::{AgentState, SubjectSession};
use crate::tables::{self, TableUpload};
use crate::{Closed, Link, Subject, panic};

/// The harness overwrites these bytes in the file before it flashes them.
#[cfg_attr(target_os = "none", unsafe(no_mangle))]
#[cfg_attr(
    target_os = "none",
    unsafe(link_section = ".rodata.tickbench_build_id")
)]
static TICKBENCH_BUILD_ID: [u8; 8] = [0; 8];

type ServeTable = fn(&[u8], Choice, SubjectSession<'_, '_>) -> Result<(), Refusal>;

/// Serves the host over a link.
pub struct Agent<'a> {
    link: &'a mut dyn Link,
    memory: &'a mut [u8],
    clock: Clock,
    serve_table: Option<ServeTable>,
}

impl<'a> Agent<'a> {
    /// An agent that keeps what the host loads in `memory`. 1 KB serves a firmware's own trees.
    pub fn new(link: &'a mut dyn Link, memory: &'a mut [u8]) -> Self {
        Self {
            link,
            memory,
            clock: Clock::default(),
            serve_table: None,
        }
    }

    /// Says how fast the core runs, for the results to record.
    pub fn clock(self, clock: Clock) -> Self {
        Self { clock, ..self }
    }

    /// Also runs tables that the host sends. This links in the interpreter.
    #[inline]
    pub fn with_tables(self) -> Self {
        Self {
            serve_table: Some(tables::serve),
            ..self
        }
    }

    /// Serves these lists of subjects until the link closes. Call it on the main stack.
    pub fn serve(self, subjects: &[&[&dyn Subject]]) {
        panic::reporting_to(&mut Outbox::new(self.link), |outbox| {
            outbox.send(&Reply::Booted);
            outbox.flush();
            let mut state = AgentState {
                inbox: &mut Inbox::new(),
                outbox,
                subjects,
                clock: self.clock,
                meter: None,
                observe: Default::default(),
            };
            while serve_with_one_table(&mut state, self.memory, self.serve_table).is_ok() {}
        });
    }
}

/// Returns before a handshake or a second table, either of which frees all memory.
fn serve_with_one_table(
    state: &mut AgentState<'_, '_>,
    memory: &mut [u8],
    serve_table: Option<ServeTable>,
) -> Result<(), Closed> {
    let memory_bytes = memory.len() as u32;
    let mut arena = Arena::new(memory);
    let mut upload = TableUpload::default();
    loop {
        state.wait()?;
        let served = match state.inbox.peek() {
            Err(refusal) => Err(refusal),
            Ok((request, _)) if upload.is_dropped_by(&request) => return Ok(()),
            Ok((request, length)) => match request {
                Request::Hello { nonce } => {
                    greet(state, nonce, memory_bytes, serve_table.is_some());
                    Ok(length)
                }
                Request::Begin { segment, bytes } => upload
                    .begin(segment, bytes as usize, &mut arena)
                    .map(|()| length),
                Request::Piece(piece) => upload.fill(piece).map(|()| length),
                Request::Select {
                    choice,
                    leaves,
                    scripts,
                } => {
                    state.inbox.consume(length);
                    let subjects = state.subjects;
                    let session = SubjectSession::new(state, arena.scratch(), leaves, scripts);
                    let listed = |index: u16| {
                        subjects
                            .iter()
                            .copied()
                            .flatten()
                            .nth(index.into())
                            .ok_or(Refusal::NoSubject)
                    };
                    match choice {
                        Choice::Listed(index) => listed(index).and_then(|it| it.serve(session)),
                        Choice::Update(index) => {
                            listed(index).and_then(|it| it.serve_update(upload.whole()?, session))
                        }
                        _ => serve_table.map_or(Err(Refusal::Unsupported), |serve| {
                            serve(upload.whole()?, choice, session)
                        }),
                    }
                    .map(|()| 0)
                }
                _ => Err(Refusal::NoSubject),
            },
        };
        match served {
            Ok(length) => state.inbox.consume(length),
            Err(refusal) => state.inbox.refuse(refusal, state.outbox),
        }
    }
}

fn greet(state: &mut AgentState<'_, '_>, nonce: u64, memory_bytes: u32, tables: bool) {
    state.meter = Meter::detect(state.clock);
    state.observe = Default::default();
    // SAFETY: it is a plain static. The read is volatile since the compiler knows only its zeros.
    let build_id = BuildId(unsafe { (&raw const TICKBENCH_BUILD_ID).read_volatile() });
    state.outbox.send(&Reply::Hello(Hello {
        protocol: PROTOCOL,
        nonce,
        build_id,
        counter: state.meter.as_ref().map(Meter::counter),
        clock_hz: state.clock.hz,
        memory_bytes,
        stack_bytes: PaintedStack::free_bytes() as u32,
        tables,
    }));
}
