//! Counting on a Cortex-M: DWT CYCCNT where it exists and advances, else SysTick.
//!
//! The registers are those of the Armv6-M and Armv7-M manuals. They are reached by address,
//! because the firmware may own cortex-m's peripherals.

use core::arch::naked_asm;
use core::mem::MaybeUninit;

use tickbench_wire::{Count, Counter, Refusal, Status};

use super::call::Erased;
use super::{Clock, ErasedCall, PaintedStack};

const CPUID: Register = Register(0xe000_ed00);
const DEMCR: Register = Register(0xe000_edfc);
const DWT_CTRL: Register = Register(0xe000_1000);
const DWT_CYCCNT: Register = Register(0xe000_1004);
const DWT_LAR: Register = Register(0xe000_1fb0);
const SYST_CSR: Register = Register(0xe000_e010);
const SYST_RVR: Register = Register(0xe000_e014);
const SYST_CVR: Register = Register(0xe000_e018);

const DEMCR_TRCENA: u32 = 1 << 24;
const DWT_NOCYCCNT: u32 = 1 << 25;
const DWT_CYCCNTENA: u32 = 1;
const DWT_UNLOCK: u32 = 0xc5ac_ce55;
/// Enabled, on the core's clock, with no interrupt.
const SYST_FREE_RUNNING: u32 = 0b101;
const SYST_COUNTFLAG: u32 = 1 << 16;
const SYST_MAX: u32 = 0xff_ffff;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Register(usize);

