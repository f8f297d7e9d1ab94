//! Gives a leaf of a loaded table its ports.
//!
//! Generated code reads a node's arguments in turn, each as the type that the leaf takes. A number or
//! a text that the leaf may write is a copy, which is stored afterwards if it was written. So nothing
//! that a leaf holds can overlap, whatever the table says.
//!
//! No bound is checked here, because `link` has checked every argument. Asking for the wrong type, or
//! for too many, gives a senseless value and nothing worse.

use core::cell::Cell;
use core::marker::PhantomData;

use super::PortKind;
use super::interface::{ARGUMENT_HEAD_BYTES as HEAD, EntryLayout, tag};
use super::op_pointer::{Memory, OpPointer};
use crate::script::NumberType::{self, F32, F64, I32, I64, U8, U32, U64};
use crate::script::memory::{halves, joined};
use crate::script::{Output, Text, text};

/// The arguments of one call that have not been read yet.
#[derive(Debug)]
pub struct Ports<'a> {
    next: Cell<OpPointer>,
    memory: Memory,
    call: CallBrand<'a>,
}

/// Ties an output to its call. Each call has a lifetime of its own, and this lets none pass for another.
type CallBrand<'a> = PhantomData<fn(&'a ()) -> &'a ()>;

const fn literal(number: NumberType) -> u8 {
    tag::LITERAL | number as u8
}

impl<'a> Ports<'a> {
    /// # Safety
    ///
    /// `link` must have checked these arguments for this memory, which nothing else may use meanwhile.
    #[inline(always)]
    pub(super) unsafe fn new(first: OpPointer, memory: Memory) -> Self {
        Self {
            next: Cell::new(first),
            memory,
            call: PhantomData,
        }
    }

    /// The next argument's tag, without its mark and direction.
    #[inline(always)]
    fn tag(&self) -> u8 {
        self.next.get().read((0, 1)) as u8 & (tag::KIND | tag::LITERAL)
    }

    /// Steps over an argument with so many bytes after its head, and gives the first of them.
    #[inline(always)]
    fn take(&self, bytes: usize) -> OpPointer {
        let payload = self.next.get().forward(HEAD);
        self.next.set(payload.forward(bytes));
        payload
    }

    #[inline(always)]
    fn word_of(&self, entry: OpPointer, half: usize) -> u32 {
        *self.memory.word(entry.read((0, 2)) + half) as u32
    }

    /// Whether the next argument is for the port with this hash. An optional port may be left out.
    #[inline(always)]
    pub fn has(&self, port: u16) -> bool {
        self.tag() != tag::END && self.next.get().read((1, 2)) == port.into()
    }

    /// A type as which the next argument can be read.
    #[inline(always)]
    pub fn next_kind(&self) -> Option<PortKind> {
        Some(match self.tag() & tag::KIND {
            tag::END => return None,
            tag::TEXT => PortKind::Text(0),
            tag::OWN => PortKind::Own(0),
            number if number == F64 as u8 => PortKind::Number(F64),
            number if number == F32 as u8 => PortKind::Number(F32),
            number if number > I32 as u8 => PortKind::Number(I64),
            _ => PortKind::Number(I32),
        })
    }

    #[inline(always)]
    fn int(&self) -> i32 {
        match self.tag() {
            code if code == literal(U8) => self.take(1).read((0, 1)) as i32,
            // An output may write a wider entry, of which this is the low half.
            code if code <= I64 as u8 => self.word_of(self.take(2), 0) as i32,
            code if code == literal(I32) => self.take(4).read((0, 4)) as i32,
            _ => 0,
        }
    }

    /// The bits of the next argument, if it is one of these types of 64 bits.
    #[inline(always)]
    fn bits(&self, number: NumberType, is_entry: bool) -> Option<u64> {
        if is_entry {
            let entry = self.take(2);
            return Some(joined([self.word_of(entry, 0), self.word_of(entry, 1)]));
        }
        let bytes = (self.tag() == literal(number)).then(|| self.take(8))?;
        Some(joined([
            bytes.read((0, 4)) as u32,
            bytes.read((4, 4)) as u32,
        ]))
    }

