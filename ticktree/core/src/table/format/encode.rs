//! Writes a graph as a table, joining the ops that most ticks end with.

use super::{FORMAT, NO_CELL, Opcode, TRAILER_WORDS, Table, Trailer, Word};
use crate::op::PointUse;
use crate::{
    BuildError, Builder, Change, Label, Lifetime, Mark, NodeId, Op, Point, Sink, Slot, Value,
};

/// How far back a successor may lie. The margin is for the jumps put in before an op.
const REACH: u32 = u16::MAX as u32 / Word::BYTES as u32 - 3;

const ROOT: Slot = Slot {
    cell: 0,
    wide: false,
};

/// Builds a tree into the start of `words`.
///
/// If they are too few, the error says about how many are needed.
pub fn build<'words>(
    builder: &mut Builder,
    words: &'words mut [Word],
) -> Result<Table<'words>, BuildError> {
    let nodes = builder.node_count();
    let mut encoder = Encoder {
        words,
        len: u32::from(nodes).div_ceil(2),
    };
    let outline = crate::lower(builder, &mut encoder)?;
    if outline.tick.index + 1 != encoder.len {
        encoder.push(Op::Jump { to: outline.tick });
    }
    let trailer = Trailer {
        format: FORMAT,
        nodes,
        cells: outline.cells,
        wake: outline.wake.map_or(NO_CELL, |wake| wake.cell),
        call_depth: outline.call_depth,
        words: encoder.len + TRAILER_WORDS as u32,
        halt: outline.halt.index,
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

impl Sink for Encoder<'_> {
    fn push(&mut self, mut op: Op) -> u32 {
        // A table's leaves leave the point register alone, which frees a register of the chip's.
        if let Op::Action { point, .. } | Op::Condition { point, .. } = op {
            for next in op
                .labels_mut()
                .into_iter()
                .flatten()
                .filter(|next| next.point_use != PointUse::None)
            {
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

    fn close_loop(&mut self, again: Label, to: Label) {
        // A child that makes no op starts before its own loop's end.
        let word = match to.index.checked_sub(again.index) {
            Some(ahead) => long(Opcode::Again, ahead),
            None => long(Opcode::Jump, again.index - to.index),
        };
        if let Some(place) = self.words.get_mut(again.index as usize) {
            *place = word;
        }
    }

    fn slot(&mut self, _: Slot, _: u16, _: Lifetime) {}

    fn mark(&mut self, node: NodeId, Mark { cell, low, high }: Mark) {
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
    fn finish_at(&mut self, point: Point, start: u32) -> Option<Word> {
        let passed = self
            .earlier(start, Opcode::Passed)
            .filter(|word| (word.a(), word.b()) == (ROOT.cell, Point::MAX));
        let end = passed.map_or(start, |word| successor(start, word, 1));
        let (opcode, status) = match self.earlier(end, Opcode::Finish) {
            Some(finish) => (Opcode::Finish, finish.b()),
            None => {
                let store = self
                    .earlier(end, Opcode::StorePoint)
                    .filter(|word| word.a() == ROOT.cell)?;
                (
                    Opcode::Wait,
                    self.earlier(successor(end, store, 1), Opcode::Return)?.b(),
                )
            }
        };
        let halt = passed.map(|word| self.within_reach(successor(start, word, 2)));
        Some(word(
            opcode,
            [halt.map_or(0, |halt| self.distance(halt)), 0, point],
            0,
            status,
        ))
    }

    /// One word for an `At` and a `StorePoint`, after which nothing reads the point register.
    fn store_at(&mut self, point: Point, start: u32) -> Option<Word> {
        let store = self.earlier(start, Opcode::StorePoint)?;
        let next = self.within_reach(successor(start, store, 1));
        Some(word(
            Opcode::Store,
            [self.distance(next), 0, 0],
            store.a(),
            point,
        ))
    }

    fn encode(&self, op: Op) -> Word {
        let to = |label: Label| self.distance(label.index);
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
            } => self.assign(slot, change, value, next, to(next)),
            Op::Clear { first, count, next } => {
                word(Opcode::Clear, [to(next), 0, 0], first.cell, count)
            }
            Op::AtLeast {
                slot,
                value,
                yes,
                no,
            } => match narrow(slot, value) {
                Some(low) => self.encode(Op::Between {
                    slot,
                    low,
                    high: u16::MAX,
                    yes,
                    no,
                }),
                None => on_slot(Opcode::AtLeast, [to(no), to(yes)], slot, value),
            },
            Op::Between {
                slot,
                low,
                high,
                yes,
                no,
            } => word(
                Opcode::Between,
                [to(no), to(yes), high - low],
                slot.cell,
                low,
            ),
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

    fn assign(&self, slot: Slot, change: Change, value: Value, next: Label, distance: u16) -> Word {
        let only = [distance, 0, 0];
        match (change, narrow(slot, value)) {
            (Change::Set, Some(value)) => match self.earlier(next.index, Opcode::Return) {
                Some(end) if slot == ROOT && end.b() == value => {
                    word(Opcode::Finish, [0; 3], 0, value)
                }
                _ => word(Opcode::Store, only, slot.cell, value),
            },
            (Change::Set, None) if value == Value::Point => {
                word(Opcode::StorePoint, only, slot.cell, 0)
            }
            (Change::Add, Some(1)) => word(Opcode::Increment, only, slot.cell, 0),
            (Change::Set, _) => on_slot(Opcode::Set, [distance, 0], slot, value),
            (Change::Add, _) => on_slot(Opcode::Add, [distance, 0], slot, value),
            (Change::Subtract, _) => on_slot(Opcode::Subtract, [distance, 0], slot, value),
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
fn narrow(slot: Slot, value: Value) -> Option<u16> {
    match value {
        Value::Const(value) if !slot.wide => value.try_into().ok(),
        _ => None,
    }
}

fn on_slot(opcode: Opcode, [n1, n2]: [u16; 2], slot: Slot, value: Value) -> Word {
    let operand = match value {
        Value::Const(value) => long(opcode, value as u32),
        Value::Slot(Slot { cell, wide }) => long(opcode, cell.into())
            .flagged(Word::OPERAND_SLOT, true)
            .flagged(Word::OPERAND_WIDE, wide),
        Value::Now => long(opcode, 0).flagged(Word::OPERAND_NOW, true),
        Value::Point => unreachable!("the point register is only ever stored in a cursor"),
    };
    Word([operand.0[0], n1, n2, slot.cell, operand.a(), operand.b()]).flagged(Word::WIDE, slot.wide)
}
