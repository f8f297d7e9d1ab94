//! Writes a graph as a table, joining the ops that most ticks end with.

use super::{FORMAT, NO_CELL, Opcode, TRAILER_WORDS, Table, Trailer, Word};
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
/// If they are too few, the error says how many are needed.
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
        if !matches!(op, Op::Jump { .. }) {
            for label in op.labels_mut().into_iter().flatten() {
                if self.len - label.index > REACH {
                    label.index = self.push(Op::Jump { to: *label });
                }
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

    /// The word at a label, if it has this opcode.
    fn earlier(&self, label: Label, opcode: Opcode) -> Option<Word> {
        self.words
            .get(label.index as usize)
            .copied()
            .filter(|word| word.opcode() == Some(opcode))
    }

    fn encode(&self, op: Op) -> Word {
        let to = |label: Label| ((self.len - label.index) * Word::BYTES as u32) as u16;
        match op {
            Op::Action {
                leaf,
                point,
                success,
                failure,
                running,
            } => word(Opcode::Action, [to(success), to(failure), point], leaf.0, to(running)),
            Op::Condition {
                leaf,
                point,
                yes,
                no,
            } => word(Opcode::Condition, [to(no), to(yes), point], leaf.0, 0),
            Op::Halt { leaf, next } => word(Opcode::Halt, [to(next), 0, 0], leaf.0, 0),
            Op::Script {
                script,
                into,
                yes,
                no,
                fault,
            } => {
                let cell = into.map_or(0, |slot| slot.cell);
                word(Opcode::Script, [to(yes), to(no), to(fault)], script.0, cell)
                    .flagged(Word::WIDE, into.is_some())
            }
            Op::At { point, next } => word(Opcode::At, [to(next), 0, 0], 0, point),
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
                None => on_slot(Opcode::AtLeast, [to(yes), to(no)], slot, value),
            },
            Op::Between {
                slot,
                low,
                high,
                yes,
                no,
            } => word(
                Opcode::Between,
                [to(yes), to(no), high - low],
                slot.cell,
                low,
            ),
            Op::Passed {
                cursor,
                high,
                yes,
                no,
            } => match self.earlier(no, Opcode::Finish) {
                Some(finish) if cursor == ROOT && high == Point::MAX => word(
                    Opcode::FinishUnlessPassed,
                    [to(yes), 0, 0],
                    finish.a(),
                    finish.b(),
                ),
                _ => word(Opcode::Passed, [to(yes), to(no), 0], cursor.cell, high),
            },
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
                word(Opcode::Due, [to(yes), to(no), 0], deadline.cell, 0)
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
            (Change::Set, Some(value)) => match self.earlier(next, Opcode::Return) {
                Some(end) if slot == ROOT => word(Opcode::Finish, [0; 3], value, end.b()),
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
    Word([opcode as u16, n1, n2, n3, a, b])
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
