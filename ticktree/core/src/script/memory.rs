//! Script operations on a table's memory, which is a row of words.
//!
//! A `bool`, an `i32` or the bits of an `f32` take one word, an `i64` or an `f64` two with the low half
//! first, and a text a [cell](crate::script::text). [`large`] is all the code for the last three, so
//! firmware whose tables use only whole numbers does not link it.

use crate::script::Fault;
use crate::script::ops::{Operands, ScriptNumber, ScriptOp};

/// Carries out the operation with this code, if it is one on words.
#[inline(never)]
pub(crate) fn apply_to_words(code: u8, a: i32, b: i32) -> Result<i32, Fault> {
    let op = ScriptOp::from_code(code).filter(|op| op.is_on_words());
    match op
        .ok_or(Fault::BadBytecode)?
        .apply(&Words(&[a as u32], &[b as u32]))?
    {
        ScriptNumber::Int(int) => Ok(int),
        _ => Err(Fault::BadBytecode),
    }
}

pub(crate) mod large {
    use super::Words;
    use crate::script::ops::{ScriptNumber, ScriptOp, TextEdit};
    use crate::script::{Fault, text};

    /// `places` has the result's word, and those of the operands.
    #[inline(never)]
    pub fn apply(code: u8, memory: &mut [u32], &[to, a, b]: &[usize; 3]) -> Result<(), Fault> {
        let op = ScriptOp::from_code(code).filter(|op| !op.is_on_words());
        let [a, b] = [a, b].map(|word| memory.get(word..).unwrap_or_default());
        let result = op.ok_or(Fault::BadBytecode)?.apply(&Words(a, b))?;
        match (memory.get_mut(to..), result) {
            (Some([word, ..]), ScriptNumber::Int(int)) => *word = int as u32,
            (Some([low, high, ..]), ScriptNumber::Long(long)) => {
                [*low, *high] = super::halves(long as u64)
            }
            (Some([low, high, ..]), ScriptNumber::Real(real)) => {
                [*low, *high] = super::halves(real.to_bits())
            }
            _ => return Err(Fault::BadBytecode),
        }
        Ok(())
    }

    /// `places` has the text's word, the operand's, and the text's size in words.
    #[inline(never)]
    pub fn edit(
        code: u8,
        memory: &mut [u32],
        &[to, from, words]: &[usize; 3],
    ) -> Result<(), Fault> {
        let edit = TextEdit::ALL
            .get(usize::from(code))
            .ok_or(Fault::BadBytecode)?;
        let (before, rest) = memory.split_at_mut_checked(to).ok_or(Fault::BadBytecode)?;
        let (cell, after) = rest.split_at_mut_checked(words).ok_or(Fault::BadBytecode)?;
        let operand = match from.checked_sub(to + words) {
            Some(beyond) => after.get(beyond..),
            None => before.get(from..),
        };
        edit.apply(cell, &Words(operand.unwrap_or_default(), &[]))?;
        text::clear_tail(cell);
        Ok(())
    }
}

pub(crate) const fn halves(bits: u64) -> [u32; 2] {
    [bits as u32, (bits >> 32) as u32]
}

pub(crate) const fn joined([low, high]: [u32; 2]) -> u64 {
    (high as u64) << 32 | low as u64
}

/// The words from each operand's first on.
struct Words<'a>(&'a [u32], &'a [u32]);

impl Operands for Words<'_> {
    #[inline(always)]
    fn int(&self, position: usize) -> Result<i32, Fault> {
        Ok(*self.cell(position)?.first().ok_or(Fault::BadBytecode)? as i32)
    }

    #[inline(always)]
    fn long(&self, position: usize) -> Result<i64, Fault> {
        let words = self.cell(position)?.first_chunk();
        Ok(joined(*words.ok_or(Fault::BadBytecode)?) as i64)
    }

    #[inline(always)]
    fn real(&self, position: usize) -> Result<f64, Fault> {
        Ok(f64::from_bits(self.long(position)? as u64))
    }

    #[inline(always)]
    fn cell(&self, position: usize) -> Result<&[u32], Fault> {
        Ok(if position == 0 { self.0 } else { self.1 })
    }
}
