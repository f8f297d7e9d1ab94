//! What the host loads for the selected subject: answer scripts, a tape and a plan.
//!
//! Scripts grow up from the start of free memory. The tape lies at its end, and the plan before it.

use core::ops::Range;

use crate::leaves::{Tape, TapeCell};
use tickbench_wire::{Answer, LeafId, Refusal, Segment};

use crate::arena::Arena;

/// Cells after a tape's last, so that a short overrun is reported and reads nothing wild.
const SPARE_CELLS: usize = 32;
/// What leaves read before any tape is loaded.
pub const NO_TAPE: &[TapeCell] = &[TapeCell::SUCCESS; SPARE_CELLS];
const UNBOUND: u16 = u16::MAX;

#[derive(Clone, Copy, Default)]
struct AnswerList {
    start: u32,
    /// The longest that it has been. A replacement that fits takes its place.
    room: u16,
    length: u16,
    position: u16,
}

pub struct SubjectData<'a> {
    script_of_leaf: &'a mut [u16],
    scripts: &'a mut [AnswerList],
    arena: Arena<'a>,
    scripts_end: usize,
    plan: Range<usize>,
    /// The segment that was last begun, and its bytes that are still to come.
    filling: (Segment, Range<usize>),
}

impl<'a> SubjectData<'a> {
    pub fn new(mut arena: Arena<'a>, leaves: u16, scripts: u16) -> Result<Self, Refusal> {
        let script_of_leaf = arena.slice(leaves.into(), UNBOUND)?;
        let scripts = arena.slice(scripts.into(), AnswerList::default())?;
        let end = arena.free().len();
        Ok(Self {
            script_of_leaf,
            scripts,
            arena,
            scripts_end: 0,
            plan: end..end,
            filling: (Segment::Plan, 0..0),
        })
    }

    pub fn begin(&mut self, segment: Segment, bytes: usize) -> Result<(), Refusal> {
        let end = self.arena.free().len();
        let range = match segment {
            Segment::Script(script) => {
                let length = u16::try_from(bytes).map_err(|_| Refusal::BadSegment)?;
                let script = self
                    .scripts
                    .get_mut(usize::from(script))
                    .ok_or(Refusal::Unknown)?;
                if length > script.room {
                    self.arena
                        .ensure(self.scripts_end + bytes + (end - self.plan.start))?;
                    (script.start, script.room) = (self.scripts_end as u32, length);
                    self.scripts_end += bytes;
                }
                (script.length, script.position) = (length, 0);
                script.start as usize..script.start as usize + bytes
            }
            Segment::Tape => {
                let bytes = bytes
                    .saturating_add(SPARE_CELLS)
                    .saturating_mul(size_of::<TapeCell>());
                self.arena.ensure(self.scripts_end.saturating_add(bytes))?;
                let (start, spare) = (end - bytes, end - SPARE_CELLS * size_of::<TapeCell>());
                self.plan = start..start;
                for cell in self.arena.free()[start..].as_chunks_mut().0 {
                    *cell = TapeCell::SUCCESS.to_bytes();
                }
                start..spare
            }
            Segment::Plan => {
                let others = self.scripts_end + (end - self.plan.end);
                self.arena.ensure(others.saturating_add(bytes))?;
                self.plan.start = self.plan.end - bytes;
                self.plan.clone()
            }
            Segment::Table => return Err(Refusal::BadSegment),
        };
        self.filling = (segment, range);
        Ok(())
    }

    pub fn fill(&mut self, piece: &[u8]) -> Result<Segment, Refusal> {
        let (segment, missing) = &mut self.filling;
        let width = if *segment == Segment::Tape {
            size_of::<TapeCell>()
        } else {
            1
        };
        let bytes = self.arena.free()[missing.clone()]
            .get_mut(..piece.len() * width)
            .ok_or(Refusal::BadSegment)?;
        if *segment == Segment::Tape {
            for (cell, &byte) in bytes.as_chunks_mut().0.iter_mut().zip(piece) {
                *cell = TapeCell::new(answer(byte)).to_bytes();
            }
        } else {
            bytes.copy_from_slice(piece);
        }
        missing.start += bytes.len();
        Ok(*segment)
    }

    /// Refuses while part of a segment is missing.
    pub fn ensure_whole(&self) -> Result<(), Refusal> {
        self.filling
            .1
            .is_empty()
            .then_some(())
            .ok_or(Refusal::BadSegment)
    }

    pub fn bind(&mut self, leaf: LeafId, script: u16) -> Result<(), Refusal> {
        self.scripts
            .get(usize::from(script))
            .ok_or(Refusal::Unknown)?;
        *self
            .script_of_leaf
            .get_mut(leaf.index())
            .ok_or(Refusal::Unknown)? = script;
        Ok(())
    }

    /// The next answer of a stand-in. One with no script, or an empty one, succeeds.
    pub fn next_answer(&mut self, leaf: LeafId) -> Answer {
        let script = self.script_of_leaf.get(leaf.index());
        let script = script.and_then(|&script| self.scripts.get_mut(usize::from(script)));
        let Some(script) = script.filter(|script| script.length > 0) else {
            return Answer::Success;
        };
        let byte = self.arena.free()[script.start as usize + usize::from(script.position)];
        script.position += 1;
        if script.position == script.length {
            script.position = 0;
        }
        answer(byte)
    }

    /// The tape with its spare cells, and how many answers the host gave.
    pub fn tape(&mut self) -> (&[TapeCell], usize) {
        let bytes = &self.arena.free()[self.plan.end..];
        if bytes.is_empty() {
            return (NO_TAPE, 0);
        }
        let count = bytes.len() / size_of::<TapeCell>();
        // SAFETY: only `TapeCell::to_bytes` is written past the plan, and a cell's alignment is 1.
        let cells = unsafe { core::slice::from_raw_parts(bytes.as_ptr().cast(), count) };
        (cells, count - SPARE_CELLS)
    }

    pub fn plan(&mut self) -> &[u8] {
        &self.arena.free()[self.plan.clone()]
    }
}

fn answer(byte: u8) -> Answer {
    match byte {
        _ if byte == Answer::Success as u8 => Answer::Success,
        _ if byte == Answer::Running as u8 => Answer::Running,
        _ => Answer::Failure,
    }
}

/// The cells stay where they are until another tape replaces them.
pub(crate) fn tape_over(cells: &[TapeCell]) -> Tape {
    #[cfg(not(target_os = "none"))]
    return Tape::new(cells);
    // SAFETY: no step runs while a tape is being replaced. The host sizes a tape by a run of the
    // same tree, spare cells follow it, and the first tick that passes its end is refused.
    #[cfg(target_os = "none")]
    unsafe {
        Tape::over(cells)
    }
}
