//! The debug logic, as probe-rs drives it.

use std::time::Duration;

use probe_rs::{MemoryInterface, Permissions, Session};
use virtual_board::VirtualPico;

use crate::{MAIN, NOP, RAM, put};

fn attach(pico: &VirtualPico) -> Session {
    pico.probe()
        .attach("RP2040", Permissions::default())
        .unwrap()
}

#[test]
fn unaligned_blocks_cross_the_ports_1_kb_boundary() {
    let pico = VirtualPico::new();
    let mut session = attach(&pico);
    let mut core = session.core(0).unwrap();
    let written: Vec<u8> = (0..3001u32).map(|index| (index % 251) as u8).collect();
    let (mut in_ram, mut read) = (vec![0; written.len()], vec![0; written.len()]);
    core.write(u64::from(RAM) + 1021, &written).unwrap();
    pico.with_chip(|chip| chip.read(RAM + 1021, &mut in_ram))
        .unwrap();
    core.read(u64::from(RAM) + 1021, &mut read).unwrap();
    assert!(in_ram == written && read == written);
    assert!(core.read_word_32(0x7000_0000).is_err());
    assert!(
        core.read_word_32(RAM.into()).is_ok(),
        "a fault does not spoil the next access"
    );
}

#[test]
fn a_breakpoint_halts_and_a_step_moves_one_instruction() {
    let pico = VirtualPico::new();
    pico.with_chip(|chip| put(chip, MAIN, &[NOP; 32]));
    let mut session = attach(&pico);
    let mut core = session.core(0).unwrap();
    core.reset_and_halt(Duration::from_secs(1)).unwrap();
    let (pc, main) = (core.program_counter().id(), u64::from(MAIN));
    core.write_core_reg(pc, MAIN).unwrap();
    core.set_hw_breakpoint(main + 22).unwrap();
    core.run().unwrap();
    core.wait_for_core_halted(Duration::from_secs(10)).unwrap();
    assert_eq!(core.read_core_reg::<u32>(pc).unwrap(), MAIN + 22);
    assert_eq!(core.step().unwrap().pc, main + 24);
}
