//! Writes a graph as a table.
//!
//! Most ops become one word. There are three exceptions:
//!
//! - A table's leaves do not set the point register, so an `At` is put after a leaf if what follows
//!   reads the point.
//! - Most ticks end with the same few ops: check for an action that was passed over, store the
//!   root's cursor, return. They are joined into one `Finish` or `Wait`.
//! - A distance has 16 bits. A successor that lies further back is reached through a `Jump`.

use super::{FORMAT, NO_CELL, Opcode, TRAILER_WORDS, Table, Trailer, Word};
use crate::op::PointUse;
use crate::{
    AssignOperator, BuildError, Builder, GraphSummary, Label, NodeId, Op, OpSink, ResumePoint,
    RunningRange, SlotLifetime, SlotOperand, StateSlot,
};

/// How far back a successor may lie. The margin is for the jumps put in before an op.
const REACH: u32 = u16::MAX as u32 / Word::BYTES as u32 - 3;

/// Builds a tree into the start of `words`.
///
/// If they are too few, the error says about how many are needed.
pub fn build<'words>(
    builder: &mut Builder,
    words: &'words mut [Word],
) -> Result<Table<'words>, BuildError> {
    encode(builder.node_count(), words, |sink| {
        crate::lower(builder, sink)
    })
}

/// Makes a table of the graph that `feed` hands over, for a tree of so many nodes.
pub fn encode<'words>(
    nodes: u16,
    words: &'words mut [Word],
    feed: impl FnOnce(&mut dyn OpSink) -> Result<GraphSummary, BuildError>,
) -> Result<Table<'words>, BuildError> {
    let mut encoder = Encoder {
        words,
        len: u32::from(nodes).div_ceil(2),
    };
    let summary = feed(&mut encoder)?;
    if summary.tick.index + 1 != encoder.len {
        encoder.push(Op::Jump { to: summary.tick });
    }
    let trailer = Trailer {
        format: FORMAT,
        nodes,
        cells: summary.cells,
        wake: summary.wake.map_or(NO_CELL, |wake| wake.cell),
        call_depth: summary.call_depth,
        words: encoder.len + TRAILER_WORDS as u32,
        halt: summary.halt.index,
    };
    for word in trailer.pack() {
        encoder.append(word);
    }
    let (needed, available) = (encoder.len as usize, words.len());
    let words = words
        .get(..needed)
        .ok_or(BuildError::TableFull { needed, available })?;
    Ok(Table::validate(words).expect("the encoder writes valid tables"))
}

/// Goes on counting when the words run out, to learn how many are needed.
struct Encoder<'words> {
    words: &'words mut [Word],
    len: u32,
}

impl OpSink for Encoder<'_> {
    fn push(&mut self, mut op: Op) -> u32 {
        // A table's leaves leave the point register alone, which frees a register of the chip's.
        if let Op::Action { point, .. } | Op::Condition { point, .. } = op {
            let labels = op.labels_mut().into_iter().flatten();
            for next in labels.filter(|next| next.point_use != PointUse::None) {
                next.index = self.push(Op::At { point, next: *next });
            }
        }
        if let Op::At { point, next } = op
            && let Some(joined) = self
                .finish_at(point, next.index)
                .or_else(|| self.store_at(point, next.index))
        {
            return self.append(joined);
        }
        if !matches!(op, Op::Jump { .. }) {
            for label in op.labels_mut().into_iter().flatten() {
                label.index = self.within_reach(label.index);
            }
        }
        let word = self.encode(op);
        self.append(word)
    }

    fn close_loop(&mut self, again: u32, target: u32) {
        // A child that makes no op starts before its own loop's end.
        let word = match target.checked_sub(again) {
            Some(ahead) => long(Opcode::Again, ahead),
            None => long(Opcode::Jump, again - target),
        };
        if let Some(place) = self.words.get_mut(again as usize) {
            *place = word;
        }
    }

    fn slot(&mut self, _: StateSlot, _: u16, _: SlotLifetime) {}

    fn running_range(&mut self, node: NodeId, RunningRange { cell, low, high }: RunningRange) {
        if let Some(Word(fields)) = self.words.get_mut(node.index() / 2) {
            // The first of a pair also fills the second place, which an odd count leaves over.
            fields.as_chunks_mut().0[node.index() % 2..].fill([cell, low, high]);
        }
    }
}

