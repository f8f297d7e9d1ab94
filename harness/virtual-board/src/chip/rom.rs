//! A stand-in for the boot ROM, whose own code we may not ship. It boots as the real one does, and
//! has the flash routines that probe-rs's algorithm looks up. It has no maths or memory routines.

use super::bus::{FLASH_BYTES, RAM, RAM_BYTES, Width};
use super::{Chip, LR, PC};

const BOOT2_BYTES: usize = 256;
/// The second stage runs from here up, and the stack grows from here down.
const STACK_TOP: u32 = RAM + (RAM_BYTES - BOOT2_BYTES) as u32;

const BOOT: u32 = 0x20;
/// Where the real ROM would serve USB.
const WAIT: u32 = 0x22;
const ERASE: u32 = 0x26;
const PROGRAM: u32 = 0x28;
const NOTHING: u32 = 0x2a;
const TABLE: u32 = 0x30;
/// A return address at which no program can be.
pub(super) const RETURN: u32 = 0x2c;

pub(super) static IMAGE: [u8; 0x4c] = {
    const fn code(letters: &[u8; 2]) -> u32 {
        u16::from_le_bytes(*letters) as u32
    }
    const BX_LR: u32 = 0x4770;
    #[rustfmt::skip]
    let halfwords = [
        STACK_TOP & 0xffff, STACK_TOP >> 16, BOOT | 1, 0, WAIT | 1, 0, WAIT | 1, 0,
        code(b"Mu"), 0x0101, TABLE, 0, 0, 0, 0, 0,
        0xbf00, 0xbf30, 0xe7fd, BX_LR, BX_LR, BX_LR, 0xe7fe, 0, // BOOT: nop; WAIT: wfi; b WAIT
        code(b"IF"), NOTHING | 1, code(b"EX"), NOTHING | 1, code(b"RE"), ERASE | 1,
        code(b"RP"), PROGRAM | 1, code(b"FC"), NOTHING | 1, code(b"CX"), NOTHING | 1, 0, 0,
    ];
    let mut image = [0; 0x4c];
    let mut index = 0;
    while index < image.len() {
        image[index] = (halfwords[index / 2] >> (index % 2 * 8)) as u8;
        index += 1;
    }
    image
};

impl Chip {
    /// Does the work of the ROM routine at the PC, if there is one.
    pub(super) fn serve_rom(&mut self) {
        let [offset, second, third, ..] = self.core.regs.r;
        let in_flash = |index: u32| offset.wrapping_add(index) as usize % FLASH_BYTES;
        match self.core.regs.r[PC] {
            BOOT => return self.boot(),
            ERASE if !self.flash_is_stuck => {
                (0..second.min(FLASH_BYTES as u32))
                    .for_each(|index| self.bus.flash[in_flash(index)] = 0xff);
            }
            PROGRAM if !self.flash_is_stuck => {
                for index in 0..third.min(FLASH_BYTES as u32) {
                    let byte = self
                        .bus
                        .load(second.wrapping_add(index), Width::Byte)
                        .unwrap_or(0xff);
                    // Programming can only clear bits.
                    self.bus.flash[in_flash(index)] &= byte as u8;
                }
            }
            _ => return,
        }
        self.core.invalidate_decode_cache_all();
    }

    /// Starts the second stage from the top of RAM, if its checksum is right.
    fn boot(&mut self) {
        const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_MPEG_2);
        let boot2 = &self.bus.flash[..BOOT2_BYTES];
        let (code, checksum) = boot2.split_at(BOOT2_BYTES - 4);
        if !std::mem::take(&mut self.rescued) && CRC.checksum(code).to_le_bytes() == checksum {
            self.bus.ram[RAM_BYTES - BOOT2_BYTES..].copy_from_slice(boot2);
            self.core.regs.r[PC] = STACK_TOP;
            self.core.regs.r[LR] = 0;
        }
    }
}
