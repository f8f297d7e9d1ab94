//! The bytes to and from the host.

/// A two-way byte stream, such as RTT or a UART.
pub trait Link {
    /// Takes what has arrived, and returns how many bytes. It may wait for some, or return 0.
    fn read(&mut self, buffer: &mut [u8]) -> Result<usize, Closed>;

    /// Sends all the bytes. It may drop them if no host listens: the host notices lost frames.
    fn write(&mut self, bytes: &[u8]);
}

/// The host has gone for good, so the agent returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Closed;
