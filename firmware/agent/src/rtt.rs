//! The link over a debug probe.

use rtt_target::{ChannelMode, DownChannel, UpChannel};

use crate::{Closed, Link};

/// How often a full buffer is tried before the host counts as gone: some tens of seconds.
const PATIENCE: u32 = 50_000_000;

/// Two RTT channels as a [`Link`]. [`rtt!`](crate::rtt) makes one.
pub struct Rtt {
    up: UpChannel,
    down: DownChannel,
    /// Set when the host stops reading, so that the firmware does not wait for it for ever.
    abandoned: bool,
}

impl Rtt {
    /// A link over channels 0, for firmware that sets RTT up itself.
    pub fn new(mut up: UpChannel, down: DownChannel) -> Self {
        up.set_mode(ChannelMode::NoBlockTrim);
        Self {
            up,
            down,
            abandoned: false,
        }
    }
}

impl Link for Rtt {
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Closed> {
        let length = self.down.read(buffer);
        self.abandoned &= length == 0;
        Ok(length)
    }

    fn write(&mut self, mut bytes: &[u8]) {
        let mut tries = 0;
        while !bytes.is_empty() && !self.abandoned {
            let written = self.up.write(bytes);
            bytes = &bytes[written..];
            tries = if written == 0 { tries + 1 } else { 0 };
            self.abandoned = tries == PATIENCE;
        }
    }
}

/// Sets up RTT, and gives an [`Rtt`] link. Use it once, in a crate that depends on `rtt-target`.
#[macro_export]
macro_rules! rtt {
    () => {{
        // Each buffer holds the longest frame, so that a request takes one transfer.
        let channels = ::rtt_target::rtt_init! {
            up: { 0: { size: 1056, name: "tickbench" } }
            down: { 0: { size: 1056, name: "tickbench" } }
        };
        $crate::Rtt::new(channels.up.0, channels.down.0)
    }};
}
