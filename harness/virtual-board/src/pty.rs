//! The UART's wire: a pseudo-terminal whose other end is opened like any serial port.

use std::io::{self, Read, Write};
use std::time::Duration;

use serialport::SerialPort;

use crate::peripherals::UartPeripheral;

/// A pty that polls as writable takes this much without blocking.
const CHUNK: usize = 256;

pub(crate) struct Pty {
    master: Box<dyn SerialPort>,
    /// Kept open, or the master would hang up whenever the harness closes the port.
    slave: Box<dyn SerialPort>,
}

impl Pty {
    pub(crate) fn open() -> io::Result<Self> {
        let (mut master, slave) = pair()?;
        master.set_timeout(Duration::ZERO)?;
        Ok(Self { master, slave })
    }

    pub(crate) fn path(&self) -> String {
        self.slave.name().unwrap_or_default()
    }

    /// Moves bytes both ways, as far as that goes without waiting.
    pub(crate) fn exchange(&mut self, uart: &mut UartPeripheral) {
        let mut chunk = [0; CHUNK];
        while uart.room() >= CHUNK
            && let Ok(count @ 1..) = self.master.read(&mut chunk)
        {
            uart.receive(&chunk[..count]);
        }
        while let (sent @ [_, ..], _) = uart.sent.as_slices()
            && let Ok(count @ 1..) = self.master.write(&sent[..sent.len().min(CHUNK)])
        {
            uart.sent.drain(..count);
        }
    }
}

#[cfg(unix)]
fn pair() -> io::Result<(Box<dyn SerialPort>, Box<dyn SerialPort>)> {
    let (master, slave) = serialport::TTYPort::pair()?;
    Ok((Box::new(master), Box::new(slave)))
}

#[cfg(not(unix))]
fn pair() -> io::Result<(Box<dyn SerialPort>, Box<dyn SerialPort>)> {
    Err(io::Error::new(
        io::ErrorKind::Unsupported,
        "this system has no pseudo-terminals",
    ))
}
