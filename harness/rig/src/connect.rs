//! Opens the board that was selected.

use crate::options::DEFAULT_BOARD;
use crate::probed::{BoardClock, ProbedBoard};
use crate::qemu::Qemu;
use crate::{Connection, Error, Link, Machine, Result, Selection, probes};

impl Selection {
    /// What to tell a user who named no board: that the run is emulated, and how to use each
    /// probe that is plugged in.
    pub fn notice(&self) -> Option<String> {
        if self.options.names_a_board() {
            return None;
        }
        let mut notice =
            format!("No board was named, so this runs on {DEFAULT_BOARD}, an emulated RP2040.");
        for probe in probes::plugged_probes() {
            notice += &format!(
                "\nTo overwrite and use the board behind {}: tickbench hil --board NAME --probe '{}'",
                probe.name, probe.selector
            );
        }
        Some(notice)
    }

    /// Opens the board. `host` has no connection: its agent runs in the caller.
    pub fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(match &self.board.machine {
            Machine::Silicon => {
                let (probe, lock) = probes::open(&self.options, &self.board.name)?;
                Box::new(ProbedBoard::attach(
                    self,
                    probe,
                    Some(lock),
                    BoardClock::wall(),
                    self.port.clone(),
                )?)
            }
            Machine::VirtualPico => {
                let pico = self.virtual_pico.clone().unwrap_or_default();
                let port = match (self.link, &self.port) {
                    (Link::Serial, None) => Some(pico.serial_port().map_err(|error| {
                        Error::Options(format!(
                            "{DEFAULT_BOARD} cannot make its serial port: {error}; use --link rtt"
                        ))
                    })?),
                    _ => self.port.clone(),
                };
                Box::new(ProbedBoard::attach(
                    self,
                    pico.probe(),
                    None,
                    BoardClock::model(pico),
                    port,
                )?)
            }
            Machine::Qemu(arguments) => Box::new(Qemu::new(&self.board, arguments)),
            Machine::Host => {
                return Err(Error::Options(
                    "host runs no image; name a board that does".to_owned(),
                ));
            }
        })
    }
}
