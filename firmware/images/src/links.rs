//! RTT and a UART together, so that one image serves both and its figures cannot differ.

use tickbench_agent::{Closed, Link, Rtt};

use crate::registers::{RegisterFlag, UartRegisters, read, write};

pub struct Links {
    rtt: Rtt,
    /// Dropped once RTT has spoken: a UART's open pin may pick up noise.
    uart: Option<UartRegisters>,
    uart_has_spoken: bool,
}

impl Links {
    pub fn new(rtt: Rtt, uart: Option<UartRegisters>) -> Self {
        Self {
            rtt,
            uart,
            uart_has_spoken: false,
        }
    }
}

impl Link for Links {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Closed> {
        let mut length = 0;
        if let Some(uart) = &self.uart {
            while length < buffer.len() && take(&uart.received) {
                buffer[length] = read(uart.receive_data) as u8;
                length += 1;
                self.uart_has_spoken = true;
            }
        }
        if length == 0 {
            length = self.rtt.read(buffer)?;
            if length > 0 {
                (self.uart, self.uart_has_spoken) = (None, false);
            }
        }
        Ok(length)
    }

    fn write(&mut self, bytes: &[u8]) {
        if !self.uart_has_spoken {
            self.rtt.write(bytes);
        }
        if let Some(uart) = &self.uart {
            for &byte in bytes {
                while !take(&uart.ready) {}
                write(uart.transmit_data, byte.into());
            }
        }
    }
}

fn take(flag: &RegisterFlag) -> bool {
    let raised = read(flag.address) & flag.mask == flag.value;
    if raised && flag.clear {
        write(flag.address, 0);
    }
    raised
}
