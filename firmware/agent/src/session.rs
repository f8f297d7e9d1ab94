//! Serves the host while one subject is selected.

use tickbench_wire::{Key, Observe, Refusal, Reply, Request, Segment, SubjectInfo};
use ticktree::Instant;
use ticktree::table::LoadError;

use crate::arena::Arena;
use crate::counter::{Clock, Meter};
use crate::data::{SubjectData, tape_over};
use crate::executor::Executor;
use crate::inbox::Inbox;
use crate::outbox::{BoundedText, Outbox};
use crate::selected::SelectedSubject;
use crate::{Closed, Output};

/// Something that the host can select and run.
///
/// A subject is built on the stack each time that it is selected, so all of them share one RAM.
pub trait Subject {
    /// How it is listed.
    fn info(&self) -> SubjectInfo<&'static str>;

    /// Builds it, and serves the host until that selects another.
    fn serve(&self, session: SubjectSession<'_, '_>) -> Result<(), Refusal>;

    /// The same for a table that takes its place, on its leaves.
    fn serve_update(&self, _table: &[u8], _: SubjectSession<'_, '_>) -> Result<(), Refusal> {
        Err(Refusal::Unsupported)
    }
}

/// What lasts from one subject to the next.
pub(crate) struct AgentState<'b, 'a> {
    pub inbox: &'b mut Inbox,
    pub outbox: &'b mut Outbox<'a>,
    pub subjects: &'b [&'b [&'b dyn Subject]],
    pub clock: Clock,
    pub meter: Option<Meter>,
    pub observe: Observe,
}

impl AgentState<'_, '_> {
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
pub struct SubjectSession<'s, 'a> {
    state: AgentState<'s, 'a>,
    observe: &'s mut Observe,
    pub(crate) arena: Arena<'s>,
    leaves: u16,
    scripts: u16,
}

impl<'s, 'a> SubjectSession<'s, 'a> {
    pub(crate) fn new(
        state: &'s mut AgentState<'_, 'a>,
        arena: Arena<'s>,
        leaves: u16,
        scripts: u16,
    ) -> Self {
        Self {
            state: AgentState {
                inbox: state.inbox,
                outbox: state.outbox,
                subjects: state.subjects,
                clock: state.clock,
                meter: state.meter,
                observe: state.observe,
            },
            observe: &mut state.observe,
            arena,
            leaves,
            scripts,
        }
    }

    /// Tells the host why a table cannot run.
    pub(crate) fn refuse_table(self, error: &LoadError) -> Refusal {
        let cause = BoundedText::<160>::new(format_args!("{error}"));
        self.state.outbox.send(&Reply::Log(cause.as_str()));
        Refusal::BadTable
    }

    /// Returns, with the request unread, when the host turns to something else.
    #[inline(never)]
    pub(crate) fn serve(self, target: &mut dyn SelectedSubject) -> Result<(), Refusal> {
        let mut state = self.state;
        let mut store = SubjectData::new(self.arena, self.leaves, self.scripts)?;
        let mut now = Instant::ZERO;
        state.outbox.send(&Reply::Selected(target.selected()));
        while state.wait().is_ok() {
            let served = match state.inbox.peek() {
                Err(refusal) => Err(refusal),
                Ok((request, _)) if ends_subject(&request) => break,
                Ok((request, length)) => {
                    let mut executor = Executor {
                        target: &mut *target,
                        outbox: state.outbox,
                        meter: state.meter,
                        observe: state.observe,
                        now: &mut now,
                    };
                    serve_request(request, &mut executor, &mut store, state.clock).map(|()| length)
                }
            };
            match served {
                Ok(length) => state.inbox.consume(length),
                Err(refusal) => state.inbox.refuse(refusal, state.outbox),
            }
        }
        *self.observe = state.observe;
        Ok(())
    }
}

fn ends_subject(request: &Request<'_>) -> bool {
    matches!(
        request,
        Request::Hello { .. }
            | Request::Select { .. }
            | Request::Begin {
                segment: Segment::Table,
                ..
            }
    )
}

fn serve_request(
    request: Request<'_>,
    executor: &mut Executor<'_, '_>,
    store: &mut SubjectData<'_>,
    clock: Clock,
) -> Result<(), Refusal> {
    if !matches!(request, Request::Piece(_)) {
        store.ensure_whole()?;
    }
    match request {
        Request::Begin { segment, bytes } => {
            store.begin(segment, bytes as usize)?;
            load_tape(segment, executor, store);
        }
        Request::Piece(piece) => {
            let segment = store.fill(piece)?;
            load_tape(segment, executor, store);
        }
        Request::Bind { leaf, script } => store.bind(leaf, script)?,
        Request::Step(step) => executor.step(step, store)?,
        Request::Measure { rounds, each } => executor.measure(rounds, each, store)?,
        Request::Get(Key::Entry(index)) => executor.send_entry(index)?,
        Request::Get(Key::Named(name)) => executor.send_values(Some(name))?,
        Request::Describe => {
            if let Some(id) = executor.target.description() {
                executor.outbox.send(&Reply::Description(id.0));
            }
            let [leaves, nodes] = executor.target.names();
            leaves
                .iter()
                .for_each(|name| executor.outbox.send(&Reply::LeafName(name)));
            nodes
                .iter()
                .for_each(|name| executor.outbox.send(&Reply::NodeName(name)));
            executor.send_values(None)?;
        }
        Request::Command {
            name,
            text,
            numbers,
        } => {
            let count = numbers.iter().take_while(|number| number.is_some()).count();
            let numbers = numbers.map(Option::unwrap_or_default);
            let output = &mut Output {
                outbox: executor.outbox,
                meter: executor.meter,
                clock,
            };
            let outcome = executor
                .target
                .command(name, text, &numbers[..count], output);
            executor.outbox.send(&Reply::Completed(outcome));
        }
        _ => return Err(Refusal::Unsupported),
    }
    Ok(())
}

/// Points the subject's leaves at a tape once it has all arrived.
fn load_tape(segment: Segment, executor: &mut Executor<'_, '_>, store: &mut SubjectData<'_>) {
    if let (Segment::Tape, Ok(()), Some(tape)) =
        (segment, store.ensure_whole(), executor.target.tape())
    {
        *tape = tape_over(store.tape().0);
    }
}
