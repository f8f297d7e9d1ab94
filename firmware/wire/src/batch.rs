//! Packs requests into as few frames as hold them.

use serde::Serialize;

use crate::frame::MAX_REQUEST_PAYLOAD;
use crate::{Answer, Request, Segment, Step};

/// The tag and length that come before a piece's bytes.
const PIECE_HEADER: usize = 3;

/// A request whose text does not fit in one frame.
#[derive(Debug, thiserror::Error)]
#[error("a name or text takes {0} bytes, and a board accepts {MAX_REQUEST_PAYLOAD}")]
pub struct TooLong(pub usize);

/// Requests that wait to be sent. Send each payload after the `Done` of the one before.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    payloads: Vec<Vec<u8>>,
}

impl Batch {
    /// An empty batch.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a request.
    pub fn push(&mut self, request: &Request<'_>) -> &mut Self {
        let message = encode([request]);
        match self.payloads.last_mut() {
            Some(last) if last.len() + message.len() <= MAX_REQUEST_PAYLOAD => last.extend(message),
            _ => self.payloads.push(message),
        }
        self
    }

    /// Adds a step.
    pub fn step(&mut self, step: Step<'_>) -> &mut Self {
        self.push(&Request::Step(step))
    }

    /// Adds a table. `Select` follows it.
    pub fn table(&mut self, bytes: &[u8]) -> &mut Self {
        self.segment(Segment::Table, bytes)
    }

    /// Adds or replaces a script of stand-in answers.
    pub fn script(&mut self, script: u16, answers: &[Answer]) -> &mut Self {
        self.answers(Segment::Script(script), answers)
    }

    /// Adds the benchmark leaves' answers.
    pub fn tape(&mut self, answers: &[Answer]) -> &mut Self {
        self.answers(Segment::Tape, answers)
    }

    /// Adds the steps that `Measure` runs. They follow the tape.
    pub fn plan(&mut self, steps: &[Step<'_>]) -> &mut Self {
        self.segment(Segment::Plan, &encode(steps))
    }

    /// Adds a segment, in pieces.
    pub fn segment(&mut self, segment: Segment, mut bytes: &[u8]) -> &mut Self {
        self.push(&Request::Begin {
            segment,
            bytes: u32::try_from(bytes.len()).unwrap_or(u32::MAX),
        });
        while !bytes.is_empty() {
            let most = MAX_REQUEST_PAYLOAD - PIECE_HEADER;
            let used = self.payloads.last().map_or(0, Vec::len);
            let room = if used < most { most - used } else { most };
            let (piece, rest) = bytes.split_at(room.min(bytes.len()));
            self.push(&Request::Piece(piece));
            bytes = rest;
        }
        self
    }

    /// The payload of each frame.
    pub fn payloads(&self) -> Result<&[Vec<u8>], TooLong> {
        match self.payloads.iter().map(Vec::len).max() {
            Some(longest) if longest > MAX_REQUEST_PAYLOAD => Err(TooLong(longest)),
            _ => Ok(&self.payloads),
        }
    }

    fn answers(&mut self, segment: Segment, answers: &[Answer]) -> &mut Self {
        let bytes: Vec<u8> = answers.iter().map(|&answer| answer as u8).collect();
        self.segment(segment, &bytes)
    }
}

pub(crate) fn encode(messages: impl IntoIterator<Item = impl Serialize>) -> Vec<u8> {
    messages.into_iter().fold(Vec::new(), |bytes, message| {
        postcard::to_extend(&message, bytes).expect("every message can be written to a vector")
    })
}
