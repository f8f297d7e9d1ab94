//! Serves the host while one subject is selected.

use crate::leaves::{Tape, TapeCell};
use tickbench_wire::{Key, Observe, Refusal, Reply, Request, Segment};
use ticktree::Instant;

use crate::arena::Arena;
use crate::counter::{Clock, Meter};
use crate::inbox::Inbox;
use crate::outbox::Outbox;
use crate::run::Run;
use crate::store::Store;
use crate::target::Target;
use crate::{Closed, Output, Subject};

/// What lasts from one subject to the next.
pub(crate) struct Bench<'b, 'a> {
    pub inbox: &'b mut Inbox,
    pub outbox: &'b mut Outbox<'a>,
    pub subjects: &'b [&'b [&'b dyn Subject]],
    pub clock: Clock,
    pub meter: Option<Meter>,
    pub observe: Observe,
}

impl Bench<'_, '_> {
    /// Waits for a request, and meanwhile serves those that need no subject.
    pub fn wait(&mut self) -> Result<(), Closed> {
        loop {
            self.inbox.wait(self.outbox)?;
            let Ok((request, length)) = self.inbox.peek() else {
                return Ok(());
            };
            match request {
                Request::List => {
                    for subject in self.subjects.iter().copied().flatten() {
                        self.outbox.send(&Reply::Subject(subject.info()));
                    }
                }
                Request::Observe(observe) => self.observe = observe,
                Request::Finish => {
                    self.outbox.flush();
                    let (received, sent) = (self.inbox.received, self.outbox.sent);
                    self.outbox.send(&Reply::Finished { received, sent });
                }
                _ => return Ok(()),
            }
            self.inbox.consume(length);
        }
    }
}

/// The host's selection of one [`Subject`].
pub struct Session<'s, 'a> {
    bench: Bench<'s, 'a>,
    observe: &'s mut Observe,
    pub(crate) arena: Arena<'s>,
    leaves: u16,
    scripts: u16,
}

impl<'s, 'a> Session<'s, 'a> {
    pub(crate) fn new(
        bench: &'s mut Bench<'_, 'a>,
        arena: Arena<'s>,
        leaves: u16,
        scripts: u16,
    ) -> Self {
        Self {
            bench: Bench {
                inbox: bench.inbox,
                outbox: bench.outbox,
                subjects: bench.subjects,
                clock: bench.clock,
                meter: bench.meter,
                observe: bench.observe,
            },
            observe: &mut bench.observe,
            arena,
            leaves,
            scripts,
        }
    }

    /// Returns, with the request unread, when the host turns to something else.
    #[inline(never)]
    pub(crate) fn serve(self, target: &mut dyn Target) -> Result<(), Refusal> {
        let mut bench = self.bench;
        let mut store = Store::new(self.arena, self.leaves, self.scripts)?;
        let mut now = Instant::ZERO;
        bench.outbox.send(&Reply::Selected(target.selected()));
        while bench.wait().is_ok() {
            let served = match bench.inbox.peek() {
                Err(refusal) => Err(refusal),
                Ok((request, _)) if ends_subject(&request) => break,
                Ok((request, length)) => {
                    let mut run = Run {
                        target: &mut *target,
                        outbox: bench.outbox,
                        meter: bench.meter,
                        observe: bench.observe,
                        now: &mut now,
                    };
                    serve_request(request, &mut run, &mut store, bench.clock).map(|()| length)
                }
            };
            match served {
                Ok(length) => bench.inbox.consume(length),
                Err(refusal) => bench.inbox.refuse(refusal, bench.outbox),
            }
        }
        *self.observe = bench.observe;
        Ok(())
    }
}

fn ends_subject(request: &Request<'_>) -> bool {
    matches!(
        request,
        Request::Hello { .. }
            | Request::Select { .. }
            | Request::Begin {
                segment: Segment::Table | Segment::Program | Segment::Controls,
                ..
            }
    )
}

fn serve_request(
    request: Request<'_>,
    run: &mut Run<'_, '_>,
    store: &mut Store<'_>,
    clock: Clock,
) -> Result<(), Refusal> {
    if !matches!(request, Request::Piece(_)) {
        store.ensure_whole()?;
    }
    match request {
        Request::Begin { segment, bytes } => {
            store.begin(segment, bytes as usize)?;
            load_tape(segment, run, store);
        }
        Request::Piece(piece) => {
            let segment = store.fill(piece)?;
            load_tape(segment, run, store);
        }
        Request::Bind { leaf, script } => store.bind(leaf, script)?,
        Request::Step(step) => run.step(step, store)?,
        Request::Measure { rounds, each } => run.measure(rounds, each, store)?,
        Request::Get(Key::Entry(index)) => run.send_entry(index)?,
        Request::Get(Key::Named(name)) => run.send_values(Some(name))?,
        Request::Describe => {
            if let Some(id) = run.target.description() {
                run.outbox.send(&Reply::Description(id.0));
            }
            let [leaves, nodes] = run.target.names();
            leaves
                .iter()
                .for_each(|name| run.outbox.send(&Reply::LeafName(name)));
            nodes
                .iter()
                .for_each(|name| run.outbox.send(&Reply::NodeName(name)));
            run.send_values(None)?;
        }
        Request::Command {
            name,
            text,
            numbers,
        } => {
            let count = numbers.iter().take_while(|number| number.is_some()).count();
            let numbers = numbers.map(Option::unwrap_or_default);
            let output = &mut Output {
                outbox: run.outbox,
                meter: run.meter,
                clock,
            };
            let outcome = run.target.command(name, text, &numbers[..count], output);
            run.outbox.send(&Reply::Completed(outcome));
        }
        _ => return Err(Refusal::Unsupported),
    }
    Ok(())
}

/// Points the subject's leaves at a tape once it has all arrived.
fn load_tape(segment: Segment, run: &mut Run<'_, '_>, store: &mut Store<'_>) {
    if let (Segment::Tape, Ok(()), Some(tape)) = (segment, store.ensure_whole(), run.target.tape())
    {
        *tape = tape_over(store.tape().0);
    }
}

/// The cells stay where they are until another tape replaces them.
pub(crate) fn tape_over(cells: &[TapeCell]) -> Tape {
    #[cfg(not(target_os = "none"))]
    return Tape::new(cells);
    // SAFETY: no step runs while a tape is being replaced. The host sizes a tape by a run of the
    // same tree, spare cells follow it, and the first tick that passes its end is refused.
    #[cfg(target_os = "none")]
    unsafe {
        Tape::over(cells)
    }
}
