//! The model, on hand-assembled code. Flashing and RTT are tested in `tickbench-rig`.

mod debugger;
mod interrupts;
mod timers;
mod timing;

use virtual_board::Chip;

const VECTORS: u32 = 0x1000_0000;
const MAIN: u32 = 0x1000_0100;
const RAM: u32 = 0x2000_0000;
const VTOR: u32 = 0xe000_ed08;

const NOP: u16 = 0xbf00;
const BX_LR: u16 = 0x4770;
const WFI: u16 = 0xbf30;

fn put(chip: &mut Chip, address: u32, code: &[u16]) {
    let bytes: Vec<u8> = code
        .iter()
        .flat_map(|opcode| opcode.to_le_bytes())
        .collect();
    chip.write(address, &bytes).unwrap();
}

/// A chip with `main` at [`MAIN`] and its vector table in flash.
fn chip_with(main: &[u16]) -> Chip {
    let mut chip = Chip::new();
    store(&mut chip, VTOR, VECTORS);
    put(&mut chip, MAIN, main);
    chip
}

/// Installs a handler, and returns its address.
fn handle(chip: &mut Chip, exception: u32, code: &[u16]) -> u32 {
    let address = MAIN + 0x100 * exception;
    put(chip, address, code);
    chip.write(VECTORS + 4 * exception, &(address | 1).to_le_bytes())
        .unwrap();
    address
}

/// Has the core write a register. It takes 4 cycles.
fn store(chip: &mut Chip, address: u32, value: u32) {
    put(chip, RAM + 0x100, &[0x6001, BX_LR]); // str r1, [r0]
    chip.call(RAM + 0x100, &[address, value]).unwrap();
}

/// Has the core read a register. It takes 4 cycles.
fn load(chip: &mut Chip, address: u32) -> u32 {
    put(chip, RAM + 0x100, &[0x6800, BX_LR]); // ldr r0, [r0]
    chip.call(RAM + 0x100, &[address]).unwrap().result
}
