//! The `host` board: the agent in a thread of this process, or in a program of its own.

use std::collections::VecDeque;
use std::io::Read;
use std::time::{Duration, Instant};

use tickbench_agent::host::{self, HostAgent};
use tickbench_rig::{Connection, CoreState, FlashProgressFn, Loaded, Registers, Result};

use super::{AttemptError, BoardFirmware};

/// A running agent. A fresh one takes the place of a reset.
pub struct HostConnection {
    agent: HostAgent,
    received: VecDeque<u8>,
    has_ended: bool,
    opened: Instant,
}

impl HostConnection {
    pub fn start(firmware: &BoardFirmware) -> Result<Self, AttemptError> {
        let agent = match firmware.image() {
            Some(image) => HostAgent::start(image.path()),
            None => host::spawn(|| &[]),
        };
        Ok(Self {
            agent: agent
                .map_err(|error| AttemptError::Rig(format!("cannot start the agent: {error}")))?,
            received: VecDeque::new(),
            has_ended: false,
            opened: Instant::now(),
        })
    }
}

impl Connection for HostConnection {
    fn load(&mut self, _: &[u8], _: FlashProgressFn<'_>) -> Result<Loaded> {
        Ok(Loaded::AlreadyThere)
    }

    fn reset(&mut self) -> Result<()> {
        Ok(())
    }

    fn send(&mut self, bytes: &[u8], _: Duration) -> Result<usize> {
        self.has_ended |= self.agent.send(bytes).is_err();
        Ok(if self.has_ended { 0 } else { bytes.len() })
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Result<usize> {
        if self.received.is_empty() {
            match self.agent.receive(timeout) {
                Ok(bytes) => self.received = bytes.into(),
                Err(_) => self.has_ended = true,
            }
        }
        Ok(self.received.read(buffer).expect("memory can be read"))
    }

    fn stay_quiet(&mut self, _: Duration) {}

    fn now(&self) -> Duration {
        self.opened.elapsed()
    }

    fn state(&mut self) -> Result<CoreState> {
        Ok(if self.has_ended {
            CoreState::Lockup(Registers::default())
        } else {
            CoreState::Running
        })
    }

    fn halt(&mut self) -> Result<Registers> {
        Ok(Registers::default())
    }

    fn read_memory(&mut self, _: u32, buffer: &mut [u8]) -> Result<()> {
        buffer.fill(0);
        Ok(())
    }
}
