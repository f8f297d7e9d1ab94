//! What every measurement needs: the board, the user's settings, and the results to add to.

use tickbench_reports::{Engine, Results};
use tickbench_rig::Machine;

use crate::board::{AttemptError, BoardFirmware, BoardSession, Client, ItemError};

/// Ticks on a board whose timing varies. A deterministic one repeats itself, and needs few.
const SAMPLES_ON_HARDWARE: u64 = 100_000;

/// How to measure.
#[derive(Clone, Debug)]
pub struct MeasureOptions {
    /// The fewest ticks to count, if the user has said.
    pub samples: Option<u64>,
    /// The only form to measure, if the user has said.
    pub engine: Option<Engine>,
    /// Whether to make the extra runs: the profile and the worst tick.
    pub in_depth: bool,
}

impl MeasureOptions {
    pub(super) fn samples(&self, machine: &Machine) -> u64 {
        self.samples.unwrap_or(match machine {
            Machine::Silicon | Machine::Host => SAMPLES_ON_HARDWARE,
            Machine::VirtualPico | Machine::Qemu(_) => 0,
        })
    }

    pub(super) fn includes(&self, engine: Engine) -> bool {
        engine == Engine::IfElse || self.engine.is_none_or(|only| only == engine)
    }
}

/// Where measuring is done, and where its figures go.
pub struct MeasureContext<'a> {
    /// The board.
    pub session: &'a mut BoardSession,
    /// What it runs.
    pub firmware: &'a BoardFirmware,
    /// How to measure.
    pub options: &'a MeasureOptions,
    /// The run so far.
    pub results: &'a mut Results,
}

impl MeasureContext<'_> {
    /// [`BoardSession::attempt`] on this firmware.
    pub fn attempt<T>(
        &mut self,
        name: &str,
        work: impl FnMut(&mut Client) -> Result<T, AttemptError>,
    ) -> Result<T, ItemError> {
        self.session.attempt(name, self.firmware, work)
    }
}
