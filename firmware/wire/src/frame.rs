//! Frames: a zero, then a number, a payload and a CRC-32 under COBS, then a zero.
//!
//! The leading zero cuts a frame off from whatever the board printed before it.

use crc::{CRC_32_ISCSI, Crc};

/// The longest payload of a frame from the host.
pub const MAX_REQUEST_PAYLOAD: usize = 1024;
/// The longest payload of a frame from the board.
pub const MAX_REPLY_PAYLOAD: usize = 384;

const NUMBER_BYTES: usize = size_of::<u16>();
const CRC_BYTES: usize = size_of::<u32>();
static CRC: Crc<u32> = Crc::<u32>::new(&CRC_32_ISCSI);

/// The most bytes that a frame with a payload of this length takes.
pub const fn encoded_len(payload: usize) -> usize {
    cobs::max_encoding_length(NUMBER_BYTES + payload + CRC_BYTES) + 2
}

/// Encodes one frame into `buffer`.
///
/// # Panics
/// If `buffer` is shorter than [`encoded_len`] of the payload.
pub fn encode<'b>(number: u16, payload: &[u8], buffer: &'b mut [u8]) -> &'b [u8] {
    let number = number.to_le_bytes();
    let mut digest = CRC.digest();
    digest.update(&number);
    digest.update(payload);
    let mut encoder = cobs::CobsEncoder::new(&mut buffer[1..]);
    for part in [&number, payload, &digest.finalize().to_le_bytes()] {
        assert!(encoder.push(part).is_ok(), "the frame buffer is too short");
    }
    let end = 1 + encoder.finalize();
    buffer[0] = 0;
    buffer[end] = 0;
    &buffer[..=end]
}

/// What lay between two zeros.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Chunk {
    /// A sound frame with this number. [`Decoder::payload`] has its contents.
    Frame(u16),
    /// Anything else: noise, a log line or a damaged frame.
    Junk,
}

/// Finds frames of up to `N` encoded bytes in a byte stream.
#[derive(Debug)]
pub struct Decoder<const N: usize> {
    buffer: [u8; N],
    /// Bytes since the last zero. Those beyond `N` are counted and dropped.
    length: usize,
    payload_end: usize,
}

impl<const N: usize> Decoder<N> {
    /// A decoder that has seen nothing.
    pub const fn new() -> Self {
        Self {
            buffer: [0; N],
            length: 0,
            payload_end: NUMBER_BYTES,
        }
    }

    /// Takes one byte, and says what it completes.
    #[inline]
    pub fn push(&mut self, byte: u8) -> Option<Chunk> {
        if byte != 0 {
            if let Some(slot) = self.buffer.get_mut(self.length) {
                *slot = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        match core::mem::take(&mut self.length) {
            0 => None,
            length => Some(self.decode(length).map_or(Chunk::Junk, Chunk::Frame)),
        }
    }

    /// The payload of the frame that the last [`push`](Self::push) completed.
    pub fn payload(&self) -> &[u8] {
        &self.buffer[NUMBER_BYTES..self.payload_end]
    }

    fn decode(&mut self, length: usize) -> Option<u16> {
        let encoded = self.buffer.get_mut(..length)?;
        let length = cobs::decode_in_place(encoded).ok()?;
        let (checked, crc) = encoded[..length].split_last_chunk::<CRC_BYTES>()?;
        let number = checked.first_chunk::<NUMBER_BYTES>()?;
        (CRC.checksum(checked) == u32::from_le_bytes(*crc)).then(|| {
            self.payload_end = checked.len();
            u16::from_le_bytes(*number)
        })
    }
}

impl<const N: usize> Default for Decoder<N> {
    fn default() -> Self {
        Self::new()
    }
}