    #[inline(always)]
    fn is_long_entry(&self) -> bool {
        self.tag() == U32 as u8 || self.tag() == U64 as u8 || self.tag() == I64 as u8
    }

    #[inline(always)]
    fn long(&self) -> i64 {
        let bits = self.bits(I64, self.is_long_entry());
        bits.map_or_else(|| self.int().into(), |bits| bits as i64)
    }

    #[inline(always)]
    fn single(&self) -> f32 {
        match self.tag() {
            code if code == literal(F32) => f32::from_bits(self.take(4).read((0, 4)) as u32),
            code if code == F32 as u8 => f32::from_bits(self.word_of(self.take(2), 0)),
            _ => self.rarely(|ports| ports.int() as f32),
        }
    }

    #[inline(always)]
    fn real(&self) -> f64 {
        match self.bits(F64, self.tag() == F64 as u8) {
            Some(bits) => f64::from_bits(bits),
            None if self.tag() & tag::KIND == F32 as u8 => {
                self.rarely(|ports| ports.single().into())
            }
            None => self.rarely(|ports| ports.long() as f64),
        }
    }

    /// Reads an argument in a way that is worth no copy in each leaf.
    #[inline(always)]
    fn rarely<T>(&self, read: impl FnOnce(&Self) -> T) -> T {
        #[cold]
        #[inline(never)]
        fn apart<P, T>(ports: &P, read: impl FnOnce(&P) -> T) -> T {
            read(ports)
        }
        // With a copy, these ports need no address, and stay in registers.
        let copy = Self {
            next: self.next.clone(),
            ..*self
        };
        let value = apart(&copy, read);
        self.next.set(copy.next.get());
        value
    }

    /// The next argument, as a number.
    #[inline(always)]
    pub fn input<T: PortValue>(&self) -> T {
        T::read(self)
    }

    /// The next argument, as a text.
    #[inline(always)]
    pub fn text(&self) -> &str {
        match self.tag() {
            code if code == tag::LITERAL | tag::TEXT => {
                let bytes = self.next.get().read((HEAD, 2));
                let first = self.take(2 + bytes).forward(2);
                // SAFETY: `link` has read it as a text, and the table outlives the call.
                unsafe {
                    str::from_utf8_unchecked(core::slice::from_raw_parts(first.0.as_ptr(), bytes))
                }
            }
            tag::TEXT => {
                let entry = self.take(3);
                // A script can put any bytes there.
                text::as_str(self.memory.cell(entry.read((0, 2)), entry.read((2, 1))))
            }
            _ => "",
        }
    }

    /// A copy of the next argument, if that is for this port, for the node to write.
    #[inline(always)]
    pub fn output<T: PortValue>(&self, port: u16) -> PortOutput<'a, T> {
        let argument = self.has(port).then(|| self.next.get());
        PortOutput {
            value: argument.map_or_else(T::default, |_| T::read(self)),
            is_written: false,
            argument,
            call: PhantomData,
        }
    }

    /// Stores an output of this call, if the node has written it.
    #[inline(always)]
    pub fn store<T: PortValue>(&mut self, output: PortOutput<'a, T>) {
        if let (true, Some(argument)) = (output.is_written, output.argument)
            && let Some(entry) = entry_of(argument)
        {
            let data = self.memory.words(entry.end());
            output
                .value
                .write(&mut data[entry.word.into()..entry.mark_word()]);
            entry.note_write(data);
        }
    }

    /// The next argument, if that is for this port, as a value of an own type.
    #[inline(always)]
    pub fn own(&self, port: u16) -> Option<OwnPort<'a>> {
        self.has(port).then(|| self.next_own())?
    }

    /// The same whatever its port.
    #[inline(always)]
    pub fn next_own(&self) -> Option<OwnPort<'a>> {
        if self.tag() & tag::KIND != tag::OWN {
            return None;
        }
        let (argument, has_text) = (self.next.get(), self.tag() & tag::LITERAL != 0);
        let entry = self.take(
            5 + if has_text {
                2 + argument.read((HEAD + 5, 2))
            } else {
                0
            },
        );
        let [slot, home] =
            [entry, entry.forward(3)].map(|word| usize::from(self.word_of(word, 0) as u16));
        Some(OwnPort {
            slot,
            home,
            argument,
            call: PhantomData,
        })
    }

    /// Notes that the node has written a value of an own type.
    #[inline(never)]
    pub fn wrote(&mut self, port: &OwnPort<'a>) {
        if let Some(mut home) = entry_of(port.argument) {
            home.word = port.argument.read((HEAD + 3, 2)) as u16;
            home.note_write(self.memory.words(home.end()));
        }
    }
}

