//! The oscillators and PLLs, and the time that cycles add up to. They settle at once.

use rp2040_emu::bus::clocks::{
    self, ClockTree, ClocksRegs, PLL_RESET, PllRegs, ROSC_FREQ_HZ, RoscRegs, XoscRegs,
};
use rp2040_emu::bus::{CLOCKS_BASE, PLL_SYS_BASE, ROSC_BASE, XOSC_BASE};

use super::Write;

const NANOS_PER_SECOND: u128 = 1_000_000_000;
const CLK_SYS_DIV: u32 = 0x40;
const PLL_LOCK: u32 = 1 << 31;
const PLL_POWERED_DOWN: u32 = 0x21;

pub(crate) struct Clocks {
    muxes: ClocksRegs,
    xosc: XoscRegs,
    rosc: RoscRegs,
    /// The system's, then USB's.
    plls: [PllRegs; 2],
    hz: u32,
    /// The cycle and the nanosecond since which `hz` has held.
    since: (u64, u64),
}

impl Default for Clocks {
    fn default() -> Self {
        Self {
            // The emulator has this divider's layout from the RP2350.
            muxes: ClocksRegs {
                clk_sys_div: 1 << 8,
                ..ClocksRegs::new()
            },
            xosc: XoscRegs::new(),
            rosc: RoscRegs::new(),
            plls: [PLL_RESET; 2],
            hz: ROSC_FREQ_HZ,
            since: (0, 0),
        }
    }
}

impl Clocks {
    pub(super) fn after(earlier: &Self, cycles: u64) -> Self {
        Self {
            since: (cycles, earlier.nanos_at(cycles)),
            ..Self::default()
        }
    }

    pub(crate) fn nanos_at(&self, cycles: u64) -> u64 {
        let (cycle, nanos) = self.since;
        nanos
            + (u128::from(cycles.saturating_sub(cycle)) * NANOS_PER_SECOND / u128::from(self.hz))
                as u64
    }

    pub(crate) fn micros_at(&self, cycles: u64) -> u64 {
        self.nanos_at(cycles) / 1000
    }

    /// The first cycle at or after a time.
    pub(crate) fn cycle_at(&self, time_nanos: u64) -> u64 {
        let (cycle, nanos) = self.since;
        cycle
            + (u128::from(time_nanos.saturating_sub(nanos)) * u128::from(self.hz))
                .div_ceil(NANOS_PER_SECOND) as u64
    }

    pub(super) fn read(&self, block: u32, offset: u32) -> u32 {
        let pll = &self.plls[usize::from(block != PLL_SYS_BASE)];
        match block {
            CLOCKS_BASE => self.muxes.read32(offset),
            XOSC_BASE => self.xosc.read32(offset),
            ROSC_BASE => self.rosc.read32(offset),
            _ if offset == 0 && pll[1] & PLL_POWERED_DOWN == 0 => pll[0] | PLL_LOCK,
            _ => clocks::pll_read(pll, offset),
        }
    }

    pub(super) fn write(&mut self, block: u32, offset: u32, write: Write, cycles: u64) {
        let Write { alias, value } = write;
        match block {
            CLOCKS_BASE => _ = self.muxes.write32(offset, value, alias),
            XOSC_BASE => self.xosc.write32(offset, value, alias),
            ROSC_BASE => self.rosc.write32(offset, value, alias),
            _ => {
                _ = clocks::pll_write(
                    &mut self.plls[usize::from(block != PLL_SYS_BASE)],
                    offset,
                    value,
                    alias,
                )
            }
        }
        let mut tree = ClockTree::default();
        let undivided = ClocksRegs {
            clk_sys_div: 0,
            ..self.muxes
        };
        clocks::recompute(&undivided, &self.plls[0], &self.plls[1], &mut tree);
        let hz = (u64::from(tree.sys_clk_hz) << 8)
            / u64::from(self.muxes.read32(CLK_SYS_DIV).max(1 << 8));
        if hz != 0 && hz != u64::from(self.hz) {
            self.since = (cycles, self.nanos_at(cycles));
            self.hz = hz as u32;
        }
    }
}
