//! Texts of fixed capacity.
//!
//! A text lies in a *cell* of words: a length byte, the UTF-8 bytes, then zeros to the end of the
//! last word in use. So `state == 'idle'` is two word comparisons, with no call to `memcmp`.

use core::fmt;
use core::hash::{Hash, Hasher};
use core::ops::Deref;

use bytemuck::{must_cast_slice, must_cast_slice_mut};

use crate::script::{Fault, ops};

/// The most bytes that a text holds.
pub const MAX_BYTES: usize = u8::MAX as usize;

/// The size of the smallest cell for so many bytes.
pub const fn words_for(bytes: usize) -> usize {
    bytes / 4 + 1
}

/// How many bytes fit in a cell of so many words.
pub const fn capacity(words: usize) -> usize {
    (words * 4).saturating_sub(1)
}

#[inline(always)]
fn length(cell: &[u32]) -> usize {
    cell.first().map_or(0, |word| word.to_ne_bytes()[0].into())
}

/// The bytes of the text in a cell.
#[inline]
pub fn bytes(cell: &[u32]) -> &[u8] {
    let all: &[u8] = must_cast_slice(cell);
    all.get(1..1 + length(cell)).unwrap_or_default()
}

/// Whether two cells hold the same text.
#[inline(always)]
pub fn equal(a: &[u32], b: &[u32]) -> bool {
    // The first word holds the length, so a constant on the right fixes the number of rounds.
    let used = words_for(length(b));
    let mut at = 0;
    while at < used {
        if a.get(at) != b.get(at) {
            return false;
        }
        at += 1;
    }
    true
}

/// Copies the text of one cell to another.
#[inline(always)]
pub fn copy(to: &mut [u32], from: &[u32]) -> Result<(), Fault> {
    let used = words_for(length(from));
    match (to.get_mut(..used), from.get(..used)) {
        (Some(to), Some(from)) => {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
            Ok(())
        }
        _ => Err(Fault::TooLong),
    }
}

/// Adds bytes to the text in a cell: all of them, or none.
#[inline]
pub fn push(cell: &mut [u32], more: &[u8]) -> Result<(), Fault> {
    write_at(cell, length(cell), more)
}

/// Replaces the text in a cell, or leaves it if the new one does not fit.
pub fn set(cell: &mut [u32], text: &str) -> Result<(), Fault> {
    write_at(cell, 0, text.as_bytes())
}

/// Wipes what is left of an older text, so that equal texts are equal words.
pub(crate) fn clear_tail(cell: &mut [u32]) {
    let used = words_for(length(cell));
    cell.iter_mut().skip(used).for_each(|word| *word = 0);
}

#[inline(never)]
fn write_at(cell: &mut [u32], start: usize, more: &[u8]) -> Result<(), Fault> {
    let total = u8::try_from(start + more.len()).map_err(|_| Fault::TooLong)?;
    let used = cell.get_mut(..words_for(total.into()));
    let Some([length, text @ ..]) = used.map(must_cast_slice_mut::<u32, u8>) else {
        return Err(Fault::TooLong);
    };
    *length = total;
    let mut more = more.iter();
    for byte in text.iter_mut().skip(start) {
        *byte = more.next().copied().unwrap_or(0);
    }
    Ok(())
}

/// A text of up to `4 × WORDS − 1` bytes, and at most [`MAX_BYTES`]. It reads as a `str`.
#[derive(Clone, Copy)]
pub struct Text<const WORDS: usize = 16>([u32; WORDS]);

impl<const WORDS: usize> Text<WORDS> {
    /// The empty text.
    pub const EMPTY: Self = Self([0; WORDS]);

    /// A text for a constant.
    ///
    /// # Panics
    /// If it does not fit. In a `const`, that is a build error. Use [`Self::set_str`] elsewhere.
    pub const fn new(text: &str) -> Self {
        assert!(text.len() <= capacity(WORDS) && text.len() <= MAX_BYTES);
        let mut cell = [0; WORDS];
        let mut at = 0;
        while at <= text.len() {
            let mut word = u32::to_ne_bytes(cell[at / 4]);
            word[at % 4] = match at {
                0 => text.len() as u8,
                _ => text.as_bytes()[at - 1],
            };
            cell[at / 4] = u32::from_ne_bytes(word);
            at += 1;
        }
        Self(cell)
    }

    /// Replaces the text, or leaves it if the new one does not fit.
    pub fn set_str(&mut self, text: &str) -> Result<(), Fault> {
        set(&mut self.0, text)
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        // SAFETY: the cell is private. It is only ever given a `str`, ASCII digits, the whole of
        // another `Text` or a part of one that was cut at `;`, and each write is whole or not made.
        // A check would cost a leaf more than the rest of its tick.
        unsafe { str::from_utf8_unchecked(bytes(&self.0)) }
    }

    /// The cell, for the functions of [`ops`].
    #[doc(hidden)]
    #[inline(always)]
    pub const fn cell(&self) -> &[u32] {
        &self.0
    }
}

/// Gives `Text` a method for each [`TextEdit`](ops::TextEdit), under the same name.
macro_rules! edits {
    ($($name:ident$(<$words:ident>)?($value:ident: $type:ty) => $operand:expr;)*) => {
        impl<const WORDS: usize> Text<WORDS> {$(
            #[doc(hidden)]
            #[inline(always)]
            pub fn $name$(<const $words: usize>)?(&mut self, $value: $type) -> Result<(), Fault> {
                ops::$name(&mut self.0, $operand)
            }
        )*}
    };
}

edits! {
    assign<OTHER>(text: &Text<OTHER>) => text.cell();
    push_text<OTHER>(text: &Text<OTHER>) => text.cell();
    push_first<OTHER>(queue: &Text<OTHER>) => queue.cell();
    push_rest<OTHER>(queue: &Text<OTHER>) => queue.cell();
    push_int(int: i32) => int;
    push_long(long: i64) => long;
    push_real(real: f64) => real;
}

/// The text in a cell, or the empty text if it is not UTF-8.
pub fn as_str(cell: &[u32]) -> &str {
    let bytes = bytes(cell);
    // Whole words are much quicker to check on a small core. The length is among them, which only
    // sends a long text the slow way.
    let mut high_bits = 0;
    let mut rest = cell.get(..words_for(bytes.len())).unwrap_or_default();
    while let [word, others @ ..] = rest
        && high_bits == 0
    {
        (high_bits, rest) = (word & 0x8080_8080, others);
    }
    match high_bits == 0 {
        // SAFETY: those words hold all the bytes, and ASCII is UTF-8.
        true => unsafe { str::from_utf8_unchecked(bytes) },
        false => str::from_utf8(bytes).unwrap_or_default(),
    }
}

impl<const WORDS: usize> Default for Text<WORDS> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<const WORDS: usize> Deref for Text<WORDS> {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl<const WORDS: usize, const OTHER: usize> PartialEq<Text<OTHER>> for Text<WORDS> {
    #[inline]
    fn eq(&self, other: &Text<OTHER>) -> bool {
        equal(&self.0, &other.0)
    }
}

impl<const WORDS: usize> Eq for Text<WORDS> {}

impl<const WORDS: usize> Hash for Text<WORDS> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        bytes(&self.0).hash(state);
    }
}

impl<const WORDS: usize> fmt::Debug for Text<WORDS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(feature = "defmt")]
impl<const WORDS: usize> defmt::Format for Text<WORDS> {
    fn format(&self, f: defmt::Formatter<'_>) {
        self.as_str().format(f);
    }
}
