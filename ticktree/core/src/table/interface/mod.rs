//! The part of a table that says what it shares with the firmware: entries, leaves and ports.
//!
//! | Part | Holds |
//! |---|---|
//! | Head | The word for faults, a digest of the constants, and the number of items in each list |
//! | Entries | An [`EntryLayout`] of 4 bytes for each [`EntryId`] |
//! | Starts | For each word that does not start at zero, its index and its value |
//! | Names | For each entry of the main tree: its id, its name, and its texts if it works as an enum |
//! | Nodes | For each leaf and then each control node: its kind, its name, and its [`Argument`]s |
//!
//! A text is a length and UTF-8. A node whose name came before gives that name's offset instead.
//!
//! The validator does not read this part. Everything here checks its bounds, and takes what is cut
//! short for absent. [`Ports`](super::Ports) reads arguments unchecked, once `link` has seen them.

mod argument;
#[cfg(feature = "alloc")]
mod write;

pub(super) use argument::{ARGUMENT_HEAD_BYTES, tag};
pub use argument::{Argument, ArgumentValue, port_hash};
#[cfg(feature = "alloc")]
pub use write::InterfaceWriter;

use super::Table;
use crate::script::memory::{halves, joined};
use crate::script::{EntryId, Fault, Incident, NumberType, Type, Value, WriteTracking, ops, text};

const HEAD_BYTES: usize = 16;
const ENTRY_BYTES: usize = 4;
const START_BYTES: usize = 6;
/// In a node's first byte, that its name came before.
const SEEN_NAME: u8 = 0x80;
/// In an `Own` entry's second byte, and in a name's flags.
const FLAG: u8 = 0x80;

/// What an entry holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryKind {
    /// A number, in the words that scripts see it in.
    Number(NumberType),
    /// A text, in so many words.
    Text(u8),
    /// A text that works as an enum, as its position among those that it can be.
    Symbol,
    /// A value of the user's own type. Its word says where the firmware keeps it.
    Own {
        /// Below 128, and the same for entries of one type.
        class: u8,
        /// Whether the table copies values of that type.
        is_copied: bool,
    },
    /// Nothing.
    Empty,
}

impl EntryKind {
    /// The words that its value takes.
    pub const fn words(self) -> usize {
        match self {
            Self::Number(NumberType::F32) | Self::Symbol | Self::Own { .. } => 1,
            Self::Number(number) if matches!(number.stored(), Type::Long | Type::Real) => 2,
            Self::Number(_) => 1,
            Self::Text(words) => words as usize,
            Self::Empty => 0,
        }
    }
}

/// Where an entry lies. Its mark, if it has one, is in the word after its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EntryLayout {
    /// What it holds.
    pub kind: EntryKind,
    /// What is kept of its writes.
    pub mark: WriteTracking,
    /// Its first word.
    pub word: u16,
}

impl EntryLayout {
    /// The word of its mark.
    pub const fn mark_word(self) -> usize {
        self.word as usize + self.kind.words()
    }

    /// The word after its last.
    pub const fn end(self) -> usize {
        self.mark_word() + !matches!(self.mark, WriteTracking::None) as usize
    }

    /// Its kind and mark, and one more byte for a text or an own type.
    #[cfg(feature = "alloc")]
    fn code(self) -> [u8; 2] {
        let (kind, extra) = match self.kind {
            EntryKind::Number(number) => (number as u8, 0),
            EntryKind::Text(words) => (tag::TEXT, words),
            EntryKind::Own { class, is_copied } => {
                (tag::OWN, class | if is_copied { FLAG } else { 0 })
            }
            EntryKind::Symbol => (tag::SYMBOL, 0),
            EntryKind::Empty => (tag::EMPTY, 0),
        };
        [kind | (self.mark as u8) << 4, extra]
    }

    pub(super) fn decode([code, extra]: [u8; 2], word: u16) -> Option<Self> {
        let kind = match code & tag::KIND {
            tag::TEXT => EntryKind::Text(extra),
            tag::OWN => EntryKind::Own {
                class: extra & !FLAG,
                is_copied: extra & FLAG != 0,
            },
            tag::SYMBOL => EntryKind::Symbol,
            tag::EMPTY => EntryKind::Empty,
            number => EntryKind::Number(*NumberType::ALL.get(usize::from(number))?),
        };
        let marks = [
            WriteTracking::None,
            WriteTracking::Flag,
            WriteTracking::Count,
        ];
        let mark = *marks.get(usize::from(code >> 4 & 3))?;
        Some(Self { kind, mark, word })
    }

    pub(super) fn note_write(self, data: &mut [u32]) {
        match (self.mark, data.get_mut(self.mark_word())) {
            (WriteTracking::Flag, Some(mark)) => *mark = 1,
            (WriteTracking::Count, Some(mark)) => *mark = ops::count_write(*mark as i32) as u32,
            _ => {}
        }
    }
}

