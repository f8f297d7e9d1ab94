//! A serial port that may appear late, change its number or vanish.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use serialport::SerialPort;

use super::BoardClock;
use crate::{Error, Result};

/// How long a USB port may take to come back after its board was flashed or reset.
const OPEN_TIMEOUT: Duration = Duration::from_secs(2);
/// A USB bridge holds bytes back for up to 16 ms.
const BRIDGE_LATENCY: Duration = Duration::from_millis(30);
/// A port that polls as writable takes this much without blocking.
const CHUNK: usize = 256;

pub(super) struct SerialLink {
    path: String,
    baud: u32,
    port: Option<Box<dyn SerialPort>>,
}

impl SerialLink {
    pub(super) fn new(path: String, baud: u32, clock: &BoardClock) -> Self {
        // macOS refuses any other rate for a pseudo-terminal.
        let is_mac_pty = cfg!(target_os = "macos") && matches!(clock, BoardClock::Model(..));
        Self {
            path,
            baud: if is_mac_pty { 0 } else { baud },
            port: None,
        }
    }

    /// Opens the port by its path again, since a symbolic link may now lead elsewhere, and drops
    /// what the halted core had sent.
    pub(super) fn reopen(&mut self, clock: &BoardClock) -> Result<()> {
        self.port = None;
        let start = Instant::now();
        // Debug probes bridge their UART only once DTR is up. On Windows a timeout of 0 blocks writes for ever.
        let timeout = Duration::from_millis(cfg!(windows).into());
        let builder = serialport::new(&self.path, self.baud)
            .timeout(timeout)
            .dtr_on_open(true);
        self.port = Some(loop {
            match builder.clone().open() {
                Ok(port) => break port,
                Err(error) if start.elapsed() >= OPEN_TIMEOUT => {
                    return Err(self.failed(error.into()));
                }
                Err(_) => std::thread::sleep(Duration::from_millis(20)),
            }
        });
        loop {
            match clock {
                BoardClock::Wall(_) => std::thread::sleep(BRIDGE_LATENCY),
                BoardClock::Model(pico, _) => pico.run_for(Duration::ZERO),
            }
            // Something else may be talking on this port without end.
            if self.read(&mut [0; 1 << 16])? == 0 || start.elapsed() >= OPEN_TIMEOUT {
                return Ok(());
            }
        }
    }

    pub(super) fn read(&mut self, buffer: &mut [u8]) -> Result<usize> {
        let result = self.port.as_mut().map_or(Ok(0), |port| port.read(buffer));
        self.moved(result)
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> Result<usize> {
        let result = self
            .port
            .as_mut()
            .map_or(Ok(0), |port| port.write(&bytes[..bytes.len().min(CHUNK)]));
        self.moved(result)
    }

    fn moved(&self, result: io::Result<usize>) -> Result<usize> {
        match result {
            Err(error) if matches!(error.kind(), ErrorKind::TimedOut | ErrorKind::Interrupted) => {
                Ok(0)
            }
            other => other.map_err(|error| self.failed(error)),
        }
    }

    fn failed(&self, error: io::Error) -> Error {
        Error::Port {
            port: self.path.clone(),
            cause: error.to_string(),
        }
    }
}
