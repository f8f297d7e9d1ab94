//! The debug probe, as probe-rs's driver traits.

mod dap;

use std::sync::Arc;

use probe_rs::CoreStatus;
use probe_rs::architecture::arm::sequences::ArmDebugSequence;
use probe_rs::architecture::arm::{
    ArmCommunicationInterface, ArmDebugInterface, ArmError, DapProbe, RawDapAccess, RegisterAddress,
};
use probe_rs::probe::{DebugProbe, DebugProbeError, WireProtocol};

use crate::hardware::SharedHardware;
use dap::Dap;

/// How far the core runs during a transfer: enough for probe-rs's polling loops to see progress,
/// and little enough that polling an idle core is cheap.
const CYCLES_PER_TRANSFER: u64 = 32;

#[derive(Debug)]
pub(crate) struct VirtualProbe {
    hardware: SharedHardware,
    dap: Dap,
    speed_khz: u32,
}

impl VirtualProbe {
    pub(crate) fn new(hardware: SharedHardware) -> Self {
        Self {
            hardware,
            dap: Dap::default(),
            speed_khz: 1000,
        }
    }
}

/// A Pico's debug header has SWD and ground, and nothing else.
fn not_wired<T>(command_name: &'static str) -> Result<T, DebugProbeError> {
    Err(DebugProbeError::CommandNotSupportedByProbe { command_name })
}

impl RawDapAccess for VirtualProbe {
    fn raw_read_register(&mut self, address: RegisterAddress) -> Result<u32, ArmError> {
        let mut value = [0];
        self.raw_read_block(address, &mut value)?;
        Ok(value[0])
    }

    fn raw_read_block(
        &mut self,
        address: RegisterAddress,
        values: &mut [u32],
    ) -> Result<(), ArmError> {
        let mut board = self.hardware.lock();
        board.chip.run(CYCLES_PER_TRANSFER);
        for value in values {
            *value = self.dap.read(&mut board, address)?;
        }
        Ok(())
    }

    fn raw_write_register(&mut self, address: RegisterAddress, value: u32) -> Result<(), ArmError> {
        self.raw_write_block(address, &[value])
    }

    fn raw_write_block(
        &mut self,
        address: RegisterAddress,
        values: &[u32],
    ) -> Result<(), ArmError> {
        let mut board = self.hardware.lock();
        board.chip.run(CYCLES_PER_TRANSFER);
        Ok(values
            .iter()
            .try_for_each(|&value| self.dap.write(&mut board, address, value))?)
    }

    fn jtag_sequence(&mut self, _cycles: u8, _tms: bool, _tdi: u64) -> Result<(), DebugProbeError> {
        not_wired("jtag_sequence")
    }

    /// No port acknowledges a write to TARGETSEL, so probe-rs sends it as raw bits.
    fn swj_sequence(&mut self, bit_len: u8, bits: u64) -> Result<(), DebugProbeError> {
        if bit_len == 48 && bits & 0x1fff == 0x1f99 {
            self.dap.select_target((bits >> 13) as u32);
        }
        Ok(())
    }

    fn swj_pins(&mut self, _out: u32, _select: u32, _wait: u32) -> Result<u32, DebugProbeError> {
        not_wired("swj_pins")
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }

    fn core_status_notification(&mut self, _state: CoreStatus) -> Result<(), DebugProbeError> {
        Ok(())
    }
}

impl DapProbe for VirtualProbe {}

impl DebugProbe for VirtualProbe {
    fn get_name(&self) -> &str {
        "virtual-pico"
    }

    fn speed_khz(&self) -> u32 {
        self.speed_khz
    }

    fn set_speed(&mut self, speed_khz: u32) -> Result<u32, DebugProbeError> {
        self.speed_khz = speed_khz;
        Ok(speed_khz)
    }

    fn attach(&mut self) -> Result<(), DebugProbeError> {
        Ok(())
    }

    fn detach(&mut self) -> Result<(), probe_rs::Error> {
        Ok(())
    }

    fn target_reset(&mut self) -> Result<(), DebugProbeError> {
        not_wired("target_reset")
    }

    fn target_reset_assert(&mut self) -> Result<(), DebugProbeError> {
        not_wired("target_reset_assert")
    }

    fn target_reset_deassert(&mut self) -> Result<(), DebugProbeError> {
        not_wired("target_reset_deassert")
    }

    fn select_protocol(&mut self, protocol: WireProtocol) -> Result<(), DebugProbeError> {
        match protocol {
            WireProtocol::Swd => Ok(()),
            other => Err(DebugProbeError::UnsupportedProtocol(other)),
        }
    }

    fn active_protocol(&self) -> Option<WireProtocol> {
        Some(WireProtocol::Swd)
    }

    fn has_arm_interface(&self) -> bool {
        true
    }

    fn try_get_arm_debug_interface<'probe>(
        self: Box<Self>,
        sequence: Arc<dyn ArmDebugSequence>,
    ) -> Result<Box<dyn ArmDebugInterface + 'probe>, (Box<dyn DebugProbe>, ArmError)> {
        Ok(ArmCommunicationInterface::create(self, sequence, false))
    }

    fn into_probe(self: Box<Self>) -> Box<dyn DebugProbe> {
        self
    }

    fn try_as_dap_probe(&mut self) -> Option<&mut dyn DapProbe> {
        Some(self)
    }
}
