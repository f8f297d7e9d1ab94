//! Runs a table's scripts.

use core::hash::{Hash, Hasher};

use crate::ScriptId;
use crate::script::bytecode::{
    CONSTANT, Instruction, InstructionKind, ResultUse, WriteTracking, halves,
};
use crate::script::ops::{self, Operands, ScriptNumber, ScriptOp};
use crate::script::{
    Blackboard, Bytecode, BytecodeError, EntryId, Fault, Incident, NumberType, Type, Value, text,
};

/// The blackboard of a table: bytecode in `W`, and the memory `M` in which it keeps its entries.
///
/// Two interpreters of one program are equal if their entries are, whatever faults they have met.
#[derive(Clone, Debug)]
pub struct Interpreter<W, M> {
    bytecode: Bytecode<W>,
    memory: M,
    incident: Option<Incident>,
}

impl<W: AsRef<[u32]>, M: AsRef<[u32]> + AsMut<[u32]>> Interpreter<W, M> {
    /// Gives the entries their starting values. `memory` needs the header's `memory_words`.
    pub fn new(bytecode: Bytecode<W>, memory: M) -> Result<Self, BytecodeError> {
        let needed = bytecode.header().memory_words;
        let available = u16::try_from(memory.as_ref().len()).unwrap_or(u16::MAX);
        if available < needed {
            return Err(BytecodeError::Memory { needed, available });
        }
        let mut interpreter = Self {
            bytecode,
            memory,
            incident: None,
        };
        interpreter.reset();
        Ok(interpreter)
    }

    /// Returns every entry to its starting state, and forgets any fault.
    pub fn reset(&mut self) {
        let header = self.bytecode.header();
        let memory = self.memory.as_mut().iter_mut();
        memory
            .take(header.memory_words.into())
            .for_each(|word| *word = 0);
        self.incident = None;
        let start = self.bytecode.start(header.scripts);
        self.run_from(start, ScriptId(header.scripts));
    }

    /// Runs a script for its value. `None` if it faulted: the writes before the fault stay.
    #[inline]
    pub fn run(&mut self, script: ScriptId) -> Option<i32> {
        let exists = script.0 < self.bytecode.header().scripts;
        let start = exists.then(|| self.bytecode.start(script.0));
        self.run_from(start.unwrap_or(usize::MAX), script)
    }

    #[inline(always)]
    fn run_from(&mut self, start: usize, script: ScriptId) -> Option<i32> {
        let mut machine = Evaluator {
            words: self.bytecode.words(),
            memory: self.memory.as_mut(),
        };
        machine
            .execute(start)
            .inspect_err(|&fault| Incident::record(&mut self.incident, fault, script))
            .ok()
    }
}

impl<W: AsRef<[u32]>, M: AsRef<[u32]>> Interpreter<W, M> {
    fn state(&self) -> &[u32] {
        let words = self.bytecode.header().state_words.into();
        self.memory.as_ref().get(..words).unwrap_or_default()
    }
}

impl<W: AsRef<[u32]>, M: AsRef<[u32]>> PartialEq for Interpreter<W, M> {
    fn eq(&self, other: &Self) -> bool {
        self.state() == other.state()
    }
}

impl<W: AsRef<[u32]>, M: AsRef<[u32]>> Eq for Interpreter<W, M> {}

impl<W: AsRef<[u32]>, M: AsRef<[u32]>> Hash for Interpreter<W, M> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.state().hash(state);
    }
}

