//! Writes instructions as bytes, from the last to the first, with no heap.
//!
//! Code grows from the end of the buffer towards its start. An instruction's *position* is its
//! distance from that end, so it is known as soon as the instruction is written, and so is the distance
//! to each successor. The assembler picks the narrow or the wide form, puts in a `Jump` where a
//! successor is too far, and works out all that the validator wants to be told of calls and loops.

use super::instruction::{ANY_CALLS, Decoded, FieldKind, Opcode, number_at};
use super::{
    HEADER_BYTES, Header, INDEX_BLOCK_BYTES, MAGIC, NO_START, NO_WAKE_WORD, Table, TableError,
    Word, seal,
};
use crate::{BuildError, NodeId, RoutineKind, RunningRange, StateSlot};

const MOST_FIELDS: usize = 6;
const MOST_DISTANCE: usize = u8::MAX as usize;
const WIDE_JUMP_BYTES: usize = Opcode::Jump.shape().bytes(0, true);
const CASE_BYTES: usize = 3;
/// Distances have at most three bytes.
const MOST_BYTES: usize = (1 << 24) - 1;

/// Takes instructions, successors first.
pub trait InstructionSink {
    /// Takes an instruction, and returns the number by which later ones name it.
    ///
    /// `fields` leaves out what the assembler works out: frames, rounds and the start of a loop.
    /// `item` gives the fields of its items, all in a row.
    fn add_with(&mut self, opcode: Opcode, fields: &[u32], item: &dyn Fn(usize) -> u32) -> u32;

    /// The same for one with no items.
    fn add(&mut self, opcode: Opcode, fields: &[u32]) -> u32 {
        self.add_with(opcode, fields, &|_| 0)
    }
}

/// What must be known of a table before its code.
#[derive(Clone, Copy, Debug, Default)]
pub struct TablePlan {
    /// How many nodes it has.
    pub nodes: u16,
    /// The words that its slots and entries take.
    pub data_words: usize,
    /// The slot in which nodes ask for a tick.
    pub wake: Option<StateSlot>,
    /// Whether it has an `Again`.
    pub has_loops: bool,
    /// Whether some number of a [`RunningRange`] exceeds a byte.
    pub has_wide_ranges: bool,
}

/// A bound on the rounds that some loops go in one run.
#[derive(Clone, Copy, Debug)]
struct LoopRounds {
    /// Loops that go round at most once in a run, however they nest.
    single: u32,
    /// The product of the others' counts, each plus one.
    product: u32,
}

impl LoopRounds {
    const NONE: Self = Self {
        single: 0,
        product: 1,
    };

    fn most(self) -> u32 {
        self.product.saturating_mul(self.single + 1)
    }
}

/// A table in the making.
#[derive(Debug)]
pub struct Assembler<'bytes> {
    buffer: &'bytes mut [u8],
    header: Header,
    /// The position of the instruction that was last written.
    front: usize,
    held_cases: usize,
    /// The most room that has been needed at once.
    least_bytes: usize,
    /// Lately written jumps, by their targets.
    jumps: [(u32, u32); 16],
    /// The present routine: its kind, the position where it ends, and what its calls need.
    kind: RoutineKind,
    routine_end: usize,
    top: usize,
    calls: usize,
    own_loops: LoopRounds,
    /// Those of all called routines, which spend their callers' rounds.
    called_loops: LoopRounds,
}

impl<'bytes> Assembler<'bytes> {
    /// Starts a table in `buffer`.
    pub fn new(buffer: &'bytes mut [u8], plan: TablePlan) -> Self {
        let first_frame = plan.data_words + usize::from(plan.has_loops);
        Self {
            buffer,
            header: Header {
                bytes: 0,
                code_at: 0,
                code_end: 0,
                halt: 0,
                nodes: plan.nodes.into(),
                range_bytes: 1 + usize::from(plan.has_wide_ranges),
                has_interface: 0,
                data_words: plan.data_words,
                first_frame,
                words: first_frame,
                wake: plan
                    .wake
                    .map_or(NO_WAKE_WORD, |slot| usize::from(slot.cell / 2)),
            },
            front: 0,
            held_cases: 0,
            least_bytes: 0,
            jumps: [(0, 0); _],
            kind: RoutineKind::Called,
            routine_end: 0,
            top: first_frame,
            calls: 0,
            own_loops: LoopRounds::NONE,
            called_loops: LoopRounds::NONE,
        }
    }

