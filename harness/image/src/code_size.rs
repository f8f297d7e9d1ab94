//! The flash that a subject takes: all code and data that its tick and halt can reach.
//!
//! References are read from the Thumb code itself, so any ELF with symbols will do. A call through
//! a pointer that lies in RAM is not followed, which keeps a table's leaves out.

use std::collections::{BTreeMap, BTreeSet};

use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};
use tickbench_wire::Selected;

use crate::Image;
use crate::image::Elf;
use crate::locate::demangle;

/// The flash that a subject's tick and halt take, without benchmark leaves and panic code.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct CodeBytes {
    /// The tree's own code and data. For a table, this is the interpreter that all tables share.
    pub tree: u32,
    /// What only a table's scripts on reals, texts and 64-bit numbers reach.
    pub script_interpreter: u32,
}

impl Image {
    /// The flash that a selected subject takes. `None` for a host image.
    pub fn code_bytes(&self, selected: &Selected) -> Option<CodeBytes> {
        let items = items(&self.elf()?)?;
        let roots = [selected.tick_address, selected.halt_address];
        let all = reachable_bytes(&items, roots, |_| true);
        let is_interpreter = |name: &str| name.contains("ticktree_core::script::memory::large");
        let tree = reachable_bytes(&items, roots, |name| !is_interpreter(name));
        Some(CodeBytes {
            tree,
            script_interpreter: all - tree,
        })
    }
}

/// A function, or a piece of read-only data.
#[derive(Default)]
struct SizedSymbol {
    name: String,
    bytes: u32,
    references: Vec<u32>,
}

fn reachable_bytes(
    items: &BTreeMap<u32, SizedSymbol>,
    roots: [u32; 2],
    counts: impl Fn(&str) -> bool,
) -> u32 {
    let is_harness = |name: &str| {
        name.starts_with(tickbench_wire::LEAF_SYMBOL_PREFIX) || name.starts_with("core::panicking")
    };
    let (mut waiting, mut seen, mut total) = (roots.to_vec(), BTreeSet::new(), 0);
    while let Some(address) = waiting.pop() {
        if let Some((start, item)) = items.range(..=address).next_back()
            && address - start < item.bytes
            && !is_harness(&item.name)
            && counts(&item.name)
            && seen.insert(*start)
        {
            total += item.bytes;
            waiting.extend(&item.references);
        }
    }
    total
}

fn items(elf: &Elf<'_>) -> Option<BTreeMap<u32, SizedSymbol>> {
    let text = elf.section_by_name(".text")?;
    let rodata = elf.section_by_name(".rodata")?;
    // The Arm ABI marks where code gives way to data inside a function, and back.
    let mut is_data_from = BTreeMap::new();
    for symbol in elf.symbols() {
        if let Ok(name) = symbol.name()
            && name.starts_with('$')
            && symbol.section_index() == Some(text.index())
        {
            is_data_from.insert(symbol.address() as u32, name.starts_with("$d"));
        }
    }

    let mut items = BTreeMap::new();
    for symbol in elf.symbols().filter(|symbol| symbol.size() > 0) {
        let is_code = symbol.kind() == SymbolKind::Text;
        let start = symbol.address() & !u64::from(is_code);
        let section = if is_code { &text } else { &rodata };
        if let Ok(Some(bytes)) = section.data_range(start, symbol.size()) {
            let start = start as u32;
            let item = SizedSymbol {
                name: demangle(symbol.name().ok()?),
                bytes: bytes.len() as u32,
                references: if is_code {
                    code_references(start, bytes, &is_data_from)
                } else {
                    Vec::new()
                },
            };
            items.insert(start, item);
        }
    }

    // Constants have no symbols. Each is taken to run from its address to the next one in use.
    let data = rodata.data().ok()?;
    let range = rodata.address() as u32..rodata.address() as u32 + data.len() as u32;
    let words = |bytes: &[u8]| {
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_le_bytes(*word))
            .collect::<Vec<_>>()
    };
    let used = items
        .iter()
        .flat_map(|(start, item)| item.references.iter().chain([start]));
    let mut starts: BTreeSet<u32> = used
        .copied()
        .chain(words(data))
        .filter(|it| range.contains(it))
        .collect();
    starts.insert(range.end);
    for (&start, &end) in starts.iter().zip(starts.iter().skip(1)) {
        let named = items.range(..=start).next_back();
        if named.is_none_or(|(at, item)| start - at >= item.bytes) {
            let bytes = &data[(start - range.start) as usize..(end - range.start) as usize];
            // Only a function's address, as in a vtable, is told from a number with any certainty.
            let functions = words(bytes)
                .into_iter()
                .filter(|word| word & 1 == 1 && items.contains_key(&(word - 1)));
            let item = SizedSymbol {
                name: String::new(),
                bytes: end - start,
                references: functions.collect(),
            };
            items.insert(start, item);
        }
    }
    Some(items)
}

/// The addresses that a function branches to or loads.
fn code_references(start: u32, bytes: &[u8], is_data_from: &BTreeMap<u32, bool>) -> Vec<u32> {
    let half = |offset: usize| {
        bytes
            .get(offset..offset + 2)
            .map_or(0, |it| u32::from(it[0]) | u32::from(it[1]) << 8)
    };
    let mut references = Vec::new();
    let mut low_halves = [0; 16];
    let mut offset = 0;
    while offset < bytes.len() {
        let address = start + offset as u32;
        let (first, second) = (half(offset), half(offset + 2));
        if is_data_from
            .range(..=address)
            .next_back()
            .is_some_and(|(_, is_data)| *is_data)
        {
            if address.is_multiple_of(4) {
                references.push(first | second << 16);
            }
            offset += 2;
            continue;
        }
        let is_wide = first >> 11 >= 0b11101;
        offset += if is_wide { 4 } else { 2 };
        let register = (second >> 8 & 0xf) as usize;
        let immediate =
            (first & 0xf) << 12 | (first >> 10 & 1) << 11 | (second >> 12 & 7) << 8 | second & 0xff;
        match (first & 0xfbf0, second >> 15) {
            // MOVW, then MOVT.
            (0xf240, 0) => low_halves[register] = immediate,
            (0xf2c0, 0) => references.push(immediate << 16 | low_halves[register]),
            _ => references.extend(
                branch_offset(first, second).map(|to| (address + 4).wrapping_add_signed(to)),
            ),
        }
    }
    references
}

/// The offset of a `BL`, a `B.W` or a conditional `B.W`: the branches that can leave a function.
fn branch_offset(first: u32, second: u32) -> Option<i32> {
    if first >> 11 != 0b11110 || second >> 15 != 1 {
        return None;
    }
    let (sign, j1, j2, low) = (
        first >> 10 & 1,
        second >> 13 & 1,
        second >> 11 & 1,
        second & 0x7ff,
    );
    let (bits, width) = if second >> 12 & 1 == 1 {
        (
            sign << 23
                | (j1 ^ sign ^ 1) << 22
                | (j2 ^ sign ^ 1) << 21
                | (first & 0x3ff) << 11
                | low,
            24,
        )
    } else if first >> 7 & 7 != 7 {
        (
            sign << 19 | j2 << 18 | j1 << 17 | (first & 0x3f) << 11 | low,
            20,
        )
    } else {
        return None;
    };
    Some((bits << (32 - width)) as i32 >> (31 - width))
}
