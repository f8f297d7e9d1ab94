//! The back end for tables: steps as the bytecode of `ticktree_script`.

use std::collections::HashMap;

use ticktree_script::bytecode::{CONSTANT, Code, Header, Instruction, Mark, Slot};
use ticktree_script::ops::{Edit, Op};
use ticktree_script::{EntryId, Type};

use crate::step::{Operand, Script, Step, Storage, Test};
use crate::{Constant, Entry, Error};

/// The most words of memory, and of constants, that an address reaches.
const MAX_WORDS: usize = CONSTANT as usize;

pub(crate) fn assemble(entries: &[Entry], scripts: &[Script]) -> Result<Vec<u32>, Error> {
    let mut assembler = Assembler::default();
    for entry in entries {
        let storage = entry.storage();
        let slot = Slot {
            stored: storage.stored,
            words: storage.words() as u8,
            value_at: assembler.allocate(storage.words())?,
            mark: entry.mark,
            mark_at: assembler.allocate((entry.mark != Mark::None).into())?,
        };
        assembler.slots.push(slot);
    }
    let state_words = assembler.next_word;
    let mut starts = Vec::new();
    for script in scripts.iter().chain([&start_script(entries)]) {
        starts.push(assembler.code.len() as u32);
        assembler.next_word = state_words;
        assembler.script(script)?;
    }
    let header = Header {
        state_words: state_words as u16,
        memory_words: assembler.memory_words as u16,
        entries: entries.len() as u16,
        scripts: scripts.len() as u16,
        constant_words: assembler.constants.len() as u16,
    };
    let mut words = header.encode().to_vec();
    words.extend(assembler.slots.iter().flat_map(|slot| slot.encode()));
    words.extend(starts);
    words.extend(assembler.constants);
    words.extend(assembler.code.iter().flat_map(|step| step.encode()));
    Ok(words)
}

/// The script that gives entries their starting values.
fn start_script(entries: &[Entry]) -> Script {
    let mut steps = Vec::new();
    for entry in entries.iter().filter(|it| it.starts_set && !it.constant) {
        let to = Operand::Entry(entry.id);
        let start = entry.start.clone().map(Operand::Constant);
        steps.extend(start.map(|from| match entry.stored {
            Type::Text => {
                let edit = Edit::Assign;
                Step::Edit { to, edit, from }
            }
            _ => Step::Copy { to, from },
        }));
        steps.push(Step::Wrote(entry.id));
    }
    Script {
        temps: Vec::new(),
        steps,
        result: Operand::Constant(Constant::Int(0)),
    }
}

fn too_large(what: &str) -> Error {
    let limit = MAX_WORDS * 4 / 1024;
    Error::new(format!("the tree's {what} take more than {limit} KB"))
        .help("each use of a subtree has entries and scripts of its own: split the tree")
}

#[derive(Default)]
struct Assembler {
    slots: Vec<Slot>,
    /// The address and size of each temp of the present script.
    temps: Vec<(u16, Storage)>,
    next_word: usize,
    memory_words: usize,
    constants: Vec<u32>,
    constant_addresses: HashMap<Vec<u32>, u16>,
    code: Vec<Instruction>,
}

impl Assembler {
    fn allocate(&mut self, words: usize) -> Result<u16, Error> {
        let address = self.next_word as u16;
        self.next_word += words;
        self.memory_words = self.memory_words.max(self.next_word);
        if self.next_word >= MAX_WORDS {
            return Err(too_large("entries"));
        }
        Ok(address)
    }

    fn constant(&mut self, constant: &Constant) -> Result<u16, Error> {
        let cell = constant.cell().ok_or_else(|| too_large("texts"))?;
        if let Some(&address) = self.constant_addresses.get(&cell) {
            return Ok(address);
        }
        let address = self.constants.len() as u16 | CONSTANT;
        self.constants.extend(&cell);
        if self.constants.len() > MAX_WORDS {
            return Err(too_large("constants"));
        }
        self.constant_addresses.insert(cell, address);
        Ok(address)
    }