    /// Starts a routine. Those that it calls must have been ended, and the tick comes last.
    pub fn begin_routine(&mut self, kind: RoutineKind) {
        (self.kind, self.routine_end) = (kind, self.front);
        (self.top, self.calls) = (self.header.first_frame, 0);
        (self.own_loops, self.jumps) = (LoopRounds::NONE, [(0, 0); _]);
    }

    /// Ends it, and returns the number by which a `Call` or a `Control` names it.
    pub fn end_routine(&mut self, mut start: u32) -> u32 {
        let is_called = self.kind == RoutineKind::Called;
        let in_calls = (self.called_loops.most() - 1).saturating_mul(self.calls as u32);
        let rounds = self.own_loops.most().saturating_add(in_calls) - 1;
        if !is_called && rounds > 0 {
            start = self.add(Opcode::Rounds, &[start, u32::BITS - rounds.leading_zeros()]);
        }
        if start as usize != self.front {
            start = self.add(Opcode::Jump, &[start]);
        }
        let top = self.top + usize::from(is_called);
        self.header.words = self.header.words.max(top);
        let mut position = self.front;
        while let Some(instruction) = self
            .decode(position)
            .filter(|_| position > self.routine_end)
        {
            if instruction.opcode == Opcode::Return {
                let (offset, size) = Opcode::Return.shape().place(0, instruction.wide);
                self.write(position - offset, top - 1, size);
            }
            position -= instruction.end - instruction.at;
        }
        let header = if is_called {
            Opcode::Called
        } else {
            Opcode::Entered
        };
        self.add(header, &[self.calls as u32, top as u32]);
        start
    }

    /// Gives an `Again` its target.
    pub fn close_loop(&mut self, again: u32, mut target: u32) {
        if target <= again {
            // The loop's body came to nothing, so its start lies further on.
            target = self.add(Opcode::Jump, &[target]);
        }
        if let Some(instruction) = self.decode(again as usize) {
            let (offset, size) = Opcode::Again.shape().place(1, instruction.wide);
            self.write(again as usize - offset, (target - again) as usize, size);
        }
    }

    /// Allows for a loop, by the `most_rounds` of its [`Op::Again`](crate::Op::Again).
    pub fn allow_rounds(&mut self, most_rounds: Option<u32>) {
        let loops = match self.kind {
            RoutineKind::Called => &mut self.called_loops,
            RoutineKind::Entered => &mut self.own_loops,
        };
        match most_rounds {
            None => loops.single += 1,
            Some(most) => loops.product = loops.product.saturating_mul(most.saturating_add(1)),
        }
    }

    /// Keeps a case for the next instruction. Cases come last to first, and wait at the start of the
    /// buffer, which is free until the code is whole.
    pub(super) fn hold_case(&mut self, target: u32) -> u32 {
        let at = CASE_BYTES * self.held_cases;
        self.held_cases += 1;
        self.least_bytes = self.least_bytes.max(at + CASE_BYTES + self.front);
        if self.least_bytes <= self.buffer.len() {
            self.buffer[at..at + CASE_BYTES].copy_from_slice(&target.to_le_bytes()[..CASE_BYTES]);
        }
        target
    }

    pub(super) fn add_with_held_cases(&mut self, opcode: Opcode, fields: &[u32]) -> u32 {
        let count = core::mem::take(&mut self.held_cases);
        let most_bytes = opcode.shape().bytes(count, true) + CASE_BYTES * count;
        self.least_bytes = self.least_bytes.max(self.front + most_bytes);
        let (is_held, last) = (self.least_bytes <= self.buffer.len(), self.front as u32);
        self.put(opcode, fields, &|buffer, case| match is_held {
            true => number_at(buffer, CASE_BYTES * (count - 1 - case), CASE_BYTES),
            false => last,
        })
    }

