//! The RP2040's address map.

use rp2040_emu::bus::ppb::Ppb;
use rp2040_emu::core::{CoreBus, Nvic};

use super::interrupts::{Interrupts, SYSTICK};
use super::rom;
use super::systick::{Now, SysTick};
use crate::peripherals::Peripherals;

pub(super) const FLASH: u32 = 0x1000_0000;
pub(super) const FLASH_BYTES: usize = 2 << 20;
pub(super) const RAM: u32 = 0x2000_0000;
pub(super) const RAM_BYTES: usize = 264 << 10;
const SIO: u32 = 0xd000_0000;
const AIRCR: u32 = 0xe000_ed0c;

/// The size of an access, in bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Width {
    Byte = 1,
    Half = 2,
    Word = 4,
}

/// Nothing answers at this address.
pub(crate) struct BusFault;

/// A change of flow that the chip must follow up after the instruction.
pub(super) enum BusEvent {
    Entry,
    Return,
    Reset,
}

pub(super) struct Bus {
    pub(super) cycles: u64,
    /// The cycle up to which nothing can interrupt. Whatever might bring that forward zeroes it.
    pub(super) horizon: u64,
    pub(super) faulted: bool,
    pub(super) transition: Option<BusEvent>,
    pub(super) flash: Box<[u8; FLASH_BYTES]>,
    pub(super) ram: Box<[u8; RAM_BYTES]>,
    pub(super) interrupts: Interrupts,
    pub(super) systick: SysTick,
    pub(super) peripherals: Peripherals,
    /// What the emulator is shown in place of the real interrupt controller.
    idle_nvic: Nvic,
}

fn filled<const N: usize>(byte: u8) -> Box<[u8; N]> {
    vec![byte; N].try_into().expect("the length is N")
}

#[inline(always)]
fn get(memory: &[u8], offset: u32, width: Width) -> Option<u32> {
    let mut word = [0; 4];
    let start = offset as usize;
    word[..width as usize].copy_from_slice(memory.get(start..start + width as usize)?);
    Some(u32::from_le_bytes(word))
}

impl Bus {
    pub(super) fn new() -> Self {
        Self {
            cycles: 0,
            horizon: 0,
            faulted: false,
            transition: None,
            flash: filled(0xff),
            // Not zero, or firmware that forgets to initialise something would pass here alone.
            ram: filled(0xb7),
            interrupts: Interrupts::default(),
            systick: SysTick::default(),
            peripherals: Peripherals::default(),
            idle_nvic: Nvic::new(),
        }
    }

    #[inline(always)]
    pub(super) fn load(&mut self, address: u32, width: Width) -> Result<u32, BusFault> {
        get(&*self.ram, address.wrapping_sub(RAM), width)
            .or_else(|| get(&*self.flash, address.wrapping_sub(FLASH), width))
            .map_or_else(|| self.load_elsewhere(address, width), Ok)
    }

    #[inline(always)]
    pub(super) fn store(&mut self, address: u32, width: Width, value: u32) -> Result<(), BusFault> {
        let start = address.wrapping_sub(RAM) as usize;
        let Some(bytes) = self.ram.get_mut(start..start + width as usize) else {
            return self.store_elsewhere(address, width, value);
        };
        bytes.copy_from_slice(&value.to_le_bytes()[..width as usize]);
        Ok(())
    }

    #[inline(never)]
    fn load_elsewhere(&mut self, address: u32, width: Width) -> Result<u32, BusFault> {
        let register = address & !3;
        let word = match address {
            0..0x4000 => return Ok(get(&rom::IMAGE, address, width).unwrap_or(0)),
            FLASH..0x1400_0000 => {
                return get(&*self.flash, address % FLASH_BYTES as u32, width).ok_or(BusFault);
            }
            0xe000_e010..0xe000_e020 => {
                self.update_systick();
                self.systick.read(register)
            }
            0xe000_0000..0xe010_0000 => {
                self.update_interrupts();
                self.interrupts.read(register)
            }
            _ => self
                .peripherals
                .read(register, self.cycles)
                .ok_or(BusFault)?,
        };
        Ok(get(&word.to_le_bytes(), address & 3, width).unwrap_or(0))
    }

