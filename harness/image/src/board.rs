//! Writes a board as the two files that an image's build reads.

use tickbench_rig::{Board, BootHeader};

use crate::ImageError;

const BOOT2_BYTES: u32 = 256;
const MOST_STACK_BYTES: u32 = 32 * 1024;

/// A board's `memory.x` and its `tickbench_images::board::BoardSetup`.
pub(crate) struct BoardFiles {
    pub memory_x: String,
    pub rust: String,
}

impl BoardFiles {
    pub fn new(board: &Board, baud: u32, padding: u32) -> Result<Self, ImageError> {
        Ok(Self {
            memory_x: memory_x(board, padding),
            rust: rust(board, baud)?,
        })
    }
}

/// The stack lies at the bottom of RAM, where an overflow faults and overwrites nothing.
fn memory_x(board: &Board, padding: u32) -> String {
    let (flash, ram) = (board.flash, board.ram);
    let stack = (ram.bytes / 2).min(MOST_STACK_BYTES) & !7;
    let (header, before_code, sections) = match board.boot_header {
        BootHeader::None => (0, ".vector_table", ""),
        BootHeader::Rp2040Boot2 => (
            BOOT2_BYTES,
            ".vector_table",
            "SECTIONS { .boot2 ORIGIN(BOOT2) : { KEEP(*(.boot2)) } > BOOT2 } INSERT BEFORE .vector_table;",
        ),
        BootHeader::Rp2350ImageDef => (
            0,
            ".start_block",
            "SECTIONS { .start_block : { KEEP(*(.start_block)) } > FLASH } INSERT AFTER .vector_table;",
        ),
    };
    format!(
        "MEMORY {{
  BOOT2 : ORIGIN = {flash_start:#x}, LENGTH = {header}
  FLASH : ORIGIN = {flash_start:#x} + {header}, LENGTH = {flash_bytes} - {header}
  RAM : ORIGIN = {ram_start:#x} + {stack}, LENGTH = {ram_bytes} - {stack}
}}
_stack_start = ORIGIN(RAM);
_stack_end = {ram_start:#x};
_stext = ALIGN(ADDR({before_code}) + SIZEOF({before_code}), 64) + {padding};
{sections}
",
        flash_start = flash.start,
        flash_bytes = flash.bytes,
        ram_start = ram.start,
        ram_bytes = ram.bytes,
    )
}

/// The firmware's types have the same names and fields as the rig's, so `Debug` prints them as Rust.
fn rust(board: &Board, baud: u32) -> Result<String, ImageError> {
    let mut steps = board.setup.clone();
    let mut registers = None;
    if let (Some(uart), Some(clock_hz)) = (&board.uart, board.clock_hz) {
        steps.extend(uart.setup(clock_hz, baud)?);
        registers = Some(uart.registers());
    }
    let steps: String = steps
        .iter()
        .map(|step| format!("SetupStep::{step:?},\n"))
        .collect();
    let header = match board.boot_header {
        BootHeader::None => "",
        BootHeader::Rp2040Boot2 => {
            r#"#[used] #[unsafe(link_section = ".boot2")] static BOOT2: [u8; 256] = RP2040_BOOT2;"#
        }
        BootHeader::Rp2350ImageDef => {
            r#"#[used] #[unsafe(link_section = ".start_block")] static IMAGE_DEF: [u32; 5] = RP2350_IMAGE_DEF;"#
        }
    };
    Ok(format!(
        "{header}
static BOARD: BoardSetup = BoardSetup {{
setup: &[{steps}],
clock: Clock {{ hz: {:?}, instruction_ns: {:?} }},
uart: {registers:?},
}};
",
        board.clock_hz,
        board.instruction_ns(),
    ))
}
