//! A board as data. The harness writes one [`BoardSetup`] from its own list of boards.

pub use rp2040_boot2::BOOT_LOADER_W25Q080 as RP2040_BOOT2;
pub use tickbench_agent::Clock;
use tickbench_agent::{Agent, Subject};

use cortex_m_rt as _;

use crate::links::Links;
pub use crate::registers::{RegisterFlag, UartRegisters};
use crate::registers::{read, write};

/// The smallest block that the RP2350's boot ROM accepts: a secure Arm executable.
pub const RP2350_IMAGE_DEF: [u32; 5] = [0xffff_ded3, 0x1021_0142, 0x0000_01ff, 0, 0xab12_3579];

/// What an image knows of its board.
pub struct BoardSetup {
    /// Starts the clocks and the UART.
    pub setup: &'static [SetupStep],
    /// The core's clock after that.
    pub clock: Clock,
    /// The UART, if there is one.
    pub uart: Option<UartRegisters>,
}

/// One register access of the start-up.
#[allow(missing_docs)]
pub enum SetupStep {
    Write { address: u32, value: u32 },
    Modify { address: u32, clear: u32, set: u32 },
    Wait { address: u32, mask: u32, value: u32 },
}

unsafe extern "C" {
    /// The end of the statics. The stack lies before them, so the rest of RAM is free.
    static mut __sheap: u8;
    static _ram_end: u8;
}

impl BoardSetup {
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
                SetupStep::Write { address, value } => write(address, value),
                SetupStep::Modify {
                    address,
                    clear,
                    set,
                } => write(address, read(address) & !clear | set),
                SetupStep::Wait {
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
