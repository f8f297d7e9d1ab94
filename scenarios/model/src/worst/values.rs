//! The values that the search writes to an entry.
//!
//! Most are *candidates*, which steer the tree's comparisons. The rest are *costly*: without a
//! floating-point unit or a divider, arithmetic takes as long as its operands make it.

use fastrand::Rng;
use ticktree::script::{EntryId, NumberType, Type};
use ticktree_xml::blackboard::{Constant, Program, WritableEntry};

use crate::ValueWrite;

/// The ends of the range, and the largest that survive an addition, a scaling and a squaring.
const INTS: [i32; 8] = [
    i32::MAX,
    i32::MIN + 1,
    1_999_999_999,
    -1_073_741_823,
    1_999_999,
    46_339,
    -46_339,
    999,
];

/// Each has a full mantissa. They are the largest that can be held, squared and printed, some of
/// everyday size, and the smallest that can be squared, normalised and held.
const REALS: [f64; 12] = [
    1.797_693_134_862e308,
    -1.234_567_890_123e300,
    1.234_567_890_123e153,
    -9.123_456_789_012e18,
    1_234_567_890.123,
    -1_234.567_890_123,
    0.987_654_321_098,
    -1.234_567_890_123e-5,
    1.234_567_890_123e-153,
    2.345_678_901_234e-308,
    -1.234_567_890_123e-310,
    5e-324,
];

/// The values to try in one entry.
pub struct InputValues {
    writable: WritableEntry,
    number: Option<NumberType>,
    /// The most bytes of a text.
    capacity: usize,
    costly: Vec<Constant>,
}

impl InputValues {
    pub fn new(writable: WritableEntry, program: &Program) -> Self {
        let entry = &program.entries()[writable.entry.index()];
        let costly = match entry.stored {
            _ if !writable.takes_others => Vec::new(),
            _ if let Some(number) = entry.number => {
                let (least, most) = number.range().into_inner();
                let values = match number.stored() {
                    Type::Real => REALS.map(Constant::Real).into(),
                    _ => Vec::from(INTS.map(Constant::Int)),
                };
                let ends = [most, least].map(Constant::Long).into_iter();
                let ends = ends.filter(|_| !matches!(number, NumberType::I32 | NumberType::F64));
                values
                    .into_iter()
                    .chain(ends)
                    .filter_map(|it| it.fit(number))
                    .collect()
            }
            _ => costly_texts(entry.capacity),
        };
        Self {
            writable,
            number: entry.number,
            capacity: entry.capacity,
            costly,
        }
    }

    pub fn entry(&self) -> EntryId {
        self.writable.entry
    }

    /// Whether it is a `bool`, whose candidates are all its values.
    pub fn is_flag(&self) -> bool {
        self.number == Some(NumberType::Bool)
    }

    pub fn candidates(&self) -> impl Iterator<Item = ValueWrite> {
        let values = self.writable.candidates.iter();
        values.map(|value| self.assignment(value.clone()))
    }

    pub fn costly(&self) -> impl Iterator<Item = ValueWrite> {
        self.costly
            .iter()
            .map(|value| self.assignment(value.clone()))
    }

    /// Mostly a candidate, and otherwise a costly value or any at all.
    pub fn draw(&self, rng: &mut Rng) -> ValueWrite {
        let listed = match rng.u8(..8) {
            0 if self.writable.takes_others => return self.assignment(self.any(rng)),
            1 if self.writable.takes_others => &self.costly,
            _ => &self.writable.candidates,
        };
        self.assignment(listed[rng.usize(..listed.len())].clone())
    }

    /// Every order of magnitude is about as likely, with the everyday ones favoured.
    fn any(&self, rng: &mut Rng) -> Constant {
        match self.number {
            Some(number @ (NumberType::F32 | NumberType::F64)) => {
                let powers =
                    [4, 12, if number == NumberType::F32 { 37 } else { 307 }][rng.usize(..3)];
                let real = (rng.f64() * 2.0 - 1.0) * 10f64.powi(rng.i32(-powers..=powers));
                // A witness spells it in decimal, which is safest with few digits.
                Constant::Real(format!("{real:.12e}").parse().unwrap_or(real))
            }
            Some(number) => {
                let bits = 8 * number.bytes() as u32;
                Constant::Long(rng.i64(number.range()) >> rng.u32(..bits))
            }
            None => {
                let mut text: Vec<u8> = self.costly[rng.usize(..self.costly.len())]
                    .as_value()
                    .to_text()
                    .unwrap_or_default()
                    .into();
                for byte in text.iter_mut().take_while(|byte| **byte != b'e') {
                    if byte.is_ascii_digit() {
                        *byte = rng.u8(b'0'..=b'9');
                    }
                }
                if rng.bool() {
                    text.truncate(rng.usize(..=self.capacity));
                }
                Constant::Text(String::from_utf8_lossy(&text).into())
            }
        }
    }

    fn assignment(&self, value: Constant) -> ValueWrite {
        ValueWrite::entry(self.writable.entry, value)
    }
}

/// Long words, long queues, and the numbers that take longest to read.
fn costly_texts(capacity: usize) -> Vec<Constant> {
    let fill = |start: &str, pattern: &str, end: &str, bytes: usize| {
        let room = bytes.checked_sub(start.len() + end.len())?;
        let middle: String = pattern.chars().cycle().take(room).collect();
        Some(Constant::Text(format!("{start}{middle}{end}")))
    };
    let texts = [
        fill("", "x", "", capacity),
        // Shorter ones leave room for what a script adds.
        fill("", "x", "", capacity * 3 / 4),
        fill("", "x", "", capacity / 2),
        fill("", "1;", "", capacity),
        fill("", "true;", "", capacity),
        fill("", "987654321", "", capacity),
        fill("", "0", "1", capacity),
        fill("-0.", "987654321", "", capacity),
        fill("-", "987654321", "e240", capacity),
        fill("-0.", "987654321", "e-1000", capacity),
        fill("-", "987654321", "e-1000", capacity),
        fill("-0.", "987654321", "e1000", capacity),
    ];
    texts.into_iter().flatten().collect()
}
