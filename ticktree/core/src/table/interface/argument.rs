//! What a table gives to one port of one use of a node.
//!
//! An argument is a tag, a hash of the port's name, and what the tag calls for. A node's arguments
//! are in the order of their ports' names, and [`tag::END`] follows the last.
//!
//! | Tag | Followed by |
//! |---|---|
//! | An entry's kind and mark, as in [`EntryLayout`] | Its word. For a text, also its size. For an own type, its class and the word of the entry that it stands in for |
//! | [`tag::LITERAL`] and a number's type | The number: 1, 4 or 8 bytes |
//! | [`tag::LITERAL`] and [`tag::TEXT`] | A length of two bytes, and the text |
//! | [`tag::LITERAL`] and [`tag::OWN`] | The same as for an own type, and then a text from which its value is made |

use super::{EntryKind, EntryLayout, Reader};
use crate::script::{NumberType, Value};

pub(in crate::table) mod tag {
    /// The bits that hold a `NumberType`, or one of the next four.
    pub const KIND: u8 = 0x0f;
    pub const TEXT: u8 = 11;
    pub const OWN: u8 = 12;
    pub const SYMBOL: u8 = 13;
    pub const EMPTY: u8 = 14;
    pub const LITERAL: u8 = 0x40;
    pub const OUTPUT: u8 = 0x80;
    pub const END: u8 = 0x0f;
}

/// The tag and the hash.
pub(in crate::table) const ARGUMENT_HEAD_BYTES: usize = 3;

/// The number by which a table names a port.
pub const fn port_hash(name: &str) -> u16 {
    const CRC: crc::Crc<u16, crc::NoTable> =
        crc::Crc::<u16, crc::NoTable>::new(&crc::CRC_16_IBM_SDLC);
    CRC.checksum(name.as_bytes())
}

/// One port of one use of a node.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument<'t> {
    /// See [`port_hash`].
    pub port: u16,
    /// Whether the node may write it.
    pub is_output: bool,
    /// What it is given.
    pub value: ArgumentValue<'t>,
}

/// What a port is given.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ArgumentValue<'t> {
    /// A number or a text.
    Literal(Value<'t>),
    /// An entry that is a number or a text.
    Entry(EntryLayout),
    /// An entry of the user's own type.
    Own {
        /// The entry whose value the node gets.
        entry: EntryLayout,
        /// The word of the entry that the file names. If that is on another port of the node too,
        /// `entry` is a copy, and its `mark` is that of the home.
        home: u16,
        /// The literal from which its value is made when the table is loaded.
        text: Option<&'t str>,
    },
}

impl<'t> Argument<'t> {
    /// `Some(None)` after the last, and `None` if the bytes make no sense.
    pub(in crate::table) fn read(reader: &mut Reader<'t>) -> Option<Option<Self>> {
        let first = reader.byte()?;
        if first == tag::END {
            return Some(None);
        }
        let (port, kind, is_literal) =
            (reader.half()?, first & tag::KIND, first & tag::LITERAL != 0);
        let text =
            |reader: &mut Reader<'t>| reader.half().and_then(|bytes| reader.text_of(bytes.into()));
        let value = match kind {
            tag::OWN => ArgumentValue::Own {
                entry: reader
                    .half()
                    .and_then(|word| EntryLayout::decode([first, reader.byte()?], word))?,
                home: reader.half()?,
                text: if is_literal {
                    Some(text(reader)?)
                } else {
                    None
                },
            },
            tag::TEXT if is_literal => ArgumentValue::Literal(Value::Text(text(reader)?)),
            _ if is_literal => {
                ArgumentValue::Literal(match *NumberType::ALL.get(usize::from(kind))? {
                    NumberType::U8 => Value::Int(reader.byte()?.into()),
                    NumberType::I32 => Value::Int(i32::from_le_bytes(reader.array()?)),
                    NumberType::I64 => Value::Long(i64::from_le_bytes(reader.array()?)),
                    NumberType::F32 => Value::Single(f32::from_le_bytes(reader.array()?)),
                    NumberType::F64 => Value::Real(f64::from_le_bytes(reader.array()?)),
                    _ => return None,
                })
            }
            _ => {
                let word = reader.half()?;
                let extra = if kind == tag::TEXT { reader.byte()? } else { 0 };
                let entry = EntryLayout::decode([first, extra], word)?;
                matches!(entry.kind, EntryKind::Number(_) | EntryKind::Text(_))
                    .then_some(ArgumentValue::Entry(entry))?
            }
        };
        let is_output = first & tag::OUTPUT != 0;
        Some(Some(Self {
            port,
            is_output,
            value,
        }))
    }

    /// A text must be shorter than 64 KB.
    #[cfg(feature = "alloc")]
    pub(super) fn write(self, out: &mut alloc::vec::Vec<u8>) {
        let mut head = |first: u8| {
            out.push(first | if self.is_output { tag::OUTPUT } else { 0 });
            out.extend(self.port.to_le_bytes());
        };
        let text = match self.value {
            ArgumentValue::Literal(Value::Text(text)) => {
                head(tag::LITERAL | tag::TEXT);
                Some(text)
            }
            ArgumentValue::Literal(number) => {
                let (number, bits) = match (number, number.to_long()) {
                    (Value::Single(real), _) => (NumberType::F32, real.to_bits().into()),
                    (Value::Real(real), _) => (NumberType::F64, real.to_bits()),
                    (_, whole) => {
                        let whole = whole.unwrap_or_default();
                        let sizes = [NumberType::U8, NumberType::I32];
                        let number = sizes.into_iter().find(|it| it.range().contains(&whole));
                        (number.unwrap_or(NumberType::I64), whole as u64)
                    }
                };
                head(tag::LITERAL | number as u8);
                out.extend(&bits.to_le_bytes()[..number.bytes()]);
                None
            }
            ArgumentValue::Entry(entry) => {
                head(entry.code()[0]);
                out.extend(entry.word.to_le_bytes());
                out.extend(matches!(entry.kind, EntryKind::Text(_)).then_some(entry.code()[1]));
                None
            }
            ArgumentValue::Own { entry, home, text } => {
                head(entry.code()[0] | if text.is_some() { tag::LITERAL } else { 0 });
                out.extend(entry.word.to_le_bytes());
                out.push(entry.code()[1]);
                out.extend(home.to_le_bytes());
                text
            }
        };
        if let Some(text) = text {
            out.extend((text.len() as u16).to_le_bytes());
            out.extend(text.bytes());
        }
    }
}