    /// Takes a node's range.
    pub fn set_range(&mut self, node: NodeId, range: RunningRange) {
        let size = self.header.range_bytes;
        for (field, number) in [range.cell, range.low, range.high].into_iter().enumerate() {
            let at = HEADER_BYTES + (3 * node.index() + field) * size;
            if let Some(place) = self.buffer.get_mut(at..at + size) {
                place.copy_from_slice(&number.to_le_bytes()[..size]);
            }
        }
    }

    /// Puts the parts together. `interface` may be empty.
    pub fn finish(self, halt: u32, interface: &[u8]) -> Result<Table<'bytes>, BuildError> {
        let Self {
            buffer,
            mut header,
            front,
            least_bytes,
            ..
        } = self;
        header.code_at = header.index_at() + front.div_ceil(INDEX_BLOCK_BYTES);
        header.code_end = header.code_at + front;
        header.halt = front - halt as usize;
        header.has_interface = usize::from(!interface.is_empty());
        header.bytes = (header.code_end + interface.len()).next_multiple_of(size_of::<Word>());
        if header.words > u16::MAX.into() || header.bytes > MOST_BYTES {
            return Err(BuildError::TooMuchState);
        }
        let needed = header.bytes.max(least_bytes);
        if needed > buffer.len() {
            let [needed, available] =
                [needed, buffer.len()].map(|it| it.div_ceil(size_of::<Word>()));
            return Err(BuildError::TableFull { needed, available });
        }
        buffer.copy_within(buffer.len() - front.., header.code_at);
        let bytes = &mut buffer[..header.bytes];
        bytes[header.code_end..].fill(0);
        bytes[header.code_end..][..interface.len()].copy_from_slice(interface);
        bytes[..MAGIC.len()].copy_from_slice(&MAGIC);
        header.write(bytes);

