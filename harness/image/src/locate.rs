//! Says where in the source a stopped core was.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt;

use addr2line::gimli::{Dwarf, EndianSlice, LittleEndian, SectionId};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::Image;
use crate::image::Elf;

/// A stack pointer this near the stack's end has no room left for an exception's frame.
const EXCEPTION_FRAME_BYTES: u32 = 32;

/// A place in the firmware, as far as the image tells.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location {
    /// The address.
    pub address: u32,
    /// The function.
    pub function: Option<String>,
    /// The source file and line.
    pub source: Option<(String, u32)>,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.function {
            Some(function) => write!(f, "{function}")?,
            None => write!(f, "{:#010x}", self.address)?,
        }
        match &self.source {
            Some((file, line)) => write!(f, " ({file}:{line})"),
            None => Ok(()),
        }
    }
}

/// What the registers of a stopped core show.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The stack ran out, in this function if that is known.
    StackOverflow(Option<Location>),
    /// The core was in a panic handler that does not tell the host.
    Panic,
    /// The core was here.
    At(Location),
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::StackOverflow(None) => write!(f, "stack overflow"),
            Self::StackOverflow(Some(location)) => write!(f, "stack overflow in {location}"),
            Self::Panic => write!(
                f,
                "panic (call `tickbench_agent::report_panic` in the panic handler to see why)"
            ),
            Self::At(location) => write!(f, "in {location}"),
        }
    }
}

impl Image {
    /// The function and line of an address. Code inlined from `core` counts as its caller's.
    pub fn locate(&self, address: u32) -> Location {
        let address = address & !1;
        let elf = self.elf();
        let inlined = elf.as_ref().and_then(|elf| from_dwarf(elf, address));
        inlined.unwrap_or_else(|| Location {
            address,
            function: elf.and_then(|elf| function_at(&elf, address)),
            source: None,
        })
    }

    /// Reads the registers of a core that has faulted or hangs.
    pub fn explain(&self, pc: u32, lr: u32, sp: u32) -> Stop {
        let here = self.locate(pc);
        // A wild jump leaves only the return address, which points after its call.
        let known = [here.clone(), self.locate(lr.wrapping_sub(2))]
            .into_iter()
            .find(|it| it.function.is_some());
        let outermost = self
            .elf()
            .and_then(|elf| function_at(&elf, pc & !1))
            .unwrap_or_default();
        if self
            .stack_end()
            .is_some_and(|end| sp < end + EXCEPTION_FRAME_BYTES && sp != 0)
        {
            Stop::StackOverflow(known.filter(|_| !outermost.starts_with("HardFault")))
        } else if outermost.ends_with("rust_begin_unwind") {
            Stop::Panic
        } else {
            Stop::At(known.unwrap_or(here))
        }
    }

    /// The stack's lowest address.
    pub fn stack_end(&self) -> Option<u32> {
        self.symbol("_stack_end")
    }

    /// The deepest caller in the bytes from [`stack_end`](Self::stack_end) up: where to look when
    /// an overflow has left no registers.
    pub fn deepest_caller(&self, stack: &[u8]) -> Option<Location> {
        let elf = self.elf()?;
        let text = elf.section_by_name(".text")?;
        let follows_call = |word: &u32| {
            let before = text.data_range(u64::from(*word).saturating_sub(5), 4);
            // The four bytes before a return address are a `BL`, or end in a `BLX`.
            word & 1 == 1
                && matches!(before, Ok(Some(&[_, high, _, last]))
                    if high >> 3 == 0b11110 && last & 0xd0 == 0xd0 || last == 0x47)
        };
        let words = stack
            .as_chunks()
            .0
            .iter()
            .map(|word| u32::from_le_bytes(*word));
        let mut counts = BTreeMap::new();
        for (depth, word) in words.filter(follows_call).enumerate() {
            counts.entry(word).or_insert((0, Reverse(depth))).0 += 1;
        }
        // In a recursion one return address repeats, and a number that only looks like one does not.
        let (address, _) = counts.into_iter().max_by_key(|(_, rank)| *rank)?;
        Some(self.locate(address - 2))
    }
}

fn function_at(elf: &Elf<'_>, address: u32) -> Option<String> {
    let symbol = elf.symbols().find(|symbol| {
        let start = symbol.address() & !1;
        symbol.kind() == SymbolKind::Text
            && (start..start + symbol.size()).contains(&address.into())
    })?;
    Some(demangle(symbol.name().ok()?))
}

fn from_dwarf(elf: &Elf<'_>, address: u32) -> Option<Location> {
    // The linker leaves the debug data of code that it dropped at address 0.
    let outermost = function_at(elf, address)?;
    let section = |id: SectionId| {
        let data = elf
            .section_by_name(id.name())
            .and_then(|section| section.data().ok());
        Ok::<_, ()>(EndianSlice::new(data.unwrap_or_default(), LittleEndian))
    };
    let context = addr2line::Context::from_dwarf(Dwarf::load(section).ok()?).ok()?;
    let mut frames = context.find_frames(address.into()).skip_all_loads().ok()?;
    let mut locations = Vec::new();
    while let Ok(Some(frame)) = frames.next() {
        locations.push(Location {
            address,
            function: frame
                .function
                .and_then(|name| Some(demangle(&name.raw_name().ok()?))),
            source: frame
                .location
                .and_then(|at| Some((at.file?.to_owned(), at.line?))),
        });
    }
    locations.last_mut()?.function = Some(outermost);
    let in_core = |it: &Location| {
        it.source
            .as_ref()
            .is_some_and(|(file, _)| file.contains("/library/core/"))
    };
    let own = locations.iter().find(|location| !in_core(location));
    own.or(locations.last()).cloned()
}

pub(crate) fn demangle(symbol: &str) -> String {
    format!("{:#}", rustc_demangle::demangle(symbol))
}
