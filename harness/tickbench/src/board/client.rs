//! The host's end of the protocol: requests out, checked replies in, and a deadline on every wait.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use tickbench_rig::{Board, Connection, CoreState};
use tickbench_wire::{
    Batch, Choice, Conversation, Hello, Reply, Request, SubjectInfo, SubjectKind,
};

use super::{AttemptError, BoardFirmware, Crash};
use crate::{Error, interrupt};

/// The longest single wait, so that Ctrl-C and a stopped core are seen at once.
const POLL: Duration = Duration::from_millis(10);
/// A first request can come before the UART is up. Each further one waits twice as long.
const FIRST_HELLO_WAIT: Duration = Duration::from_millis(40);
/// Firmware that reports calls without end is hung, although it is never silent.
const MAX_REPLIES_PER_FRAME: usize = 2_000_000;

/// A conversation with the image that is meant to be running.
pub struct Client {
    connection: Box<dyn Connection>,
    conversation: Conversation,
    board: Board,
    firmware: BoardFirmware,
    hello: Option<Hello>,
    subjects: Vec<SubjectInfo<String>>,
    /// How long the board may stay silent.
    timeout: Duration,
    /// The replies to the last exchange, if it was cut short.
    unfinished: Vec<Reply<String>>,
}

impl Client {
    /// A client that has yet to [`greet`](Self::greet) its board.
    pub(super) fn new(connection: Box<dyn Connection>, board: &Board, timeout: Duration) -> Self {
        Self {
            connection,
            conversation: Conversation::new(),
            board: board.clone(),
            firmware: BoardFirmware::IN_PROCESS,
            hello: None,
            subjects: Vec::new(),
            timeout,
            unfinished: Vec::new(),
        }
    }

    /// Shakes hands with a board that has just been reset, and checks which image answers.
    pub(super) fn greet(&mut self, firmware: &BoardFirmware) -> Result<(), AttemptError> {
        let image = firmware.build_id();
        self.firmware = firmware.clone();
        self.conversation = Conversation::new();
        let Some(hello) = self.try_hello(self.timeout.max(Duration::from_secs(1)))? else {
            let state = self.connection.state()?;
            let noise = self.conversation.noise();
            let heard = match noise.trim().lines().next_back() {
                Some(line) => format!(" It last printed {line:.120?}."),
                None => String::new(),
            };
            return Err(AttemptError::Rig(format!(
                "the firmware does not answer, and its core is {state}.{heard} \
                 Check the link's wiring and speed, and that the firmware starts the agent"
            )));
        };
        if hello.build_id != image {
            return Err(AttemptError::Rig(format!(
                "the board runs a stale image: build {} answered in place of {image}. \
                 Either the flash did not take, or the port leads to another board",
                hello.build_id
            )));
        }
        self.hello = Some(hello);
        let listed = self.request(&Request::List)?.into_iter();
        self.subjects = listed
            .filter_map(|reply| match reply {
                Reply::Subject(subject) => Some(subject),
                _ => None,
            })
            .collect();
        Ok(())
    }

    pub(super) fn connection(&mut self) -> &mut dyn Connection {
        self.connection.as_mut()
    }

    /// The board at the other end.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// What the board runs.
    pub fn firmware(&self) -> &BoardFirmware {
        &self.firmware
    }

    /// What the firmware said of itself.
    pub fn hello(&self) -> &Hello {
        self.hello
            .as_ref()
            .expect("a client is lent out only after its handshake")
    }

    /// What the image offers. A subject's place in the list selects it.
    pub fn subjects(&self) -> &[SubjectInfo<String>] {
        &self.subjects
    }

    /// Builds the subject at this place in [`subjects`](Self::subjects) afresh, with its own leaves.
    pub fn select(&mut self, place: u16) -> Result<(), AttemptError> {
        let choice = Choice::Listed(place);
        self.request(&Request::Select {
            choice,
            leaves: 0,
            scripts: 0,
        })
        .map(drop)
    }

    /// The subjects of one kind, each with its place in the list.
    pub fn subjects_of(
        &self,
        kind: SubjectKind,
    ) -> impl Iterator<Item = (u16, &SubjectInfo<String>)> {
        (0..)
            .zip(&self.subjects)
            .filter(move |(_, it)| it.kind == kind)
    }

    /// Sends one request and gives its replies.
    pub fn request(&mut self, request: &Request<'_>) -> Result<Vec<Reply<String>>, AttemptError> {
        self.exchange(Batch::new().push(request))
    }

    /// Sends a batch and gives its replies, without the `Done`s. A refusal is an error.
    pub fn exchange(&mut self, batch: &Batch) -> Result<Vec<Reply<String>>, AttemptError> {
        self.exchange_quietly(batch, Duration::ZERO)
    }

    /// The same, for a batch whose last request counts cycles for about `work`. The probe keeps
    /// off the chip's bus meanwhile.
    pub fn exchange_quietly(
        &mut self,
        batch: &Batch,
        work: Duration,
    ) -> Result<Vec<Reply<String>>, AttemptError> {
        let payloads = batch.payloads().map_err(Error::bad_input)?;
        let mut replies = Vec::new();
        for (index, payload) in payloads.iter().enumerate() {
            let is_last = index + 1 == payloads.len();
            let quiet = if is_last { work } else { Duration::ZERO };
            if let Err(error) = self.round_trip(payload, quiet, 2 * work, &mut replies) {
                self.unfinished = replies;
                return Err(error);
            }
        }
        Ok(replies)
    }