        let (index, code) = bytes[header.index_at()..header.code_end]
            .split_at_mut(header.code_at - header.index_at());
        index.fill(NO_START);
        let mut at = 0;
        while let Some(instruction) = Decoded::at(code, at) {
            let first = &mut index[at / INDEX_BLOCK_BYTES];
            *first = u8::min(*first, (at % INDEX_BLOCK_BYTES) as u8);
            if instruction.opcode == Opcode::Entered {
                let distance = header.code_at + instruction.end;
                code[instruction.end - 3..instruction.end]
                    .copy_from_slice(&distance.to_le_bytes()[..3]);
            }
            at = instruction.end;
        }
        seal(bytes);
        Table::from_bytes(bytes).map_err(|error| match error {
            TableError::TooManyCalls(_) => BuildError::TooManyCalls,
            _ => unreachable!("the assembler writes valid tables"),
        })
    }

    /// `None` once the buffer is full. The assembler then goes on only to count the bytes.
    fn decode(&self, position: usize) -> Option<Decoded> {
        if self.least_bytes.max(self.front) > self.buffer.len() {
            return None;
        }
        Decoded::at(self.buffer, self.buffer.len().checked_sub(position)?)
    }

    fn write(&mut self, position: usize, number: usize, size: usize) {
        if let Some(at) = self.buffer.len().checked_sub(position) {
            self.buffer[at..at + size].copy_from_slice(&(number as u32).to_le_bytes()[..size]);
        }
    }

    /// Notes a call of the routine that starts at this position, and gives its `top`.
    fn note_call(&mut self, start: u32, kind: Opcode) -> usize {
        let header = self.decode(start as usize + kind.shape().bytes(0, false));
        let [calls, top] =
            [0, 1].map(|field| header.map_or(1, |it| it.field(self.buffer, field) as usize));
        self.calls = (self.calls + calls + 1).min(ANY_CALLS);
        self.top = self.top.max(top + usize::from(kind == Opcode::Entered));
        top
    }

    /// An instruction that does what `target` does, and that lies within `reach` of the front.
    fn near(&mut self, target: u32, reach: usize) -> u32 {
        let slot = target as usize % self.jumps.len();
        let known = [target, self.jumps[slot].1];
        let known = &known[..1 + usize::from(self.jumps[slot].0 == target)];
        if let Some(&near) = known.iter().find(|&&it| self.front - it as usize <= reach) {
            return near;
        }
        // A copy of the last instruction of a routine is smaller and quicker than a jump to it.
        let near = match self.decode(target as usize) {
            Some(last)
                if matches!(
                    last.opcode,
                    Opcode::Finish | Opcode::Answer | Opcode::Wait | Opcode::Return
                ) =>
            {
                let status = number_at(self.buffer, last.end - 1, 1);
                self.add(last.opcode, &[status][..last.opcode.shape().fields.len()])
            }
            _ => self.add(Opcode::Jump, &[target]),
        };
        self.jumps[slot] = (target, near);
        near
    }

    /// Writes an instruction. `item` is given the buffer.
    fn put(&mut self, opcode: Opcode, given: &[u32], item: &dyn Fn(&[u8], usize) -> u32) -> u32 {
        let shape = opcode.shape();
        let mut fields = [0; MOST_FIELDS];
        fields[..given.len()].copy_from_slice(given);
        let items = if shape.item.is_empty() {
            0
        } else {
            fields[shape.fields.len() - 1] as usize
        };
        let numbers = shape.fields.len() + items * shape.item.len();
        match opcode {
            Opcode::Call => fields[2] = self.note_call(fields[1], Opcode::Called) as u32 - 1,
            Opcode::Control => (0..items)
                .for_each(|case| _ = self.note_call(item(self.buffer, case), Opcode::Entered)),
            // `end_routine` puts the right one in. It can be no larger than this.
            Opcode::Return => fields[0] = self.header.words as u32 + 1,
            Opcode::Rounds | Opcode::Again => fields[2] = self.header.data_words as u32,
            _ => {}
        }
        let number = |fields: &[u32; MOST_FIELDS], buffer: &[u8], index: usize| match index
            .checked_sub(shape.fields.len())
        {
            None => fields[index] as usize,
            Some(in_items) => item(buffer, in_items) as usize,
        };

        let successors = shape
            .fields
            .iter()
            .filter(|&&it| it == FieldKind::Next)
            .count();
        let most_jumps = successors * WIDE_JUMP_BYTES;
        let wide = (0..numbers).any(|index| {
            let (kind, number) = (shape.kind(index), number(&fields, self.buffer, index));
            let number = match kind {
                FieldKind::Far | FieldKind::Callee => {
                    self.front + most_jumps + shape.bytes(items, false) - number
                }
                _ => number,
            };
            kind.bytes(false) < kind.bytes(true) && number >> (8 * kind.bytes(false)) != 0
        });
        let size = shape.bytes(items, wide);
        for (field, _) in fields
            .iter_mut()
            .zip(shape.fields)
            .filter(|it| *it.1 == FieldKind::Next)
        {
            *field = self.near(*field, MOST_DISTANCE - size - most_jumps);
        }

        self.front += size;
        let mut position = self.front;
        for byte in [Opcode::Wide, opcode].into_iter().skip(usize::from(!wide)) {
            self.write(position, byte as usize, 1);
            position -= 1;
        }
        for index in 0..numbers {
            let (kind, number) = (shape.kind(index), number(&fields, self.buffer, index));
            let number = if kind.is_target() {
                self.front - number
            } else {
                number
            };
            self.write(position, number, kind.bytes(wide));
            position -= kind.bytes(wide);
        }
        self.front as u32
    }
}

impl InstructionSink for Assembler<'_> {
    fn add_with(&mut self, opcode: Opcode, fields: &[u32], item: &dyn Fn(usize) -> u32) -> u32 {
        self.put(opcode, fields, &|_, index| item(index))
    }
}