impl<W: AsRef<[u32]>, M: AsRef<[u32]> + AsMut<[u32]>> Blackboard for Interpreter<W, M> {
    fn get(&self, entry: EntryId) -> Option<Value<'_>> {
        let (slot, memory) = (self.bytecode.slot(entry.0)?, self.memory.as_ref());
        if slot.mark != WriteTracking::None && *memory.get(usize::from(slot.mark_at))? == 0 {
            return None;
        }
        let words = memory.get(usize::from(slot.value_at)..)?;
        Some(match slot.stored {
            Type::Bool => Value::Bool(read_int(words).ok()? != 0),
            Type::Long => Value::Long(read_real(words).ok()?.to_bits() as i64),
            Type::Int if slot.number == Some(NumberType::F32) => {
                Value::Single(f32::from_bits(read_int(words).ok()? as u32))
            }
            Type::Int => Value::Int(read_int(words).ok()?),
            Type::Real => Value::Real(read_real(words).ok()?),
            Type::Text => Value::Text(text::as_str(words.get(..slot.words.into())?)),
            Type::Opaque => return None,
        })
    }

    fn set(&mut self, entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        let slot = self.bytecode.slot(entry.0).ok_or(Fault::NoSuchEntry)?;
        let (memory, at) = (self.memory.as_mut(), slot.value_at);
        match slot.stored {
            Type::Bool | Type::Int | Type::Long | Type::Real => {
                let number = match slot.number.ok_or(Fault::BadBytecode)?.fit(value)? {
                    Value::Single(real) => (real.to_bits() as i32).into(),
                    Value::Real(real) => real.into(),
                    Value::Long(long) => long.into(),
                    whole => whole.to_int()?.into(),
                };
                write(memory, at, number)?
            }
            Type::Text => {
                let cell = split(memory, at, slot.words.into())?.1;
                text::set(cell, value.to_text()?)?;
                clear_tail(cell);
            }
            Type::Opaque => value.to_written()?,
        }
        let writes = match (slot.mark, memory.get(usize::from(slot.mark_at))) {
            (WriteTracking::None, _) => return Ok(()),
            (WriteTracking::Count, Some(&writes)) => ops::count_write(writes as i32),
            _ => 1,
        };
        write(memory, slot.mark_at, writes.into())
    }

    fn take_fault(&mut self) -> Option<Incident> {
        self.incident.take()
    }
}

/// Not generic, so that an image holds one copy whatever its kinds of storage.
///
/// It checks every bound again. That costs a few cycles a time, and needs no trust in the storage.
struct Evaluator<'a> {
    words: &'a [u32],
    memory: &'a mut [u32],
}

impl Evaluator<'_> {
    /// Operations on words are the common case, so this loop knows no others.
    #[inline(never)]
    fn execute(&mut self, start: usize) -> Result<i32, Fault> {
        let mut code = self.words.get(start..).unwrap_or_default();
        while let [first, second, rest @ ..] = code {
            code = rest;
            let ((head, to), (a, b)) = (halves(*first), halves(*second));
            let [sink, op] = head.to_le_bytes();
            let Some(sink) = ResultUse::from_code(sink) else {
                self.wide([*first, *second])?;
                continue;
            };
            let operands = WordOperands([self.word(a)?, self.word(b)?]);
            let op = ScriptOp::from_code(op).filter(|op| op.is_on_words());
            let ScriptNumber::Int(value) = op.ok_or(Fault::BadBytecode)?.apply(&operands)? else {
                break;
            };
            match sink {
                ResultUse::Store => {
                    let place = self.memory.get_mut(usize::from(to));
                    *place.ok_or(Fault::BadBytecode)? = value as u32;
                }
                ResultUse::Return => return Ok(value),
                _ if value != 0 => {}
                ResultUse::SkipUnless => code = code.get(2 * usize::from(to)..).unwrap_or_default(),
                ResultUse::Require => return Err(Fault::Unset),
            }
        }
        Err(Fault::BadBytecode)
    }

    #[inline(always)]
    fn word(&self, address: u16) -> Result<i32, Fault> {
        let word = match address.checked_sub(CONSTANT) {
            None => self.memory.get(usize::from(address)),
            Some(constant) => self.words.get(usize::from(constant)),
        };
        Ok(*word.ok_or(Fault::BadBytecode)? as i32)
    }

    #[inline(never)]
    fn wide(&mut self, words: [u32; 2]) -> Result<(), Fault> {
        let Instruction { code, to, a, b } =
            Instruction::decode(words).ok_or(Fault::BadBytecode)?;
        match code {
            InstructionKind::Wide(op) if !op.is_on_words() => {
                let [a, b] = [a, b].map(|address| find(address, self.words, self.memory));
                let outcome = op.apply(&MemoryOperands(a, b))?;
                write(self.memory, to, outcome)
            }
            InstructionKind::Edit(edit) => {
                let (before, cell, after) = split(self.memory, to, b)?;
                let operand = match a.checked_sub(to.saturating_add(b)) {
                    Some(beyond) if a & CONSTANT == 0 => find(beyond, self.words, after),
                    _ => find(a, self.words, before),
                };
                edit.apply(cell, &MemoryOperands(operand, &[]))?;
                clear_tail(cell);
                Ok(())
            }
            _ => Err(Fault::BadBytecode),
        }
    }
}

