//! The host's end: numbers the frames that go out, and checks those that come in.

use crate::frame::{self, Chunk, Decoder, MAX_REPLY_PAYLOAD};
use crate::{PROTOCOL, Reply, Request, batch};

/// How much of what the board printed between frames is kept.
const KEPT_NOISE: usize = 4096;

/// Why a conversation cannot be trusted any more.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LinkError {
    /// A frame was damaged, lost or repeated.
    #[error(
        "a frame from the board was damaged, lost or repeated: {got} came in place of {expected}"
    )]
    OutOfOrder {
        /// The number that was due.
        expected: u16,
        /// The number that came.
        got: u16,
    },
    /// The firmware started again.
    #[error("the board reset unexpectedly")]
    Reset,
    /// The two ends disagree on how many frames passed.
    #[error("the board counted {board} frames and the host {host}")]
    Miscounted {
        /// The board's count.
        board: u32,
        /// The host's count.
        host: u32,
    },
    /// A sound frame held something that is no reply.
    #[error("the board sent a message that this version cannot read")]
    Unreadable,
    /// The firmware's agent is of another release.
    #[error("the firmware speaks protocol {0} and this tickbench {PROTOCOL}: rebuild the firmware")]
    Protocol(u16),
}

/// One conversation with a board, from the handshake to the final count.
#[derive(Debug, Default)]
pub struct Conversation {
    decoder: Decoder<{ frame::encoded_len(MAX_REPLY_PAYLOAD) }>,
    nonce: u64,
    sent: u32,
    /// Zero until the board has echoed the nonce.
    received: u32,
    /// The bytes since the last zero.
    chunk: Vec<u8>,
    noise: Vec<u8>,
    damaged: bool,
}

impl Conversation {
    /// A conversation that has not begun.
    pub fn new() -> Self {
        Self::default()
    }

    /// Starts afresh, and gives the bytes to send. To try again, call it with another nonce.
    ///
    /// Everything is ignored until the board echoes this nonce, in a `Hello` and a `Done`.
    pub fn hello(&mut self, nonce: u64) -> Vec<u8> {
        (self.nonce, self.sent, self.received) = (nonce, 0, 0);
        self.frame(&batch::encode([Request::Hello { nonce }]))
    }

    /// Gives the bytes to send for one payload of a [`Batch`](crate::Batch).
    pub fn frame(&mut self, payload: &[u8]) -> Vec<u8> {
        let mut buffer = vec![0; frame::encoded_len(payload.len())];
        let bytes = frame::encode(self.sent as u16, payload, &mut buffer).to_vec();
        self.sent += 1;
        bytes
    }

    /// Takes bytes from the board, and appends the replies that they complete.
    pub fn feed(
        &mut self,
        bytes: &[u8],
        replies: &mut Vec<Reply<String>>,
    ) -> Result<(), LinkError> {
        for &byte in bytes {
            match self.decoder.push(byte) {
                None if byte != 0 && self.chunk.len() < KEPT_NOISE => self.chunk.push(byte),
                None => {}
                Some(Chunk::Junk) => self.keep_noise(),
                Some(Chunk::Frame(number)) => {
                    self.chunk.clear();
                    self.damaged = false;
                    self.accept(number, replies)?;
                }
            }
        }
        Ok(())
    }

    /// Whether bytes that are neither a frame nor text have come since the last sound frame.
    /// If the board then stays silent, its last frame was damaged: it has not hung.
    pub fn saw_damage(&self) -> bool {
        self.damaged || !is_text(&self.chunk)
    }

    /// The last of what the board printed between frames.
    pub fn noise(&self) -> String {
        String::from_utf8_lossy(&[&self.noise[..], &self.chunk].concat()).into_owned()
    }

    fn keep_noise(&mut self) {
        self.damaged |= !is_text(&self.chunk);
        self.noise.append(&mut self.chunk);
        let excess = self.noise.len().saturating_sub(KEPT_NOISE);
        self.noise.drain(..excess);
    }

    fn accept(&mut self, number: u16, replies: &mut Vec<Reply<String>>) -> Result<(), LinkError> {
        let mut rest = self.decoder.payload();
        if self.received == 0 {
            // A tag of 0 is `Hello`, which starts with these two fields in every version.
            match postcard::from_bytes::<(u8, u16, u64)>(rest) {
                Ok((0, PROTOCOL, nonce)) if nonce == self.nonce => {}
                Ok((0, other, nonce)) if nonce == self.nonce => {
                    return Err(LinkError::Protocol(other));
                }
                _ => return Ok(()),
            }
        }
        let expected = self.received as u16;
        while !rest.is_empty() {
            let reply;
            (reply, rest) = postcard::take_from_bytes(rest).map_err(|_| LinkError::Unreadable)?;
            match reply {
                Reply::Booted => return Err(LinkError::Reset),
                _ if number != expected => {
                    return Err(LinkError::OutOfOrder {
                        expected,
                        got: number,
                    });
                }
                Reply::Finished { received, sent } => {
                    same_count(received, self.sent)?;
                    same_count(sent, self.received)?;
                }
                _ => {}
            }
            replies.push(reply);
        }
        self.received += 1;
        Ok(())
    }
}

fn same_count(board: u32, host: u32) -> Result<(), LinkError> {
    if board == host {
        Ok(())
    } else {
        Err(LinkError::Miscounted { board, host })
    }
}

/// Whether a log line could hold these bytes. Terminal colours start with an escape.
fn is_text(bytes: &[u8]) -> bool {
    bytes
        .iter()
        .all(|byte| *byte >= b' ' || b"\t\r\n\x1b".contains(byte))
}
