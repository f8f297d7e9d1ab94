//! The timed core: it runs instructions, takes exceptions, sleeps and halts.

mod bare;
mod bus;
mod debug;
mod interrupts;
mod rom;
mod systick;
mod timing;

use std::time::Duration;

use rp2040_emu::CortexM0Plus;
use rp2040_emu::core::{CoreBus, Registers};

pub use bare::{ChipError, CountedCall};
pub(crate) use bus::Width;
use bus::{Bus, BusEvent, FLASH};
use debug::{Debug, HaltCause};
pub use interrupts::Exception;
use interrupts::{HARD_FAULT, Interrupts, NMI};

use crate::peripherals::Peripherals;

const SP: usize = 13;
const LR: usize = 14;
const PC: usize = 15;

const CPSIE: u16 = 0xb662;
const WFE: u16 = 0xbf20;
const WFI: u16 = 0xbf30;
const SEV: u16 = 0xbf40;
const BRANCH_TO_SELF: u16 = 0xe7fe;
/// The first halfword of `DMB`, `DSB` and `ISB`, and the second of `ISB`.
const BARRIER: u16 = 0xf3bf;
const ISB: u32 = 0x8f6f;

/// The cycles of each opcode that [`Chip::sprint`] may run, and 0 for those after which it would
/// have to look at interrupts, sleep or the debugger.
static SPRINT_CYCLES: [u8; 1 << 16] = {
    let mut table = [0; 1 << 16];
    let mut index = 0;
    while index < table.len() {
        table[index] = match index as u16 {
            CPSIE | WFE | WFI | SEV | BRANCH_TO_SELF | BARRIER => 0,
            0xbe00..=0xbeff | 0xf380..=0xf39f => 0, // BKPT, MSR
            opcode => timing::cycles(opcode),
        };
        index += 1;
    }
    table
};

/// Core 0 of an RP2040 with its memory and peripherals.
///
/// ```
/// use virtual_board::Chip;
///
/// let mut chip = Chip::new();
/// chip.write(0x2000_0000, &[0x01, 0x30, 0x70, 0x47])?; // adds r0, #1; bx lr
/// let call = chip.call(0x2000_0000, &[41])?;
/// assert_eq!((call.result, call.cycles), (42, 3));
/// # Ok::<(), virtual_board::ChipError>(())
/// ```
pub struct Chip {
    core: CortexM0Plus,
    bus: Bus,
    debug: Debug,
    activity: Activity,
    symbols: std::collections::HashMap<String, u32>,
    /// Set by a rescue, after which the boot ROM waits once in place of booting.
    rescued: bool,
    /// Makes erasing and programming report success and change nothing.
    pub(crate) flash_is_stuck: bool,
}

/// What the core is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChipState {
    /// It executes instructions.
    Running,
    /// It waits in `WFI` or `WFE`, and nothing that would wake it is pending.
    Sleeping,
    /// It is in the HardFault handler.
    HardFault,
    /// It faulted in the HardFault handler.
    Lockup,
    /// A debugger holds it.
    Halted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Executing,
    AwaitingInterrupt,
    AwaitingEvent,
    LockedUp,
    Halted,
}

impl Default for Chip {
    fn default() -> Self {
        Self::new()
    }
}

impl Chip {
    /// A chip just powered on, with blank flash and junk in its RAM.
    pub fn new() -> Self {
        let mut chip = Self {
            core: CortexM0Plus::new(),
            bus: Bus::new(),
            debug: Debug::default(),
            activity: Activity::Executing,
            symbols: Default::default(),
            rescued: false,
            flash_is_stuck: false,
        };
        chip.reset_core();
        chip
    }

    /// The cycles since power-on, asleep or awake.
    pub fn cycles(&self) -> u64 {
        self.bus.cycles
    }

    /// The time since power-on, at the clock rates that the firmware has set.
    pub fn time(&self) -> Duration {
        Duration::from_nanos(self.bus.peripherals.clocks.nanos_at(self.bus.cycles))
    }

    /// What the core is doing.
    pub fn state(&self) -> ChipState {
        match self.activity {
            Activity::Halted => ChipState::Halted,
            Activity::LockedUp => ChipState::Lockup,
            _ if self.stays_asleep() => ChipState::Sleeping,
            _ if self.core.is_in_hardfault() => ChipState::HardFault,
            _ => ChipState::Running,
        }
    }

    /// Makes an exception pending. An IRQ is taken only once the firmware has enabled it.
    pub fn pend(&mut self, exception: Exception) {
        self.bus.interrupts.pend(exception.number());
    }

