//! Exceptions, priorities and sleep.

use virtual_board::{Chip, ChipState, Exception};

use crate::{BX_LR, MAIN, NOP, RAM, WFI, chip_with, handle, load, store};

const ISER: u32 = 0xe000_e100;
const ISPR: u32 = 0xe000_e200;
const IPR6: u32 = 0xe000_e418;
const ICSR: u32 = 0xe000_ed04;
const SCR: u32 = 0xe000_ed10;
const CPSID: u16 = 0xb672;
const CPSIE: u16 = 0xb662;
const WFE: u16 = 0xbf20;

fn steps(chip: &mut Chip, count: usize) -> Vec<u32> {
    let step = |_| {
        chip.step();
        chip.pc()
    };
    (0..count).map(step).collect()
}

#[test]
fn an_interrupt_takes_15_cycles_and_gives_everything_back() {
    for padding in [NOP, 0xb081] {
        let mut chip = chip_with(&[padding, 0x2800, 0xd0ff, NOP]); // sub sp, #4; cmp r0, #0; beq next
        let handler = handle(&mut chip, 14, &[0x2007, 0x2107, BX_LR]); // movs r0, #7; movs r1, #7
        chip.start_call(MAIN, &[0, 1]);
        steps(&mut chip, 2);
        let before: Vec<u32> = (0..16).map(|index| chip.register(index)).collect();
        chip.pend(Exception::PendSv);
        assert_eq!(
            (chip.step(), chip.pc(), chip.register(13) % 8),
            (15, handler, 0)
        );
        steps(&mut chip, 3);
        assert_eq!(
            before,
            (0..16)
                .map(|index| chip.register(index))
                .collect::<Vec<_>>()
        );
        assert_eq!(
            chip.step(),
            2,
            "the flags came back, so the branch is taken"
        );
    }
}

#[test]
fn only_a_more_urgent_interrupt_nests() {
    let mut chip = chip_with(&[NOP; 4]);
    let [first, equal, urgent] = [24, 25, 26].map(|irq| handle(&mut chip, 16 + irq, &[NOP, BX_LR]));
    store(&mut chip, IPR6, 0x0040_8080);
    store(&mut chip, ISER, 7 << 24);
    chip.start_call(MAIN, &[]);
    chip.pend(Exception::Irq(24));
    assert_eq!(steps(&mut chip, 1), [first]);
    chip.pend(Exception::Irq(25));
    chip.pend(Exception::Irq(26));
    let expected = [
        urgent,
        urgent + 2,
        first,
        first + 2,
        MAIN,
        equal,
        equal + 2,
        MAIN,
        MAIN + 2,
    ];
    assert_eq!(steps(&mut chip, 9), expected);
}

#[test]
fn software_pends_and_clears() {
    let mut chip = chip_with(&[CPSID, BX_LR, CPSIE, NOP]);
    let handler = handle(&mut chip, 16 + 31, &[BX_LR]);
    chip.call(MAIN, &[]).unwrap();
    store(&mut chip, ICSR, 1 << 26 | 1 << 28);
    assert_eq!(load(&mut chip, ICSR), 1 << 26 | 1 << 28 | 14 << 12);
    store(&mut chip, ICSR, 1 << 25 | 1 << 27);
    assert_eq!(load(&mut chip, ICSR), 0);
    store(&mut chip, ISPR, 3 << 30);
    store(&mut chip, ISER, 1 << 31);
    chip.start_call(MAIN + 4, &[]);
    chip.run(1 + 15);
    assert_eq!(
        chip.pc(),
        handler,
        "even at full speed it is taken straight after CPSIE"
    );
}

#[test]
fn wfi_wakes_for_a_masked_interrupt_whenever_it_comes() {
    for steps_before in 1..4 {
        let mut chip = chip_with(&[CPSID, WFI, NOP, CPSIE, NOP]);
        let handler = handle(&mut chip, 15, &[NOP]);
        chip.start_call(MAIN, &[]);
        steps(&mut chip, steps_before);
        assert_eq!(chip.state() == ChipState::Sleeping, steps_before > 1);
        chip.pend(Exception::SysTick);
        assert!(
            steps(&mut chip, 4)
                .windows(2)
                .any(|pair| pair == [MAIN + 8, handler])
        );
    }
}

#[test]
fn wfe_wakes_for_a_disabled_interrupt_only_with_sevonpend() {
    for (scr, expected) in [(0, ChipState::Sleeping), (1 << 4, ChipState::Running)] {
        let mut chip = chip_with(&[WFE, WFE]);
        store(&mut chip, SCR, scr);
        chip.start_call(MAIN, &[]);
        chip.step();
        chip.pend(Exception::Irq(0));
        assert_eq!(chip.state(), expected);
        chip.step();
        assert_eq!(chip.state(), ChipState::Sleeping, "one event ends one wait");
    }
}

#[test]
fn a_bad_access_faults_and_a_second_fault_locks_up() {
    for address in [RAM - 4, RAM + 264 * 1024, RAM + 1, 0x7000_0000] {
        let mut chip = chip_with(&[NOP, 0x6001, NOP]); // str r1, [r0]
        let handler = handle(&mut chip, 3, &[NOP, 0xde00]); // udf
        chip.start_call(MAIN, &[address]);
        chip.run(2);
        assert_eq!((chip.state(), chip.pc()), (ChipState::HardFault, handler));
        assert_eq!(chip.read_word(chip.register(13) + 24).unwrap(), MAIN + 2);
        chip.run(1000);
        assert_eq!(chip.state(), ChipState::Lockup);
    }
}

#[test]
fn an_nmi_ignores_primask_and_sleep_on_exit_follows_it() {
    let mut chip = chip_with(&[CPSID, NOP]);
    let handler = handle(&mut chip, 2, &[BX_LR]);
    store(&mut chip, SCR, 1 << 1);
    chip.start_call(MAIN, &[]);
    chip.step();
    chip.pend(Exception::Nmi);
    assert_eq!(steps(&mut chip, 2), [handler, MAIN + 2]);
    assert_eq!(chip.state(), ChipState::Sleeping);
}
