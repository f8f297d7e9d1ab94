//! The instructions of a table: their names, and the fields of each.
//!
//! An instruction is one byte of opcode and then its fields. It names each successor by a forward
//! distance of one byte, so code needs no fixing when it moves, and any number of instructions can
//! share a tail. A successor that is further off is reached through a `Jump`.
//!
//! ```text
//! Action  success  failure  leaf  point  running
//! [ 0,    6,       20,      3,    8,     22 ]
//! ```
//!
//! Success, Failure and Running have the values 1, 2 and 5, which are the positions of those fields.
//! So the interpreter uses a leaf's answer as an index, and needs no branch.
//!
//! Most numbers take one byte. If one does not fit, the prefix `Wide` makes them all three bytes.
//! The assembler, the validator and the interpreter all take the layout from the list below.

/// What a field holds. That decides its size, and how the validator checks it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldKind {
    /// The distance to a successor.
    Next,
    /// The same, for up to 64 KB.
    Far,
    /// The distance back to the start of a loop.
    Back,
    /// The distance to a routine that ends in `Return`.
    Callee,
    /// The distance to a routine that ends in `Finish`.
    Entry,
    /// Any number of one, two, three or four bytes.
    Fixed(u8),
    /// Any number.
    Number,
    /// How many items follow the fields.
    Count,
    /// A [`Status`](crate::Status).
    Status,
    /// The index of a 16-bit slot.
    Narrow,
    /// The index of a 32-bit word.
    Word,
    /// Either: its offset in bytes, with the low bit set for a word.
    Slot,
    /// The word that holds a routine's return address.
    Frame,
    /// The word that counts the rounds of loops.
    Rounds,
    Action,
    /// The same, or [`NO_ACTION`].
    MaybeAction,
    /// The same in two bytes.
    LongAction,
    Condition,
    LongCondition,
    Script,
    Control,
}

/// In the list of a `HaltAt`, a point at which no action runs.
pub const NO_ACTION: u32 = 255;

impl FieldKind {
    pub const fn bytes(self, wide: bool) -> usize {
        match self {
            Self::Next | Self::Status => 1,
            Self::Fixed(bytes) => bytes as usize,
            Self::LongAction | Self::LongCondition => 2,
            Self::Back | Self::Entry => 3,
            _ if wide => 3,
            Self::Far | Self::Callee => 2,
            _ => 1,
        }
    }

