//! Channel 0 of RTT in both directions, at the address that the ELF gives.

use probe_rs::rtt::{DownChannel, Error, Rtt, UpChannel};
use probe_rs::{Core, MemoryInterface};

use crate::error::causes;

pub(super) type Result<T> = std::result::Result<T, Error>;

/// Moves no bytes until it is attached.
#[derive(Default)]
pub(super) struct RttLink {
    control_block: Option<u64>,
    channels: Option<(UpChannel, DownChannel)>,
}

impl RttLink {
    pub(super) fn at(control_block: u64) -> Self {
        Self {
            control_block: Some(control_block),
            channels: None,
        }
    }

    /// Wipes the block's ID. RAM survives a reset, so the last run's block would look valid.
    pub(super) fn erase(&mut self, core: &mut Core<'_>) -> crate::Result<()> {
        self.channels = None;
        let address = self
            .control_block
            .ok_or_else(|| crate::Error::Image("has not been loaded".to_owned()))?;
        Ok(core.write_32(address, &[0; Rtt::RTT_ID.len() / 4])?)
    }

    /// Succeeds once the block is whole: the firmware writes the ID last, and probe-rs refuses
    /// buffers outside RAM and offsets outside their buffer.
    pub(super) fn attach(&mut self, core: &mut Core<'_>) -> Result<()> {
        let rtt = Rtt::attach_at(
            core,
            self.control_block.ok_or(Error::NoControlBlockLocation)?,
        )?;
        let up = rtt
            .up_channels
            .into_iter()
            .find(|channel| channel.number() == 0);
        let down = rtt
            .down_channels
            .into_iter()
            .find(|channel| channel.number() == 0);
        self.channels = Some(up.zip(down).ok_or(Error::MissingChannel(0))?);
        Ok(())
    }

    pub(super) fn read(&mut self, core: &mut Core<'_>, buffer: &mut [u8]) -> Result<usize> {
        self.channels
            .as_mut()
            .map_or(Ok(0), |(up, _)| up.read(core, buffer))
    }

    pub(super) fn write(&mut self, core: &mut Core<'_>, bytes: &[u8]) -> Result<usize> {
        self.channels
            .as_mut()
            .map_or(Ok(0), |(_, down)| down.write(core, bytes))
    }

    /// Fails if the ID is gone. RAM that reads as zeros looks like an empty ring otherwise.
    pub(super) fn check(&self, core: &mut Core<'_>) -> Result<()> {
        let mut id = Rtt::RTT_ID;
        if let (Some(address), Some(_)) = (self.control_block, &self.channels) {
            core.read(address, &mut id)?;
        }
        if id == Rtt::RTT_ID {
            Ok(())
        } else {
            Err(Error::ControlBlockNotFound)
        }
    }
}

pub(super) fn describe(error: &Error) -> String {
    match error {
        // probe-rs's own text for this one is a page of advice about its command line.
        Error::ControlBlockNotFound => "there is no control block at _SEGGER_RTT".to_owned(),
        _ => causes(error),
    }
}