impl Encoder<'_> {
    fn append(&mut self, word: Word) -> u32 {
        if let Some(place) = self.words.get_mut(self.len as usize) {
            *place = word;
        }
        self.len += 1;
        self.len - 1
    }

    /// The op itself, or a new jump to it.
    fn within_reach(&mut self, index: u32) -> u32 {
        match self.len - index {
            ..=REACH => index,
            distance => self.append(long(Opcode::Jump, distance)),
        }
    }

    fn distance(&self, index: u32) -> u16 {
        ((self.len - index) * Word::BYTES as u32) as u16
    }

    /// The word at an index, if it has this opcode.
    fn earlier(&self, index: u32, opcode: Opcode) -> Option<Word> {
        self.words
            .get(index as usize)
            .copied()
            .filter(|word| word.opcode() == Some(opcode))
    }

    /// One word for an `At` and the ops that follow it, if those end the tick.
    fn finish_at(&mut self, point: ResumePoint, start: u32) -> Option<Word> {
        let passed = self
            .earlier(start, Opcode::Passed)
            .filter(|word| (word.a(), word.b()) == (StateSlot::ROOT.cell, ResumePoint::MAX));
        let end = passed.map_or(start, |word| successor(start, word, 1));
        let (opcode, status) = match self.earlier(end, Opcode::Finish) {
            Some(finish) => (Opcode::Finish, finish.b()),
            None => {
                let store = self
                    .earlier(end, Opcode::StorePoint)
                    .filter(|word| word.a() == StateSlot::ROOT.cell)?;
                (
                    Opcode::Wait,
                    self.earlier(successor(end, store, 1), Opcode::Return)?.b(),
                )
            }
        };
        let halt = passed.map(|word| self.within_reach(successor(start, word, 2)));
        let halt = halt.map_or(0, |halt| self.distance(halt));
        Some(word(opcode, [halt, 0, point], 0, status))
    }

    /// One word for an `At` and a `StorePoint`, after which nothing reads the point register.
    fn store_at(&mut self, point: ResumePoint, start: u32) -> Option<Word> {
        let store = self.earlier(start, Opcode::StorePoint)?;
        let next = self.within_reach(successor(start, store, 1));
        let successors = [self.distance(next), 0, 0];
        Some(word(Opcode::Store, successors, store.a(), point))
    }

    fn encode(&self, op: Op) -> Word {
        let to = |label: Label| self.distance(label.index);
        let between = |slot: StateSlot, low, high: u16, yes, no| {
            let fields = [to(no), to(yes), high - low];
            word(Opcode::Between, fields, slot.cell, low)
        };
        match op {
            Op::Action {
                leaf,
                success,
                failure,
                running,
                ..
            } => Word([leaf.0, to(success), to(failure), 0, leaf.0, to(running)]),
            Op::Poll { leaf, cursor, .. } => word(Opcode::Poll, [0, 0, cursor.cell], leaf.0, 0),
            Op::Gathered {
                success,
                failure,
                running,
            } => word(
                Opcode::Gathered,
                [to(success), to(failure), 0],
                0,
                to(running),
            ),
            Op::Condition { leaf, yes, no, .. } => {
                word(Opcode::Condition, [to(no), to(yes), 0], leaf.0, 0)
            }
            Op::Halt { leaf, next } => word(Opcode::Halt, [to(next), 0, 0], leaf.0, 0),
            Op::Script {
                script,
                into,
                yes,
                no,
                fault,
            } => {
                let cell = into.map_or(0, |slot| slot.cell);
                word(Opcode::Script, [to(no), to(yes), to(fault)], script.0, cell)
                    .flagged(Word::WIDE, into.is_some())
            }
            Op::At { point, next } => word(Opcode::At, [to(next), 0, point], 0, 0),
            Op::Assign {
                slot,
                change,
                value,
                next,
            } => self.assign(slot, change, value, next),
            Op::Clear { first, count, next } => {
                word(Opcode::Clear, [to(next), 0, 0], first.cell, count)
            }
            Op::AtLeast {
                slot,
                value,
                yes,
                no,
            } => match narrow(slot, value) {
                Some(low) => between(slot, low, u16::MAX, yes, no),
                None => on_slot(Opcode::AtLeast, [to(no), to(yes)], slot, value),
            },
            Op::Between {
                slot,
                low,
                high,
                yes,
                no,
            } => between(slot, low, high, yes, no),
            Op::Passed {
                cursor,
                high,
                yes,
                no,
            } => word(Opcode::Passed, [to(no), to(yes), 0], cursor.cell, high),
            Op::Dispatch {
                slot,
                first,
                count,
                cases,
                otherwise,
            } => word(
                Opcode::Dispatch,
                [to(otherwise), to(cases), count],
                slot.cell,
                first,
            ),
            Op::Due { deadline, yes, no } => {
                word(Opcode::Due, [to(no), to(yes), 0], deadline.cell, 0)
            }
            Op::WakeAt { deadline, next } => {
                word(Opcode::WakeAt, [to(next), 0, 0], deadline.cell, 0)
            }
            Op::Control {
                control,
                children,
                cases,
                into,
                next,
            } => word(
                Opcode::Control,
                [to(next), to(cases), children],
                control.0,
                into.cell,
            ),
            Op::HaltControl { control, next } => {
                word(Opcode::HaltControl, [to(next), 0, 0], control.0, 0)
            }
            Op::Call { routine, next } => word(Opcode::Call, [to(next), to(routine), 0], 0, 0),
            Op::Jump { to } => long(Opcode::Jump, self.len - to.index),
            Op::Again { .. } => long(Opcode::Again, 0),
            Op::Return { status } => word(Opcode::Return, [0; 3], 0, status as u16),
        }
    }

    fn assign(
        &self,
        slot: StateSlot,
        change: AssignOperator,
        value: SlotOperand,
        next: Label,
    ) -> Word {
        let distance = self.distance(next.index);
        let only = [distance, 0, 0];
        match (change, narrow(slot, value)) {
            (AssignOperator::Set, Some(value)) => match self.earlier(next.index, Opcode::Return) {
                Some(end) if slot == StateSlot::ROOT && end.b() == value => {
                    word(Opcode::Finish, [0; 3], 0, value)
                }
                _ => word(Opcode::Store, only, slot.cell, value),
            },
            (AssignOperator::Set, None) if value == SlotOperand::Point => {
                word(Opcode::StorePoint, only, slot.cell, 0)
            }
            (AssignOperator::Add, Some(1)) => word(Opcode::Increment, only, slot.cell, 0),
            (AssignOperator::Set, _) => on_slot(Opcode::Set, [distance, 0], slot, value),
            (AssignOperator::Add, _) => on_slot(Opcode::Add, [distance, 0], slot, value),
            (AssignOperator::Subtract, _) => on_slot(Opcode::Subtract, [distance, 0], slot, value),
        }
    }
}

