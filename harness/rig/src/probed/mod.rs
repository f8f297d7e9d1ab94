//! A board behind a debug probe, reached through probe-rs.
//!
//! A real board and a virtual one take the same path here: attach, flash, reset, then exchange bytes
//! over RTT or a serial port. The one difference is how time passes. A real board runs by itself,
//! while a virtual one runs only when it is asked to. So every wait goes through [`BoardClock`], and
//! nothing else knows which kind it has.

mod clock;
mod core_state;
mod flash;
mod rtt;
mod serial;

use std::time::Duration;

use probe_rs::probe::Probe;
use probe_rs::{Core, MemoryInterface, Permissions, Session};

pub(crate) use clock::BoardClock;
use rtt::RttLink;
use serial::SerialLink;

use crate::elf::CheckedElf;
use crate::error::causes;
use crate::probes::ProbeLock;
use crate::{
    Board, Connection, CoreState, Error, FlashProgressFn, Link, Loaded, Registers, Result,
    Selection,
};

/// How long a core may take to obey the probe.
const HALT_TIMEOUT: Duration = Duration::from_millis(500);
/// How long firmware may take from a reset to setting up RTT.
const BOOT_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct ProbedBoard {
    session: Session,
    board: Board,
    clock: BoardClock,
    wire: OpenLink,
    /// Why the core stopped. The chip reports a reset only once, so it is kept.
    stopped: Option<CoreState>,
    /// Last, so that it outlives the session.
    _lock: Option<ProbeLock>,
}

enum OpenLink {
    Rtt(RttLink),
    Serial(SerialLink),
}

impl ProbedBoard {
    pub(crate) fn attach(
        selection: &Selection,
        probe: Probe,
        lock: Option<ProbeLock>,
        clock: BoardClock,
        port: Option<String>,
    ) -> Result<Self> {
        let board = selection.board.clone();
        let chip = board.chip.clone().unwrap_or_default();
        // The default permissions never erase a locked chip to get in. A Pico's probe has no reset line.
        let session =
            if selection.options.connect_under_reset && matches!(clock, BoardClock::Wall(_)) {
                probe.attach_under_reset(&chip, Permissions::default())
            } else {
                probe.attach(&chip, Permissions::default())
            };
        let session = session.map_err(|error| Error::Attach {
            chip,
            cause: causes(&error),
        })?;
        let wire = match selection.link {
            Link::Rtt => OpenLink::Rtt(RttLink::default()),
            Link::Serial => OpenLink::Serial(SerialLink::new(
                port.unwrap_or_default(),
                selection.baud,
                &clock,
            )),
        };
        Ok(Self {
            session,
            board,
            clock,
            wire,
            stopped: None,
            _lock: lock,
        })
    }

