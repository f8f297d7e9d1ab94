//! Writes an interface, on a PC.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;

use super::{Argument, EntryLayout, FLAG, HEAD_BYTES, NodeKind, SEEN_NAME, tag};
use crate::script::EntryId;

/// An interface in the making. Its parts must be given in their order.
#[derive(Debug)]
pub struct InterfaceWriter<'a> {
    bytes: Vec<u8>,
    /// The number of entries, starts, names, leaves and control nodes.
    counts: [u16; 5],
    /// Where each name of a node was written.
    names: BTreeMap<&'a str, u16>,
}

impl<'a> InterfaceWriter<'a> {
    /// Starts with the entries, and with the data as it is before the first tick.
    pub fn new(entries: &[EntryLayout], data: &[u32]) -> Self {
        let mut bytes = alloc::vec![0; HEAD_BYTES];
        for entry in entries {
            bytes.extend(entry.code().into_iter().chain(entry.word.to_le_bytes()));
        }
        let starts = (0..=u16::MAX).zip(data).filter(|(_, bits)| **bits != 0);
        for (word, bits) in starts.clone() {
            bytes.extend(word.to_le_bytes().into_iter().chain(bits.to_le_bytes()));
        }
        Self {
            bytes,
            counts: [entries.len() as u16, starts.count() as u16, 0, 0, 0],
            names: BTreeMap::new(),
        }
    }

    fn text(&mut self, text: &str) {
        let text = &text[..text.floor_char_boundary(u16::MAX.into())];
        self.bytes.push(text.len().min(u8::MAX.into()) as u8);
        if text.len() >= u8::MAX.into() {
            self.bytes.extend((text.len() as u16).to_le_bytes());
        }
        self.bytes.extend(text.bytes());
    }

    /// Names an entry of the main tree. It can have at most 255 symbols.
    pub fn name(&mut self, entry: EntryId, name: &str, is_input: bool, symbols: &[&str]) {
        self.counts[2] += 1;
        self.bytes.extend(entry.0.to_le_bytes());
        self.text(name);
        self.bytes
            .push(u8::from(!symbols.is_empty()) | if is_input { FLAG } else { 0 });
        self.bytes
            .extend((!symbols.is_empty()).then_some(symbols.len() as u8));
        symbols.iter().for_each(|symbol| self.text(symbol));
    }

    /// Adds the next leaf or, after all of those, the next control node.
    pub fn node(&mut self, kind: NodeKind, name: &'a str, arguments: &[Argument<'_>]) {
        self.counts[3 + usize::from(kind == NodeKind::Control)] += 1;
        if let Some(offset) = self.names.get(name) {
            self.bytes.push(kind as u8 | SEEN_NAME);
            self.bytes.extend(offset.to_le_bytes());
        } else {
            self.bytes.push(kind as u8);
            self.names
                .extend(u16::try_from(self.bytes.len()).map(|offset| (name, offset)));
            self.text(name);
        }
        arguments.iter().for_each(|it| it.write(&mut self.bytes));
        self.bytes.push(tag::END);
    }

    /// The bytes. `incident` is the word for faults, or 0.
    pub fn finish(mut self, incident: u16, constants: u32) -> Vec<u8> {
        let halves = self
            .counts
            .into_iter()
            .chain([incident])
            .flat_map(u16::to_le_bytes);
        self.bytes
            .splice(..HEAD_BYTES, halves.chain(constants.to_le_bytes()));
        self.bytes
    }
}
