//! Gathers the pieces of a table.

use tickbench_wire::{Refusal, Request, Segment};

use crate::arena::Arena;

/// A table, as far as it has come.
#[derive(Default)]
pub struct TableUpload<'a> {
    bytes: Option<&'a mut [u8]>,
    filled: usize,
}

impl<'a> TableUpload<'a> {
    pub fn is_dropped_by(&self, request: &Request<'_>) -> bool {
        let starts_afresh = matches!(
            request,
            Request::Hello { .. }
                | Request::Begin {
                    segment: Segment::Table,
                    ..
                }
        );
        starts_afresh && self.bytes.is_some()
    }

    pub fn begin(
        &mut self,
        segment: Segment,
        bytes: usize,
        arena: &mut Arena<'a>,
    ) -> Result<(), Refusal> {
        if segment != Segment::Table {
            return Err(Refusal::NoSubject);
        }
        self.bytes = Some(arena.bytes(bytes)?);
        Ok(())
    }

    pub fn fill(&mut self, piece: &[u8]) -> Result<(), Refusal> {
        let room =
            self.bytes.as_deref_mut().unwrap_or_default()[self.filled..].get_mut(..piece.len());
        room.ok_or(Refusal::BadSegment)?.copy_from_slice(piece);
        self.filled += piece.len();
        Ok(())
    }

    /// The table, unless part of it is missing.
    pub fn whole(&self) -> Result<&[u8], Refusal> {
        let bytes = self.bytes.as_deref().unwrap_or_default();
        (bytes.len() == self.filled)
            .then_some(bytes)
            .ok_or(Refusal::BadSegment)
    }
}