/// What one of the user's nodes is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[allow(missing_docs)]
pub enum NodeKind {
    Action,
    Condition,
    Control,
}

/// Reads bytes in turn.
#[derive(Clone, Copy, Debug)]
pub(super) struct Reader<'t>(pub &'t [u8]);

impl<'t> Reader<'t> {
    fn bytes(&mut self, count: usize) -> Option<&'t [u8]> {
        self.0.split_off(..count)
    }

    fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.bytes(N)?.try_into().ok()
    }

    fn byte(&mut self) -> Option<u8> {
        self.array().map(u8::from_le_bytes)
    }

    fn half(&mut self) -> Option<u16> {
        self.array().map(u16::from_le_bytes)
    }

    fn text_of(&mut self, bytes: usize) -> Option<&'t str> {
        str::from_utf8(self.bytes(bytes)?).ok()
    }

    /// A length of 255 says that two more bytes hold the real one.
    fn text(&mut self) -> Option<&'t str> {
        let bytes = match self.byte()? {
            u8::MAX => self.half()?,
            short => short.into(),
        };
        self.text_of(bytes.into())
    }
}

/// An entry of the main tree.
#[derive(Clone, Copy, Debug)]
pub struct NamedEntry<'t> {
    /// Its id.
    pub id: EntryId,
    /// Its name.
    pub name: &'t str,
    /// Whether the tree reads it and nothing in the tree writes it.
    pub is_input: bool,
    symbols: (u8, Reader<'t>),
}

impl<'t> NamedEntry<'t> {
    fn read(reader: &mut Reader<'t>) -> Option<Self> {
        let (id, name, flags) = (EntryId(reader.half()?), reader.text()?, reader.byte()?);
        let count = if flags & 1 == 0 { 0 } else { reader.byte()? };
        let symbols = (count, *reader);
        (0..count).try_for_each(|_| reader.text().map(drop))?;
        let is_input = flags & FLAG != 0;
        Some(Self {
            id,
            name,
            is_input,
            symbols,
        })
    }
}

/// The interface of a table. That of one with none is empty.
#[derive(Clone, Copy, Debug)]
pub struct Interface<'t>(&'t [u8]);

impl<'t> Interface<'t> {
    /// Finds it.
    pub fn of(table: Table<'t>) -> Self {
        Self(table.interface().unwrap_or_default())
    }

    fn head(self, position: usize) -> usize {
        let bytes = self.0.as_chunks().0.get(position);
        bytes.map_or(0, |&bytes| u16::from_le_bytes(bytes).into())
    }

    /// How many entries there are.
    pub fn entry_count(self) -> u16 {
        self.head(0) as u16
    }

    /// Whether there is any entry, or anything that can fault.
    pub fn has_blackboard(self) -> bool {
        self.entry_count() > 0 || self.head(5) != 0
    }

    /// The words that they take.
    pub fn entry_words(self) -> usize {
        let layouts = (0..self.entry_count()).filter_map(|id| self.layout(EntryId(id)));
        layouts.map(|it| it.end() - usize::from(it.word)).sum()
    }

    /// How many leaves there are, and how many control nodes.
    pub fn node_counts(self) -> [usize; 2] {
        [self.head(3), self.head(4)]
    }

    /// The digest of the constants that the tree was compiled with.
    pub(super) fn constants(self) -> u32 {
        (self.head(6) | self.head(7) << 16) as u32
    }

