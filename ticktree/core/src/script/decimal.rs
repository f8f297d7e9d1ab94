//! Numbers to and from decimal text.
//!
//! `core`'s float parser and printer would add some 30 KB of tables and code to an image.

use crate::script::{Fault, text};

const MILLION: u32 = 1_000_000;

/// A number's text, written from its last character to its first.
struct Digits {
    bytes: [u8; 28],
    start: usize,
}

impl Digits {
    fn new() -> Self {
        let bytes = [0; _];
        Self {
            bytes,
            start: bytes.len(),
        }
    }

    fn prepend(&mut self, byte: u8) {
        self.start = self.start.wrapping_sub(1);
        if let Some(place) = self.bytes.get_mut(self.start) {
            *place = byte;
        }
    }

    fn prepend_number(&mut self, mut number: u32, least_digits: usize) {
        let end = self.start;
        while number > 0 || end.wrapping_sub(self.start) < least_digits {
            self.prepend(b'0' + (number % 10) as u8);
            number /= 10;
        }
    }

    /// Divides in 64 bits only once for every six digits.
    fn prepend_long(&mut self, mut number: u64) {
        while number >= MILLION.into() {
            self.prepend_number((number % u64::from(MILLION)) as u32, 6);
            number /= u64::from(MILLION);
        }
        self.prepend_number(number as u32, 1);
    }

    fn push_to(mut self, cell: &mut [u32], negative: bool) -> Result<(), Fault> {
        if negative {
            self.prepend(b'-');
        }
        text::push(cell, self.bytes.get(self.start..).unwrap_or_default())
    }
}

pub(crate) fn push_int(cell: &mut [u32], int: i32) -> Result<(), Fault> {
    let mut digits = Digits::new();
    digits.prepend_number(int.unsigned_abs(), 1);
    digits.push_to(cell, int < 0)
}

pub(crate) fn push_long(cell: &mut [u32], long: i64) -> Result<(), Fault> {
    let mut digits = Digits::new();
    digits.prepend_long(long.unsigned_abs());
    digits.push_to(cell, long < 0)
}

/// Reads a whole text as a whole number, with no floating point. `2.000000` is one too.
pub(crate) fn parse_whole(text: &[u8]) -> Result<i64, Fault> {
    let (negative, text) = sign(text);
    let mut parts = text.splitn(2, |&byte| byte == b'.');
    let [whole, fraction] = [(); 2].map(|()| parts.next().unwrap_or_default());
    let mut digits = whole.iter().chain(fraction);
    if digits.clone().next().is_none() || !digits.all(u8::is_ascii_digit) {
        return Err(Fault::NotANumber);
    }
    if fraction.iter().any(|&digit| digit != b'0') {
        return Err(Fault::Fraction);
    }
    let number = whole.iter().try_fold(0i64, |number, digit| {
        let digit = i64::from(digit - b'0');
        let digit = if negative { -digit } else { digit };
        number.checked_mul(10)?.checked_add(digit)
    });
    number.ok_or(Fault::Overflow)
}

/// Prints as C's `%f` does, with ties going to the even digit. The size must be below 2⁶³.
pub(crate) fn push_real(cell: &mut [u32], real: f64) -> Result<(), Fault> {
    // The size is `mantissa / 2^shift`. A subnormal's is not, but both round to zero.
    let bits = real.to_bits();
    let mantissa = (bits & ((1 << 52) - 1) | 1 << 52) << 10;
    let shift = 1085u32.checked_sub((bits >> 52) as u32 & 0x7ff);
    let shift = shift.ok_or(Fault::Overflow)?.min(100);

    let mut whole = mantissa.unbounded_shr(shift);
    let scaled = u128::from(mantissa - whole.unbounded_shl(shift)) * u128::from(MILLION);
    let mut millionths = (scaled >> shift) as u32;
    let twice_rest = (scaled - (u128::from(millionths) << shift)) * 2;
    if twice_rest + u128::from(millionths & 1) > 1 << shift {
        millionths += 1;
    }
    whole += u64::from(millionths / MILLION);

    let mut digits = Digits::new();
    digits.prepend_number(millionths % MILLION, 6);
    digits.prepend(b'.');
    digits.prepend_long(whole);
    digits.push_to(cell, real.is_sign_negative())
}

/// Reads a whole text as a decimal number, such as `-2.5e3`.
///
/// The result is the nearest `f64` for up to 15 digits and a power of ten within ±22, and a few
/// units of the last place off at worst beyond that.
pub(crate) fn parse(text: &[u8]) -> Option<f64> {
    let (negative, text) = sign(text);
    let mut parts = text.splitn(2, |byte| matches!(byte, b'e' | b'E'));
    let (mut size, mut power) = digits(parts.next()?)?;
    if let Some(exponent) = parts.next() {
        let (down, exponent) = sign(exponent);
        if exponent.contains(&b'.') {
            return None;
        }
        let exponent = (digits(exponent)?.0 as i32).min(1000);
        power += if down { -exponent } else { exponent };
    }
    while power != 0 {
        let step = power.clamp(-22, 22);
        let scale = (0..step.abs()).fold(1.0, |scale, _| scale * 10.0);
        size = if step < 0 { size / scale } else { size * scale };
        power -= step;
    }
    size.is_finite()
        .then_some(if negative { -size } else { size })
}

fn sign(text: &[u8]) -> (bool, &[u8]) {
    match text {
        [b'-', rest @ ..] => (true, rest),
        [b'+', rest @ ..] => (false, rest),
        _ => (false, text),
    }
}

/// The digits as a whole number, and the power of ten that a point among them stands for.
fn digits(text: &[u8]) -> Option<(f64, i32)> {
    let (mut number, mut power, mut after_point) = (None, 0, false);
    for &byte in text {
        match byte {
            b'.' if !after_point => after_point = true,
            b'0'..=b'9' => {
                number = Some(number.unwrap_or(0.0) * 10.0 + f64::from(byte - b'0'));
                power -= i32::from(after_point);
            }
            _ => return None,
        }
    }
    Some((number?, power))
}
