//! Functions by which the harness itself is tested.

use core::arch::{asm, naked_asm};
use core::hint::black_box;

use tickbench_agent::{Subject, function, raw_function};

/// Functions whose cost is known from the Arm manual.
pub const KNOWN_COSTS: &[&dyn Subject] = &[
    &raw_function("empty", empty),
    &raw_function("known-cost", known_cost),
];

/// Functions that go wrong, each in the way that it is named after.
pub const FAULTS: &[&dyn Subject] = &[
    &function("hard-fault", || (), |()| undefined_instruction()),
    &function("panic", || 7, |index| look_up(*index)),
    &function("stack-overflow", || 0, |depth| recurse(*depth)),
    &function("hang", || (), |()| never_return()),
    &function("reset", || (), |()| reset()),
    &raw_function("outlast-systick", outlast_systick),
    &raw_function("unwritten-frame", unwritten_frame),
];

/// One instruction, and 2 cycles on a Cortex-M0+.
#[unsafe(naked)]
extern "C" fn empty() {
    naked_asm!("bx lr")
}

/// 34 instructions, 8 bytes of stack, and 3 + 1 + 10 × 3 + 19 + 2 + 5 = 60 cycles on a Cortex-M0+.
#[unsafe(naked)]
extern "C" fn known_cost() {
    naked_asm!(
        "push {{r4, lr}}",
        "movs r4, 10",
        "2: ldr r0, [sp]",
        "subs r4, 1",
        "bne 2b",
        "str r0, [sp]",
        "pop {{r4, pc}}",
    )
}

/// More than 2²⁴ cycles.
#[unsafe(naked)]
extern "C" fn outlast_systick() {
    naked_asm!(
        "movs r0, 0x56",
        "lsls r0, r0, 16",
        "2: subs r0, 1",
        "bne 2b",
        "bx lr"
    )
}

/// Reserves 264 bytes of stack and writes 8, which is all that painting sees.
#[unsafe(naked)]
extern "C" fn unwritten_frame() {
    naked_asm!(
        "push {{r4, lr}}",
        "sub sp, 256",
        "add sp, 256",
        "pop {{r4, pc}}"
    )
}

#[inline(never)]
fn undefined_instruction() {
    // SAFETY: it only raises a fault.
    unsafe { asm!("udf 0") };
}

#[inline(never)]
fn look_up(index: usize) -> u8 {
    [1, 2, 3][index]
}

#[inline(never)]
fn recurse(depth: u32) -> u32 {
    if black_box(depth) == u32::MAX {
        0
    } else {
        black_box(recurse(depth + 1))
    }
}

#[inline(never)]
fn never_return() {
    while black_box(true) {}
}

fn reset() {
    cortex_m::peripheral::SCB::sys_reset()
}