    /// Whether it leads forward to another instruction.
    pub const fn is_target(self) -> bool {
        matches!(self, Self::Next | Self::Far | Self::Callee | Self::Entry)
    }
}

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident $($wide:literal)? { $($field:ident: $kind:expr),* } $([$($item:expr),*])?;)*) => {
        /// What an instruction does. Those marked `"wide"` in the source may have that prefix.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(u8)]
        pub enum Opcode { $($(#[$doc])* $name,)* }

        /// For each opcode, the positions of its fields.
        #[allow(non_camel_case_types, dead_code)]
        pub(crate) mod fields {
            $(pub enum $name { $($field,)* items })*
        }

        impl Opcode {
            const ALL: &[Self] = &[$(Self::$name),*];
        }

        static SHAPES: [Shape; Opcode::ALL.len()] = {
            use FieldKind::*;
            [$(Shape::new(&[$($kind),*], &[$($($item),*)?], false $(|| !$wide.is_empty())?)),*]
        };
    };
}

instructions! {
    /// Calls an action, and sets the point register.
    Action { success: Next, failure: Next, leaf: Action, point: Number, running: Next };
    /// The same in a large tree.
    LongAction { success: Next, failure: Next, leaf: LongAction, running: Next, point: Fixed(2) };
    /// Calls an action, and stores its answer in a cursor.
    StoredAction { success: Next, failure: Next, leaf: Action, cursor: Narrow, running: Next };
    /// The same, unless the cursor says that it has finished.
    UnfinishedAction { success: Next, failure: Next, leaf: Action, cursor: Narrow, running: Next, finished: Next };
    /// Calls actions, stores each answer in its cursor, and leaves by the worst. It gathers them in
    /// the point register, of which it first keeps the bits in `keep`.
    Poll "wide" { success: Next, failure: Next, running: Next, keep: Fixed(1), count: Count } [Action, Narrow];
    /// Calls a condition, and sets the point register.
    Condition { no: Next, yes: Next, leaf: Condition, point: Number };
    /// The same in a large tree.
    LongCondition { no: Next, yes: Next, leaf: LongCondition, point: Fixed(2) };
    /// Halts an action.
    Halt "wide" { next: Next, leaf: Action };
    /// Halts an action and makes its cursor idle, if that says that it runs.
    HaltIfRunning { next: Next, leaf: Action, cursor: Narrow };
    /// Halts the action at a cursor's point, and makes the cursor idle.
    HaltAt { next: Next, cursor: Narrow, count: Count } [MaybeAction];

    /// Ends the tick, the halt, or the work for a control node.
    Finish { status: Status };
    /// Stores the status in the root's cursor, and finishes.
    Answer { status: Status };
    /// The same, unless the tick has passed over what was running.
    AnswerUnlessPassed { passed: Next, status: Status };
    /// Stores the point in the root's cursor, and finishes with Running.
    Wait {};
    /// The same, unless the tick has passed over what was running.
    WaitUnlessPassed { passed: Next };
    /// Runs a routine.
    Call "wide" { next: Next, routine: Callee, frame: Frame };
    /// Goes on after the `Call`.
    Return "wide" { frame: Frame };
    /// Goes on elsewhere.
    Jump "wide" { to: Far };
    /// Takes case `slot - first`, if there is one.
    Dispatch "wide" { otherwise: Far, slot: Narrow, first: Fixed(1), count: Count } [Far];
    /// Allows `2^bits - 1` rounds of loops. Only a routine's first instruction may be this.
    Rounds "wide" { next: Next, bits: Fixed(1), rounds: Rounds };
    /// Spends a round, and goes back.
    Again "wide" { spent: Next, back: Back, rounds: Rounds };

    /// Sets the point register.
    At "wide" { next: Next, point: Number };
    /// Sets the point register from a slot.
    LoadPoint "wide" { next: Next, slot: Narrow };
    /// Stores the point register.
    StorePoint "wide" { next: Next, slot: Narrow };
    /// Stores a number.
    Store "wide" { next: Next, slot: Narrow, value: Number };
    /// Adds one to a slot, and tests `slot >= goal`.
    Count "wide" { no: Next, yes: Next, slot: Narrow, goal: Number };
    /// Zeroes slots in a row.
    Clear "wide" { next: Next, first: Narrow, slots: Number };
    /// Tests `slot >= value`.
    AtLeast "wide" { no: Next, yes: Next, slot: Narrow, value: Number };
    /// Tests `low <= slot <= low + span`.
    Between "wide" { no: Next, yes: Next, slot: Narrow, low: Number, span: Number };
    /// Tests `point < cursor <= high`.
    Passed "wide" { no: Next, yes: Next, cursor: Narrow, high: Number };
    /// Changes any slot by any other, with an [`AssignOperator`](crate::AssignOperator).
    Assign "wide" { next: Next, slot: Slot, change: Fixed(1), from: Slot };
    /// Tests `a >= b`, for any two slots.
    AtLeastSlot "wide" { no: Next, yes: Next, a: Slot, b: Slot };

    /// Sets a deadline so many milliseconds from now.
    StartTimer "wide" { next: Next, deadline: Word, time: Fixed(4) };
    /// Adds the clock to a word.
    AddNow "wide" { next: Next, word: Word };
    /// Tests whether the clock has reached a deadline.
    Due "wide" { no: Next, yes: Next, deadline: Word };
    /// Asks for a tick no later than a deadline.
    WakeAt "wide" { next: Next, deadline: Word, wake: Word };
    /// Asks for no tick.
    NoWake "wide" { next: Next, wake: Word };

    /// Stores a number in a word.
    Set "wide" { next: Next, word: Word, value: Number };
    /// Stores any bits in words in a row.
    SetBits "wide" { next: Next, first: Word, count: Count } [Fixed(4)];
    /// Adds any bits to a word. It wraps.
    AddBits "wide" { next: Next, word: Word, bits: Fixed(4) };
    /// Tests `word == value`.
    Equal "wide" { no: Next, yes: Next, word: Word, value: Number };
    /// The same for any value.
    EqualBits "wide" { no: Next, yes: Next, word: Word, bits: Fixed(4) };
    /// Tests `word < value`.
    Less "wide" { no: Next, yes: Next, word: Word, value: Number };
    /// The same for any value.
    LessBits "wide" { no: Next, yes: Next, word: Word, bits: Fixed(4) };
    /// Copies a word.
    Copy "wide" { next: Next, to: Word, from: Word };
    /// Tests `a == b`.
    EqualWords "wide" { no: Next, yes: Next, a: Word, b: Word };
    /// Tests `a < b`.
    LessWords "wide" { no: Next, yes: Next, a: Word, b: Word };
    /// Stores `a` plus a signed byte, unless that overflows.
    AddSmall "wide" { next: Next, fault: Next, to: Word, a: Word, change: Fixed(1) };
    /// Carries out a [`ScriptOp`](crate::script::ops::ScriptOp) on words.
    Apply "wide" { next: Next, fault: Next, op: Fixed(1), to: Word, a: Word, b: Word };
    /// Carries out any other.
    ApplyLarge "wide" { next: Next, fault: Next, op: Fixed(1), to: Word, a: Word, b: Word };
    /// Carries out a [`TextEdit`](crate::script::ops::TextEdit) on a text of so many words.
    Edit "wide" { next: Next, fault: Next, edit: Fixed(1), to: Word, from: Word, words: Number };
    /// Copies a value of the user's own type.
    CopyOwn "wide" { next: Next, to: Word, from: Word };
    /// Records the fault of the instruction that led here, or else `Unset`.
    Fault "wide" { next: Next, script: Number, incident: Word };
    /// Runs a script of the bindings, and keeps its value in the first word that is listed, if any is.
    Script "wide" { no: Next, yes: Next, fault: Next, script: Script, count: Count } [Word];

    /// Ticks one of the user's control nodes, as [`Op::Control`](crate::Op::Control) does.
    Control "wide" { next: Far, control: Control, status: Narrow, count: Count } [Entry];
    /// Tells one that it was halted.
    HaltControl "wide" { next: Next, control: Control };

    /// Makes the next instruction's numbers three bytes long.
    Wide {};
    /// Heads a routine for `Call`. It makes at most `calls` more, with those that they make, and `top`
    /// is the word after the last that they all use.
    Called { calls: Fixed(3), top: Fixed(2) };
    /// Heads a routine that the interpreter starts in. `table` is the distance back from its first
    /// instruction to the table's start.
    Entered { calls: Fixed(3), top: Fixed(2), table: Fixed(3) };
}

/// The layout of one opcode.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Shape {
    pub fields: &'static [FieldKind],
    /// The fields of each item that follows them.
    pub item: &'static [FieldKind],
    pub may_be_wide: bool,
    /// The bytes before the items, narrow and wide.
    head: [u8; 2],
}

const fn total_bytes(kinds: &[FieldKind], count: usize, wide: bool) -> usize {
    let (mut bytes, mut index) = (0, 0);
    while index < count {
        bytes += kinds[index].bytes(wide);
        index += 1;
    }
    bytes
}

impl Shape {
    const fn new(
        fields: &'static [FieldKind],
        item: &'static [FieldKind],
        may_be_wide: bool,
    ) -> Self {
        let count = fields.len();
        let head = [
            1 + total_bytes(fields, count, false) as u8,
            2 + total_bytes(fields, count, true) as u8,
        ];
        Self {
            fields,
            item,
            may_be_wide,
            head,
        }
    }

    /// Where a field starts in its instruction, and its size. One past the last gives the first item.
    pub const fn place(&self, field: usize, wide: bool) -> (usize, usize) {
        let offset = 1 + wide as usize + total_bytes(self.fields, field, wide);
        match self.item {
            _ if field < self.fields.len() => (offset, self.fields[field].bytes(wide)),
            [first, ..] => (offset, first.bytes(wide)),
            [] => (offset, 0),
        }
    }

    /// The size of an instruction with so many items.
    pub const fn bytes(&self, items: usize, wide: bool) -> usize {
        self.head[wide as usize] as usize + items * total_bytes(self.item, self.item.len(), wide)
    }

    /// The kind of each field, and then of each field of each item.
    pub const fn kind(&self, index: usize) -> FieldKind {
        match index.checked_sub(self.fields.len()) {
            None => self.fields[index],
            // An item has one field or two, and a Cortex-M0 cannot divide.
            Some(in_items) => self.item[in_items & (self.item.len() - 1)],
        }
    }
}

impl Opcode {
    pub(crate) const fn shape(self) -> &'static Shape {
        &SHAPES[self as usize]
    }

    /// How many fields its items have between them, given its own.
    pub fn item_fields(self, fields: &[u32]) -> usize {
        match self.shape().item.len() {
            0 => 0,
            each => each * fields[self.shape().fields.len() - 1] as usize,
        }
    }

    /// Whether the field or item field at this position leads forward to another instruction.
    pub const fn leads_on(self, index: usize) -> bool {
        matches!(self.shape().kind(index), FieldKind::Next | FieldKind::Far)
    }
}

