//! The back end for tables: steps as the bytecode that `ticktree::script` interprets.

use std::collections::HashMap;

use ticktree_core::script::bytecode::{
    BytecodeHeader, CONSTANT, EntryLayout, Instruction, InstructionKind, ResultUse, WriteTracking,
};
use ticktree_core::script::ops::{ScriptOp, TextEdit};
use ticktree_core::script::{EntryId, Type};

use crate::Result;
use crate::blackboard::step::{
    BranchTest, ScriptStep, StepOperand, StorageType, TypedScript, walk,
};
use crate::blackboard::{BlackboardEntry, Constant};
use crate::diagnostic::Diagnostic;

/// The most words of memory, and of constants, that an address reaches.
const MAX_WORDS: usize = CONSTANT as usize;

pub(crate) fn assemble(entries: &[BlackboardEntry], scripts: &[TypedScript]) -> Result<Vec<u32>> {
    let mut assembler = BytecodeAssembler::default();
    for entry in entries {
        let storage = entry.storage();
        let slot = EntryLayout {
            stored: storage.stored,
            number: entry.number,
            words: storage.words() as u8,
            value_at: assembler.allocate(storage.words())?,
            mark: entry.mark,
            mark_at: assembler.allocate((entry.mark != WriteTracking::None).into())?,
        };
        assembler.slots.push(slot);
    }
    let state_words = assembler.next_word;
    let mut starts = Vec::new();
    for script in scripts.iter().chain([&start_script(entries)]) {
        starts.push(2 * assembler.code.len());
        assembler.next_word = state_words;
        assembler.script(script)?;
    }
    let header = BytecodeHeader {
        state_words: state_words as u16,
        memory_words: assembler.memory_words as u16,
        entries: entries.len() as u16,
        scripts: scripts.len() as u16,
        constant_words: assembler.constants.len() as u16,
    };
    let mut words = header.encode().to_vec();
    words.extend(assembler.constants);
    words.extend(assembler.slots.iter().flat_map(|slot| slot.encode()));
    words.extend(starts.iter().map(|start| (header.code_at() + start) as u32));
    words.extend(assembler.code.iter().flat_map(|step| step.encode()));
    Ok(words)
}

/// The script that gives entries their starting values.
fn start_script(entries: &[BlackboardEntry]) -> TypedScript {
    let mut steps = Vec::new();
    for entry in entries.iter().filter(|it| it.starts_set && !it.constant) {
        let to = StepOperand::Entry(entry.id);
        let start = entry
            .start
            .as_ref()
            .map(|it| StepOperand::Constant(it.as_kept_in(entry.number)));
        steps.extend(start.map(|from| match entry.stored {
            Type::Text => {
                let edit = TextEdit::Assign;
                ScriptStep::Edit { to, edit, from }
            }
            _ => ScriptStep::Copy { to, from },
        }));
        steps.push(ScriptStep::Wrote(entry.id));
    }
    TypedScript {
        temps: Vec::new(),
        steps,
        result: StepOperand::Constant(Constant::Int(0)),
    }
}

fn too_large(what: &str) -> Diagnostic {
    let limit = MAX_WORDS * 4 / 1024;
    Diagnostic::without_span(format!("the tree's {what} take more than {limit} KB"))
        .help("each use of a subtree has entries and scripts of its own: split the tree")
}

/// A constant text for a cell of up to so many words is stored word by word, which is quicker.
const SHORT_CELL_WORDS: u16 = 4;

#[derive(Default)]
struct BytecodeAssembler {
    slots: Vec<EntryLayout>,
    /// The address and size of each temp of the present script.
    temps: Vec<(u16, StorageType)>,
    /// How often the present script reads each temp.
    temp_reads: Vec<usize>,
    next_word: usize,
    memory_words: usize,
    constants: Vec<u32>,
    constant_addresses: HashMap<Vec<u32>, u16>,
    code: Vec<Instruction>,
}