impl Register {
    #[inline(always)]
    fn read(self) -> u32 {
        // SAFETY: this file names only the core's own registers, and those of DWT only where they exist.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    #[inline(always)]
    fn write(self, value: u32) {
        // SAFETY: as for `read`. None of these registers governs memory.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }

    fn advances(self) -> bool {
        let before = self.read();
        (0..100).any(|_| self.read() != before)
    }
}

#[derive(Clone, Copy)]
pub struct Meter {
    /// DWT CYCCNT, or SysTick's current value.
    register: Register,
    counter: Counter,
    /// SysTick ticks in a thousand million instructions, where instructions are counted.
    ticks_per_giga: u64,
    overhead: Count,
}

impl Meter {
    /// Turns on the best counter and calibrates it. A debugger that leaves turns DWT off again.
    pub fn detect(clock: Clock) -> Option<Self> {
        let (register, counter, empty_cost) = match clock.instruction_ns {
            Some(_) => (SYST_CVR, Counter::Instructions, 1),
            None if start_dwt() => (DWT_CYCCNT, Counter::Dwt, 2),
            None => (SYST_CVR, Counter::SysTick, 2),
        };
        let [hz, instruction_ns] =
            [clock.hz, clock.instruction_ns].map(|n| u64::from(n.unwrap_or(1)));
        let raw = Self {
            register,
            counter,
            ticks_per_giga: hz * instruction_ns,
            overhead: 0,
        };
        // The least of several, since the first may miss a flash cache.
        let counts = (0..4).filter_map(|_| raw.count(ErasedCall::bare(empty), None).ok());
        let overhead = counts.min()?.checked_sub(empty_cost)?;
        Some(Self { overhead, ..raw })
    }

    pub fn counter(&self) -> Counter {
        self.counter
    }

    /// Counts a call from its first instruction through its return.
    #[inline(never)]
    pub fn count(
        &self,
        call: ErasedCall<'_>,
        stack: Option<&PaintedStack>,
    ) -> Result<Count, Refusal> {
        let mut setup = Setup {
            function: call.function,
            register: self.register,
            stack: stack.map_or(0, |stack| stack.top),
            result: MaybeUninit::uninit(),
        };
        // SAFETY: a `ErasedCall`'s arguments suit its function, and a painted stack is unused memory.
        let run = || unsafe { counted_call(call.first, call.second, call.third, &mut setup) };
        let difference = undisturbed(|| self.while_running(run))?;
        // SAFETY: `counted_call` has stored the result.
        unsafe { call.finish(setup.result) };
        Ok(self.to_count(difference).saturating_sub(self.overhead))
    }

    /// Keeps the counter running for `work`. SysTick may wrap in it, but not within one lap.
    pub fn keep_running(&self, work: impl FnOnce()) {
        let _wrapped = self.while_running(work);
    }

    /// A stopwatch, for use within [`keep_running`](Self::keep_running).
    pub fn stopwatch(&self) -> Stopwatch {
        Stopwatch {
            meter: *self,
            started: 0,
        }
    }

    /// Runs `work` with SysTick started from its top, so that any wrap means too long a time.
    #[inline(always)]
    fn while_running<R>(&self, work: impl FnOnce() -> R) -> Result<R, Refusal> {
        if self.counter == Counter::Dwt {
            let result = work();
            return DWT_CYCCNT
                .advances()
                .then_some(result)
                .ok_or(Refusal::NoCounter);
        }
        let (control, reload) = (SYST_CSR.read(), SYST_RVR.read());
        SYST_RVR.write(SYST_MAX);
        // This also clears COUNTFLAG.
        SYST_CVR.write(0);
        SYST_CSR.write(SYST_FREE_RUNNING);
        let started = SYST_CVR.advances();
        SYST_CSR.read();
        let result = work();
        let (control_after, reload_after) = (SYST_CSR.read(), SYST_RVR.read());
        SYST_CSR.write(0);
        SYST_RVR.write(reload);
        SYST_CVR.write(0);
        SYST_CSR.write(control);
        if !started || reload_after != SYST_MAX || control_after & 0b111 != SYST_FREE_RUNNING {
            Err(Refusal::NoCounter)
        } else if control_after & SYST_COUNTFLAG != 0 {
            Err(Refusal::CounterOverflow)
        } else {
            Ok(result)
        }
    }

    /// Turns a later reading less an earlier one into the counter's unit.
    fn to_count(self, difference: u32) -> Count {
        let ticks = difference.wrapping_neg() & SYST_MAX;
        match self.counter {
            Counter::Dwt => difference,
            Counter::Instructions => {
                let scaled = u64::from(ticks) * 1_000_000_000 + self.ticks_per_giga / 2;
                (scaled / self.ticks_per_giga) as Count
            }
            _ => ticks,
        }
    }
}

fn start_dwt() -> bool {
    const BASELINE_ARCHITECTURE: u32 = 0xc;
    const CORTEX_M7: u32 = 0xc27;
    let cpuid = CPUID.read();
    if cpuid >> 16 & 0xf == BASELINE_ARCHITECTURE {
        return false;
    }
    DEMCR.write(DEMCR.read() | DEMCR_TRCENA);
    if cpuid >> 4 & 0xfff == CORTEX_M7 {
        DWT_LAR.write(DWT_UNLOCK);
    }
    DWT_CTRL.write(DWT_CTRL.read() | DWT_CYCCNTENA);
    DWT_CTRL.read() & DWT_NOCYCCNT == 0 && DWT_CYCCNT.advances()
}

/// Runs `work` with interrupts masked.
#[inline(always)]
pub fn undisturbed<R>(work: impl FnOnce() -> R) -> R {
    cortex_m::interrupt::free(|_| work())
}

// `counted_call` stores the whole result register.
const _: () = assert!(size_of::<Status>() == size_of::<u32>());

#[repr(C)]
struct Setup {
    function: Erased,
    register: Register,
    /// The stack pointer for the call, or 0 to stay on this stack.
    stack: usize,
    result: MaybeUninit<Status>,
}

/// Returns the register's reading after the call less the one before it.
///
/// # Safety
/// The arguments must suit the function, and the stack must be free memory.
#[unsafe(naked)]
unsafe extern "C" fn counted_call(
    first: *mut (),
    second: *mut (),
    third: u32,
    setup: &mut Setup,
) -> u32 {
    naked_asm!(
        "push {{r3, r4, r5, r6, r7, lr}}",
        "mov r6, sp",
        "ldr r4, [r3, 4]",
        "ldr r5, [r3, 8]",
        "ldr r3, [r3]",
        "cmp r5, 0",
        "beq 2f",
        "mov sp, r5",
        "2: isb",
        "ldr r5, [r4]",
        "blx r3",
        "ldr r1, [r4]",
        "mov sp, r6",
        "ldr r3, [sp]",
        "str r0, [r3, 12]",
        "subs r0, r1, r5",
        "pop {{r3, r4, r5, r6, r7, pc}}",
    )
}

#[unsafe(naked)]
extern "C" fn empty() {
    naked_asm!("bx lr")
}

pub struct Stopwatch {
    meter: Meter,
    started: u32,
}

impl Stopwatch {
    #[inline(always)]
    pub fn restart(&mut self) {
        self.started = self.meter.register.read();
    }

    #[inline(always)]
    pub fn elapsed(&self) -> Count {
        let difference = self.meter.register.read().wrapping_sub(self.started);
        self.meter.to_count(difference)
    }
}
