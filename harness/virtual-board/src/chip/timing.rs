//! What each instruction costs on a Cortex-M0+ at zero wait states.

/// From the interrupt to the handler's first instruction.
pub(super) const EXCEPTION_ENTRY: u64 = 15;
/// Unstacking, on top of the returning instruction. Arm gives no figure: this is that of a `POP`
/// of eight registers with the PC.
pub(super) const EXCEPTION_RETURN: u64 = 11;

/// The cycles of an instruction, by its first halfword. A conditional branch takes one more when
/// taken, and an access to the SIO port one less.
pub(super) const fn cycles(opcode: u16) -> u8 {
    let low_registers = (opcode & 0xff).count_ones() as u8;
    match opcode {
        0x4400..=0x44ff | 0x4600..=0x46ff if opcode & 0x87 == 0x87 => 2, // ADD or MOV to PC
        0x4700..=0x47ff => 2,                                            // BX, BLX
        0x4800..=0x9fff => 2,                                            // loads and stores
        0xb400..=0xb4ff | 0xbc00..=0xbcff | 0xc000..=0xcfff => 1 + low_registers, // PUSH, POP, STM, LDM
        0xb500..=0xb5ff => 1 + low_registers + 1,                                 // PUSH with LR
        0xbd00..=0xbdff => 3 + low_registers + 1,                                 // POP with PC
        0xbf20 | 0xbf30 => 2,                                                     // WFE, WFI
        0xe000..=0xe7ff => 2,                                                     // B
        0xf000..=0xf7ff => 3, // BL, MRS, MSR, barriers
        _ => 1,
    }
}