    fn from(self, offset: usize) -> Reader<'t> {
        Reader(self.0.get(offset..).unwrap_or_default())
    }

    fn starts(self) -> Reader<'t> {
        self.from(HEAD_BYTES + ENTRY_BYTES * self.head(0))
    }

    fn after_starts(self) -> Reader<'t> {
        Reader(
            self.starts()
                .0
                .get(START_BYTES * self.head(1)..)
                .unwrap_or_default(),
        )
    }

    /// Where an entry lies.
    pub fn layout(self, entry: EntryId) -> Option<EntryLayout> {
        let mut reader = self.from(HEAD_BYTES + ENTRY_BYTES * entry.index());
        let layout = EntryLayout::decode(reader.array()?, reader.half()?);
        layout.filter(|_| entry.0 < self.entry_count())
    }

    /// The entries of the main tree.
    pub fn names(self) -> impl Iterator<Item = NamedEntry<'t>> {
        let mut reader = self.after_starts();
        (0..self.head(2)).map_while(move |_| NamedEntry::read(&mut reader))
    }

    /// The entry of the main tree that has this name.
    pub fn find(self, name: &str) -> Option<EntryId> {
        self.names().find(|it| it.name == name).map(|it| it.id)
    }

    /// What follows the names, for [`Self::node`].
    pub(super) fn nodes(self) -> Option<Reader<'t>> {
        let mut reader = self.after_starts();
        (0..self.head(2)).try_for_each(|_| NamedEntry::read(&mut reader).map(drop))?;
        Some(reader)
    }

    /// Reads a node up to its arguments.
    pub(super) fn node(self, reader: &mut Reader<'t>) -> Option<(NodeKind, &'t str)> {
        let first = reader.byte()?;
        let kinds = [NodeKind::Action, NodeKind::Condition, NodeKind::Control];
        let name = match first & SEEN_NAME {
            0 => reader.text()?,
            _ => self.from(reader.half()?.into()).text()?,
        };
        Some((*kinds.get(usize::from(first & !SEEN_NAME))?, name))
    }

    /// Writes the starting values into data that is all zeros.
    pub fn start(self, data: &mut [u32]) {
        let mut reader = self.starts();
        for _ in 0..self.head(1) {
            if let (Some(word), Some(bits)) = (reader.half(), reader.array())
                && let Some(word) = data.get_mut(usize::from(word))
            {
                *word = u32::from_le_bytes(bits);
            }
        }
    }

    fn symbols(self, entry: EntryId) -> impl Iterator<Item = &'t str> {
        let named = self.names().find(|it| it.id == entry);
        let (count, mut reader) = named.map_or((0, Reader(&[])), |it| it.symbols);
        (0..count).map_while(move |_| reader.text())
    }

    /// As [`Blackboard::get`](crate::script::Blackboard::get).
    pub fn get<'a>(self, data: &'a [u32], entry: EntryId) -> Option<Value<'a>>
    where
        't: 'a,
    {
        let layout = self.layout(entry)?;
        if layout.mark != WriteTracking::None && *data.get(layout.mark_word())? == 0 {
            return None;
        }
        let words = data.get(layout.word.into()..layout.mark_word())?;
        Some(match (layout.kind, words) {
            (EntryKind::Number(NumberType::Bool), &[word]) => Value::Bool(word != 0),
            (EntryKind::Number(NumberType::F32), &[word]) => Value::Single(f32::from_bits(word)),
            (EntryKind::Number(NumberType::F64), &[low, high]) => {
                Value::Real(f64::from_bits(joined([low, high])))
            }
            (EntryKind::Number(_), &[word]) => Value::Int(word as i32),
            (EntryKind::Number(_), &[low, high]) => Value::Long(joined([low, high]) as i64),
            (EntryKind::Text(_), _) => Value::Text(text::as_str(words)),
            (EntryKind::Symbol, &[position]) => {
                Value::Text(self.symbols(entry).nth(position as usize)?)
            }
            _ => return None,
        })
    }

    /// As [`Blackboard::set`](crate::script::Blackboard::set).
    pub fn set(self, data: &mut [u32], entry: EntryId, value: Value<'_>) -> Result<(), Fault> {
        match self.layout(entry).ok_or(Fault::NoSuchEntry)?.kind {
            EntryKind::Number(number) => self.store(data, entry, number.fit(value)?),
            _ => self.store(data, entry, value),
        }
    }

    /// The same for a number that already has the entry's type, which links no conversion.
    pub(super) fn store(
        self,
        data: &mut [u32],
        entry: EntryId,
        value: Value<'_>,
    ) -> Result<(), Fault> {
        let layout = self.layout(entry).ok_or(Fault::NoSuchEntry)?;
        let words = data.get_mut(layout.word.into()..layout.mark_word());
        match (layout.kind, words.ok_or(Fault::BadBytecode)?, value) {
            (EntryKind::Own { .. } | EntryKind::Empty, ..) => value.to_written()?,
            (EntryKind::Text(_), cell, _) => {
                text::set(cell, value.to_text()?)?;
                text::clear_tail(cell);
            }
            (EntryKind::Symbol, [word], Value::Text(text)) => {
                *word = self
                    .symbols(entry)
                    .position(|it| it == text)
                    .ok_or(Fault::WrongType)? as u32;
            }
            (EntryKind::Number(_), [word], Value::Bool(flag)) => *word = flag.into(),
            (EntryKind::Number(_), [word], Value::Int(int)) => *word = int as u32,
            (EntryKind::Number(_), [word], Value::Single(real)) => *word = real.to_bits(),
            (EntryKind::Number(_), [low, high], Value::Long(long)) => {
                [*low, *high] = halves(long as u64)
            }
            (EntryKind::Number(_), [low, high], Value::Real(real)) => {
                [*low, *high] = halves(real.to_bits())
            }
            _ => return Err(Fault::WrongType),
        }
        layout.note_write(data);
        Ok(())
    }

    /// As [`Blackboard::take_fault`](crate::script::Blackboard::take_fault).
    pub fn take_fault(self, data: &mut [u32]) -> Option<Incident> {
        // Word 0 has the root's cursor, and so stands for a table in which nothing can fault.
        let word = data.get_mut(self.head(5)).filter(|_| self.head(5) != 0)?;
        Incident::from_word(core::mem::take(word))
    }
}
