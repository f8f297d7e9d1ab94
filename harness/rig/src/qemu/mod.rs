//! A board that QEMU emulates. Each reset is a new process, whose UART and debug stub are sockets.

mod gdb;
mod process;

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use gdb::StopReply;
use process::{QemuProcess, QemuStreams};

use crate::elf::CheckedElf;
use crate::{Board, Connection, CoreState, Error, FlashProgressFn, Loaded, Registers, Result};

/// How long QEMU may take to start or to answer, on a busy computer.
const PATIENCE: Duration = Duration::from_secs(30);

pub(crate) struct Qemu {
    board: Board,
    arguments: Vec<String>,
    elf: Vec<u8>,
    opened: Instant,
    machine: Option<(QemuProcess, QemuStreams)>,
    state: CoreState,
}

impl Qemu {
    pub(crate) fn new(board: &Board, arguments: &[String]) -> Self {
        Self {
            board: board.clone(),
            arguments: arguments.to_vec(),
            elf: Vec::new(),
            opened: Instant::now(),
            machine: None,
            state: CoreState::Running,
        }
    }

    fn streams(&mut self) -> io::Result<&mut QemuStreams> {
        let (_, streams) = self
            .machine
            .as_mut()
            .ok_or_else(|| io::Error::other("it is not running"))?;
        Ok(streams)
    }

    fn boot(&mut self) -> io::Result<()> {
        self.machine = None;
        let (process, mut streams) = QemuProcess::start(&self.arguments, &self.elf)?;
        let [_, _, _, hard_fault] = streams.gdb.read_words(self.board.flash.start)?;
        streams.gdb.break_at(hard_fault & !1)?;
        streams.gdb.resume()?;
        self.machine = Some((process, streams));
        self.state = CoreState::Running;
        Ok(())
    }

    /// Stops the machine, and says why it stands.
    fn stop(&mut self) -> io::Result<CoreState> {
        let gdb = &mut self.streams()?.gdb;
        let stop = gdb.interrupt()?;
        let [.., sp, lr, pc] = gdb.registers()?;
        Ok(match stop {
            StopReply::Shutdown => CoreState::Reset,
            StopReply::Interrupted => CoreState::Halted(Registers { pc, lr, sp }),
            StopReply::Breakpoint => {
                // The stub shows only the main stack pointer.
                let frame = (lr & 4 == 0).then(|| gdb.read_words(sp).ok()).flatten();
                CoreState::HardFault(Registers::unstacked(lr, sp, frame))
            }
        })
    }

    /// Does `action` on a stopped machine, and lets it run on if it was running. Its clock counts
    /// instructions, so the firmware cannot tell.
    fn while_stopped(&mut self, action: impl FnOnce(&mut Self) -> io::Result<()>) -> Result<()> {
        let was_running = self.state.is_alive();
        self.halt()?;
        let result = action(self);
        if was_running && matches!(self.state, CoreState::Halted(_)) {
            self.streams()
                .and_then(|streams| streams.gdb.resume())
                .map_err(failed)?;
            self.state = CoreState::Running;
        }
        result.map_err(failed)
    }

    /// Finds out why a socket failed. QEMU ends when the core locks up, and prints the registers.
    fn ended(&mut self, error: io::Error) -> Result<CoreState> {
        let printed = self
            .machine
            .take()
            .map(|(mut process, _)| process.finish())
            .unwrap_or_default();
        if !printed.contains("Lockup") {
            return Err(failed(io::Error::other(
                format!("{error} {printed}").trim(),
            )));
        }
        let register = |name| u32::from_str_radix(printed.split_once(name)?.1.get(..8)?, 16).ok();
        let [sp, lr, pc] = ["R13=", "R14=", "R15="].map(|name| register(name).unwrap_or(0));
        Ok(CoreState::Lockup(Registers { pc, lr, sp }))
    }

    fn over_uart(
        &mut self,
        timeout: Duration,
        action: impl FnOnce(&mut QemuStreams, Duration) -> io::Result<usize>,
    ) -> Result<usize> {
        if matches!(self.state, CoreState::Lockup(_)) {
            std::thread::sleep(timeout);
            return Ok(0);
        }
        // A socket takes a timeout of zero to mean none.
        let timeout = timeout.max(Duration::from_micros(1));
        match self.streams().and_then(|streams| action(streams, timeout)) {
            Ok(count) => Ok(count),
            Err(error)
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) =>
            {
                Ok(0)
            }
            Err(error) => {
                self.state = self.ended(error)?;
                Ok(0)
            }
        }
    }
}

fn failed(error: io::Error) -> Error {
    Error::Qemu {
        cause: error.to_string(),
    }
}

impl Connection for Qemu {
    fn load(&mut self, elf: &[u8], _progress: FlashProgressFn<'_>) -> Result<Loaded> {
        CheckedElf::for_board(elf, &self.board)?;
        if self.elf == elf {
            return Ok(Loaded::AlreadyThere);
        }
        self.elf = elf.to_vec();
        Ok(Loaded::Flashed)
    }

    fn reset(&mut self) -> Result<()> {
        self.boot().map_err(failed)
    }

    fn send(&mut self, bytes: &[u8], timeout: Duration) -> Result<usize> {
        self.over_uart(timeout, |QemuStreams { uart, .. }, timeout| {
            uart.set_write_timeout(Some(timeout))?;
            uart.write(bytes)
        })
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Result<usize> {
        let count = self.over_uart(timeout, |QemuStreams { uart, .. }, timeout| {
            uart.set_read_timeout(Some(timeout))?;
            match uart.read(buffer)? {
                0 if !buffer.is_empty() => Err(ErrorKind::UnexpectedEof.into()),
                count => Ok(count),
            }
        })?;
        if count == 0 {
            // QEMU's UARTs do not tell its event loop when they are enabled. Any request wakes it.
            self.state()?;
        }
        Ok(count)
    }

    fn stay_quiet(&mut self, _duration: Duration) {}

    /// Wall time, which is near enough: QEMU runs faster than the 7.8 million instructions a second
    /// that its own clock assumes.
    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn state(&mut self) -> Result<CoreState> {
        self.while_stopped(|_| Ok(()))?;
        Ok(self.state)
    }

    fn halt(&mut self) -> Result<Registers> {
        if self.state.is_alive() {
            self.state = self.stop().or_else(|error| self.ended(error))?;
        }
        Ok(self.state.registers().unwrap_or_default())
    }

    fn read_memory(&mut self, address: u32, buffer: &mut [u8]) -> Result<()> {
        self.while_stopped(|this| this.streams()?.gdb.read(address, buffer))
    }
}
