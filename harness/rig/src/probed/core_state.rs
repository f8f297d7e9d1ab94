//! Catching a core that faults or resets, and finding out where it was.

use probe_rs::{Core, Error, MemoryInterface, RegisterId, VectorCatchCondition};

use super::HALT_TIMEOUT;
use crate::{CoreState, Registers};

const DHCSR: u64 = 0xe000_edf0;
const S_HALT: u32 = 1 << 17;
const S_SLEEP: u32 = 1 << 18;
const S_LOCKUP: u32 = 1 << 19;
const S_RESET_ST: u32 = 1 << 25;
const HARD_FAULT: u32 = 3;

// Selectors of DCRSR.
const SP: RegisterId = RegisterId(13);
const LR: RegisterId = RegisterId(14);
const PC: RegisterId = RegisterId(15);
const XPSR: RegisterId = RegisterId(16);
const PSP: RegisterId = RegisterId(18);

const CATCHES: [VectorCatchCondition; 2] = [
    VectorCatchCondition::HardFault,
    VectorCatchCondition::CoreReset,
];

/// Undoes [`run_and_catch`], so that a reset of ours finds the chip as probe-rs expects it.
pub(super) fn release(core: &mut Core<'_>) -> Result<(), Error> {
    CATCHES
        .into_iter()
        .try_for_each(|catch| core.disable_vector_catch(catch))
}

/// Starts a core that was reset and halted. The catches come after the reset, which may clear them.
pub(super) fn run_and_catch(core: &mut Core<'_>) -> Result<(), Error> {
    CATCHES
        .into_iter()
        .try_for_each(|catch| core.enable_vector_catch(catch))?;
    core.run()
}

/// Reads DHCSR directly: probe-rs's own status drops the bit that shows a reset, and a reset by
/// the watchdog or a brown-out clears the catch.
pub(super) fn read(core: &mut Core<'_>) -> Result<CoreState, Error> {
    let status = core.read_word_32(DHCSR)?;
    Ok(if status & S_RESET_ST != 0 {
        CoreState::Reset
    } else if status & S_LOCKUP != 0 {
        CoreState::Lockup(halt(core)?)
    } else if status & S_HALT != 0 {
        let at = halt(core)?;
        if core.read_core_reg::<u32>(XPSR)? & 0x1ff == HARD_FAULT && is_exc_return(at.lr) {
            CoreState::HardFault(unstack(core, at)?)
        } else {
            CoreState::Halted(at)
        }
    } else if status & S_SLEEP != 0 {
        CoreState::Sleeping
    } else {
        CoreState::Running
    })
}

pub(super) fn halt(core: &mut Core<'_>) -> Result<Registers, Error> {
    core.halt(HALT_TIMEOUT)?;
    Ok(Registers {
        pc: core.read_core_reg(PC)?,
        lr: core.read_core_reg(LR)?,
        sp: core.read_core_reg(SP)?,
    })
}

fn is_exc_return(lr: u32) -> bool {
    lr >> 24 == 0xff
}

/// The catch halts the core before the handler's first instruction, so the frame is on top.
fn unstack(core: &mut Core<'_>, handler: Registers) -> Result<Registers, Error> {
    let sp = if handler.lr & 4 == 0 {
        handler.sp
    } else {
        core.read_core_reg(PSP)?
    };
    let mut frame = [0; 8];
    let is_readable = core.read_32(sp.into(), &mut frame).is_ok();
    Ok(Registers::unstacked(
        handler.lr,
        sp,
        is_readable.then_some(frame),
    ))
}