/// `None` for a literal.
#[inline(never)]
fn entry_of(argument: OpPointer) -> Option<EntryLayout> {
    let first = Some(argument.read((0, 1)) as u8).filter(|first| first & tag::LITERAL == 0)?;
    // Only `END` follows the last argument's word, so there is always a byte to read.
    EntryLayout::decode(
        [first, argument.read((HEAD + 2, 1)) as u8],
        argument.read((HEAD, 2)) as u16,
    )
}

/// A number or a text that a node may write.
#[derive(Debug)]
pub struct PortOutput<'a, T> {
    value: T,
    is_written: bool,
    argument: Option<OpPointer>,
    call: CallBrand<'a>,
}

impl<T> PortOutput<'_, T> {
    /// It as the node gets it.
    #[inline(always)]
    pub fn port(&mut self) -> Output<'_, T> {
        Output::watched(&mut self.value, &mut self.is_written)
    }
}

/// Where the firmware keeps a port's value of an own type.
#[derive(Debug)]
pub struct OwnPort<'a> {
    /// The value that the node gets.
    pub slot: usize,
    /// The entry's own value. If that is another, `slot` is to be a copy of it.
    pub home: usize,
    argument: OpPointer,
    call: CallBrand<'a>,
}

/// A number, or a text that a node may write.
pub trait PortValue: Default {
    /// Takes the next argument.
    fn read(ports: &Ports<'_>) -> Self;

    /// Stores it in an entry's words.
    fn write(self, words: &mut [u32]);
}

macro_rules! whole_numbers {
    ($read:ident: $($type:ty),*) => {$(
        impl PortValue for $type {
            #[inline(always)]
            fn read(ports: &Ports<'_>) -> Self {
                ports.$read() as Self
            }

            #[inline(always)]
            fn write(self, words: &mut [u32]) {
                words.iter_mut().zip(halves(self as u64)).for_each(|(word, half)| *word = half);
            }
        }
    )*};
}

whole_numbers!(int: u8, i8, u16, i16, i32);
whole_numbers!(long: u32, u64, i64);

impl PortValue for bool {
    #[inline(always)]
    fn read(ports: &Ports<'_>) -> Self {
        ports.int() != 0
    }

    #[inline(always)]
    fn write(self, words: &mut [u32]) {
        u8::from(self).write(words);
    }
}

impl PortValue for f32 {
    #[inline(always)]
    fn read(ports: &Ports<'_>) -> Self {
        match ports.tag() == F64 as u8 {
            // An output may write a wider entry, and what it reads there is of no account.
            true => {
                ports.take(2);
                0.0
            }
            false => ports.single(),
        }
    }

    #[inline(always)]
    fn write(self, words: &mut [u32]) {
        match words {
            [word] => *word = self.to_bits(),
            _ => f64::from(self).write(words),
        }
    }
}

impl PortValue for f64 {
    #[inline(always)]
    fn read(ports: &Ports<'_>) -> Self {
        ports.real()
    }

    #[inline(always)]
    fn write(self, words: &mut [u32]) {
        self.to_bits().write(words);
    }
}

impl<const WORDS: usize> PortValue for Text<WORDS> {
    fn read(ports: &Ports<'_>) -> Self {
        let mut text = Self::EMPTY;
        // `link` has made sure that it fits.
        _ = text.set_str(ports.text());
        text
    }

    fn write(self, words: &mut [u32]) {
        _ = text::copy(words, self.cell());
        text::clear_tail(words);
    }
}