    /// Enters one exception or executes one instruction, and returns its cycles. A core that is
    /// asleep or stopped does nothing, and no time passes.
    pub fn step(&mut self) -> u64 {
        let start = self.bus.cycles;
        if self.is_awake() && !self.take_interrupt() {
            self.bus.horizon = 0;
            self.execute();
        }
        self.bus.update_interrupts();
        self.bus.cycles - start
    }

    /// Runs for `cycles`, or the few more that finish an instruction. Sleep is skipped over.
    pub fn run(&mut self, cycles: u64) {
        let end = self.bus.cycles.saturating_add(cycles);
        while self.bus.cycles < end {
            self.bus.update_interrupts();
            self.bus.horizon = self.bus.next_alarm().min(end);
            if !self.is_awake() {
                self.bus.cycles = self.bus.horizon;
            } else if !self.take_interrupt() && (self.debug.has_breakpoints() || !self.sprint()) {
                self.execute();
            }
        }
        self.bus.update_interrupts();
    }

    /// Runs for `duration` at the present clock rate.
    pub fn run_for(&mut self, duration: Duration) {
        let nanos = (self.time() + duration).as_nanos() as u64;
        self.run(
            self.bus
                .peripherals
                .clocks
                .cycle_at(nanos)
                .saturating_sub(self.bus.cycles),
        );
    }

    pub(crate) fn uart(&mut self) -> &mut crate::peripherals::UartPeripheral {
        &mut self.bus.peripherals.uart
    }

    /// Resets everything but the memories, as the RUN pin does.
    pub(crate) fn reset_chip(&mut self) {
        self.bus.peripherals = Peripherals::after(&self.bus.peripherals, self.bus.cycles);
        self.debug = Debug::default();
        self.reset_core();
    }

    /// Resets the chip and keeps the boot ROM from starting the firmware.
    pub(crate) fn rescue(&mut self) {
        self.reset_chip();
        self.rescued = true;
        self.step();
    }

    /// `SYSRESETREQ`, which on an RP2040 leaves the peripherals as they are.
    fn reset_core(&mut self) {
        self.core.regs = Registers::new();
        self.core.wake();
        self.bus.interrupts = Interrupts::default();
        self.bus.systick = Default::default();
        self.activity = Activity::Executing;
        self.jump_through(0);
        self.debug.was_reset = true;
        if self.debug.catches_reset() {
            self.halt(HaltCause::VectorCatch);
        }
    }

    fn jump_through(&mut self, vector_table: u32) {
        self.bus.interrupts.ppb.vtor = vector_table;
        self.core.regs.r[SP] = self.bus.read32(vector_table);
        self.core.regs.r[PC] = self.bus.read32(vector_table + 4) & !1;
    }

    fn stays_asleep(&self) -> bool {
        let interrupts = &self.bus.interrupts;
        match self.activity {
            // PRIMASK keeps a pending interrupt from being taken, but not from ending a WFI.
            Activity::AwaitingInterrupt => interrupts.preempting().is_none(),
            Activity::AwaitingEvent => !interrupts.event && self.interrupt_to_take().is_none(),
            _ => false,
        }
    }

    /// Wakes the core if something would, and tells whether it can execute.
    fn is_awake(&mut self) -> bool {
        if matches!(
            self.activity,
            Activity::AwaitingInterrupt | Activity::AwaitingEvent
        ) && !self.stays_asleep()
        {
            self.bus.interrupts.event &= self.activity != Activity::AwaitingEvent;
            self.activity = Activity::Executing;
        }
        self.activity == Activity::Executing
    }

    fn interrupt_to_take(&self) -> Option<u16> {
        let unmasked = |number: &u16| self.core.regs.primask == 0 || *number == NMI;
        self.bus.interrupts.preempting().filter(unmasked)
    }

    /// The emulator's own interrupts do not nest, so it is never shown one, and entry is done here.
    fn take_interrupt(&mut self) -> bool {
        let Some(number) = self.interrupt_to_take() else {
            return false;
        };
        self.enter(number);
        if std::mem::take(&mut self.bus.faulted) {
            self.enter(HARD_FAULT);
            self.entered_hard_fault();
        }
        true
    }