    #[inline(never)]
    fn store_elsewhere(&mut self, address: u32, width: Width, value: u32) -> Result<(), BusFault> {
        // The RP2040 repeats a narrow write across the whole register.
        let word = match width {
            Width::Byte => (value & 0xff) * 0x0101_0101,
            Width::Half => (value & 0xffff) * 0x0001_0001,
            Width::Word => value,
        };
        self.horizon = 0;
        self.update_interrupts();
        match address & !3 {
            0..0x4000 | FLASH..0x1400_0000 => {}
            AIRCR if word & 0xffff_0004 == 0x05fa_0004 => self.transition = Some(BusEvent::Reset),
            register @ 0xe000_e010..0xe000_e020 => {
                self.systick.write(register, word);
            }
            register @ 0xe000_0000..0xe010_0000 => self.interrupts.write(register, word),
            register => self
                .peripherals
                .write(register, word, self.cycles)
                .ok_or(BusFault)?,
        }
        Ok(())
    }

    fn update_systick(&mut self) {
        let now = Now {
            cycles: self.cycles,
            clocks: &self.peripherals.clocks,
        };
        if self.systick.advance(now) {
            self.interrupts.pend(SYSTICK);
        }
    }

    /// Brings the timers up to the present cycle, and pends what they and the UART ask for.
    pub(super) fn update_interrupts(&mut self) {
        self.update_systick();
        let lines = self.peripherals.interrupt_lines(self.cycles);
        self.interrupts.sample(lines);
    }

    /// The next cycle at which a timer may interrupt. Interrupts must be up to date.
    pub(super) fn next_alarm(&self) -> u64 {
        let now = Now {
            cycles: self.cycles,
            clocks: &self.peripherals.clocks,
        };
        let alarms = [
            self.systick.next_interrupt(now),
            self.peripherals.next_alarm(),
        ];
        alarms.into_iter().flatten().min().unwrap_or(u64::MAX)
    }

    #[inline(always)]
    fn core_load(&mut self, address: u32, width: Width) -> u32 {
        let loaded = self.load(address, width);
        self.account(address, loaded.is_err());
        loaded.unwrap_or(0)
    }

    #[inline(always)]
    fn core_store(&mut self, address: u32, width: Width, value: u32) {
        let stored = self.store(address, width, value);
        self.account(address, stored.is_err());
    }

    #[inline(always)]
    fn account(&mut self, address: u32, faulted: bool) {
        if faulted {
            self.faulted = true;
        } else if address >> 12 == SIO >> 12 {
            self.cycles = self.cycles.saturating_sub(1);
        }
    }
}

impl CoreBus for Bus {
    #[inline(always)]
    fn read8(&mut self, address: u32) -> u8 {
        self.core_load(address, Width::Byte) as u8
    }

    #[inline(always)]
    fn read16(&mut self, address: u32) -> u16 {
        self.core_load(address, Width::Half) as u16
    }

    #[inline(always)]
    fn read32(&mut self, address: u32) -> u32 {
        self.core_load(address, Width::Word)
    }

    #[inline(always)]
    fn write8(&mut self, address: u32, value: u8) {
        self.core_store(address, Width::Byte, value.into());
    }

    #[inline(always)]
    fn write16(&mut self, address: u32, value: u16) {
        self.core_store(address, Width::Half, value.into());
    }

    #[inline(always)]
    fn write32(&mut self, address: u32, value: u32) {
        self.core_store(address, Width::Word, value);
    }

    /// The emulator marks a fault or `SVC`, and an exception return, with these two addresses.
    #[inline(always)]
    fn set_active_pc(&mut self, pc: u32) {
        if pc >= 0xffff_fffd {
            self.transition = Some(if pc == 0xffff_fffd {
                BusEvent::Return
            } else {
                BusEvent::Entry
            });
            self.horizon = 0;
        }
    }

    fn bus_fault(&self) -> bool {
        self.faulted
    }

    fn bus_fault_addr(&self) -> u32 {
        0 // Only the emulator's log wants it.
    }

    fn clear_bus_fault(&mut self) {
        self.faulted = false;
    }

    fn ppb(&self, _core: usize) -> &Ppb {
        &self.interrupts.ppb
    }

    fn ppb_mut(&mut self, _core: usize) -> &mut Ppb {
        &mut self.interrupts.ppb
    }

    #[inline(always)]
    fn nvic(&self, _core: usize) -> &Nvic {
        &self.idle_nvic
    }

    fn nvic_mut(&mut self, _core: usize) -> &mut Nvic {
        &mut self.idle_nvic
    }

    fn active_core(&self) -> usize {
        0
    }

    // The chip executes WFE and SEV itself, so the emulator never calls these four.
    fn event_flag(&self, _core: usize) -> bool {
        false
    }

    fn consume_event_flag(&mut self, _core: usize) -> bool {
        false
    }

    fn set_wfe_waiting(&mut self, _core: usize, _waiting: bool) {}

    fn signal_sev(&mut self) {}
}
