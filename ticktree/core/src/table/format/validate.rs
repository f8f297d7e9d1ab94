//! Proves that some bytes are safe to run, and that running them ends.
//!
//! It reads the code once, with no memory of its own, so it can run on a chip or in a `const`.
//!
//! **It stays in bounds.** Every successor is the start of an instruction in the same routine, and
//! every slot lies in the data. Instructions differ in size, so to tell a start, the validator steps
//! to it from the one that the index names for its block. It checks the index as it goes by.
//!
//! **It needs no more stack than it says.** Each routine's header has a `top`, and its return address
//! lies just below that. A routine may call only those whose `top` is below its own address's place.
//! So no call can overwrite a return address that is in use, and there is no recursion.
//!
//! **It ends, and soon.** Jumps and calls go only forward. That alone would let each routine call the
//! next one twice, so each also states how many calls it can cause, and that is checked and limited.
//! A control node of the user's counts as running each of its cases once.
//! Only `Again` goes back. It spends one of the rounds that the routine's first instruction allows.

use core::fmt;

use super::instruction::{
    ANY_CALLS, Decoded, ENTERED_BYTES, FieldKind, FieldWalk, Opcode, fields, number_at,
};
use super::{
    CHECKED_FROM, CRC, HEADER_BYTES, Header, INDEX_BLOCK_BYTES, MAGIC, NO_START, Table, Word,
};
use crate::stored;

/// The most calls that one routine may cause, for each byte of code.
const CALLS_PER_BYTE: usize = 256;

/// Why some bytes were refused as a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum TableError {
    /// They are no table, or one of another version.
    Format,
    /// They end before the table does.
    CutShort,
    /// They have changed since the table was written.
    Checksum,
    /// The sizes in the header do not fit together.
    Header,
    /// The instruction at this offset in the code is unknown, or reaches where it must not.
    Instruction(u32),
    /// The instruction at this offset could cause too many calls.
    TooManyCalls(u32),
}

impl fmt::Display for TableError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Format => f.write_str("this is no table, or one in another version's format"),
            Self::CutShort => f.write_str("the table is cut short"),
            Self::Checksum => f.write_str("the table is damaged: its checksum is wrong"),
            Self::Header => f.write_str("the table's header is not valid"),
            Self::Instruction(at) => write!(f, "the table's instruction at {at} is not valid"),
            Self::TooManyCalls(at) => {
                write!(f, "the table's instruction at {at} causes too many calls")
            }
        }
    }
}

impl core::error::Error for TableError {}

impl<'bytes> Table<'bytes> {
    /// Checks words from any source, in time proportional to their number.
    pub const fn validate(words: &'bytes [Word]) -> Result<Self, TableError> {
        Self::from_bytes(bytemuck::must_cast_slice(words))
    }

    /// The same for bytes. Any that follow the table, as in a page of flash, are left alone.
    pub const fn from_bytes(bytes: &'bytes [u8]) -> Result<Self, TableError> {
        if bytes.len() < MAGIC.len() || number_at(bytes, 0, 4) != u32::from_le_bytes(MAGIC) {
            return Err(TableError::Format);
        }
        let Some(header) = bytes.first_chunk() else {
            return Err(TableError::CutShort);
        };
        let header = Header::read(header);
        let Some((bytes, _)) = bytes.split_at_checked(header.bytes) else {
            return Err(TableError::CutShort);
        };
        if bytes.len() < HEADER_BYTES
            || CRC.checksum(bytes.split_at(CHECKED_FROM).1) != number_at(bytes, MAGIC.len(), 4)
        {
            return Err(TableError::Checksum);
        }
        if !header.is_sound() {
            return Err(TableError::Header);
        }
        let (before, code) = bytes.split_at(header.code_end).0.split_at(header.code_at);
        let index = before.split_at(header.index_at()).1;
        match (Validator {
            header,
            index,
            code,
        })
        .check()
        {
            // SAFETY: it has just been checked.
            Ok(()) => Ok(unsafe { Self::starting_at(bytes, header.code_at + ENTERED_BYTES) }),
            Err(error) => Err(error),
        }
    }
}

impl Header {
    const fn is_sound(self) -> bool {
        matches!(self.range_bytes, 1 | 2)
            && self.code_at <= self.code_end
            && self.code_end <= self.bytes
            && self.bytes.is_multiple_of(size_of::<Word>())
            && self.code_at
                == self.index_at() + (self.code_end - self.code_at).div_ceil(INDEX_BLOCK_BYTES)
            && self.wake < self.data_words
            && self.data_words <= self.first_frame
            && self.first_frame <= self.words
    }
}