impl BytecodeAssembler {
    fn allocate(&mut self, words: usize) -> Result<u16> {
        let address = self.next_word as u16;
        self.next_word += words;
        self.memory_words = self.memory_words.max(self.next_word);
        if self.next_word >= MAX_WORDS {
            return Err(too_large("entries"));
        }
        Ok(address)
    }

    fn constant(&mut self, constant: &Constant) -> Result<u16> {
        let cell = constant.cell().ok_or_else(|| too_large("texts"))?;
        if let Some(&address) = self.constant_addresses.get(&cell) {
            return Ok(address);
        }
        let address = (BytecodeHeader::WORDS + self.constants.len()) as u16 | CONSTANT;
        self.constants.extend(&cell);
        if BytecodeHeader::WORDS + self.constants.len() > MAX_WORDS {
            return Err(too_large("constants"));
        }
        self.constant_addresses.insert(cell, address);
        Ok(address)
    }

    fn address(&mut self, operand: &StepOperand) -> Result<u16> {
        Ok(match *operand {
            StepOperand::Constant(ref constant) => self.constant(constant)?,
            StepOperand::Entry(entry) => self.slot(entry).value_at,
            StepOperand::Writes(entry) => self.slot(entry).mark_at,
            StepOperand::Temp(temp) => self.temps[temp].0,
        })
    }

    /// The size of an entry or a temp.
    fn words(&self, place: &StepOperand) -> u16 {
        match *place {
            StepOperand::Entry(entry) => self.slot(entry).words.into(),
            StepOperand::Temp(temp) => self.temps[temp].1.words() as u16,
            StepOperand::Constant(_) | StepOperand::Writes(_) => 1,
        }
    }

    fn slot(&self, entry: EntryId) -> EntryLayout {
        self.slots[entry.index()]
    }

    fn push(&mut self, code: InstructionKind, to: u16, a: u16, b: u16) {
        self.code.push(Instruction { code, to, a, b });
    }

    /// Pushes an instruction whose result is the word at `from`.
    fn pass(&mut self, sink: ResultUse, to: u16, from: u16) {
        self.push(InstructionKind::Word(ScriptOp::BitOr, sink), to, from, from);
    }

    fn script(&mut self, script: &TypedScript) -> Result<()> {
        self.temps.clear();
        for (&storage, used) in script.temps.iter().zip(script.used_temps()) {
            let address = self.allocate(if used { storage.words() } else { 0 })?;
            self.temps.push((address, storage));
        }
        self.temp_reads = vec![0; script.temps.len()];
        let mut count = |operand: &StepOperand| {
            if let &StepOperand::Temp(temp) = operand {
                self.temp_reads[temp] += 1;
            }
        };
        count(&script.result);
        walk(&script.steps, &mut |step| {
            step.reads().iter().for_each(&mut count)
        });
        self.steps(&script.steps)?;
        self.sink(ResultUse::Return, &script.result, script.steps.last())
    }

    /// Hands a value to a sink. If the step `before` made it for this alone, that step does both.
    fn sink(
        &mut self,
        sink: ResultUse,
        value: &StepOperand,
        before: Option<&ScriptStep>,
    ) -> Result<()> {
        if let (&StepOperand::Temp(temp), Some(ScriptStep::Apply { to, op, .. })) = (value, before)
            && to == value
            && self.temp_reads[temp] == 1
            && op.is_on_words()
            && let Some(last) = self.code.last_mut()
        {
            (last.code, last.to) = (InstructionKind::Word(*op, sink), 0);
        } else {
            let from = self.address(value)?;
            self.pass(sink, 0, from);
        }
        Ok(())
    }

    fn steps(&mut self, steps: &[ScriptStep]) -> Result<()> {
        let before = [None].into_iter().chain(steps.iter().map(Some));
        (steps.iter().zip(before)).try_for_each(|(step, before)| self.step(step, before))
    }

