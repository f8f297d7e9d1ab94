//! The peripherals that firmware needs to start, keep time and talk. Any other register only
//! remembers what was written to it.

mod clocks;
mod timer;
mod uart;

use std::collections::HashMap;

pub(crate) use clocks::Clocks;
use rp2040_emu::bus::resets::Resets;
use rp2040_emu::bus::sio::Sio;
use rp2040_emu::bus::{
    CLOCKS_BASE, PLL_SYS_BASE, PLL_USB_BASE, RESETS_BASE, ROSC_BASE, SIO_BASE, SSI_BASE,
    TIMER_BASE, UART0_BASE, XIP_CTRL_BASE, XOSC_BASE,
};
use timer::TimerPeripheral;
pub(crate) use uart::UartPeripheral;

const TIMER_RESET: u8 = 21;
const UART0_RESET: u8 = 22;
const UART0_IRQ: u32 = 20;

#[derive(Default)]
pub(crate) struct Peripherals {
    pub(crate) clocks: Clocks,
    pub(crate) uart: UartPeripheral,
    timer: TimerPeripheral,
    resets: Resets,
    sio: Sio,
    others: HashMap<u32, u32>,
}

/// A write through one of the four addresses that each register has.
#[derive(Clone, Copy)]
struct Write {
    alias: u32,
    value: u32,
}

impl Write {
    fn applied_to(self, old: u32) -> u32 {
        match self.alias {
            0 => self.value,
            1 => old ^ self.value,
            2 => old | self.value,
            _ => old & !self.value,
        }
    }
}

/// The block and the offset of a register, without the alias bits.
fn decode(address: u32) -> Option<(u32, u32)> {
    let block = address & !0x3fff;
    let exists = matches!(block, XIP_CTRL_BASE | SSI_BASE | 0x4000_0000..0x4007_0000 | 0x5000_0000..0x5050_0000 | SIO_BASE);
    exists.then_some((block, address & 0xfff))
}

impl Peripherals {
    /// The peripherals after a reset at `cycles`. Time goes on.
    pub(crate) fn after(earlier: &Self, cycles: u64) -> Self {
        Self {
            clocks: Clocks::after(&earlier.clocks, cycles),
            ..Self::default()
        }
    }

    pub(crate) fn read(&mut self, address: u32, cycles: u64) -> Option<u32> {
        let (block, offset) = decode(address)?;
        Some(match block {
            UART0_BASE => self.uart.read(offset),
            TIMER_BASE if self.resets.is_held(TIMER_RESET) => 0,
            TIMER_BASE => self.timer.read(offset, self.clocks.micros_at(cycles)),
            RESETS_BASE => self.resets.read32(offset),
            CLOCKS_BASE | XOSC_BASE | ROSC_BASE | PLL_SYS_BASE | PLL_USB_BASE => {
                self.clocks.read(block, offset)
            }
            SIO_BASE => self.sio.read32(offset, 0),
            // For boot2: the flash interface is idle, and the flash is in quad mode and not busy.
            SSI_BASE if offset == 0x28 => 0x0e,
            SSI_BASE if offset == 0x60 => 0x02,
            _ => self.others.get(&(block + offset)).copied().unwrap_or(0),
        })
    }

    pub(crate) fn write(&mut self, address: u32, value: u32, cycles: u64) -> Option<()> {
        let (block, offset) = decode(address)?;
        let write = Write {
            alias: address >> 12 & 3,
            value,
        };
        match block {
            UART0_BASE if self.resets.is_held(UART0_RESET) => {}
            UART0_BASE => self.uart.write(offset, write),
            TIMER_BASE if self.resets.is_held(TIMER_RESET) => {}
            TIMER_BASE => self
                .timer
                .write(offset, write, self.clocks.micros_at(cycles)),
            RESETS_BASE => {
                let timer_was_held = self.resets.is_held(TIMER_RESET);
                self.resets.write32(offset, value, write.alias);
                if timer_was_held || self.resets.is_held(TIMER_RESET) {
                    self.timer = TimerPeripheral::starting_at(self.clocks.micros_at(cycles));
                }
                if self.resets.is_held(UART0_RESET) {
                    self.uart.reset();
                }
            }
            CLOCKS_BASE | XOSC_BASE | ROSC_BASE | PLL_SYS_BASE | PLL_USB_BASE => {
                self.clocks.write(block, offset, write, cycles);
            }
            SIO_BASE => self.sio.write32(offset, value, 0),
            _ => {
                let register = self.others.entry(block + offset).or_default();
                *register = write.applied_to(*register);
            }
        }
        Some(())
    }

    /// A bit for each IRQ that is raised at `cycles`.
    pub(crate) fn interrupt_lines(&mut self, cycles: u64) -> u32 {
        if self.timer.next_alarm().is_some() {
            self.timer.advance(self.clocks.micros_at(cycles));
        }
        self.timer.interrupts() | u32::from(self.uart.interrupts() != 0) << UART0_IRQ
    }

    /// The cycle at which the timer's next alarm fires.
    pub(crate) fn next_alarm(&self) -> Option<u64> {
        self.timer
            .next_alarm()
            .map(|micros| self.clocks.cycle_at(micros * 1000))
    }
}
