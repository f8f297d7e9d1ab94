//! SysTick and the RP2040's timer, awake and asleep.

use std::time::Duration;

use virtual_board::{Chip, ChipState};

use crate::{BX_LR, MAIN, RAM, WFI, chip_with, handle, load, store};

const SYST_CSR: u32 = 0xe000_e010;
const SYST_RVR: u32 = 0xe000_e014;
const SYST_CVR: u32 = 0xe000_e018;
const COUNTFLAG: u32 = 1 << 16;
const TIMER: u32 = 0x4005_4000;

const SLEEP_LOOP: &[u16] = &[WFI, 0xe7fd];
const SPIN_LOOP: &[u16] = &[0x3001, 0xe7fd];
/// Adds one to r4, which exception return leaves alone.
const COUNT: u16 = 0x3401;

fn start_timer(chip: &mut Chip) {
    store(chip, 0x4000_f000, 1 << 21); // RESETS, through the address that clears bits
}

#[test]
fn systick_fires_once_a_period_and_not_when_it_is_enabled() {
    for main in [SLEEP_LOOP, SPIN_LOOP, &[0xe7fe]] {
        let mut chip = chip_with(main);
        handle(&mut chip, 15, &[COUNT, BX_LR]);
        store(&mut chip, SYST_RVR, 999);
        store(&mut chip, SYST_CSR, 7);
        chip.start_call(MAIN, &[]);
        chip.run(990);
        assert_eq!(chip.register(4), 0);
        chip.run(99_050);
        assert_eq!(chip.register(4), 100);
    }
}

#[test]
fn systick_counts_down_through_its_wrap() {
    let mut chip = chip_with(&[]);
    store(&mut chip, SYST_RVR, 9);
    store(&mut chip, SYST_CSR, 5);
    let values: Vec<u32> = (0..5).map(|_| load(&mut chip, SYST_CVR)).collect();
    assert_eq!(values, [6, 2, 8, 4, 0]);
    assert_eq!(
        [0; 2].map(|_| load(&mut chip, SYST_CSR) & COUNTFLAG),
        [COUNTFLAG, 0]
    );
}

#[test]
fn systick_counts_microseconds_on_its_other_clock() {
    let mut chip = chip_with(SLEEP_LOOP);
    handle(&mut chip, 15, &[COUNT, BX_LR]);
    store(&mut chip, SYST_RVR, 999);
    store(&mut chip, SYST_CSR, 3);
    chip.start_call(MAIN, &[]);
    chip.run_for(Duration::from_micros(10_500));
    assert_eq!(chip.register(4), 10);
}

#[test]
fn an_alarm_an_hour_away_wakes_the_core_on_time() {
    const HOUR: u32 = 3_600_000_000;
    let mut chip = chip_with(SLEEP_LOOP);
    // ldr r5, [r0, TIMERAWL]; str r1, [r0, INTR]
    handle(&mut chip, 16 + 2, &[0x6a85, 0x6341, COUNT, BX_LR]);
    start_timer(&mut chip);
    store(&mut chip, TIMER + 0x38, 1 << 2);
    store(&mut chip, 0xe000_e100, 1 << 2);
    store(&mut chip, TIMER + 0x18, HOUR);
    assert_eq!(load(&mut chip, TIMER + 0x20), 1 << 2);
    chip.start_call(MAIN, &[TIMER, 1 << 2]);
    chip.run_for(Duration::from_secs(3 * 3600));
    assert_eq!((chip.register(4), chip.state()), (1, ChipState::Sleeping));
    assert_eq!(
        chip.register(5) - HOUR,
        2,
        "entry takes 15 cycles of the 6.5 MHz oscillator"
    );
    assert_eq!(
        [0x20, 0x24].map(|offset| load(&mut chip, TIMER + offset)),
        [0, 2]
    );
}

#[test]
fn an_alarm_that_is_not_cleared_interrupts_again() {
    let mut chip = chip_with(SLEEP_LOOP);
    handle(&mut chip, 16, &[COUNT, BX_LR]);
    start_timer(&mut chip);
    store(&mut chip, TIMER + 0x38, 1);
    store(&mut chip, 0xe000_e100, 1);
    store(&mut chip, TIMER + 0x10, 100);
    chip.start_call(MAIN, &[RAM]);
    chip.run_for(Duration::from_micros(200));
    assert!(chip.register(4) > 10);
}

#[test]
fn the_timer_stands_while_it_is_in_reset() {
    let mut chip = chip_with(SLEEP_LOOP);
    chip.start_call(MAIN, &[]);
    chip.run_for(Duration::from_secs(1));
    assert_eq!(load(&mut chip, TIMER + 0x28), 0);
    start_timer(&mut chip);
    assert!(load(&mut chip, TIMER + 0x28) <= 1);
}