    /// What did arrive in an exchange that went wrong.
    pub fn take_unfinished(&mut self) -> Vec<Reply<String>> {
        std::mem::take(&mut self.unfinished)
    }

    /// Has both ends count their frames, which proves that none went astray.
    pub(super) fn settle(&mut self) -> Result<(), AttemptError> {
        match self.request(&Request::Finish)?[..] {
            [Reply::Finished { .. }] => Ok(()),
            _ => Err(AttemptError::unexpected("its count of frames")),
        }
    }

    fn round_trip(
        &mut self,
        payload: &[u8],
        quiet: Duration,
        work: Duration,
        replies: &mut Vec<Reply<String>>,
    ) -> Result<(), AttemptError> {
        let start = replies.len();
        let patience = self.timeout + work;
        let frame = self.conversation.frame(payload);
        let sent = self.send(&frame, self.timeout)?;
        if !quiet.is_zero() {
            self.connection.stay_quiet(quiet);
        }
        if !(sent && self.receive(replies, patience)?) {
            return Err(self.explain_silence(patience)?);
        }
        match replies[start..].last() {
            Some(Reply::Refused(refusal)) => Err((*refusal).into()),
            _ => Ok(()),
        }
    }

    /// Whether the board took all the bytes in time.
    fn send(&mut self, mut bytes: &[u8], patience: Duration) -> Result<bool, AttemptError> {
        let mut deadline = self.connection.now() + patience;
        while !bytes.is_empty() {
            check_interrupt()?;
            match self.connection.send(bytes, POLL)? {
                0 if self.connection.now() >= deadline => return Ok(false),
                0 => self.check_core()?,
                sent => {
                    bytes = &bytes[sent..];
                    deadline = self.connection.now() + patience;
                }
            }
        }
        Ok(true)
    }

    /// Adds replies up to the next `Done`, and says whether that came in time. Only a sound frame
    /// moves the deadline, so a board that prints without end cannot hold the run.
    fn receive(
        &mut self,
        replies: &mut Vec<Reply<String>>,
        patience: Duration,
    ) -> Result<bool, AttemptError> {
        let start = replies.len();
        let mut deadline = self.connection.now() + patience;
        let mut buffer = [0; 4096];
        while replies.len() - start < MAX_REPLIES_PER_FRAME {
            check_interrupt()?;
            let overdue = self.connection.now() >= deadline;
            let received = self.connection.receive(&mut buffer, POLL)?;
            let known = replies.len();
            self.conversation.feed(&buffer[..received], replies)?;
            match replies[known..].last() {
                Some(Reply::Done) => return Ok(replies.pop().is_some()),
                Some(Reply::Panicked {
                    message,
                    file,
                    line,
                }) => {
                    return Err(AttemptError::Crash(Crash::Panic(format!(
                        "{file}:{line}: {message}"
                    ))));
                }
                Some(_) => deadline = self.connection.now() + patience,
                None if overdue => return Ok(false),
                None if received == 0 => self.check_core()?,
                None => {}
            }
        }
        Err(AttemptError::Crash(Crash::Endless))
    }

    fn check_core(&mut self) -> Result<(), AttemptError> {
        Err(AttemptError::Crash(match self.connection.state()? {
            CoreState::Running | CoreState::Sleeping => return Ok(()),
            CoreState::HardFault(at) => Crash::HardFault(at),
            CoreState::Lockup(at) => Crash::Lockup(at),
            CoreState::Halted(at) => Crash::Breakpoint(at),
            CoreState::Reset => Crash::Reset,
        }))
    }

    /// A board that still answers a handshake has not hung: a frame went astray.
    fn explain_silence(&mut self, waited: Duration) -> Result<AttemptError, AttemptError> {
        self.check_core()?;
        if self.conversation.saw_damage() {
            return Ok(AttemptError::Rig(
                "a frame from the board was damaged".into(),
            ));
        }
        if self.try_hello(self.timeout / 2)?.is_some() {
            return Ok(AttemptError::Rig("a frame was lost on the link".into()));
        }
        let at = self.connection.halt()?;
        Ok(AttemptError::Crash(Crash::Hang(waited.as_secs_f32(), at)))
    }

    fn try_hello(&mut self, patience: Duration) -> Result<Option<Hello>, AttemptError> {
        let deadline = self.connection.now() + patience;
        let mut wait = FIRST_HELLO_WAIT.min(patience);
        loop {
            let nonce = RandomState::new().hash_one(std::process::id());
            let frame = self.conversation.hello(nonce);
            let mut replies = Vec::new();
            if self.send(&frame, wait)?
                && self.receive(&mut replies, wait)?
                && let [Reply::Hello(hello)] = replies[..]
            {
                return Ok(Some(hello));
            }
            if self.connection.now() >= deadline {
                return Ok(None);
            }
            wait *= 2;
        }
    }
}

fn check_interrupt() -> Result<(), AttemptError> {
    if interrupt::requested() {
        return Err(Error::interrupted().into());
    }
    Ok(())
}