struct Validator<'a> {
    header: Header,
    index: &'a [u8],
    code: &'a [u8],
}

/// The routine that is being checked.
struct Routine {
    start: usize,
    is_called: bool,
    top: usize,
    /// The calls that it has not yet used of those that it states.
    calls_left: usize,
    /// Whether it leads to a routine that states too many.
    calls_too_many: bool,
    /// The first instruction to which a loop may go back.
    first_of_loop: usize,
    /// The furthest successor so far.
    reach: usize,
}

impl Validator<'_> {
    const fn check(&self) -> Result<(), TableError> {
        let (mut at, mut block, mut routine) = (0, 0, None);
        while at < self.code.len() {
            let wrong = TableError::Instruction(at as u32);
            let Some(instruction) = Decoded::at(self.code, at) else {
                return Err(wrong);
            };
            while block < self.index.len() && block * INDEX_BLOCK_BYTES < instruction.end {
                let from = block * INDEX_BLOCK_BYTES;
                let first = if from <= at { at } else { instruction.end };
                let is_inside = first - from < INDEX_BLOCK_BYTES && first < self.code.len();
                if self.index[block]
                    != if is_inside {
                        (first - from) as u8
                    } else {
                        NO_START
                    }
                {
                    return Err(wrong);
                }
                block += 1;
            }
            let is_sound = match (instruction.opcode, &mut routine) {
                (Opcode::Entered | Opcode::Called, Some(Routine { reach, .. })) if *reach >= at => {
                    false
                }
                (Opcode::Entered | Opcode::Called, _) => {
                    routine = self.routine(instruction);
                    routine.is_some()
                }
                (_, Some(routine)) => {
                    let is_sound = self.instruction(instruction, routine);
                    if routine.calls_too_many {
                        return Err(TableError::TooManyCalls(at as u32));
                    }
                    is_sound
                }
                (_, None) => false,
            };
            if !is_sound {
                return Err(wrong);
            }
            at = instruction.end;
        }
        let starts_well = self.callee(ENTERED_BYTES, Opcode::Entered).is_some()
            && self.callee(self.header.halt, Opcode::Entered).is_some();
        match routine {
            Some(Routine { reach, .. }) if reach < at && starts_well => Ok(()),
            _ => Err(TableError::Header),
        }
    }

    const fn routine(&self, header: Decoded) -> Option<Routine> {
        let is_called = matches!(header.opcode, Opcode::Called);
        let (calls, top) = (
            header.field(self.code, 0) as usize,
            header.field(self.code, 1) as usize,
        );
        let is_sound = self.header.first_frame + is_called as usize <= top
            && top <= self.header.words
            && (is_called
                || header.field(self.code, 2) as usize == self.header.code_at + header.end);
        match is_sound {
            true => Some(Routine {
                start: header.end,
                is_called,
                top,
                calls_left: calls,
                calls_too_many: false,
                first_of_loop: header.end,
                reach: header.end,
            }),
            false => None,
        }
    }

    /// Whether an instruction starts at `target`. One is known to start at `known`.
    const fn is_start(&self, target: usize, known: usize) -> bool {
        let block = target / INDEX_BLOCK_BYTES;
        if target >= self.code.len() {
            return false;
        }
        let mut at = block * INDEX_BLOCK_BYTES + self.index[block] as usize;
        if at < known && known <= target {
            at = known;
        }
        while at < target {
            match Decoded::at(self.code, at) {
                Some(instruction) => at = instruction.end,
                None => return false,
            }
        }
        at == target
    }

    /// The header of the routine that starts at `start`, if it is of this kind.
    const fn callee(&self, start: usize, kind: Opcode) -> Option<Decoded> {
        match start.checked_sub(kind.shape().bytes(0, false)) {
            Some(at) if self.is_start(at, 0) && self.code[at] == kind as u8 => {
                Decoded::at(self.code, at)
            }
            _ => None,
        }
    }

    /// Charges a routine for leading to another, and gives that one's `top`.
    const fn call(
        &self,
        at: usize,
        distance: usize,
        kind: Opcode,
        routine: &mut Routine,
    ) -> Option<usize> {
        let Some(callee) = self.callee(at + distance, kind) else {
            return None;
        };
        let calls = callee.field(self.code, 0) as usize;
        routine.calls_too_many |= calls == ANY_CALLS || calls / CALLS_PER_BYTE > self.code.len();
        match routine.calls_left {
            ANY_CALLS => {}
            left if left > calls => routine.calls_left = left - calls - 1,
            _ => return None,
        }
        if callee.at > at {
            Some(callee.field(self.code, 1) as usize)
        } else {
            None
        }
    }

    const fn instruction(&self, instruction: Decoded, routine: &mut Routine) -> bool {
        let (code, at, words) = (self.code, instruction.at, self.header.data_words);
        let mut frame = routine.top - routine.is_called as usize;
        let mut fields = FieldWalk::of(instruction);
        while let Some((kind, value)) = fields.next(code) {
            let is_sound = match kind {
                FieldKind::Next | FieldKind::Far => {
                    if at + value > routine.reach {
                        routine.reach = at + value;
                    }
                    value > 0 && self.is_start(at + value, instruction.end)
                }
                FieldKind::Back => {
                    value <= at - routine.first_of_loop && self.is_start(at - value, 0)
                }
                FieldKind::Callee => match self.call(at, value, Opcode::Called, routine) {
                    Some(top @ 1..) if top <= frame => {
                        frame = top - 1;
                        true
                    }
                    _ => false,
                },
                // The interpreter is entered again, so each level must cost a word.
                FieldKind::Entry => {
                    matches!(self.call(at, value, Opcode::Entered, routine), Some(top) if top < frame)
                }
                FieldKind::Frame => value == frame,
                FieldKind::Rounds => value == words && words < self.header.first_frame,
                FieldKind::Status => stored::status(value as u16) as usize == value,
                FieldKind::Narrow => value / 2 < words,
                FieldKind::Word => value < words,
                FieldKind::Slot => value / 4 < words && value & 3 != 3,
                FieldKind::Action
                | FieldKind::Condition
                | FieldKind::Script
                | FieldKind::Control => value <= u16::MAX as usize,
                _ => true,
            };
            if !is_sound {
                return false;
            }
        }
        match instruction.opcode {
            Opcode::Return => routine.is_called,
            Opcode::Finish | Opcode::Answer | Opcode::AnswerUnlessPassed => !routine.is_called,
            Opcode::Wait | Opcode::WaitUnlessPassed => !routine.is_called,
            Opcode::Rounds => {
                routine.first_of_loop = instruction.end;
                at == routine.start && !routine.is_called
            }
            Opcode::Clear => {
                let first = instruction.field(code, fields::Clear::first as usize);
                (first + instruction.field(code, fields::Clear::slots as usize)) as usize
                    <= 2 * words
            }
            Opcode::SetBits => {
                let first = instruction.field(code, fields::SetBits::first as usize);
                (first + instruction.field(code, fields::SetBits::count as usize)) as usize <= words
            }
            Opcode::Wide => false,
            _ => true,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Assembler, InstructionSink, TablePlan, seal};
    use super::*;
    use crate::{BuildError, RoutineKind, Status};

    /// Routines of which each calls the one below so many times.
    fn tower(buffer: &mut [u8], levels: usize, calls: usize) -> Result<Table<'_>, BuildError> {
        let mut out = Assembler::new(
            buffer,
            TablePlan {
                data_words: 1,
                ..TablePlan::default()
            },
        );
        let mut below = None;
        for level in 0..=levels {
            out.begin_routine(if level < levels {
                RoutineKind::Called
            } else {
                RoutineKind::Entered
            });
            let mut next = match level < levels {
                true => out.add(Opcode::Return, &[]),
                false => out.add(Opcode::Finish, &[Status::Success as u32]),
            };
            if let Some(routine) = below {
                (0..calls).for_each(|_| next = out.add(Opcode::Call, &[next, routine]));
            }
            below = Some(out.end_routine(next));
        }
        out.finish(below.unwrap(), &[])
    }

    #[test]
    fn each_level_of_calls_costs_a_word_of_state() {
        assert_eq!(tower(&mut [0; 4096], 99, 1).unwrap().cells(), 50);
    }

    #[test]
    fn calls_that_double_at_each_level_are_refused() {
        assert!(tower(&mut [0; 4096], 8, 2).is_ok());
        assert_eq!(
            tower(&mut [0; 4096], 40, 2).err(),
            Some(BuildError::TooManyCalls)
        );
    }

    #[test]
    fn a_routine_cannot_understate_its_calls_or_share_its_callers_frame() {
        let mut buffer = [0; 256];
        let header = tower(&mut buffer, 3, 2).unwrap().header();
        let mut at = header.code_at;
        while buffer[at] != Opcode::Called as u8 {
            at = Decoded::at(&buffer, at).unwrap().end;
        }
        for field in [fields::Called::calls, fields::Called::top] {
            let mut forged = buffer;
            forged[at + Opcode::Called.shape().place(field as usize, false).0] -= 1;
            seal(&mut forged[..header.bytes]);
            assert!(matches!(
                Table::from_bytes(&forged),
                Err(TableError::Instruction(_))
            ));
        }
    }
}
