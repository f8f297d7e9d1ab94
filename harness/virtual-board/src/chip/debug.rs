//! The chip as a debugger sees it: memory, and the debug registers that firmware cannot reach.

use super::bus::{BusFault, Width};
use super::{Activity, Chip, ChipState, PC};

const BP_CTRL: u32 = 0xe000_2000;
const BP_COMP: u32 = 0xe000_2008;
const BP_COMP_END: u32 = BP_COMP + 4 * BREAKPOINTS as u32;
const DFSR: u32 = 0xe000_ed30;
const DHCSR: u32 = 0xe000_edf0;
const DCRSR: u32 = 0xe000_edf4;
const DCRDR: u32 = 0xe000_edf8;
const DEMCR: u32 = 0xe000_edfc;

const BREAKPOINTS: usize = 4;
const C_DEBUGEN: u32 = 1 << 0;
const C_HALT: u32 = 1 << 1;
const C_STEP: u32 = 1 << 2;
const C_MASKINTS: u32 = 1 << 3;
const S_REGRDY: u32 = 1 << 16;
const S_HALT: u32 = 1 << 17;
const S_SLEEP: u32 = 1 << 18;
const S_LOCKUP: u32 = 1 << 19;
const S_RESET_ST: u32 = 1 << 25;
const VC_CORERESET: u32 = 1 << 0;
const VC_HARDERR: u32 = 1 << 10;

/// Why the core halted, as its bit in DFSR.
pub(super) enum HaltCause {
    Request = 1 << 0,
    Breakpoint = 1 << 1,
    VectorCatch = 1 << 3,
}

#[derive(Default)]
pub(super) struct Debug {
    pub(super) was_reset: bool,
    control: u32,
    causes: u32,
    catches: u32,
    data: u32,
    breakpoints_enabled: bool,
    comparators: [u32; BREAKPOINTS],
}

impl Debug {
    pub(super) fn is_enabled(&self) -> bool {
        self.control & C_DEBUGEN != 0
    }

    pub(super) fn catches_reset(&self) -> bool {
        self.is_enabled() && self.catches & VC_CORERESET != 0
    }

    pub(super) fn catches_hard_fault(&self) -> bool {
        self.is_enabled() && self.catches & VC_HARDERR != 0
    }

    pub(super) fn has_breakpoints(&self) -> bool {
        self.breakpoints_enabled
            && self.is_enabled()
            && self
                .comparators
                .iter()
                .any(|comparator| comparator & 1 != 0)
    }

    pub(super) fn breaks_at(&self, pc: u32) -> bool {
        let half = if pc & 2 == 0 { 1 << 30 } else { 1 << 31 };
        let matches =
            |comparator: &u32| comparator & 0x1fff_fffd == pc & !3 | 1 && comparator & half != 0;
        self.has_breakpoints() && self.comparators.iter().any(matches)
    }
}

impl Chip {
    pub(super) fn halt(&mut self, cause: HaltCause) {
        self.activity = Activity::Halted;
        self.debug.control |= C_HALT;
        self.debug.causes |= cause as u32;
    }

    pub(crate) fn debug_load(&mut self, address: u32, width: Width) -> Result<u32, BusFault> {
        Ok(match address {
            BP_CTRL => (BREAKPOINTS as u32) << 4 | u32::from(self.debug.breakpoints_enabled),
            BP_COMP..BP_COMP_END => self.debug.comparators[(address - BP_COMP) as usize / 4],
            DFSR => self.debug.causes,
            DHCSR => {
                let status = match self.state() {
                    ChipState::Running | ChipState::HardFault => 0,
                    ChipState::Sleeping => S_SLEEP,
                    ChipState::Lockup => S_LOCKUP,
                    ChipState::Halted => S_HALT,
                };
                let reset = if std::mem::take(&mut self.debug.was_reset) {
                    S_RESET_ST
                } else {
                    0
                };
                self.debug.control | S_REGRDY | status | reset
            }
            DCRDR => self.debug.data,
            DEMCR => self.debug.catches,
            _ => self.bus.load(address, width)?,
        })
    }

    pub(crate) fn debug_store(
        &mut self,
        address: u32,
        width: Width,
        value: u32,
    ) -> Result<(), BusFault> {
        match address {
            BP_CTRL if value & 2 != 0 => self.debug.breakpoints_enabled = value & 1 != 0,
            BP_COMP..BP_COMP_END => {
                self.debug.comparators[(address - BP_COMP) as usize / 4] = value
            }
            DFSR => self.debug.causes &= !value,
            DHCSR if value >> 16 == 0xa05f => self.control(value & 0xf),
            DCRSR if self.activity == Activity::Halted => self.transfer_register(value),
            DCRDR => self.debug.data = value,
            DEMCR => self.debug.catches = value,
            _ => {
                self.bus.store(address, width, value)?;
                self.settle();
            }
        }
        Ok(())
    }

    fn control(&mut self, control: u32) {
        self.debug.control = if control & C_DEBUGEN == 0 { 0 } else { control };
        let is_halted = self.activity == Activity::Halted;
        if self.debug.control & C_HALT != 0 {
            if !is_halted {
                self.halt(HaltCause::Request);
            }
        } else if is_halted {
            self.activity = Activity::Executing;
            if self.debug.control & C_STEP != 0 {
                self.bus.horizon = 0;
                if control & C_MASKINTS != 0 || !self.take_interrupt() {
                    self.execute();
                }
                if self.activity != Activity::Halted {
                    self.halt(HaltCause::Request);
                }
            }
        }
    }

    fn transfer_register(&mut self, selector: u32) {
        let regs = &mut self.core.regs;
        let mut special = regs.control << 24 | regs.primask;
        regs.sync_sp_to_banked();
        let register = match selector as usize & 0x1f {
            13 if regs.active_sp_is_psp() => &mut regs.psp,
            13 | 17 => &mut regs.msp,
            index @ 0..16 => &mut regs.r[index],
            16 => &mut regs.xpsr,
            18 => &mut regs.psp,
            20 => &mut special,
            _ => &mut 0,
        };
        if selector & 1 << 16 == 0 {
            self.debug.data = *register;
        } else {
            *register = self.debug.data;
        }
        (regs.control, regs.primask) = (special >> 24 & 3, special & 1);
        regs.r[PC] &= !1;
        regs.sync_sp_from_banked();
    }
}
