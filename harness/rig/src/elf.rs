//! The little that loading needs to know of an image.

use object::elf::{EM_ARM, PT_LOAD};
use object::read::elf::{ElfFile32, FileHeader, ProgramHeader};
use object::{LittleEndian, Object, ObjectSymbol};

use crate::{Board, Error, Result};

/// An ELF file whose contents all lie in the flash of the board that it was checked against.
pub(crate) struct CheckedElf<'a>(ElfFile32<'a, LittleEndian>);

impl<'a> CheckedElf<'a> {
    pub(crate) fn for_board(bytes: &'a [u8], board: &Board) -> Result<Self> {
        let file = ElfFile32::<LittleEndian>::parse(bytes).ok();
        let file = file.filter(|file| file.elf_header().e_machine(LittleEndian) == EM_ARM);
        let file = file.ok_or_else(|| {
            Error::Image(format!(
                "is not an ELF file for Arm; build it for {}",
                board.target
            ))
        })?;
        let segments = file
            .elf_program_headers()
            .iter()
            .filter(|segment| segment.p_type(LittleEndian) == PT_LOAD);
        for segment in segments {
            let (start, bytes) = (
                segment.p_paddr(LittleEndian),
                segment.p_filesz(LittleEndian),
            );
            if bytes > 0 && !board.flash.contains(start.into(), bytes.into()) {
                return Err(Error::Image(format!(
                    "has {bytes} bytes at {start:#010x}, but the flash of {} is {} bytes at {:#010x}; \
                     link it for this board, or name the board that it is for",
                    board.name, board.flash.bytes, board.flash.start
                )));
            }
        }
        Ok(Self(file))
    }

    pub(crate) fn rtt_control_block(&self) -> Result<u64> {
        let symbol = self
            .0
            .symbol_by_name("_SEGGER_RTT")
            .filter(ObjectSymbol::is_definition);
        symbol.map(|symbol| symbol.address()).ok_or_else(|| {
            Error::Image("has no _SEGGER_RTT symbol; start the agent in it and do not strip it, or use --link serial".to_owned())
        })
    }
}