pub(crate) const ENTERED_BYTES: usize = Opcode::Entered.shape().bytes(0, false);

/// As a routine's `calls`, any number. No instruction may lead to such a routine.
pub(crate) const ANY_CALLS: usize = (1 << 24) - 1;

/// A little-endian number of up to four bytes, which must be there.
pub(crate) const fn number_at(bytes: &[u8], at: usize, mut size: usize) -> u32 {
    let mut number = 0;
    while size > 0 {
        size -= 1;
        number = number << 8 | bytes[at + size] as u32;
    }
    number
}

/// An instruction that lies whole in some code.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Decoded {
    pub at: usize,
    pub end: usize,
    pub opcode: Opcode,
    pub wide: bool,
}

impl Decoded {
    pub const fn at(code: &[u8], at: usize) -> Option<Self> {
        let wide = at < code.len() && code[at] == Opcode::Wide as u8;
        if at + wide as usize >= code.len()
            || code[at + wide as usize] as usize >= Opcode::ALL.len()
        {
            return None;
        }
        let opcode = Opcode::ALL[code[at + wide as usize] as usize];
        let shape = opcode.shape();
        let mut end = at + shape.bytes(0, wide);
        if end <= code.len() && !shape.item.is_empty() {
            // The count is the last field.
            let size = FieldKind::Count.bytes(wide);
            end = at + shape.bytes(number_at(code, end - size, size) as usize, wide);
        }
        match end <= code.len() && (shape.may_be_wide || !wide) {
            true => Some(Self {
                at,
                end,
                opcode,
                wide,
            }),
            false => None,
        }
    }

    pub const fn field(self, code: &[u8], field: usize) -> u32 {
        let (offset, size) = self.opcode.shape().place(field, self.wide);
        number_at(code, self.at + offset, size)
    }
}

/// Walks the fields of one instruction, with those of its items.
#[derive(Clone, Copy, Debug)]
pub(crate) struct FieldWalk {
    pub instruction: Decoded,
    at: usize,
    index: usize,
}

impl FieldWalk {
    pub const fn of(instruction: Decoded) -> Self {
        let at = instruction.at + 1 + instruction.wide as usize;
        Self {
            instruction,
            at,
            index: 0,
        }
    }

    pub const fn next(&mut self, code: &[u8]) -> Option<(FieldKind, usize)> {
        if self.at == self.instruction.end {
            return None;
        }
        let kind = self.instruction.opcode.shape().kind(self.index);
        let size = kind.bytes(self.instruction.wide);
        (self.at, self.index) = (self.at + size, self.index + 1);
        Some((kind, number_at(code, self.at - size, size) as usize))
    }
}
