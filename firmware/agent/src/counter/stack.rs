//! Measures stack by painting. A frame that is reserved and never written is not seen.
//!
//! Ticks run on a stretch of stack some way below the agent's own frames, so it is painted once
//! for many ticks. That stretch is all the rest of the stack, so no frame is too large to be seen.

use core::ops::RangeInclusive;

use tickbench_wire::Refusal;

const PAINT: u32 = 0xc5a3_96e1;
/// Left to the agent and to interrupts between ticks: a third of the free stack, within these bounds.
const GAP_BYTES: RangeInclusive<usize> = 1024..=4096;
/// Words above the top, which are still painted if the gap was wide enough.
const GUARD_WORDS: usize = 16;

unsafe extern "C" {
    /// The stack's lowest address, from cortex-m-rt.
    static _stack_end: u32;
}

pub struct PaintedStack {
    bottom: usize,
    pub(super) top: usize,
}

impl PaintedStack {
    /// The bytes of stack below the caller's frames.
    #[inline(always)]
    pub fn free_bytes() -> usize {
        let here: usize;
        // SAFETY: it only reads the stack pointer.
        unsafe { core::arch::asm!("mov {}, sp", out(reg) here, options(nomem, nostack)) };
        here.saturating_sub((&raw const _stack_end).addr())
    }

    /// Paints the stack below the caller's frames, if there is enough of it.
    pub fn paint() -> Option<Self> {
        let (bottom, free) = ((&raw const _stack_end).addr(), Self::free_bytes());
        let gap = (free / 3).clamp(*GAP_BYTES.start(), *GAP_BYTES.end());
        let top = (bottom + free.checked_sub(gap)?) & !7;
        if bottom >= top {
            return None;
        }
        for address in (bottom..top + GUARD_WORDS * 4).step_by(4) {
            // SAFETY: this is stack that no frame has reached.
            unsafe { (address as *mut u32).write_volatile(PAINT) };
        }
        Some(Self { bottom, top })
    }

    /// The most that calls on it have overwritten, unless something else has reached it.
    pub fn used_bytes(&self) -> Result<Option<u32>, Refusal> {
        // SAFETY: only painted words are read.
        let overwritten =
            |address: &usize| unsafe { (*address as *const u32).read_volatile() } != PAINT;
        let first_overwritten = |from, to| (from..to).step_by(4).find(overwritten);
        if first_overwritten(self.top, self.top + GUARD_WORDS * 4).is_some() {
            return Ok(None);
        }
        let deepest = first_overwritten(self.bottom, self.top).unwrap_or(self.top);
        if deepest == self.bottom {
            return Err(Refusal::StackOverflow);
        }
        Ok(Some((self.top - deepest) as u32))
    }
}