    fn step(&mut self, step: &ScriptStep, before: Option<&ScriptStep>) -> Result<()> {
        match step {
            ScriptStep::Apply { to, op, operands } => {
                let (to, a) = (self.address(to)?, self.address(&operands[0])?);
                let b = operands.get(1).map_or(Ok(a), |b| self.address(b))?;
                match op.is_on_words() {
                    true => self.push(InstructionKind::Word(*op, ResultUse::Store), to, a, b),
                    false => self.push(InstructionKind::Wide(*op), to, a, b),
                }
            }
            ScriptStep::Copy { to, from } => {
                let (words, to, from) = (self.words(to), self.address(to)?, self.address(from)?);
                for word in 0..words {
                    self.pass(ResultUse::Store, to + word, from + word);
                }
            }
            ScriptStep::Edit {
                to,
                edit: TextEdit::Assign,
                from: StepOperand::Constant(text),
            } if self.words(to) <= SHORT_CELL_WORDS => {
                let (cell, at) = (text.cell().unwrap_or_default(), self.address(to)?);
                for word in 0..self.words(to) {
                    let value = cell.get(usize::from(word)).map_or(0, |&word| word as i32);
                    self.store_constant(at + word, value)?;
                }
            }
            ScriptStep::Edit { to, edit, from } => {
                let (words, to, from) = (self.words(to), self.address(to)?, self.address(from)?);
                self.push(InstructionKind::Edit(*edit), to, from, words);
            }
            &(ScriptStep::Wrote(entry) | ScriptStep::StandInWrote(entry)) => {
                let EntryLayout { mark, mark_at, .. } = self.slot(entry);
                match mark {
                    WriteTracking::None => {}
                    WriteTracking::Flag => self.store_constant(mark_at, 1)?,
                    WriteTracking::Count => {
                        let count = InstructionKind::Word(ScriptOp::CountWrite, ResultUse::Store);
                        self.push(count, mark_at, mark_at, mark_at);
                    }
                }
            }
            &ScriptStep::Unset(entry) if self.slot(entry).mark == WriteTracking::None => {}
            &ScriptStep::Unset(entry) => self.store_constant(self.slot(entry).mark_at, 0)?,
            &ScriptStep::Require(entry) => {
                self.pass(ResultUse::Require, 0, self.slot(entry).mark_at)
            }
            ScriptStep::If {
                test,
                then,
                otherwise,
            } => {
                match *test {
                    BranchTest::True(ref truth) => {
                        self.sink(ResultUse::SkipUnless, truth, before)?
                    }
                    BranchTest::IsSet(entry) => {
                        self.pass(ResultUse::SkipUnless, 0, self.slot(entry).mark_at);
                    }
                }
                self.branches(then, otherwise)?;
            }
        }
        Ok(())
    }

    fn store_constant(&mut self, to: u16, value: i32) -> Result<()> {
        let from = self.constant(&Constant::Int(value))?;
        self.pass(ResultUse::Store, to, from);
        Ok(())
    }

    /// The last instruction is the skip that tests the condition.
    fn branches(&mut self, then: &[ScriptStep], otherwise: &[ScriptStep]) -> Result<()> {
        let mut skip = self.code.len() - 1;
        self.steps(then)?;
        if !otherwise.is_empty() {
            let never = self.constant(&Constant::Int(0))?;
            self.pass(ResultUse::SkipUnless, 0, never);
            self.close_skip(skip)?;
            skip = self.code.len() - 1;
            self.steps(otherwise)?;
        }
        self.close_skip(skip)
    }

    /// Makes a skip land on the next instruction to be pushed.
    fn close_skip(&mut self, skip: usize) -> Result<()> {
        let distance = u16::try_from(self.code.len() - skip - 1);
        self.code[skip].to = distance.map_err(|_| too_large("longest script's steps"))?;
        Ok(())
    }
}
