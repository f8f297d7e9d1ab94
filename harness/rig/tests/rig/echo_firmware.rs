//! Firmware that echoes bytes over RTT and the UART, and misbehaves when told to.
//! `echo.rs` appends the board's facts and compiles it.

#![no_std]
#![no_main]

use core::arch::asm;
use core::hint::black_box;

const RING: u32 = 61;

#[repr(C)]
struct Channel {
    name: u32,
    buffer: u32,
    size: u32,
    write: u32,
    read: u32,
    flags: u32,
}

#[repr(C)]
struct ControlBlock {
    id: [u32; 4],
    channels: [u32; 2],
    up: Channel,
    down: Channel,
    rings: [[u8; RING as usize]; 2],
}

#[unsafe(no_mangle)]
static mut _SEGGER_RTT: core::mem::MaybeUninit<ControlBlock> = core::mem::MaybeUninit::uninit();

#[used]
#[unsafe(link_section = ".vectors")]
static VECTORS: [unsafe extern "C" fn() -> !; 3] = [start, hang, fault_handler];

struct RegisterFlag {
    address: u32,
    mask: u32,
    value: u32,
    clear: bool,
}

struct UartRegisters {
    received: RegisterFlag,
    receive_data: u32,
    ready: RegisterFlag,
    transmit_data: u32,
}

enum SetupStep {
    Write { address: u32, value: u32 },
    Modify { address: u32, clear: u32, set: u32 },
    Wait { address: u32, mask: u32, value: u32 },
}

unsafe fn peek(address: u32) -> u32 {
    (address as *const u32).read_volatile()
}

unsafe fn poke(address: u32, value: u32) {
    (address as *mut u32).write_volatile(value)
}

unsafe fn take(flag: &RegisterFlag) -> bool {
    let is_set = peek(flag.address) & flag.mask == flag.value;
    if is_set && flag.clear {
        poke(flag.address, 0);
    }
    is_set
}

#[unsafe(no_mangle)]
unsafe extern "C" fn start() -> ! {
    for step in SETUP {
        match *step {
            SetupStep::Write { address, value } => poke(address, value),
            SetupStep::Modify { address, clear, set } => poke(address, peek(address) & !clear | set),
            SetupStep::Wait { address, mask, value } => while peek(address) & mask != value {},
        }
    }
    // Slow to start, so that a host which does not wait meets the last run's control block.
    (0..5000).for_each(|round| _ = black_box(round));
    let block = (&raw mut _SEGGER_RTT).cast::<ControlBlock>();
    let channel = |ring: *mut [u8; RING as usize]| Channel { name: 0, buffer: ring as u32, size: RING, write: 0, read: 0, flags: 2 };
    let (up, down) = (&raw mut (*block).up, &raw mut (*block).down);
    up.write_volatile(channel(&raw mut (*block).rings[0]));
    down.write_volatile(channel(&raw mut (*block).rings[1]));
    (&raw mut (*block).channels).write_volatile([1, 1]);
    if let Some((word, value)) = DAMAGE {
        poke(block as u32 + 4 * word, value);
    }
    (&raw mut (*block).id).write_volatile([0x4747_4553, 0x5220_5245, 0x5454, 0]);
    if DAMAGE.is_some() {
        hang();
    }

    loop {
        if take(&UART.received) {
            let byte = obey(peek(UART.receive_data) as u8);
            while !take(&UART.ready) {}
            poke(UART.transmit_data, byte.into());
        }
        let (read, write) = ((*down).read, (*up).write);
        let has_room = (write + 1) % RING != (&raw const (*up).read).read_volatile();
        if has_room && read != (&raw const (*down).write).read_volatile() {
            let byte = obey((((*down).buffer + read) as *const u8).read_volatile());
            (&raw mut (*down).read).write_volatile((read + 1) % RING);
            (((*up).buffer + write) as *mut u8).write_volatile(byte);
            (&raw mut (*up).write).write_volatile((write + 1) % RING);
        }
    }
}

#[inline(never)]
unsafe fn obey(byte: u8) -> u8 {
    match byte {
        0xf0 => fault(),
        0xf1 => overflow(),
        0xf2 => hang(),
        0xf3 => {
            poke(0xe000_ed0c, 0x05fa_0004);
            hang()
        }
        0xf4 => loop {
            asm!("wfi")
        },
        0xf5 => {
            asm!("bkpt");
            hang()
        }
        0xf6 => black_box(&BALLAST)[BALLAST.len() - 1],
        _ => byte,
    }
}

#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn fault() -> ! {
    core::arch::naked_asm!("udf #0")
}

#[unsafe(naked)]
unsafe extern "C" fn overflow() -> ! {
    core::arch::naked_asm!("1: push {{r0-r7}}", "b 1b")
}

#[unsafe(no_mangle)]
#[unsafe(naked)]
unsafe extern "C" fn hang() -> ! {
    core::arch::naked_asm!("b .")
}

#[unsafe(naked)]
unsafe extern "C" fn fault_handler() -> ! {
    core::arch::naked_asm!("nop", "b .")
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe { fault() }
}
