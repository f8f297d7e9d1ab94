//! Register accesses, and a UART described as data.

/// All that a polled UART driver needs.
#[derive(Clone, Copy)]
pub struct UartRegisters {
    /// A byte is waiting.
    pub received: RegisterFlag,
    /// The register to read it from.
    pub receive_data: u32,
    /// There is room for a byte.
    pub ready: RegisterFlag,
    /// The register to write it to.
    pub transmit_data: u32,
}

/// A condition that holds while `register & mask == value`.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub struct RegisterFlag {
    pub address: u32,
    pub mask: u32,
    pub value: u32,
    /// Whether the register must be zeroed before the data is touched.
    pub clear: bool,
}

pub(crate) fn read(address: u32) -> u32 {
    // SAFETY: every address comes from the board that `BoardSetup::serve`'s caller vouches for.
    unsafe { (address as *const u32).read_volatile() }
}

pub(crate) fn write(address: u32, value: u32) {
    // SAFETY: as for `read`.
    unsafe { (address as *mut u32).write_volatile(value) }
}
