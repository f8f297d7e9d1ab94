//! A board as data. The harness writes one [`Board`] from its own list of boards.

pub use rp2040_boot2::BOOT_LOADER_W25Q080 as RP2040_BOOT2;
pub use tickbench_agent::Clock;
use tickbench_agent::{Agent, Subject};

use cortex_m_rt as _;

use crate::links::Links;

/// The smallest block that the RP2350's boot ROM accepts: a secure Arm executable.
pub const RP2350_IMAGE_DEF: [u32; 5] = [0xffff_ded3, 0x1021_0142, 0x0000_01ff, 0, 0xab12_3579];

/// What an image knows of its board.
pub struct Board {
    /// Starts the clocks and the UART.
    pub setup: &'static [Step],
    /// The core's clock after that.
    pub clock: Clock,
    /// The UART, if there is one.
    pub uart: Option<UartRegisters>,
}

/// One register access of the start-up.
#[allow(missing_docs)]
pub enum Step {
    Write { address: u32, value: u32 },
    Modify { address: u32, clear: u32, set: u32 },
    Wait { address: u32, mask: u32, value: u32 },
}

/// All that a polled UART driver needs.
#[derive(Clone, Copy)]
pub struct UartRegisters {
    /// A byte is waiting.
    pub received: Flag,
    /// The register to read it from.
    pub receive_data: u32,
    /// There is room for a byte.
    pub ready: Flag,
    /// The register to write it to.
    pub transmit_data: u32,
}

/// A condition that holds while `register & mask == value`.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct Flag {
    pub address: u32,
    pub mask: u32,
    pub value: u32,
    /// Whether the register must be zeroed before the data is touched.
    pub clear: bool,
}

unsafe extern "C" {
    /// The end of the statics. The stack lies before them, so the rest of RAM is free.
    static mut __sheap: u8;
    static _ram_end: u8;
}

impl Board {
    /// Starts the board and serves the host for ever.
    ///
    /// # Safety
    /// Call it once, on the chip that the board describes, with the harness's `memory.x`.
    pub unsafe fn serve(
        &self,
        configure: fn(Agent<'_>) -> Agent<'_>,
        subjects: &[&[&dyn Subject]],
    ) -> ! {
        // RTT comes first, so that a probe can attach to a chip whose clocks never start.
        let links = &mut Links::new(tickbench_agent::rtt!(), self.uart);
        for step in self.setup {
            match *step {
                Step::Write { address, value } => write(address, value),
                Step::Modify {
                    address,
                    clear,
                    set,
                } => write(address, read(address) & !clear | set),
                Step::Wait {
                    address,
                    mask,
                    value,
                } => while read(address) & mask != value {},
            }
        }
        let start = &raw mut __sheap;
        let length = (&raw const _ram_end).addr() - start.addr();
        // SAFETY: the linker puts nothing in this RAM, and the caller comes here once.
        let memory = unsafe { core::slice::from_raw_parts_mut(start, length) };
        configure(Agent::new(links, memory).clock(self.clock)).serve(subjects);
        unreachable!("a chip's links never close")
    }
}

pub(crate) fn read(address: u32) -> u32 {
    // SAFETY: every address comes from the board that `Board::serve`'s caller vouches for.
    unsafe { (address as *const u32).read_volatile() }
}

pub(crate) fn write(address: u32, value: u32) {
    // SAFETY: as for `read`.
    unsafe { (address as *mut u32).write_volatile(value) }
}
