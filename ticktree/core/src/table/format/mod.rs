//! A table as bytes, which can lie in flash, in a file, or cross a link.
//!
//! | Part | Bytes | Holds |
//! |---|---|---|
//! | Header | 32 | The version, a checksum, and the sizes of the parts. See [`Header`] |
//! | Ranges | 3 or 6 a node | Each node's [`RunningRange`] |
//! | Index | 1 for 32 of code | Where the first instruction of each block starts, for the validator |
//! | Code | any number | Routines of [instructions](instruction). The tick is the first |
//! | Interface | any number | For a tree from a file: its entries, and its leaves' names and ports |
//!
//! Numbers are little-endian, and nothing is aligned. Zeros fill the last [`Word`].
//!
//! A table's state is a row of 32-bit words. The first are its *data*: slots, then entries. Then come
//! a count of rounds if it has loops, and a return address for each level of calls. No instruction
//! but those of loops and calls can name one of these.

mod assemble;
pub(super) mod instruction;
mod translate;
mod validate;

use core::marker::PhantomData;
use core::ptr::NonNull;

pub use assemble::{Assembler, InstructionSink, TablePlan};
pub use instruction::{NO_ACTION, Opcode};
pub use translate::{build, translate};
pub use validate::TableError;

use self::instruction::number_at;
use crate::{NodeId, RunningRange};

/// The last byte is the version. It changes whenever the meaning of a table's bytes does.
const MAGIC: [u8; 4] = *b"TTb\x02";
/// The checksum covers all that follows it.
const CHECKED_FROM: usize = 8;
const CRC: crc::Crc<u32, crc::NoTable> = crc::Crc::<u32, crc::NoTable>::new(&crc::CRC_32_ISCSI);
const INDEX_BLOCK_BYTES: usize = 32;
/// In the index, a block in which no instruction starts.
const NO_START: u8 = u8::MAX;
/// For the wake slot of a tree that never asks for a tick. The root's cursor is there.
const NO_WAKE_WORD: usize = 0;

/// Eight bytes of a table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Word([u8; 8]);

// SAFETY: it is an array of bytes.
unsafe impl bytemuck::Zeroable for Word {}
// SAFETY: as above.
unsafe impl bytemuck::Pod for Word {}

