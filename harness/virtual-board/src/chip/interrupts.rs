//! The NVIC and the system control block of ARMv6-M.

use rp2040_emu::bus::ppb::Ppb;

pub(super) const NMI: u16 = 2;
pub(super) const HARD_FAULT: u16 = 3;
const SVCALL: u16 = 11;
const PENDSV: u16 = 14;
pub(super) const SYSTICK: u16 = 15;
const FIRST_IRQ: u16 = 16;

const ISER: u32 = 0xe000_e100;
const ICER: u32 = 0xe000_e180;
const ISPR: u32 = 0xe000_e200;
const ICPR: u32 = 0xe000_e280;
const IPR: u32 = 0xe000_e400;
const IPR_END: u32 = 0xe000_e420;
const CPUID: u32 = 0xe000_ed00;
const ICSR: u32 = 0xe000_ed04;
const VTOR: u32 = 0xe000_ed08;
const AIRCR: u32 = 0xe000_ed0c;
const SCR: u32 = 0xe000_ed10;
const CCR: u32 = 0xe000_ed14;
const SHPR2: u32 = 0xe000_ed1c;
const SHPR3: u32 = 0xe000_ed20;

/// Each exception that ICSR can pend, with its "set" bit. The "clear" bit is the next one down.
const ICSR_BITS: [(u16, u32); 3] = [(NMI, 31), (PENDSV, 28), (SYSTICK, 26)];
const SLEEPONEXIT: u32 = 1 << 1;
const SEVONPEND: u32 = 1 << 4;

/// An exception that can be made pending from outside.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exception {
    /// The non-maskable interrupt.
    Nmi,
    /// The pendable service call.
    PendSv,
    /// The system timer.
    SysTick,
    /// An external interrupt, 0 to 31.
    Irq(u8),
}

impl Exception {
    pub(super) fn number(self) -> u16 {
        match self {
            Self::Nmi => NMI,
            Self::PendSv => PENDSV,
            Self::SysTick => SYSTICK,
            Self::Irq(irq) => {
                assert!(irq < 32, "an RP2040 has IRQs 0 to 31");
                FIRST_IRQ + u16::from(irq)
            }
        }
    }
}

pub(super) struct Interrupts {
    /// Shared with the emulator, which reads VTOR and keeps the active set across faults and returns.
    pub(super) ppb: Ppb,
    /// The event register of `WFE`.
    pub(super) event: bool,
    /// A bit for each exception number, here and in `enabled`.
    pending: u64,
    enabled: u64,
    priorities: [u8; 48],
    scr: u32,
}

impl Default for Interrupts {
    fn default() -> Self {
        Self {
            ppb: Ppb::new(),
            event: false,
            pending: 0,
            enabled: 0xffff,
            priorities: [0; 48],
            scr: 0,
        }
    }
}

fn numbers(mut set: u64) -> impl Iterator<Item = u16> {
    std::iter::from_fn(move || {
        let number = (set != 0).then(|| set.trailing_zeros() as u16);
        set &= set.wrapping_sub(1);
        number
    })
}

impl Interrupts {
    pub(super) fn pend(&mut self, number: u16) {
        self.pend_all(1 << number);
    }

    /// Pends each IRQ whose line is high, unless its handler is running.
    pub(super) fn sample(&mut self, lines: u32) {
        self.pend_all(u64::from(lines) << FIRST_IRQ & !self.ppb.active);
    }

    fn pend_all(&mut self, set: u64) {
        self.event |= self.scr & SEVONPEND != 0 && set & !self.pending != 0;
        self.pending |= set;
    }

    pub(super) fn activate(&mut self, number: u16) {
        self.pending &= !(1 << number);
        self.ppb.mark_active(number);
        self.event = true;
    }

    pub(super) fn sleeps_on_exit(&self) -> bool {
        self.scr & SLEEPONEXIT != 0
    }

    /// The pending exception that outranks whatever is running, PRIMASK aside.
    pub(super) fn preempting(&self) -> Option<u16> {
        let best = self.most_urgent(self.pending & self.enabled)?;
        numbers(self.ppb.active)
            .all(|active| self.priority(best) < self.priority(active))
            .then_some(best)
    }

    fn most_urgent(&self, set: u64) -> Option<u16> {
        numbers(set).min_by_key(|&number| self.priority(number))
    }

    fn priority(&self, number: u16) -> i16 {
        match number {
            NMI => -2,
            HARD_FAULT => -1,
            _ => self.priorities[usize::from(number)].into(),
        }
    }

    /// The first of the four exceptions whose priorities a register holds.
    fn first_in(register: u32) -> Option<usize> {
        match register {
            IPR..IPR_END => Some(usize::from(FIRST_IRQ) + (register - IPR) as usize),
            SHPR2 => Some(usize::from(SVCALL) - 3),
            SHPR3 => Some(usize::from(SYSTICK) - 3),
            _ => None,
        }
    }

    pub(super) fn read(&self, register: u32) -> u32 {
        match register {
            ISER | ICER => (self.enabled >> FIRST_IRQ) as u32,
            ISPR | ICPR => (self.pending >> FIRST_IRQ) as u32,
            CPUID => 0x410c_c601,
            ICSR => {
                let number = |set| u32::from(self.most_urgent(set).unwrap_or(0));
                let flags =
                    ICSR_BITS.map(|(number, bit)| ((self.pending >> number & 1) as u32) << bit);
                flags.iter().sum::<u32>()
                    | u32::from(self.pending >> FIRST_IRQ != 0) << 22
                    | number(self.pending & self.enabled) << 12
                    | number(self.ppb.active)
            }
            VTOR => self.ppb.vtor,
            AIRCR => 0xfa05_0000,
            SCR => self.scr,
            CCR => 0x208,
            _ => Self::first_in(register).map_or(0, |first| {
                u32::from_le_bytes(std::array::from_fn(|index| self.priorities[first + index]))
            }),
        }
    }

    pub(super) fn write(&mut self, register: u32, value: u32) {
        let irqs = u64::from(value) << FIRST_IRQ;
        match register {
            ISER => self.enabled |= irqs,
            ICER => self.enabled &= !irqs,
            ISPR => self.pend_all(irqs),
            ICPR => self.pending &= !irqs,
            ICSR => {
                for (number, bit) in ICSR_BITS {
                    if value >> bit & 1 != 0 {
                        self.pend(number);
                    } else if value >> (bit - 1) & 1 != 0 && number != NMI {
                        self.pending &= !(1 << number);
                    }
                }
            }
            VTOR => self.ppb.vtor = value & !0xff,
            SCR => self.scr = value & 0x16,
            _ => {
                if let Some(first) = Self::first_in(register) {
                    self.priorities[first..first + 4]
                        .copy_from_slice(&(value & 0xc0c0_c0c0).to_le_bytes());
                }
            }
        }
    }
}
