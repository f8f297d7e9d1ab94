//! A table's instructions as a graph, in which equal ones are one.
//!
//! An instruction names its successors by number, and those are added first. So two instructions
//! are equal only if all that follows them is, and keeping one of each shares every common tail.

use std::collections::{BTreeSet, HashMap};

use ticktree_core::table::{Assembler, InstructionSink, Opcode};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Instruction {
    pub opcode: Opcode,
    /// Its fields, and then those of its items.
    pub numbers: Vec<u32>,
    /// How many of those are fields.
    fields: usize,
}

impl Instruction {
    fn successors(&self) -> impl Iterator<Item = u32> {
        let numbers = self.numbers.iter().enumerate();
        numbers.filter_map(|(index, &number)| self.opcode.leads_on(index).then_some(number))
    }
}

/// The instructions of one routine.
#[derive(Debug, Default)]
pub(super) struct RoutineCode {
    instructions: Vec<Instruction>,
    known: HashMap<Instruction, u32>,
    /// For each, whether the point register is read from there on, before it is set.
    reads_point: Vec<bool>,
    /// For each `Again`, the start of its loop and its most rounds.
    loops: HashMap<u32, (u32, Option<u32>)>,
}

impl RoutineCode {
    pub(super) fn get(&self, id: u32) -> &Instruction {
        &self.instructions[id as usize]
    }

    pub(super) fn reads_point(&self, id: u32) -> bool {
        self.reads_point[id as usize]
    }

    /// Adds an `Again`, which equals no other.
    pub(super) fn open_loop(&mut self, spent: u32) -> u32 {
        let again = self.add(Opcode::Again, &[spent]);
        self.known.remove(&self.instructions[again as usize]);
        again
    }

    pub(super) fn close_loop(&mut self, again: u32, start: u32, most_rounds: Option<u32>) {
        self.loops.insert(again, (start, most_rounds));
    }

    /// What can be reached from `start`, successors first.
    pub(super) fn reached(&self, start: u32) -> BTreeSet<u32> {
        let (mut reached, mut open) = (BTreeSet::new(), vec![start]);
        while let Some(id) = open.pop() {
            if reached.insert(id) {
                open.extend(
                    self.get(id)
                        .successors()
                        .chain(self.loops.get(&id).map(|it| it.0)),
                );
            }
        }
        reached
    }

    /// The routines that it calls or enters, as they were given to `Call` and `Control`.
    pub(super) fn callees(&self, start: u32) -> Vec<u32> {
        let reached = self.reached(start).into_iter().map(|id| self.get(id));
        reached
            .flat_map(|it| it.numbers[routine_fields(it)].to_vec())
            .collect()
    }

    /// Writes the routine, between the assembler's `begin_routine` and `end_routine`.
    pub(super) fn write(
        &self,
        start: u32,
        routines: &HashMap<u32, u32>,
        out: &mut Assembler<'_>,
    ) -> u32 {
        let mut positions = HashMap::new();
        for id in self.reached(start) {
            let Instruction {
                opcode,
                mut numbers,
                fields,
            } = self.get(id).clone();
            for (index, number) in numbers.iter_mut().enumerate() {
                if opcode.leads_on(index) {
                    *number = positions[number];
                } else if routine_fields(self.get(id)).contains(&index) {
                    *number = routines[number];
                }
            }
            positions.insert(
                id,
                out.add_with(opcode, &numbers[..fields], &|item| numbers[fields + item]),
            );
        }
        for (again, &(start, most_rounds)) in &self.loops {
            if let Some(&again) = positions.get(again) {
                out.close_loop(again, positions[&start]);
                out.allow_rounds(most_rounds);
            }
        }
        positions[&start]
    }
}

fn routine_fields(instruction: &Instruction) -> std::ops::Range<usize> {
    match instruction.opcode {
        Opcode::Call => 1..2,
        Opcode::Control => instruction.fields..instruction.numbers.len(),
        _ => 0..0,
    }
}

impl InstructionSink for RoutineCode {
    fn add_with(&mut self, opcode: Opcode, fields: &[u32], item: &dyn Fn(usize) -> u32) -> u32 {
        use Opcode::*;
        let items = (0..opcode.item_fields(fields)).map(item);
        let instruction = Instruction {
            opcode,
            numbers: fields.iter().copied().chain(items).collect(),
            fields: fields.len(),
        };
        let is_test = matches!(
            opcode,
            AtLeast
                | Between
                | Passed
                | Due
                | Equal
                | EqualBits
                | Less
                | LessBits
                | EqualWords
                | LessWords
        );
        if is_test && fields[0] == fields[1] || opcode == At && !self.reads_point(fields[0]) {
            return fields[0];
        }
        let reads_point = match opcode {
            Action | LongAction | Condition | LongCondition | At | LoadPoint => false,
            StorePoint | Passed | Wait | WaitUnlessPassed | AnswerUnlessPassed => true,
            _ => instruction.successors().any(|next| self.reads_point(next)),
        };
        *self
            .known
            .entry(instruction)
            .or_insert_with_key(|instruction| {
                self.instructions.push(instruction.clone());
                self.reads_point.push(reads_point);
                self.instructions.len() as u32 - 1
            })
    }
}
