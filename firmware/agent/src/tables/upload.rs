//! Gathers the segments of a table.

use tickbench_wire::{Refusal, Request, Segment};

use crate::arena::Arena;

/// A table with its program, as far as they have come.
#[derive(Default)]
pub struct TableUpload<'a> {
    parts: [Option<&'a mut [u8]>; 2],
    /// The part that was last begun, and how much of it is there.
    filling: (usize, usize),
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
        starts_afresh && self.parts.iter().any(Option::is_some)
    }

    pub fn begin(
        &mut self,
        segment: Segment,
        bytes: usize,
        arena: &mut Arena<'a>,
    ) -> Result<(), Refusal> {
        let part = match segment {
            Segment::Table => 0,
            Segment::Program => 1,
            _ => return Err(Refusal::NoSubject),
        };
        self.ensure_whole()?;
        self.parts[part] = Some(arena.bytes(bytes)?);
        self.filling = (part, 0);
        Ok(())
    }

    pub fn fill(&mut self, piece: &[u8]) -> Result<(), Refusal> {
        let (part, filled) = &mut self.filling;
        let part = self.parts[*part].as_deref_mut().unwrap_or_default();
        let room = part[*filled..].get_mut(..piece.len());
        room.ok_or(Refusal::BadSegment)?.copy_from_slice(piece);
        *filled += piece.len();
        Ok(())
    }

    /// The table and its program. Each is aligned for any type, and may be empty.
    pub fn parts(&self) -> Result<[&[u8]; 2], Refusal> {
        self.ensure_whole()?;
        Ok([0, 1].map(|part| self.parts[part].as_deref().unwrap_or_default()))
    }

    fn ensure_whole(&self) -> Result<(), Refusal> {
        let (part, filled) = self.filling;
        (self.parts[part].as_deref().unwrap_or_default().len() == filled)
            .then_some(())
            .ok_or(Refusal::BadSegment)
    }
}
