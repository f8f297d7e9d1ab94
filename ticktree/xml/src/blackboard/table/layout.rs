//! Gives each entry, and each value that a script needs for a moment, its words in a table's data.
//!
//! An instruction reaches the first 256 words with one byte, so small things come first:
//!
//! ```text
//! slots | small temps | a constant | fault | numbers | texts | large temps | a large constant
//! ```

use std::ops::Range;

use ticktree_core::script::{EntryId, Type};
use ticktree_core::table::interface::{EntryKind, EntryLayout, InterfaceWriter};

use crate::blackboard::step::{StepOperand, TypedScript, walk};
use crate::blackboard::{BlackboardEntry, Constant, Program, WriteTracking, symbols};
use crate::{Diagnostic, Result};

const MOST_WORDS: usize = 1 << 15;
/// The words of the largest number.
const SMALL: usize = 2;

#[derive(Clone, Debug)]
pub(crate) struct DataLayout<'a> {
    pub program: &'a Program,
    /// By `EntryId`, and then any entries that only the table has.
    pub entries: Vec<EntryLayout>,
    /// By `EntryId`, the texts of each entry that is kept as a position among them.
    pub symbols: Vec<Option<Vec<&'a str>>>,
    /// The words of all those entries.
    pub state: Range<usize>,
    /// The first word for temps, and the one for a constant operand: small ones, then large.
    temps: [usize; 2],
    constant: [usize; 2],
    /// The word that keeps the first fault, or 0 if nothing can fault.
    pub incident: u16,
    pub words: usize,
    /// Whether a new text leaves nothing of the old, so that equal states are equal words.
    pub wipes_texts: bool,
}

impl Program {
    /// How a table keeps each entry, by what scripts alone say of it.
    pub(crate) fn entry_kinds(&self) -> Vec<EntryKind> {
        let kind = |(entry, symbols): (&BlackboardEntry, Option<Vec<&str>>)| match (
            entry.number,
            entry.stored,
        ) {
            _ if entry.constant => EntryKind::Empty,
            _ if symbols.is_some() => EntryKind::Symbol,
            (Some(number), _) => EntryKind::Number(number),
            (None, Type::Text) => EntryKind::Text(entry.storage().words() as u8),
            (None, _) => EntryKind::Empty,
        };
        self.entries
            .iter()
            .zip(symbols::find(self))
            .map(kind)
            .collect()
    }
}

/// The words of a script's small temps and of its large ones, each up to and including every temp.
fn temp_ends(script: &TypedScript) -> impl Iterator<Item = [usize; 2]> {
    let sizes = script.temps.iter().zip(script.used_temps());
    sizes.scan([0, 0], |ends, (temp, is_used)| {
        ends[usize::from(temp.words() > SMALL)] += if is_used { temp.words() } else { 0 };
        Some(*ends)
    })
}

impl<'a> DataLayout<'a> {
    /// The tree's slots take so many 16-bit `cells`.
    pub fn new(program: &'a Program, cells: u16, kinds: Vec<EntryKind>) -> Result<Self> {
        let (mut temps, mut constant, mut can_fault) = ([0; 2], [0; 2], false);
        for script in &program.scripts {
            let ends = temp_ends(script).last().unwrap_or_default();
            temps = [temps[0].max(ends[0]), temps[1].max(ends[1])];
            walk(&script.steps, &mut |step| {
                can_fault |= step.can_fault();
                for operand in step.reads() {
                    if let StepOperand::Constant(value) = operand {
                        let words = value.cell().map_or(0, |cell| cell.len());
                        let size = &mut constant[usize::from(words > SMALL)];
                        *size = words.max(*size);
                    }
                }
            });
        }
        let mut next = usize::from(cells).div_ceil(2);
        let mut take = |words: usize| {
            next += words;
            next - words
        };
        let (small_temps, small_constant, incident) =
            (take(temps[0]), take(constant[0]), take(can_fault.into()));
        let marks = program
            .entries
            .iter()
            .map(|it| it.mark)
            .chain(std::iter::repeat(WriteTracking::None));
        let mut entries: Vec<_> = kinds
            .into_iter()
            .zip(marks)
            .map(|(kind, mark)| EntryLayout {
                kind,
                mark,
                word: 0,
            })
            .collect();
        let first_entry = take(0);
        for is_large in [false, true] {
            for entry in entries
                .iter_mut()
                .filter(|it| (it.kind.words() > SMALL) == is_large)
            {
                entry.word = take(entry.end()) as u16;
            }
        }
        let (large_temps, large_constant, words) = (take(temps[1]), take(constant[1]), take(0));
        if words > MOST_WORDS + usize::from(cells)
            || words > u16::MAX.into()
            || entries.len() > u16::MAX.into()
        {
            let message = format!(
                "the tree's entries take more than {} KB",
                MOST_WORDS * 4 / 1024
            );
            return Err(Diagnostic::without_span(message)
                .help("each use of a subtree has entries of its own: split the tree"));
        }
        let symbols = symbols::find(program).into_iter().zip(&entries);
        Ok(Self {
            program,
            symbols: symbols
                .map(|(texts, entry)| texts.filter(|_| entry.kind == EntryKind::Symbol))
                .collect(),
            entries,
            state: first_entry..large_temps,
            temps: [small_temps, large_temps],
            constant: [small_constant, large_constant],
            incident: if can_fault { incident as u16 } else { 0 },
            words,
            wipes_texts: false,
        })
    }

    pub fn entry(&self, entry: EntryId) -> EntryLayout {
        self.entries[entry.index()]
    }

    /// The first word of each of a script's temps.
    pub fn temps(&self, script: &TypedScript) -> Vec<u32> {
        let start = |(ends, temp): ([usize; 2], &crate::blackboard::step::StorageType)| {
            let size = usize::from(temp.words() > SMALL);
            (self.temps[size] + ends[size]).saturating_sub(temp.words()) as u32
        };
        temp_ends(script).zip(&script.temps).map(start).collect()
    }

    /// Where a constant operand of so many words is put.
    pub fn constant(&self, words: usize) -> u32 {
        self.constant[usize::from(words > SMALL)] as u32
    }

    /// An interface up to its nodes. Only tools need to read the enums of subtrees.
    pub fn interface(&self, with_subtree_symbols: bool) -> InterfaceWriter<'a> {
        let mut data = vec![0; self.words];
        for (entry, layout) in self.program.entries.iter().zip(&self.entries) {
            // A symbol starts as its first text.
            if let (Some(start), EntryKind::Number(_) | EntryKind::Text(_)) =
                (&entry.start, layout.kind)
            {
                let cell = Constant::cell(&start.as_kept_in(entry.number)).unwrap_or_default();
                data[layout.word.into()..][..cell.len()].copy_from_slice(&cell);
            }
            if entry.starts_set && entry.mark != WriteTracking::None {
                data[layout.mark_word()] = 1;
            }
        }
        let mut writer = InterfaceWriter::new(&self.entries, &data);
        for (entry, symbols) in self.program.entries.iter().zip(&self.symbols) {
            if entry.root || with_subtree_symbols && symbols.is_some() {
                let is_input = entry.input && !entry.written && !entry.starts_set;
                let name = if entry.root { &*entry.name } else { "" };
                writer.name(
                    entry.id,
                    name,
                    is_input,
                    symbols.as_deref().unwrap_or_default(),
                );
            }
        }
        writer
    }
}