    fn core(&mut self) -> Result<Core<'_>> {
        Ok(self.session.core(0)?)
    }

    /// Repeats `attempt` until it moves a byte or `timeout` has passed.
    fn poll(
        &mut self,
        timeout: Duration,
        mut attempt: impl FnMut(&mut Self) -> Result<usize>,
    ) -> Result<usize> {
        let start = self.clock.now();
        loop {
            let count = attempt(self)?;
            let waited = self.clock.now() - start;
            if count > 0 || waited >= timeout {
                return Ok(count);
            }
            self.clock.pause(waited);
        }
    }

    /// Does something over RTT. If it fails, the core's state says whose fault that is.
    fn over_rtt(
        &mut self,
        action: impl FnOnce(&mut RttLink, &mut Core<'_>) -> rtt::Result<usize>,
    ) -> Result<usize> {
        let OpenLink::Rtt(link) = &mut self.wire else {
            return Ok(0);
        };
        let error = match action(link, &mut self.session.core(0)?) {
            Ok(count) => return Ok(count),
            Err(error) => error,
        };
        match (self.state()?, error) {
            (CoreState::Sleeping, error) => Err(Error::Asleep {
                cause: rtt::describe(&error),
            }),
            (CoreState::Running, probe_rs::rtt::Error::Probe(error)) => Err(error.into()),
            (CoreState::Running, error) => Err(Error::RttDamaged {
                cause: rtt::describe(&error),
            }),
            // A crash can take the control block with it. The caller learns of the crash.
            _ => Ok(0),
        }
    }

    /// Waits until the firmware has set up RTT, or has stopped.
    fn await_rtt(&mut self) -> Result<()> {
        let mut cause = String::new();
        let done = self.poll(BOOT_TIMEOUT, |this| {
            let OpenLink::Rtt(link) = &mut this.wire else {
                return Ok(1);
            };
            let attached = link
                .attach(&mut this.session.core(0)?)
                .map_err(|error| cause = rtt::describe(&error));
            Ok(usize::from(attached.is_ok() || !this.state()?.is_alive()))
        })?;
        if done > 0 {
            return Ok(());
        }
        let state = self.state()?;
        let at = self.halt()?;
        let in_image = [self.board.flash, self.board.ram]
            .iter()
            .any(|region| region.contains(at.pc.into(), 2));
        Err(match state {
            _ if !in_image => Error::NoBoot { pc: at.pc },
            CoreState::Sleeping => Error::Asleep { cause },
            _ => Error::NoRtt { cause, pc: at.pc },
        })
    }
}

impl Connection for ProbedBoard {
    fn load(&mut self, elf: &[u8], progress: FlashProgressFn<'_>) -> Result<Loaded> {
        let checked = CheckedElf::for_board(elf, &self.board)?;
        if let OpenLink::Rtt(link) = &mut self.wire {
            *link = RttLink::at(checked.rtt_control_block()?);
        }
        flash::load(&mut self.session, elf, progress)
    }

    fn reset(&mut self) -> Result<()> {
        let mut core = self.session.core(0)?;
        core_state::release(&mut core)?;
        core.reset_and_halt(HALT_TIMEOUT)?;
        // While the core is halted, nothing that the last run left can be taken for this run's.
        match &mut self.wire {
            OpenLink::Rtt(link) => link.erase(&mut core)?,
            OpenLink::Serial(link) => link.reopen(&self.clock)?,
        }
        core_state::run_and_catch(&mut core)?;
        drop(core);
        self.stopped = None;
        self.await_rtt()
    }

    fn send(&mut self, bytes: &[u8], timeout: Duration) -> Result<usize> {
        self.poll(timeout, |this| match &mut this.wire {
            OpenLink::Serial(link) => link.write(bytes),
            OpenLink::Rtt(_) => this.over_rtt(|link, core| link.write(core, bytes)),
        })
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Result<usize> {
        let count = self.poll(timeout, |this| match &mut this.wire {
            OpenLink::Serial(link) => link.read(buffer),
            OpenLink::Rtt(_) => this.over_rtt(|link, core| link.read(core, buffer)),
        })?;
        if count == 0 {
            self.over_rtt(|link, core| link.check(core).map(|()| 0))?;
        }
        Ok(count)
    }

    fn stay_quiet(&mut self, duration: Duration) {
        // The serial link polls the port, not the chip.
        if let (BoardClock::Wall(_), OpenLink::Rtt(_)) = (&self.clock, &self.wire) {
            std::thread::sleep(duration);
        }
    }

    fn now(&self) -> Duration {
        self.clock.now()
    }

    fn state(&mut self) -> Result<CoreState> {
        if let Some(state) = self.stopped {
            return Ok(state);
        }
        let state = core_state::read(&mut self.core()?)?;
        self.stopped = Some(state).filter(|state| !state.is_alive());
        Ok(state)
    }

    fn halt(&mut self) -> Result<Registers> {
        if let Some(at) = self.state()?.registers() {
            return Ok(at);
        }
        Ok(core_state::halt(&mut self.core()?)?)
    }

    fn read_memory(&mut self, address: u32, buffer: &mut [u8]) -> Result<()> {
        Ok(self.core()?.read(address.into(), buffer)?)
    }
}
