//! Keeps a board in a known state: the right image, freshly greeted after anything went wrong.
//!
//! All work on a board is a closure that is given to [`BoardSession::attempt`]. The session flashes the
//! image if another one is running, resets the board, checks which build answers, and then calls the
//! closure with a client. What happens after an error depends on whose fault it was.
//!
//! | Fault | Example | What the session does |
//! |---|---|---|
//! | The rig's | a lost frame, a probe that is unplugged | Opens the board again and repeats the closure, up to three times in all |
//! | The firmware's | a panic, a HardFault, a hang | Fails this item, with the place in the source. The next item starts with a reset |
//! | The work's size | a table that does not fit in RAM | Skips this item |
//! | Nobody's | Ctrl-C | Ends the run |
//!
//! A fault of the firmware is never tried again, because a test that passes on its second try would
//! hide a bug. Since a closure may run more than once, it must start by selecting a fresh subject.

use std::time::Duration;

use tickbench_reports::Retry;
use tickbench_rig::{Board, Connection, Machine, Selection};
use tickbench_wire::{Hello, Refusal};

use super::host::HostConnection;
use super::{AttemptError, BoardFirmware, Client, ItemError};
use crate::progress::RunProgress;
use crate::{Error, Exit, interrupt};

/// How often one piece of work is tried before a rig fault ends the run.
const ATTEMPTS: u32 = 3;
/// Modelled time does not depend on how busy this computer is, so the wait can be short.
const MODEL_TIMEOUT: Duration = Duration::from_millis(500);
const WALL_CLOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// Opens a board that is to run this firmware.
pub type Connect = Box<dyn FnMut(&BoardFirmware) -> Result<Box<dyn Connection>, AttemptError>>;

/// One board, for the length of a run.
pub struct BoardSession {
    board: Board,
    connect: Connect,
    timeout: Duration,
    progress: RunProgress,
    client: Option<Client>,
    /// What the client is talking to. `None` until the handshake, and after any trouble.
    running: Option<BoardFirmware>,
    hello: Option<Hello>,
    retries: Vec<Retry>,
}

impl BoardSession {
    /// Opens the board. A missing one is found out here, before anything is built for it.
    pub fn open(
        selection: &Selection,
        timeout: Option<Duration>,
        progress: RunProgress,
    ) -> Result<Self, Error> {
        let board = selection.board.clone();
        if board.machine == Machine::Host {
            return Ok(Self::on_host(timeout, progress));
        }
        let selection = selection.clone();
        let mut opened = Some(selection.connect().map_err(|error| match error.into() {
            AttemptError::Stop(error) => error,
            AttemptError::Rig(cause) => Error::new(Exit::RigFault, cause),
            _ => unreachable!("a rig's error is no fault of the firmware"),
        })?);
        let connect =
            move |_: &BoardFirmware| Ok(opened.take().map_or_else(|| selection.connect(), Ok)?);
        Ok(Self::new(board, Box::new(connect), timeout, progress))
    }

    /// A session with the `host` board.
    pub fn on_host(timeout: Option<Duration>, progress: RunProgress) -> Self {
        let board = Board::named("host").expect("`host` is built in");
        let connect: Connect = Box::new(|firmware| Ok(Box::new(HostConnection::start(firmware)?)));
        Self::new(board, connect, timeout, progress)
    }

    pub(super) fn new(
        board: Board,
        connect: Connect,
        timeout: Option<Duration>,
        progress: RunProgress,
    ) -> Self {
        let usual = match board.machine {
            Machine::VirtualPico => MODEL_TIMEOUT,
            _ => WALL_CLOCK_TIMEOUT,
        };
        Self {
            board,
            connect,
            timeout: timeout.unwrap_or(usual),
            progress,
            client: None,
            running: None,
            hello: None,
            retries: Vec::new(),
        }
    }

    /// The board.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// What the firmware last said of itself.
    pub fn hello(&self) -> Option<&Hello> {
        self.hello.as_ref()
    }

    /// Every rig fault after which work was tried again.
    pub fn retries(&self) -> &[Retry] {
        &self.retries
    }