impl Word {
    fn flagged(mut self, flag: u16, set: bool) -> Self {
        self.0[0] |= if set { flag } else { 0 };
        self
    }
}

fn word(opcode: Opcode, [n1, n2, n3]: [u16; 3], a: u16, b: u16) -> Word {
    Word([Word::NO_ACTION | opcode as u16, n1, n2, n3, a, b])
}

/// The index of a successor of the word at `index`.
fn successor(index: u32, word: Word, field: usize) -> u32 {
    index - u32::from(word.0[field]) / Word::BYTES as u32
}

fn long(opcode: Opcode, value: u32) -> Word {
    word(opcode, [0; 3], value as u16, (value >> 16) as u16)
}

/// The value, if it is a constant and both it and the slot are narrow.
fn narrow(slot: StateSlot, value: SlotOperand) -> Option<u16> {
    match value {
        SlotOperand::Const(value) if !slot.wide => value.try_into().ok(),
        _ => None,
    }
}

fn on_slot(opcode: Opcode, [n1, n2]: [u16; 2], slot: StateSlot, value: SlotOperand) -> Word {
    let operand = match value {
        SlotOperand::Const(value) => long(opcode, value as u32),
        SlotOperand::Slot(StateSlot { cell, wide }) => long(opcode, cell.into())
            .flagged(Word::OPERAND_SLOT, true)
            .flagged(Word::OPERAND_WIDE, wide),
        SlotOperand::Now => long(opcode, 0).flagged(Word::OPERAND_NOW, true),
        SlotOperand::Point => unreachable!("the point register is only ever stored in a cursor"),
    };
    Word([operand.0[0], n1, n2, slot.cell, operand.a(), operand.b()]).flagged(Word::WIDE, slot.wide)
}
