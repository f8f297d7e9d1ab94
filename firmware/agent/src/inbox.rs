//! Takes requests out of frames, and keeps the host's turn-taking.

use core::ops::Range;

use tickbench_wire::frame::{self, Chunk, Decoder, MAX_REQUEST_PAYLOAD};
use tickbench_wire::{Refusal, Reply, Request};

use crate::Closed;
use crate::outbox::Outbox;

pub struct Inbox {
    decoder: Decoder<{ frame::encoded_len(MAX_REQUEST_PAYLOAD) }>,
    bytes: [u8; 64],
    undecoded: Range<usize>,
    /// Where the next request starts in the frame that is being served.
    position: Option<usize>,
    /// Frames taken since the handshake, with it. Zero before it.
    pub received: u32,
}

impl Inbox {
    pub fn new() -> Self {
        Self {
            decoder: Decoder::new(),
            bytes: [0; _],
            undecoded: 0..0,
            position: None,
            received: 0,
        }
    }

    /// Ends a frame that has been served, and waits until a request is next.
    pub fn wait(&mut self, outbox: &mut Outbox<'_>) -> Result<(), Closed> {
        loop {
            match self.position {
                Some(position) if position < self.decoder.payload().len() => return Ok(()),
                Some(_) => self.end_frame(outbox),
                None => self.take_frame(outbox)?,
            }
        }
    }

    /// The next request, and its length for [`consume`](Self::consume).
    #[inline(never)]
    pub fn peek(&self) -> Result<(Request<'_>, usize), Refusal> {
        let bytes = &self.decoder.payload()[self.position.unwrap_or(0)..];
        let (request, rest) =
            postcard::take_from_bytes(bytes).map_err(|_| Refusal::DamagedRequest)?;
        Ok((request, bytes.len() - rest.len()))
    }

    pub fn consume(&mut self, length: usize) {
        self.position = self.position.map(|position| position + length);
    }

    /// Turns down the current request, and the rest of its frame with it.
    pub fn refuse(&mut self, refusal: Refusal, outbox: &mut Outbox<'_>) {
        outbox.send(&Reply::Refused(refusal));
        self.end_frame(outbox);
    }

    fn end_frame(&mut self, outbox: &mut Outbox<'_>) {
        self.position = None;
        outbox.send(&Reply::Done);
        outbox.flush();
    }

    fn take_frame(&mut self, outbox: &mut Outbox<'_>) -> Result<(), Closed> {
        let chunk = self.next_chunk(outbox)?;
        if chunk == Chunk::Frame(0) && matches!(self.peek(), Ok((Request::Hello { .. }, _))) {
            (self.received, outbox.sent, self.position) = (1, 0, Some(0));
        } else if self.received == 0 {
            if chunk != Chunk::Junk {
                outbox.send(&Reply::Booted);
                outbox.flush();
            }
        } else if chunk == Chunk::Frame(self.received as u16) {
            self.received += 1;
            self.position = Some(0);
        } else {
            self.refuse(Refusal::DamagedRequest, outbox);
        }
        Ok(())
    }

    fn next_chunk(&mut self, outbox: &mut Outbox<'_>) -> Result<Chunk, Closed> {
        loop {
            let mut bytes = self.bytes[self.undecoded.clone()].iter();
            if let Some(chunk) = bytes.find_map(|&byte| self.decoder.push(byte)) {
                self.undecoded.start = self.undecoded.end - bytes.len();
                return Ok(chunk);
            }
            self.undecoded = 0..outbox.link.read(&mut self.bytes)?;
        }
    }
}