    fn address(&mut self, operand: &Operand) -> Result<u16, Error> {
        Ok(match *operand {
            Operand::Constant(ref constant) => self.constant(constant)?,
            Operand::Entry(entry) => self.slot(entry).value_at,
            Operand::Writes(entry) => self.slot(entry).mark_at,
            Operand::Temp(temp) => self.temps[temp].0,
        })
    }

    /// The size of an entry or a temp.
    fn words(&self, place: &Operand) -> u16 {
        match *place {
            Operand::Entry(entry) => self.slot(entry).words.into(),
            Operand::Temp(temp) => self.temps[temp].1.words() as u16,
            Operand::Constant(_) | Operand::Writes(_) => 1,
        }
    }

    fn slot(&self, entry: EntryId) -> Slot {
        self.slots[entry.index()]
    }

    fn push(&mut self, code: Code, to: u16, a: u16, b: u16) {
        self.code.push(Instruction { code, to, a, b });
    }

    fn script(&mut self, script: &Script) -> Result<(), Error> {
        self.temps.clear();
        for (&storage, used) in script.temps.iter().zip(script.used_temps()) {
            let address = self.allocate(if used { storage.words() } else { 0 })?;
            self.temps.push((address, storage));
        }
        self.steps(&script.steps)?;
        let result = self.address(&script.result)?;
        self.push(Code::Return, 0, result, 0);
        Ok(())
    }

    fn steps(&mut self, steps: &[Step]) -> Result<(), Error> {
        steps.iter().try_for_each(|step| self.step(step))
    }

    fn step(&mut self, step: &Step) -> Result<(), Error> {
        match step {
            Step::Apply { to, op, operands } => {
                let (to, a) = (self.address(to)?, self.address(&operands[0])?);
                let b = operands.get(1).map_or(Ok(0), |b| self.address(b))?;
                self.push(Code::Op(*op), to, a, b);
            }
            Step::Copy { to, from } => {
                let (words, to, from) = (self.words(to), self.address(to)?, self.address(from)?);
                for word in 0..words {
                    self.push(Code::Copy, to + word, from + word, 0);
                }
            }
            Step::Edit { to, edit, from } => {
                let (words, to, from) = (self.words(to), self.address(to)?, self.address(from)?);
                self.push(Code::Edit(*edit), to, from, words);
            }
            &Step::Wrote(entry) => match self.slot(entry) {
                Slot {
                    mark: Mark::Count,
                    mark_at,
                    ..
                } => self.push(Code::Op(Op::CountWrite), mark_at, mark_at, 0),
                slot => self.set_mark(slot, 1)?,
            },
            &Step::Unset(entry) => self.set_mark(self.slot(entry), 0)?,
            &Step::Require { entry, .. } => {
                self.push(Code::Require, 0, self.slot(entry).mark_at, 0)
            }
            Step::If {
                test,
                then,
                otherwise,
            } => self.branch(test, then, otherwise)?,
        }
        Ok(())
    }

    fn set_mark(&mut self, slot: Slot, value: i32) -> Result<(), Error> {
        if slot.mark != Mark::None {
            let value = self.constant(&Constant::Int(value))?;
            self.push(Code::Copy, slot.mark_at, value, 0);
        }
        Ok(())
    }

    fn branch(&mut self, test: &Test, then: &[Step], otherwise: &[Step]) -> Result<(), Error> {
        let test = match *test {
            Test::True(ref operand) => self.address(operand)?,
            Test::IsSet { entry, .. } => self.slot(entry).mark_at,
        };
        let mut skip = self.open_skip(test);
        self.steps(then)?;
        if !otherwise.is_empty() {
            let never = self.constant(&Constant::Int(0))?;
            let past_otherwise = self.open_skip(never);
            self.close_skip(skip)?;
            self.steps(otherwise)?;
            skip = past_otherwise;
        }
        self.close_skip(skip)
    }

    fn open_skip(&mut self, test: u16) -> usize {
        self.push(Code::SkipUnless, 0, test, 0);
        self.code.len() - 1
    }

    /// Makes a skip land on the next instruction to be pushed.
    fn close_skip(&mut self, skip: usize) -> Result<(), Error> {
        let distance = u16::try_from(self.code.len() - skip - 1);
        self.code[skip].to = distance.map_err(|_| too_large("longest script's steps"))?;
        Ok(())
    }
}
