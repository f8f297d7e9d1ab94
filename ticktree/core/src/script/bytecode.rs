//! The format of a table's scripts, and its validator.
//!
//! There is no stack. An instruction names an operation, the addresses of two operands, and what
//! becomes of the result. Entries, temporary values and constants all have addresses, so nothing
//! needs to be loaded first. A script such as `charge - 5 < limit` takes two instructions:
//!
//! ```text
//! IntSubtract  a: charge     b: the constant 5   Store at a temporary
//! IntLess      a: temporary  b: limit            Return
//! ```
//!
//! Bytecode is a list of 32-bit words:
//!
//! | Words | Hold |
//! |---|---|
//! | 4 | A [`BytecodeHeader`] |
//! | `BytecodeHeader::constant_words` | Constants |
//! | 2 for each entry | A [`EntryLayout`] |
//! | 1 for each script, and 1 more | The word at which it starts. The last sets starting values |
//! | 2 for each instruction | An [`Instruction`] |
//!
//! An *address* counts words of the interpreter's memory or, with [`CONSTANT`] set, of the bytecode
//! itself. A `bool` or `i32` takes one word, an `f64` two with the low half first, and a text a
//! [cell](crate::script::text). Jumps go only forward, so every script ends.

use core::fmt;

use crate::script::ops::{ScriptOp, TextEdit};
use crate::script::{NumberType, Type};

/// The first word: `TS`, and the version of the format.
const MAGIC: u32 = 0x5453_0001;

/// The bit of an address that selects the constants.
pub const CONSTANT: u16 = 1 << 15;

#[inline(always)]
pub(crate) const fn halves(word: u32) -> (u16, u16) {
    (word as u16, (word >> 16) as u16)
}

const fn join(low: u16, high: u16) -> u32 {
    low as u32 | (high as u32) << 16
}

/// The sizes of the parts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct BytecodeHeader {
    /// The words of memory that last from one script to the next. They come first.
    pub state_words: u16,
    /// All words of memory, with those that a script uses while it runs.
    pub memory_words: u16,
    /// How many entries there are.
    pub entries: u16,
    /// How many scripts there are.
    pub scripts: u16,
    /// The size of the constants.
    pub constant_words: u16,
}

impl BytecodeHeader {
    /// The size of the header.
    pub const WORDS: usize = 4;

    /// The header as words.
    pub const fn encode(self) -> [u32; Self::WORDS] {
        [
            MAGIC,
            join(self.state_words, self.memory_words),
            join(self.entries, self.scripts),
            self.constant_words as u32,
        ]
    }

    /// Reads the header at the start of bytecode.
    pub fn decode(words: &[u32]) -> Result<Self, BytecodeError> {
        let &[magic, memory, counts, constants] =
            words.first_chunk().ok_or(BytecodeError::CutShort)?;
        let ((state_words, memory_words), (entries, scripts)) = (halves(memory), halves(counts));
        let header = Self {
            state_words,
            memory_words,
            entries,
            scripts,
            constant_words: constants as u16,
        };
        if magic != MAGIC || state_words > memory_words || memory_words > CONSTANT {
            return Err(BytecodeError::Header);
        }
        Ok(header)
    }

    #[inline(always)]
    fn slots_at(self) -> usize {
        Self::WORDS + usize::from(self.constant_words)
    }

    #[inline(always)]
    fn starts_at(self) -> usize {
        self.slots_at() + 2 * usize::from(self.entries)
    }

    /// The word at which the instructions start.
    pub fn code_at(self) -> usize {
        self.starts_at() + usize::from(self.scripts) + 1
    }
}

/// What is kept of an entry's writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum WriteTracking {
    /// Nothing: the entry reads as if it always had a value.
    None,
    /// Whether it has a value.
    Flag,
    /// How often it was written since it had no value.
    Count,
}

/// Where an entry lies in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryLayout {
    /// How its value is stored. An opaque one is not stored at all.
    pub stored: Type,
    /// Its type, if it is a number.
    pub number: Option<NumberType>,
    /// The size of its value.
    pub words: u8,
    /// The address of its value.
    pub value_at: u16,
    /// What is kept of its writes.
    pub mark: WriteTracking,
    /// The address of its mark, if it has one.
    pub mark_at: u16,
}

impl EntryLayout {
    /// The slot as words.
    pub const fn encode(self) -> [u32; 2] {
        [
            join(
                u16::from_le_bytes([self.stored as u8, self.words]),
                self.value_at,
            ),
            join(
                u16::from_le_bytes([
                    self.mark as u8,
                    match self.number {
                        Some(it) => it as u8,
                        None => 255,
                    },
                ]),
                self.mark_at,
            ),
        ]
    }

