//! UART0, a PL011. Bytes take no time on the wire, and its FIFOs never overrun.

use std::collections::VecDeque;

use super::Write;

/// Bytes held in either direction before the sender has to wait.
const DEPTH: usize = 4096;

const DR: u32 = 0x00;
const FR: u32 = 0x18;
const CR: u32 = 0x30;
const IMSC: u32 = 0x38;
const RIS: u32 = 0x3c;
const MIS: u32 = 0x40;
const TRANSMITS: u32 = 0x101;
const RECEIVES: u32 = 0x201;

#[derive(Default)]
pub(crate) struct UartPeripheral {
    /// What the firmware has sent and the wire has not yet taken.
    pub(crate) sent: VecDeque<u8>,
    received: VecDeque<u8>,
    registers: [u32; 0x4c / 4],
}

impl UartPeripheral {
    pub(super) fn reset(&mut self) {
        self.received.clear();
        self.registers = Default::default();
    }

    /// How many bytes it can take from the wire.
    pub(crate) fn room(&self) -> usize {
        DEPTH.saturating_sub(self.received.len())
    }

    /// Takes bytes from the wire. Until the firmware has enabled it, they are lost.
    pub(crate) fn receive(&mut self, bytes: &[u8]) {
        if self.register(CR) & RECEIVES == RECEIVES {
            self.received.extend(bytes);
        }
    }

    pub(super) fn interrupts(&self) -> u32 {
        self.raw_interrupts() & self.register(IMSC)
    }

    /// Receive and receive timeout, then transmit.
    fn raw_interrupts(&self) -> u32 {
        (if self.received.is_empty() { 0 } else { 0x50 }) | if self.is_full() { 0 } else { 0x20 }
    }

    fn is_full(&self) -> bool {
        self.sent.len() >= DEPTH
    }

    fn register(&self, offset: u32) -> u32 {
        self.registers
            .get(offset as usize / 4)
            .copied()
            .unwrap_or(0)
    }

    pub(super) fn read(&mut self, offset: u32) -> u32 {
        match offset {
            DR => self.received.pop_front().unwrap_or(0).into(),
            // RXFE, then TXFF or TXFE.
            FR => {
                u32::from(self.received.is_empty()) << 4 | if self.is_full() { 0x20 } else { 0x80 }
            }
            RIS => self.raw_interrupts(),
            MIS => self.interrupts(),
            _ => self.register(offset),
        }
    }

    pub(super) fn write(&mut self, offset: u32, write: Write) {
        if offset == DR {
            if self.register(CR) & TRANSMITS == TRANSMITS && !self.is_full() {
                self.sent.push_back(write.value as u8);
            }
        } else if let Some(register) = self.registers.get_mut(offset as usize / 4) {
            *register = write.applied_to(*register);
        }
    }
}