macro_rules! header {
    ($($(#[$doc:meta])* $field:ident: $at:literal, $size:literal;)*) => {
        /// The start of a table, after the version and the checksum.
        #[derive(Clone, Copy, Debug)]
        pub(super) struct Header { $($(#[$doc])* pub $field: usize,)* }

        impl Header {
            #[inline(always)]
            const fn read(bytes: &[u8; HEADER_BYTES]) -> Self {
                Self { $($field: number_at(bytes, $at, $size) as usize,)* }
            }

            fn write(self, bytes: &mut [u8]) {
                $(bytes[$at..$at + $size].copy_from_slice(&self.$field.to_le_bytes()[..$size]);)*
            }
        }
    };
}

const HEADER_BYTES: usize = 32;

header! {
    /// The size of the whole table.
    bytes: 8, 3;
    code_at: 11, 3;
    code_end: 14, 3;
    /// The first instruction of the halt, in the code.
    halt: 17, 3;
    nodes: 20, 2;
    /// The bytes of each number of a range: 1 or 2.
    range_bytes: 22, 1;
    has_interface: 23, 1;
    data_words: 24, 2;
    /// The first word for a return address.
    first_frame: 26, 2;
    /// All the words of state.
    words: 28, 2;
    wake: 30, 2;
}

impl Header {
    const fn index_at(self) -> usize {
        HEADER_BYTES + 3 * self.range_bytes * self.nodes
    }
}

/// Bytes that [`Table::validate`] has accepted.
///
/// Holding one proves that running it stays within its code and its [`cells`](Self::cells), and ends.
#[derive(Clone, Copy, Debug)]
pub struct Table<'bytes> {
    /// The first instruction of a routine to start in, whose header leads back to the table's. A
    /// thin pointer saves four bytes of RAM, and the tick a load.
    start: NonNull<u8>,
    bytes: PhantomData<&'bytes [u8]>,
}

// SAFETY: a `Table` is a shared borrow of plain data.
unsafe impl Send for Table<'_> {}
// SAFETY: as above.
unsafe impl Sync for Table<'_> {}

impl<'bytes> Table<'bytes> {
    /// # Safety
    ///
    /// The bytes must be valid, and `start` must follow an `Entered`.
    const unsafe fn starting_at(bytes: &'bytes [u8], start: usize) -> Self {
        Self {
            // SAFETY: it lies in the bytes.
            start: unsafe { NonNull::from_ref(bytes).cast::<u8>().add(start) },
            bytes: PhantomData,
        }
    }

    /// # Safety
    ///
    /// `start` must be where an `Entry` field of this table leads.
    pub(super) const unsafe fn entered_at(self, start: NonNull<u8>) -> Self {
        Self { start, ..self }
    }

    #[inline(always)]
    pub(super) const fn start(self) -> NonNull<u8> {
        self.start
    }

    #[inline(always)]
    const fn first_byte(self) -> NonNull<u8> {
        // SAFETY: an `Entered` comes before `start`, and the validator has checked its distance.
        unsafe {
            let header = self.start.sub(3).cast::<[u8; 3]>();
            self.start.sub(number_at(header.as_ref(), 0, 3) as usize)
        }
    }

    #[inline(always)]
    pub(super) const fn header(self) -> Header {
        // SAFETY: a table starts with a header.
        Header::read(unsafe { self.first_byte().cast().as_ref() })
    }

    /// Whether some bytes start as a table of any version does.
    #[doc(hidden)]
    pub fn looks_like_one(bytes: &[u8]) -> bool {
        bytes.starts_with(&MAGIC[..MAGIC.len() - 1])
    }

    /// The table, to store or to send.
    pub const fn bytes(self) -> &'bytes [u8] {
        // SAFETY: the validator has checked the size.
        unsafe { NonNull::slice_from_raw_parts(self.first_byte(), self.header().bytes).as_ref() }
    }

    /// The same as words.
    pub const fn words(self) -> &'bytes [Word] {
        let words = self.header().bytes / size_of::<Word>();
        // SAFETY: a word is any eight bytes.
        unsafe { NonNull::slice_from_raw_parts(self.first_byte().cast(), words).as_ref() }
    }

    /// How many cells of state it needs, its stack of calls included. A cell has eight bytes.
    pub const fn cells(self) -> usize {
        self.header().words.div_ceil(2)
    }

    /// The most times that its loops can go round in one tick, halt, or tick of a control node's child.
    pub fn most_rounds(self) -> u32 {
        use instruction::{Decoded, fields};
        let code = self.code();
        let all = core::iter::successors(Decoded::at(code, 0), |it| Decoded::at(code, it.end));
        let limits = all.filter(|it| it.opcode == Opcode::Rounds);
        let bits = limits.map(|it| it.field(code, fields::Rounds::bits as usize));
        !u32::MAX.unbounded_shl(bits.max().unwrap_or(0))
    }

    /// How many nodes the tree has.
    pub const fn node_count(self) -> u16 {
        self.header().nodes as u16
    }

    /// The same table, to start in its halt.
    pub(super) const fn halting(self) -> Self {
        let header = self.header();
        // SAFETY: the validator has checked the halt's start.
        unsafe { self.entered_at(self.first_byte().add(header.code_at + header.halt)) }
    }

    pub(super) const fn code(self) -> &'bytes [u8] {
        let header = self.header();
        self.bytes()
            .split_at(header.code_end)
            .0
            .split_at(header.code_at)
            .1
    }

    /// The interface and the padding, unchecked, if it has one.
    pub(super) const fn interface(self) -> Option<&'bytes [u8]> {
        match self.header().has_interface {
            0 => None,
            _ => Some(self.bytes().split_at(self.header().code_end).1),
        }
    }

    /// The word that holds the time to the next wanted tick.
    pub(super) fn wake(self) -> Option<usize> {
        Some(self.header().wake).filter(|&word| word != NO_WAKE_WORD)
    }

    pub(super) fn running_range(self, node: NodeId) -> Option<RunningRange> {
        let size = self.header().range_bytes;
        let at = HEADER_BYTES + 3 * size * node.index();
        let [cell, low, high] = (node.0 < self.node_count()).then(|| {
            [0, 1, 2].map(|field| number_at(self.bytes(), at + field * size, size) as u16)
        })?;
        Some(RunningRange { cell, low, high })
    }
}

/// The number by which a table and its firmware agree on a list of constants.
pub fn digest(text: &str) -> u32 {
    CRC.checksum(text.as_bytes())
}

/// Writes the checksum of a table whose other bytes are final.
#[doc(hidden)]
pub fn seal(bytes: &mut [u8]) {
    if let Some((start, rest)) = bytes.split_at_mut_checked(CHECKED_FROM) {
        start[MAGIC.len()..].copy_from_slice(&CRC.checksum(rest).to_le_bytes());
    }
}

/// A table that owns its bytes.
#[cfg(feature = "alloc")]
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct OwnedTable(alloc::sync::Arc<[u8]>);

#[cfg(feature = "alloc")]
impl OwnedTable {
    /// Borrows it.
    #[inline]
    pub fn table(&self) -> Table<'_> {
        let header = Header::read(self.0.first_chunk().expect("it has a header"));
        // SAFETY: the bytes are a copy of a valid table, whose first routine is the tick.
        unsafe { Table::starting_at(&self.0, header.code_at + instruction::ENTERED_BYTES) }
    }
}

#[cfg(feature = "alloc")]
impl From<Table<'_>> for OwnedTable {
    fn from(table: Table<'_>) -> Self {
        Self(table.bytes().into())
    }
}