    /// Does `work` on `firmware`, which is flashed if need be. After a rig fault, and only then,
    /// the board is opened again and `work` starts over.
    pub fn attempt<T>(
        &mut self,
        name: &str,
        firmware: &BoardFirmware,
        mut work: impl FnMut(&mut Client) -> Result<T, AttemptError>,
    ) -> Result<T, ItemError> {
        let mut attempt = 1;
        loop {
            let outcome = self.prepare(firmware).and_then(|()| {
                self.progress.doing(name);
                work(self.client.as_mut().expect("the board is prepared"))
            });
            let outcome = outcome.map_err(|error| match error {
                AttemptError::Crash(crash) if crash.is_dead_link(self.chip_image(firmware)) => {
                    AttemptError::Rig(
                        "the firmware is waiting, but the link carries nothing; check its cable"
                            .into(),
                    )
                }
                other => other,
            });
            let cause = match outcome {
                Ok(value) => return Ok(value),
                // Ctrl-C reaches an emulator too, which then looks broken.
                Err(_) if interrupt::requested() => {
                    return Err(self.item_error(Error::interrupted().into(), firmware));
                }
                Err(AttemptError::Rig(cause)) if attempt < ATTEMPTS => cause,
                Err(error) => return Err(self.item_error(error, firmware)),
            };
            (self.client, self.running) = (None, None);
            attempt += 1;
            self.progress.note(format_args!(
                "Rig fault during {name:?}: {cause}. Trying again ({attempt} of {ATTEMPTS})."
            ));
            let during = name.to_owned();
            self.retries.push(Retry { during, cause });
        }
    }

    /// Has both ends count their frames, and lets the board go.
    pub fn close(&mut self) -> Result<(), Error> {
        if let Some(firmware) = self.running.clone() {
            self.attempt("the final count of frames", &firmware, Client::settle)?;
        }
        (self.client, self.running) = (None, None);
        Ok(())
    }

    fn prepare(&mut self, firmware: &BoardFirmware) -> Result<(), AttemptError> {
        if self
            .running
            .as_ref()
            .is_some_and(|running| running.is(firmware))
        {
            return Ok(());
        }
        self.running = None;
        if self.board.machine == Machine::Host {
            self.client = None;
        }
        let client = match &mut self.client {
            Some(client) => client,
            empty => empty.insert(Client::new(
                (self.connect)(firmware)?,
                &self.board,
                self.timeout,
            )),
        };
        if let Some(image) = firmware.image() {
            let mut show = |done, total| {
                self.progress
                    .doing(format_args!("flashing: {done} of {total} bytes"))
            };
            client.connection().load(image.bytes(), &mut show)?;
        }
        client.connection().reset()?;
        client.greet(firmware)?;
        self.hello = Some(*client.hello());
        self.running = Some(firmware.clone());
        Ok(())
    }

    fn chip_image<'a>(&self, firmware: &'a BoardFirmware) -> Option<&'a tickbench_image::Image> {
        firmware
            .image()
            .filter(|_| self.board.machine != Machine::Host)
    }

    fn item_error(&mut self, error: AttemptError, firmware: &BoardFirmware) -> ItemError {
        // Only firmware that still answers is known to be in a sound state.
        if !matches!(error, AttemptError::Wrong(_) | AttemptError::Refused(_)) {
            self.running = None;
        }
        let board = &self.board.name;
        match error {
            AttemptError::Wrong(message) => ItemError::Failed(message),
            AttemptError::Refused(Refusal::NoRoom { needed, available }) => {
                ItemError::Unfit(format!(
                    "too large for {board}: it needs {needed} bytes of RAM, and {available} are available"
                ))
            }
            AttemptError::Refused(refusal @ Refusal::NoCounter) => {
                Error::new(Exit::RigFault, refusal).into()
            }
            AttemptError::Refused(refusal) => {
                ItemError::Failed(format!("the board refused: {refusal}"))
            }
            AttemptError::Crash(crash) => {
                let chip = self.chip_image(firmware);
                let client = self.client.as_mut().expect("only a client sees a crash");
                ItemError::Failed(crash.explain(chip, client.connection()))
            }
            AttemptError::Rig(cause) => {
                let message = format!("{cause} (tried {ATTEMPTS} times)");
                Error::new(Exit::RigFault, message).into()
            }
            AttemptError::Stop(error) => error.into(),
        }
    }
}
