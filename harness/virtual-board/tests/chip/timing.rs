//! Costs against the Cortex-M0+ table.

use virtual_board::{ChipError, ChipState};

use crate::{BX_LR, MAIN, NOP, RAM, WFI, chip_with};

/// Runs the code once by single steps and once at full speed.
#[track_caller]
fn check(code: &[u16], r0: u32, expected: u64) {
    let mut chip = chip_with(&[code, &[BX_LR]].concat());
    assert_eq!(chip.call(MAIN, &[r0, 0]).unwrap().cycles, expected + 2);

    let mut chip = chip_with(&[code, &[NOP; 8]].concat());
    chip.start_call(MAIN, &[r0, 0]);
    chip.run(expected + 4);
    assert_eq!(chip.pc(), MAIN + 2 * (code.len() as u32 + 4));
}

#[test]
fn arithmetic() {
    check(&[0x3001, 0x4348, 0x4680, 0xb2c0], 0, 4); // adds; muls; mov r8, r0; uxtb
}

#[test]
fn branches() {
    check(&[0x2800, 0xd1ff], 0, 1 + 1); // cmp r0, #0; bne next
    check(&[0x2800, 0xd1ff], 1, 1 + 2);
    check(&[0xe7ff], 0, 2); // b next
    check(&[0x4700], MAIN + 3, 2); // bx r0
    check(&[0x4687], MAIN + 2, 2); // mov pc, r0
    check(&[0x4487, NOP], 0, 2); // add pc, r0
    check(&[0x4672, 0xf000, 0xf800, 0x4696], 0, 1 + 3 + 1); // mov r2, lr; bl next; mov lr, r2
    check(&[0x3801, 0xd1fd], 100, 100 + 99 * 2 + 1); // subs r0, #1; bne back
}

#[test]
fn loads_and_stores() {
    check(&[0x6001, 0x6801, 0x7801, 0x5841], RAM, 8); // str; ldr; ldrb; ldr r1, [r0, r1]
    check(&[0x6801, 0x6141], 0xd000_0000, 2); // ldr, str on the SIO port
    check(&[0xc00e, 0xc806], RAM, 4 + 3); // stm r0!, {r1-r3}; ldm r0!, {r1, r2}
    check(&[0xb530, 0xbc34], 0, 4 + 4); // push {r4, r5, lr}; pop {r2, r4, r5}
    check(
        &[0xb403, 0xbc02, 0xb402, 0xbd00, 0xb001],
        MAIN + 9,
        3 + 2 + 2 + 4 + 1,
    ); // pop {pc} is fourth
}

#[test]
fn special_registers_and_barriers() {
    check(&[0xf3ef, 0x8010, 0xf380, 0x8810], 0, 6); // mrs r0, primask; msr primask, r0
    check(&[0xf3bf, 0x8f4f, 0xf3bf, 0x8f5f, 0xf3bf, 0x8f6f], 0, 9); // dsb; dmb; isb
    check(&[0xb672, 0xb662, 0xbf40, 0xbf20], 0, 1 + 1 + 1 + 2); // cpsid; cpsie; sev; wfe
}

#[test]
fn a_frame_that_is_never_written_counts_as_stack() {
    let mut chip = chip_with(&[0xb510, 0xb0c0, 0xb040, 0xbd10]); // push {r4, lr}; sub sp, #256; add; pop
    assert_eq!(chip.call(MAIN, &[]).unwrap().stack_bytes, 264);
}

#[test]
fn a_call_that_cannot_return_is_an_error() {
    for (code, expected) in [(0xde00, ChipState::HardFault), (WFI, ChipState::Sleeping)] {
        let mut chip = chip_with(&[code, BX_LR]);
        crate::handle(&mut chip, 3, &[NOP]);
        assert!(
            matches!(chip.call(MAIN, &[]), Err(ChipError::NoReturn { state, .. }) if state == expected)
        );
    }
}

/// `cargo test -p virtual-board -- --ignored --nocapture`
#[test]
#[ignore = "a benchmark"]
fn speed() {
    // bl leaf; cmp r2, #0; bne start; leaf: ldr r2, [r0]; adds r2, #1; str r2, [r0]; bx lr
    let mut chip = chip_with(&[
        0xf000, 0xf802, 0x2a00, 0xd1fb, 0x6802, 0x3201, 0x6002, BX_LR,
    ]);
    chip.start_call(MAIN, &[RAM]);
    let start = std::time::Instant::now();
    chip.run(500_000_000);
    println!(
        "{:.0} million cycles a second",
        500.0 / start.elapsed().as_secs_f64()
    );
    assert_eq!(chip.state(), ChipState::Running);
}