    fn enter(&mut self, number: u16) {
        let regs = &mut self.core.regs;
        let frame = (regs.r[SP] & !7).wrapping_sub(32);
        let realigned = (regs.r[SP] & 4) << 7;
        let [r0, r1, r2, r3, .., r12, _, lr, pc] = regs.r;
        for (index, word) in (0..).zip([r0, r1, r2, r3, r12, lr, pc, regs.xpsr | realigned]) {
            self.bus.write32(frame.wrapping_add(4 * index), word);
        }
        regs.r[SP] = frame;
        regs.r[LR] = match (regs.in_handler_mode(), regs.active_sp_is_psp()) {
            (true, _) => 0xffff_fff1,
            (false, false) => 0xffff_fff9,
            (false, true) => 0xffff_fffd,
        };
        regs.sync_sp_to_banked();
        regs.xpsr = regs.xpsr & !0x1ff | u32::from(number);
        regs.control &= !2;
        regs.sync_sp_from_banked();
        regs.r[PC] = self
            .bus
            .read32(self.bus.interrupts.ppb.vtor + 4 * u32::from(number))
            & !1;
        self.bus.interrupts.activate(number);
        self.bus.cycles += timing::EXCEPTION_ENTRY;
    }

    fn entered_hard_fault(&mut self) {
        // The handler starts even if its frame could not be stacked.
        self.bus.faulted = false;
        if self.debug.catches_hard_fault() {
            self.halt(HaltCause::VectorCatch);
        }
    }

    /// Runs plain instructions from flash up to the bus's horizon, and tells whether there was one.
    /// Nearly all of the model's time is spent here.
    fn sprint(&mut self) -> bool {
        let start = self.bus.cycles;
        while self.bus.cycles < self.bus.horizon {
            let offset = self.core.regs.r[PC].wrapping_sub(FLASH) as usize;
            let Some(&[low, high]) = self.bus.flash.get(offset..offset + 2) else {
                break;
            };
            match SPRINT_CYCLES[usize::from(u16::from_le_bytes([low, high]))] {
                0 => break,
                cycles => self.emulate(cycles),
            }
        }
        self.settle();
        self.bus.cycles != start
    }

    /// Executes any one instruction.
    fn execute(&mut self) {
        if self.debug.breaks_at(self.core.regs.r[PC]) {
            return self.halt(HaltCause::Breakpoint);
        }
        self.serve_rom();
        let pc = self.core.regs.r[PC];
        let opcode = self.bus.load(pc, Width::Half).unwrap_or(0) as u16;
        let cycles = timing::cycles(opcode);
        match opcode {
            0xbe00..=0xbeff if self.debug.is_enabled() => self.halt(HaltCause::Breakpoint),
            WFE | WFI | SEV => {
                let event = &mut self.bus.interrupts.event;
                match opcode {
                    WFI => self.activity = Activity::AwaitingInterrupt,
                    WFE if !std::mem::take(event) => self.activity = Activity::AwaitingEvent,
                    _ => *event = opcode == SEV,
                }
                self.core.regs.r[PC] += 2;
                self.bus.cycles += u64::from(cycles);
            }
            // The emulator would wipe its whole decode cache, and firmware has an ISB in every count.
            BARRIER if matches!(self.bus.load(pc + 2, Width::Half), Ok(ISB)) => {
                self.core.regs.r[PC] += 4;
                self.bus.cycles += u64::from(cycles);
            }
            BRANCH_TO_SELF => {
                let wait = self.bus.horizon.saturating_sub(self.bus.cycles).max(1);
                self.bus.cycles += wait.next_multiple_of(cycles.into());
            }
            _ => {
                // The emulator caches what it decodes, and code in RAM can change.
                self.core.invalidate_decode_cache_entries(&[pc]);
                self.emulate(cycles);
                self.settle();
            }
        }
    }

    #[inline(always)]
    fn emulate(&mut self, cycles: u8) {
        // The emulator's count is not a Cortex-M0+'s. It only shows that a branch was taken.
        const TAKEN: u32 = 3;
        let is_taken_branch = (self.core.step(&mut self.bus) == TAKEN) & (cycles == 1);
        self.bus.cycles += u64::from(cycles) + u64::from(is_taken_branch);
    }

    /// Follows up what the last instruction started.
    fn settle(&mut self) {
        match self.bus.transition.take() {
            Some(BusEvent::Entry) if self.core.is_halted() => {
                self.core.wake();
                self.bus.faulted = false;
                self.activity = Activity::LockedUp;
            }
            Some(BusEvent::Entry) => {
                self.bus.cycles += timing::EXCEPTION_ENTRY;
                if self.core.is_in_hardfault() {
                    self.entered_hard_fault();
                }
            }
            Some(BusEvent::Return) => {
                self.bus.cycles += timing::EXCEPTION_RETURN;
                self.bus.interrupts.event = true;
                if self.bus.interrupts.sleeps_on_exit() && !self.core.regs.in_handler_mode() {
                    self.activity = Activity::AwaitingInterrupt;
                }
            }
            Some(BusEvent::Reset) => self.reset_core(),
            None => {}
        }
    }
}
