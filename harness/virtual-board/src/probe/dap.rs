//! The RP2040's SWD side: three debug ports on one wire, and a memory port behind each core's.

use probe_rs::architecture::arm::{DapError, RegisterAddress};

use crate::ChipState;
use crate::chip::Width;
use crate::hardware::Hardware;

const TARGET_ID: u32 = 0x0100_2927;
const DPIDR: u32 = 0x0bc1_2477;
const AP_IDR: u32 = 0x0477_0031;
const POWER_REQUESTS: u32 = 0x5000_0000;
const DEVICE_ENABLED: u32 = 1 << 6;
const PRIVATE_BUS: u32 = 0xe000_0000;
const DHCSR: u32 = 0xe000_edf0;

// Registers of a debug port, and of a memory port.
const IDR_OR_ABORT: u8 = 0x0;
const BANKED: u8 = 0x4;
const SELECT: u8 = 0x8;
const CSW: u32 = 0x00;
const TAR: u32 = 0x04;
const DRW: u32 = 0x0c;
const BD0: u32 = 0x10;
const BD3: u32 = 0x1c;
const BASE: u32 = 0xf8;
const IDR: u32 = 0xfc;

/// The debug ports, numbered as the top four bits of TARGETSEL number them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum DapInstance {
    Core0 = 0,
    Core1 = 1,
    Rescue = 15,
}

#[derive(Debug, Default)]
struct DebugPort {
    control: u32,
    select: u32,
    csw: u32,
    tar: u32,
}

#[derive(Debug, Default)]
pub(super) struct Dap {
    selected: Option<DapInstance>,
    ports: [DebugPort; 3],
}

impl Dap {
    pub(super) fn select_target(&mut self, targetsel: u32) {
        let instances = [DapInstance::Core0, DapInstance::Core1, DapInstance::Rescue];
        self.selected = instances
            .into_iter()
            .find(|&instance| targetsel == (instance as u32) << 28 | TARGET_ID);
    }

    fn port(&mut self, board: &Hardware) -> Result<(DapInstance, &mut DebugPort), DapError> {
        let instance = self
            .selected
            .filter(|_| !board.has_come(board.faults.swd_cut_at));
        let instance = instance.ok_or(DapError::NoAcknowledge)?;
        Ok((instance, &mut self.ports[(instance as usize).min(2)]))
    }

    pub(super) fn read(
        &mut self,
        board: &mut Hardware,
        address: RegisterAddress,
    ) -> Result<u32, DapError> {
        let (instance, port) = self.port(board)?;
        if !address.is_ap() {
            return Ok(match (address.a2_and_3(), port.select & 0xf) {
                (IDR_OR_ABORT, _) => DPIDR,
                (BANKED, 0) => port.control | (port.control & POWER_REQUESTS) << 1,
                (BANKED, 2) => TARGET_ID,
                (BANKED, 3) => (instance as u32) << 28 | 1,
                _ => 0,
            });
        }
        Ok(match port.memory_register(instance, address) {
            Some(CSW) => port.csw | DEVICE_ENABLED,
            Some(TAR) => port.tar,
            Some(register @ (DRW | BD0..=BD3)) => {
                let (address, width) = port.next_access(register);
                load(board, instance, address, width)? << (address % 4 * 8)
            }
            Some(BASE) => 0xe00f_f003,
            Some(IDR) => AP_IDR,
            _ => 0,
        })
    }

    pub(super) fn write(
        &mut self,
        board: &mut Hardware,
        address: RegisterAddress,
        value: u32,
    ) -> Result<(), DapError> {
        let (instance, port) = self.port(board)?;
        if !address.is_ap() {
            match (address.a2_and_3(), port.select & 0xf) {
                (BANKED, 0) => {
                    // The rescue port holds the chip in reset for as long as it asks for power.
                    if instance == DapInstance::Rescue
                        && port.control & !value & POWER_REQUESTS != 0
                    {
                        board.chip.rescue();
                    }
                    port.control = value & (POWER_REQUESTS | 0xf01);
                }
                (SELECT, _) => port.select = value,
                _ => {}
            }
            return Ok(());
        }
        match port.memory_register(instance, address) {
            Some(CSW) => port.csw = value,
            Some(TAR) => port.tar = value,
            Some(register @ (DRW | BD0..=BD3)) => {
                let (address, width) = port.next_access(register);
                store(board, instance, address, width, value >> (address % 4 * 8))?;
            }
            _ => {}
        }
        Ok(())
    }
}

impl DebugPort {
    /// The register of the memory port that an access reaches, if SELECT names that port.
    fn memory_register(&self, instance: DapInstance, address: RegisterAddress) -> Option<u32> {
        let exists = instance != DapInstance::Rescue && self.select >> 24 == 0;
        exists.then(|| self.select & 0xf0 | u32::from(address.a2_and_3()))
    }

    fn next_access(&mut self, register: u32) -> (u32, Width) {
        if register != DRW {
            return (self.tar & !0xf | register & 0xc, Width::Word);
        }
        let width = match self.csw & 7 {
            0 => Width::Byte,
            1 => Width::Half,
            _ => Width::Word,
        };
        let address = self.tar;
        if self.csw & 0x30 != 0 {
            // The increment wraps within 1 KB.
            self.tar = address & !0x3ff | address.wrapping_add(width as u32) & 0x3ff;
        }
        (address & !(width as u32 - 1), width)
    }
}

fn load(
    board: &mut Hardware,
    instance: DapInstance,
    address: u32,
    width: Width,
) -> Result<u32, DapError> {
    match (instance, address) {
        // Core 1 has its number, and sleeps in the boot ROM unless it is halted.
        (DapInstance::Core1, 0xd000_0000) => Ok(1),
        (DapInstance::Core1, DHCSR) if board.core1_is_halted => Ok(0x0003_0003),
        (DapInstance::Core1, DHCSR) => Ok(0x0005_0001),
        (DapInstance::Core1, PRIVATE_BUS..) => Ok(0),
        _ if is_dark(board, address)? => Ok(0),
        _ => board
            .chip
            .debug_load(address, width)
            .map_err(|_| DapError::FaultResponse),
    }
}

fn store(
    board: &mut Hardware,
    instance: DapInstance,
    address: u32,
    width: Width,
    value: u32,
) -> Result<(), DapError> {
    if (instance, address) == (DapInstance::Core1, DHCSR) {
        // C_HALT, or C_STEP, which halts again.
        board.core1_is_halted = value & 0b110 != 0;
    }
    if instance == DapInstance::Core1 && address >= PRIVATE_BUS || is_dark(board, address)? {
        return Ok(());
    }
    board
        .chip
        .debug_store(address, width, value)
        .map_err(|_| DapError::FaultResponse)
}

/// Whether an injected fault has stopped the clock of the bus that `address` is on.
fn is_dark(board: &Hardware, address: u32) -> Result<bool, DapError> {
    let faults = board.faults;
    let is_dark = (faults.zeros_in_sleep || faults.waits_in_sleep)
        && address < PRIVATE_BUS
        && board.chip.state() == ChipState::Sleeping;
    if is_dark && faults.waits_in_sleep {
        Err(DapError::WaitResponse)
    } else {
        Ok(is_dark)
    }
}
