//! Keeps a board in a known state: the right image, freshly greeted after anything went wrong.

use std::time::Duration;

use tickbench_reports::Retry;
use tickbench_rig::{Board, Connection, Machine, Selection};
use tickbench_wire::{Hello, Refusal};

use super::host::Host;
use super::{Client, Firmware, Trouble};
use crate::progress::Progress;
use crate::{Error, Exit, interrupt};

/// How often one piece of work is tried before a rig fault ends the run.
const ATTEMPTS: u32 = 3;
/// Modelled time does not depend on how busy this computer is, so the wait can be short.
const MODEL_TIMEOUT: Duration = Duration::from_millis(500);
const WALL_CLOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// Opens a board that is to run this firmware.
pub type Connect = Box<dyn FnMut(&Firmware) -> Result<Box<dyn Connection>, Trouble>>;

/// Why a piece of work has no result.
#[derive(Debug)]
pub enum Setback {
    /// The firmware failed, in this way. Other work can go on.
    Failed(String),
    /// The work is too large for the board, or the board cannot do it. Other work can go on.
    Unfit(String),
    /// The run cannot go on.
    Stop(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Stop(error)
    }
}

impl From<Setback> for Error {
    fn from(setback: Setback) -> Self {
        match setback {
            Setback::Failed(message) => Self::new(Exit::Failed, message),
            Setback::Unfit(message) => Self::bad_input(message),
            Setback::Stop(error) => error,
        }
    }
}

/// One board, for the length of a run.
pub struct Session {
    board: Board,
    connect: Connect,
    timeout: Duration,
    progress: Progress,
    client: Option<Client>,
    /// What the client is talking to. `None` until the handshake, and after any trouble.
    running: Option<Firmware>,
    hello: Option<Hello>,
    retries: Vec<Retry>,
}

impl Session {
    /// Opens the board. A missing one is found out here, before anything is built for it.
    pub fn open(
        selection: &Selection,
        timeout: Option<Duration>,
        progress: Progress,
    ) -> Result<Self, Error> {
        let board = selection.board.clone();
        if board.machine == Machine::Host {
            return Ok(Self::on_host(timeout, progress));
        }
        let selection = selection.clone();
        let mut opened = Some(selection.connect().map_err(|error| match error.into() {
            Trouble::Stop(error) => error,
            Trouble::Rig(cause) => Error::new(Exit::RigFault, cause),
            _ => unreachable!("a rig's error is no fault of the firmware"),
        })?);
        let connect =
            move |_: &Firmware| Ok(opened.take().map_or_else(|| selection.connect(), Ok)?);
        Ok(Self::new(board, Box::new(connect), timeout, progress))
    }

    /// A session with the `host` board.
    pub fn on_host(timeout: Option<Duration>, progress: Progress) -> Self {
        let board = Board::named("host").expect("`host` is built in");
        let connect: Connect = Box::new(|firmware| Ok(Box::new(Host::start(firmware)?)));
        Self::new(board, connect, timeout, progress)
    }

    pub(super) fn new(
        board: Board,
        connect: Connect,
        timeout: Option<Duration>,
        progress: Progress,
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
        firmware: &Firmware,
        mut work: impl FnMut(&mut Client) -> Result<T, Trouble>,
    ) -> Result<T, Setback> {
        let mut attempt = 1;
        loop {
            let outcome = self.prepare(firmware).and_then(|()| {
                self.progress.doing(name);
                work(self.client.as_mut().expect("the board is prepared"))
            });
            let outcome = outcome.map_err(|trouble| match trouble {
                Trouble::Crash(crash) if crash.is_dead_link(self.chip_image(firmware)) => {
                    Trouble::Rig(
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
                    return Err(self.setback(Error::interrupted().into(), firmware));
                }
                Err(Trouble::Rig(cause)) if attempt < ATTEMPTS => cause,
                Err(trouble) => return Err(self.setback(trouble, firmware)),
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

    fn prepare(&mut self, firmware: &Firmware) -> Result<(), Trouble> {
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

    fn chip_image<'a>(&self, firmware: &'a Firmware) -> Option<&'a tickbench_image::Image> {
        firmware
            .image()
            .filter(|_| self.board.machine != Machine::Host)
    }

    fn setback(&mut self, trouble: Trouble, firmware: &Firmware) -> Setback {
        let board = &self.board.name;
        match trouble {
            Trouble::Wrong(message) => Setback::Failed(message),
            Trouble::Refused(Refusal::NoRoom { needed, available }) => Setback::Unfit(format!(
                "too large for {board}: it needs {needed} bytes of RAM, and {available} are available"
            )),
            Trouble::Refused(refusal @ Refusal::NoCounter) => {
                Error::new(Exit::RigFault, refusal).into()
            }
            Trouble::Refused(refusal) => Setback::Failed(format!("the board refused: {refusal}")),
            Trouble::Crash(crash) => {
                self.running = None;
                let chip = self.chip_image(firmware);
                let client = self.client.as_mut().expect("only a client sees a crash");
                Setback::Failed(crash.explain(chip, client.connection()))
            }
            Trouble::Rig(cause) => {
                self.running = None;
                Error::new(
                    Exit::RigFault,
                    format_args!("{cause} (tried {ATTEMPTS} times)"),
                )
                .into()
            }
            Trouble::Stop(error) => {
                self.running = None;
                error.into()
            }
        }
    }
}