    fn decode([value, mark]: [u32; 2]) -> Option<Self> {
        const TYPES: [Type; 6] = [
            Type::Bool,
            Type::Int,
            Type::Long,
            Type::Real,
            Type::Text,
            Type::Opaque,
        ];
        let ((shape, value_at), (mark, mark_at)) = (halves(value), halves(mark));
        let [stored, words] = shape.to_le_bytes();
        let [mark, number] = mark.to_le_bytes();
        Some(Self {
            number: NumberType::ALL.get(usize::from(number)).copied(),
            stored: *TYPES.get(usize::from(stored))?,
            words,
            value_at,
            mark: *[
                WriteTracking::None,
                WriteTracking::Flag,
                WriteTracking::Count,
            ]
            .get(usize::from(mark))?,
            mark_at,
        })
    }
}

/// What becomes of the result of an operation on words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ResultUse {
    /// It is stored at `to`.
    Store,
    /// If it is zero, the next `to` instructions are skipped.
    SkipUnless,
    /// It ends the script, as its value.
    Return,
    /// If it is zero, the script faults with `Unset`.
    Require,
}

impl ResultUse {
    #[inline(always)]
    pub(crate) fn from_code(code: u8) -> Option<Self> {
        Some(match code {
            0 => Self::Store,
            1 => Self::SkipUnless,
            2 => Self::Return,
            3 => Self::Require,
            _ => return None,
        })
    }
}

/// What an instruction does with its fields `to`, `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum InstructionKind {
    /// Applies an operation that is [on words](ScriptOp::is_on_words) to `a` and `b`. Both are read even
    /// if it has one operand. A plain value is `a | a`.
    Word(ScriptOp, ResultUse),
    /// Applies any other operation to `a` and `b`, and stores the result at `to`.
    Wide(ScriptOp),
    /// Changes the text `to`, whose cell is `b` words long, by `a`.
    Edit(TextEdit),
}

/// One step of a script.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    /// What it does.
    pub code: InstructionKind,
    /// Mostly the address of the result.
    pub to: u16,
    /// The address of the first operand.
    pub a: u16,
    /// Mostly the address of the second operand.
    pub b: u16,
}

impl Instruction {
    /// The instruction as words.
    pub const fn encode(self) -> [u32; 2] {
        let code = match self.code {
            InstructionKind::Word(op, sink) => [sink as u8, op as u8],
            InstructionKind::Wide(op) => [4, op as u8],
            InstructionKind::Edit(edit) => [5, edit as u8],
        };
        [
            join(u16::from_le_bytes(code), self.to),
            join(self.a, self.b),
        ]
    }

    pub(crate) fn decode([first, second]: [u32; 2]) -> Option<Self> {
        let ((code, to), (a, b)) = (halves(first), halves(second));
        let code = match code.to_le_bytes() {
            [4, op] => InstructionKind::Wide(ScriptOp::from_code(op)?),
            [5, edit] => InstructionKind::Edit(*TextEdit::ALL.get(usize::from(edit))?),
            [sink, op] => {
                InstructionKind::Word(ScriptOp::from_code(op)?, ResultUse::from_code(sink)?)
            }
        };
        Some(Self { code, to, a, b })
    }
}

/// Why words were refused as bytecode.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum BytecodeError {
    /// The header is of another format or version, or its sizes are impossible.
    Header,
    /// The words end before the parts that the header lists, or in the middle of a script.
    CutShort,
    /// The entry of this number has an unknown type, or lies outside the state.
    Entry(u16),
    /// The script of this number starts outside the code.
    Script(u16),
    /// The instruction of this number is unknown, or reaches outside the memory or the code.
    Instruction(u32),
    /// The memory given to the interpreter is too small.
    Memory {
        /// The words that the bytecode needs.
        needed: u16,
        /// The words given.
        available: u16,
    },
}

impl fmt::Display for BytecodeError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Header => f.write_str("the scripts are not in this version's format"),
            Self::CutShort => f.write_str("the scripts are cut short"),
            Self::Entry(entry) => write!(f, "entry {entry} is damaged"),
            Self::Script(script) => write!(f, "script {script} starts outside the code"),
            Self::Instruction(at) => write!(f, "script instruction {at} is damaged"),
            Self::Memory { needed, available } => write!(
                f,
                "the blackboard needs {} bytes, and {} are available",
                4 * u32::from(*needed),
                4 * u32::from(*available)
            ),
        }
    }
}