/// The operands of an operation on words.
struct WordOperands([i32; 2]);

impl Operands for WordOperands {
    #[inline(always)]
    fn int(&self, position: usize) -> Result<i32, Fault> {
        self.0.get(position).copied().ok_or(Fault::BadBytecode)
    }

    #[inline(always)]
    fn long(&self, _: usize) -> Result<i64, Fault> {
        Err(Fault::BadBytecode)
    }

    #[inline(always)]
    fn real(&self, _: usize) -> Result<f64, Fault> {
        Err(Fault::BadBytecode)
    }

    #[inline(always)]
    fn cell(&self, _: usize) -> Result<&[u32], Fault> {
        Err(Fault::BadBytecode)
    }
}

/// Wipes what is left of an older text, so that equal entries are equal words.
fn clear_tail(cell: &mut [u32]) {
    let used = text::words_for(text::bytes(cell).len());
    for word in cell.iter_mut().skip(used) {
        *word = 0;
    }
}

/// The memory before a cell, the cell, and the memory after it.
type AroundCell<'a> = (&'a [u32], &'a mut [u32], &'a [u32]);

fn split(memory: &mut [u32], at: u16, words: u16) -> Result<AroundCell<'_>, Fault> {
    let split = memory.split_at_mut_checked(at.into());
    let (before, rest) = split.ok_or(Fault::BadBytecode)?;
    let split = rest.split_at_mut_checked(words.into());
    let (cell, after) = split.ok_or(Fault::BadBytecode)?;
    Ok((before, cell, after))
}

/// The words from an address on.
#[inline(always)]
fn find<'a>(address: u16, constants: &'a [u32], memory: &'a [u32]) -> &'a [u32] {
    let words = match address & CONSTANT {
        0 => memory,
        _ => constants,
    };
    let at = usize::from(address & !CONSTANT);
    words.get(at..).unwrap_or_default()
}

#[inline(always)]
fn read_int(words: &[u32]) -> Result<i32, Fault> {
    let word = words.first().ok_or(Fault::BadBytecode)?;
    Ok(*word as i32)
}

#[inline(always)]
fn read_real(words: &[u32]) -> Result<f64, Fault> {
    let &[low, high] = words.first_chunk().ok_or(Fault::BadBytecode)?;
    Ok(f64::from_bits(u64::from(high) << 32 | u64::from(low)))
}

#[inline(always)]
fn write(memory: &mut [u32], at: u16, outcome: ScriptNumber) -> Result<(), Fault> {
    match (memory.get_mut(at.into()..), outcome) {
        (Some([word, ..]), ScriptNumber::Int(int)) => *word = int as u32,
        (Some([low, high, ..]), ScriptNumber::Long(long)) => {
            (*low, *high) = (long as u32, (long >> 32) as u32)
        }
        (Some([low, high, ..]), ScriptNumber::Real(real)) => {
            (*low, *high) = (real.to_bits() as u32, (real.to_bits() >> 32) as u32);
        }
        _ => return Err(Fault::BadBytecode),
    }
    Ok(())
}

/// The words from each operand's address on.
struct MemoryOperands<'a>(&'a [u32], &'a [u32]);

impl Operands for MemoryOperands<'_> {
    #[inline(always)]
    fn int(&self, position: usize) -> Result<i32, Fault> {
        read_int(self.cell(position)?)
    }

    #[inline(always)]
    fn long(&self, position: usize) -> Result<i64, Fault> {
        Ok(self.real(position)?.to_bits() as i64)
    }

    #[inline(always)]
    fn real(&self, position: usize) -> Result<f64, Fault> {
        read_real(self.cell(position)?)
    }

    #[inline(always)]
    fn cell(&self, position: usize) -> Result<&[u32], Fault> {
        Ok(if position == 0 { self.0 } else { self.1 })
    }
}