impl core::error::Error for BytecodeError {}

/// Words that passed validation: every instruction is known and stays within its bounds.
#[derive(Clone, Copy, Debug)]
pub struct Bytecode<W> {
    words: W,
    header: BytecodeHeader,
}

impl<W: AsRef<[u32]>> Bytecode<W> {
    /// Checks words from any source, in time proportional to their number.
    pub fn validate(words: W) -> Result<Self, BytecodeError> {
        let header = BytecodeHeader::decode(words.as_ref())?;
        let bytecode = Self { words, header };
        let code = bytecode.code();
        let last = code.last().copied().and_then(Instruction::decode);
        if bytecode.words.as_ref().len() != header.code_at() + 2 * code.len()
            || last.is_none_or(|last| {
                !matches!(last.code, InstructionKind::Word(_, ResultUse::Return))
            })
        {
            return Err(BytecodeError::CutShort);
        }
        for entry in 0..header.entries {
            if !bytecode.slot(entry).is_some_and(|slot| header.holds(slot)) {
                return Err(BytecodeError::Entry(entry));
            }
        }
        for script in 0..=header.scripts {
            let start = bytecode.start(script).checked_sub(header.code_at());
            if !start.is_some_and(|start| start % 2 == 0 && start / 2 < code.len()) {
                return Err(BytecodeError::Script(script));
            }
        }
        for (at, &words) in code.iter().enumerate() {
            let following = code.len() - at - 1;
            if !Instruction::decode(words).is_some_and(|step| header.allows(step, following)) {
                return Err(BytecodeError::Instruction(at as u32));
            }
        }
        Ok(bytecode)
    }

    /// The sizes of the parts.
    pub fn header(&self) -> BytecodeHeader {
        self.header
    }

    pub(crate) fn slot(&self, entry: u16) -> Option<EntryLayout> {
        let slots = self.words.as_ref();
        let slots = slots.get(self.header.slots_at()..self.header.starts_at())?;
        EntryLayout::decode(*slots.as_chunks().0.get(usize::from(entry))?)
    }

    #[inline(always)]
    pub(crate) fn words(&self) -> &[u32] {
        self.words.as_ref()
    }

    /// The word at which a script starts.
    #[inline(always)]
    pub(crate) fn start(&self, script: u16) -> usize {
        let start = self
            .words()
            .get(self.header.starts_at() + usize::from(script));
        start.map_or(usize::MAX, |&start| start as usize)
    }

    fn code(&self) -> &[[u32; 2]] {
        let code = self.words.as_ref().get(self.header.code_at()..);
        code.unwrap_or_default().as_chunks().0
    }
}

/// The least size of a value of this type.
const fn least_words(stored: Type) -> u16 {
    match stored {
        Type::Opaque => 0,
        Type::Bool | Type::Int | Type::Text => 1,
        Type::Long | Type::Real => 2,
    }
}

fn within(address: u16, words: u16, limit: u16) -> bool {
    u32::from(address) + u32::from(words) <= u32::from(limit)
}

impl BytecodeHeader {
    fn holds(self, slot: EntryLayout) -> bool {
        u16::from(slot.words) >= least_words(slot.stored)
            && within(slot.value_at, slot.words.into(), self.state_words)
            && (slot.mark == WriteTracking::None || within(slot.mark_at, 1, self.state_words))
    }

    fn allows(self, Instruction { code, to, a, b }: Instruction, following: usize) -> bool {
        let writes = |words| within(to, words, self.memory_words);
        let reads = |types: &[Type]| {
            types.iter().zip([a, b]).all(|(&stored, address)| {
                let limit = match address & CONSTANT {
                    0 => self.memory_words,
                    _ => self.constant_words.saturating_add(Self::WORDS as u16),
                };
                within(address & !CONSTANT, least_words(stored), limit)
            })
        };
        match code {
            InstructionKind::Word(op, sink) => {
                let fits = match sink {
                    ResultUse::Store => writes(1),
                    ResultUse::SkipUnless => usize::from(to) < following,
                    ResultUse::Return | ResultUse::Require => true,
                };
                fits && op.is_on_words() && reads(&[Type::Int; 2])
            }
            InstructionKind::Wide(op) => {
                let signature = op.signature();
                !op.is_on_words()
                    && reads(signature.operands)
                    && writes(least_words(signature.result))
            }
            InstructionKind::Edit(edit) => reads(edit.signature().operands) && writes(b),
        }
    }
}
