//! Every operation of the script language, each stated once.
//!
//! Generated Rust calls these functions by name, and the interpreter through [`ScriptOp::apply`].

use crate::script::{Fault, Type, decimal, text};

/// Reals that differ by no more than this are equal, as in BehaviorTree.CPP.
pub const EPSILON: f64 = f32::EPSILON as f64;

/// The operands of one operation. Position 0 is the left one.
pub trait Operands {
    /// A number that is stored as a `bool` or an `i32`.
    fn int(&self, position: usize) -> Result<i32, Fault>;
    /// A number that is stored as an `i64`.
    fn long(&self, position: usize) -> Result<i64, Fault>;
    /// A number that is stored as an `f64`.
    fn real(&self, position: usize) -> Result<f64, Fault>;
    /// A text's cell.
    fn cell(&self, position: usize) -> Result<&[u32], Fault>;
}

/// The result of an [`ScriptOp`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ScriptNumber {
    /// An `i32`, or a `bool` as 0 or 1.
    Int(i32),
    /// An `i64`.
    Long(i64),
    /// An `f64`.
    Real(f64),
}

/// A Rust type that operations take.
trait OperandType<'a>: Sized {
    const TYPE: Type;
    fn read(operands: &'a impl Operands, position: usize) -> Result<Self, Fault>;
}

macro_rules! arguments {
    ($($rust:ty: $type:ident, $method:ident, $convert:expr;)*) => {$(
        impl<'a> OperandType<'a> for $rust {
            const TYPE: Type = Type::$type;

            #[inline(always)]
            fn read(operands: &'a impl Operands, position: usize) -> Result<Self, Fault> {
                operands.$method(position).map($convert)
            }
        }
    )*};
}

arguments! {
    bool: Bool, int, |int| int != 0;
    i32: Int, int, |int| int;
    i64: Long, long, |long| long;
    f64: Real, real, |real| real;
    &'a [u32]: Text, cell, |cell| cell;
}

impl From<bool> for ScriptNumber {
    fn from(flag: bool) -> Self {
        Self::Int(flag.into())
    }
}

impl From<i32> for ScriptNumber {
    fn from(int: i32) -> Self {
        Self::Int(int)
    }
}

impl From<i64> for ScriptNumber {
    fn from(long: i64) -> Self {
        Self::Long(long)
    }
}

impl From<f64> for ScriptNumber {
    fn from(real: f64) -> Self {
        Self::Real(real)
    }
}

/// What a compiler must know of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OpSignature {
    /// The function's name in this module.
    pub name: &'static str,
    /// The types of its one or two operands.
    pub operands: &'static [Type],
    /// The type of its result.
    pub result: Type,
    /// Whether it returns a `Result`.
    pub can_fault: bool,
}

impl OpSignature {
    const fn is_on_words(self) -> bool {
        use Type::{Bool, Int};
        matches!(self.result, Bool | Int)
            && matches!(self.operands, [Bool | Int] | [Bool | Int, Bool | Int])
    }
}

macro_rules! operations {
    (
        total { $($(#[$doc:meta])* $op:ident: $name:ident($a:ident: $at:ty $(, $b:ident: $bt:ty)?) -> $to:ty $body:block)* }
        partial { $($(#[$pdoc:meta])* $pop:ident: $pname:ident($pa:ident: $pat:ty $(, $pb:ident: $pbt:ty)?) -> $pto:ty $pbody:block)* }
    ) => {
        $($(#[$doc])* #[inline(always)] pub fn $name($a: $at $(, $b: $bt)?) -> $to $body)*
        $($(#[$pdoc])* #[inline(always)] pub fn $pname($pa: $pat $(, $pb: $pbt)?) -> Result<$pto, Fault> $pbody)*

        /// An operation that gives a number. Its position here is its code in bytecode.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum ScriptOp { $($(#[$doc])* $op,)* $($(#[$pdoc])* $pop,)* }

        impl ScriptOp {
            #[inline(always)]
            pub(crate) fn from_code(code: u8) -> Option<Self> {
                match code {
                    $(_ if code == Self::$op as u8 => Some(Self::$op),)*
                    $(_ if code == Self::$pop as u8 => Some(Self::$pop),)*
                    _ => None,
                }
            }

            /// Whether its operands and its result are all a `bool` or an `i32`.
            #[inline(always)]
            pub fn is_on_words(self) -> bool {
                match self {
                    $(Self::$op => const { Self::$op.signature().is_on_words() },)*
                    $(Self::$pop => const { Self::$pop.signature().is_on_words() },)*
                }
            }

            /// The operation's name and types.
            pub const fn signature(self) -> OpSignature {
                match self {
                    $(Self::$op => operations!(@signature $name, false, $to, $at $(, $bt)?),)*
                    $(Self::$pop => operations!(@signature $pname, true, $pto, $pat $(, $pbt)?),)*
                }
            }

            /// Carries the operation out.
            #[inline(always)]
            pub fn apply(self, operands: &impl Operands) -> Result<ScriptNumber, Fault> {
                Ok(match self {
                    $(Self::$op => $name(<$at>::read(operands, 0)? $(, <$bt>::read(operands, 1)?)?).into(),)*
                    $(Self::$pop => $pname(<$pat>::read(operands, 0)? $(, <$pbt>::read(operands, 1)?)?)?.into(),)*
                })
            }
        }
    };
    (@signature $name:ident, $can_fault:literal, $to:ty, $($operand:ty),*) => {
        OpSignature {
            name: stringify!($name),
            operands: &[$(<$operand as OperandType>::TYPE),*],
            result: <$to as OperandType>::TYPE,
            can_fault: $can_fault,
        }
    };
}

operations! {
    total {
        /// `!a`
        Not: not(a: bool) -> bool { !a }
        /// `a && b`, when both sides have run.
        And: and(a: bool, b: bool) -> bool { a & b }
        /// `a || b`, when both sides have run.
        Or: or(a: bool, b: bool) -> bool { a | b }
        /// 0 or 1.
        BoolToInt: bool_to_int(a: bool) -> i32 { a.into() }

        /// `a & b`
        BitAnd: bit_and(a: i32, b: i32) -> i32 { a & b }
        /// `a | b`
        BitOr: bit_or(a: i32, b: i32) -> i32 { a | b }
        /// `a ^ b`
        BitXor: bit_xor(a: i32, b: i32) -> i32 { a ^ b }
        /// `a == b`
        IntEqual: int_equal(a: i32, b: i32) -> bool { a == b }
        /// `a != b`
        IntDiffers: int_differs(a: i32, b: i32) -> bool { a != b }
        /// `a < b`
        IntLess: int_less(a: i32, b: i32) -> bool { a < b }
        /// `a <= b`
        IntAtMost: int_at_most(a: i32, b: i32) -> bool { a <= b }
        /// The same number as a real.
        IntToReal: int_to_real(a: i32) -> f64 { a.into() }
        /// A write count after one more write. It skips 0, which means that there is no value.
        CountWrite: count_write(a: i32) -> i32 { if a == -1 { 1 } else { a.wrapping_add(1) } }
        /// Where the `f32` with these bits stands among all, so that it can be compared as an integer.
        SingleRank: single_rank(a: i32) -> i32 { a ^ ((a >> 31) & i32::MAX) }

        /// The same number in 64 bits.
        IntToLong: int_to_long(a: i32) -> i64 { a.into() }
        /// `a & b`
        LongAnd: long_and(a: i64, b: i64) -> i64 { a & b }
        /// `a | b`
        LongOr: long_or(a: i64, b: i64) -> i64 { a | b }
        /// `a ^ b`
        LongXor: long_xor(a: i64, b: i64) -> i64 { a ^ b }
        /// `a == b`
        LongEqual: long_equal(a: i64, b: i64) -> bool { a == b }
        /// `a < b`
        LongLess: long_less(a: i64, b: i64) -> bool { a < b }
        /// `a <= b`
        LongAtMost: long_at_most(a: i64, b: i64) -> bool { a <= b }
        /// The nearest real.
        LongToReal: long_to_real(a: i64) -> f64 { a as f64 }

        /// The `f32` with these bits.
        SingleToReal: single_to_real(a: i32) -> f64 { f32::from_bits(a as u32).into() }
        /// Where `a` stands among all reals, so that it can be compared as an integer.
        RealRank: real_rank(a: f64) -> i64 {
            let bits = a.to_bits() as i64;
            bits ^ ((bits >> 63) & i64::MAX)
        }
        /// `-a`
        RealNegate: real_negate(a: f64) -> f64 { -a }
        /// Whether `a` is not zero.
        RealTruth: real_truth(a: f64) -> bool { a.to_bits() << 1 != 0 }
        /// `a == b`, within [`EPSILON`].
        RealEqual: real_equal(a: f64, b: f64) -> bool { (a - b).abs() <= EPSILON }
        /// `a < b`
        RealLess: real_less(a: f64, b: f64) -> bool { a < b }
        /// `a <= b`
        RealAtMost: real_at_most(a: f64, b: f64) -> bool { a <= b }

        /// `a == b`
        TextEqual: text_equal(a: &[u32], b: &[u32]) -> bool { text::equal(a, b) }
        /// `a < b`, by bytes.
        TextLess: text_less(a: &[u32], b: &[u32]) -> bool { text::bytes(a) < text::bytes(b) }
        /// Whether `a` spells a number that equals `b`.
        TextSpells: text_spells(a: &[u32], b: f64) -> bool {
            decimal::parse(text::bytes(a)).is_some_and(|a| real_equal(a, b))
        }
        /// Whether a `Switch` takes two texts for the same: as texts, or as numbers.
        TextMatches: text_matches(a: &[u32], b: &[u32]) -> bool {
            text::equal(a, b) || decimal::parse(text::bytes(b)).is_some_and(|b| text_spells(a, b))
        }
    }
    partial {
        /// `a + b`
        IntAdd: int_add(a: i32, b: i32) -> i32 { a.checked_add(b).ok_or(Fault::Overflow) }
        /// `a - b`
        IntSubtract: int_subtract(a: i32, b: i32) -> i32 { a.checked_sub(b).ok_or(Fault::Overflow) }
        /// `a * b`
        IntMultiply: int_multiply(a: i32, b: i32) -> i32 {
            // On a Cortex-M0 the full check calls a 64-bit multiplication.
            match (i16::try_from(a), i16::try_from(b)) {
                (Ok(_), Ok(_)) => Ok(a.wrapping_mul(b)),
                _ => wide_multiply(a, b).ok_or(Fault::Overflow),
            }
        }
        /// `a / b`, where the result must be whole.
        IntDivide: int_divide(a: i32, b: i32) -> i32 {
            match int_remainder(a, b)? {
                0 => a.checked_div(b).ok_or(Fault::Overflow),
                _ => Err(Fault::Fraction),
            }
        }
        /// `a % b`, with the sign of `a`.
        IntRemainder: int_remainder(a: i32, b: i32) -> i32 {
            if b == 0 { Err(Fault::DivideByZero) } else { Ok(a.wrapping_rem(b)) }
        }
        /// `a`, which must lie from 0 to `b`.
        IntFit: int_fit(a: i32, b: i32) -> i32 { if a as u32 <= b as u32 { Ok(a) } else { Err(Fault::Overflow) } }
        /// `a`, which must lie from `-b - 1` to `b`.
        IntFitSigned: int_fit_signed(a: i32, b: i32) -> i32 { int_fit(a ^ (a >> 31), b).map(|_| a) }

        /// `a + b`
        LongAdd: long_add(a: i64, b: i64) -> i64 { a.checked_add(b).ok_or(Fault::Overflow) }
        /// `a - b`
        LongSubtract: long_subtract(a: i64, b: i64) -> i64 { a.checked_sub(b).ok_or(Fault::Overflow) }
        /// `a * b`
        LongMultiply: long_multiply(a: i64, b: i64) -> i64 { a.checked_mul(b).ok_or(Fault::Overflow) }
        /// `a / b`, where the result must be whole.
        LongDivide: long_divide(a: i64, b: i64) -> i64 {
            match long_remainder(a, b)? {
                0 => a.checked_div(b).ok_or(Fault::Overflow),
                _ => Err(Fault::Fraction),
            }
        }
        /// `a % b`, with the sign of `a`.
        LongRemainder: long_remainder(a: i64, b: i64) -> i64 {
            if b == 0 { Err(Fault::DivideByZero) } else { Ok(a.wrapping_rem(b)) }
        }
        /// A number that has the sign of `a / b`.
        QuotientSign: quotient_sign(a: i64, b: i32) -> i32 {
            if b == 0 { Err(Fault::DivideByZero) } else { Ok(a.signum() as i32 * b.signum()) }
        }
        /// `a`, which must lie from 0 to `b`.
        LongFit: long_fit(a: i64, b: i64) -> i64 { if a as u64 <= b as u64 { Ok(a) } else { Err(Fault::Overflow) } }
        /// `a`, which must fit 32 bits.
        LongToInt: long_to_int(a: i64) -> i32 { a.try_into().or(Err(Fault::Overflow)) }

        /// `a + b`
        RealAdd: real_add(a: f64, b: f64) -> f64 { finite(a + b) }
        /// `a - b`
        RealSubtract: real_subtract(a: f64, b: f64) -> f64 { finite(a - b) }
        /// `a * b`
        RealMultiply: real_multiply(a: f64, b: f64) -> f64 { finite(a * b) }
        /// `a / b`
        RealDivide: real_divide(a: f64, b: f64) -> f64 { finite(a / divisor(b)?) }
        /// `a % b`, with the sign of `a`.
        RealRemainder: real_remainder(a: f64, b: f64) -> f64 { Ok(remainder(finite(a)?, finite(divisor(b)?)?)) }
        /// `a` without its fraction.
        RealTruncate: real_truncate(a: f64) -> i64 {
            let fits = (i64::MIN as f64..-(i64::MIN as f64)).contains(&a);
            if fits { Ok(a as i64) } else { Err(Fault::Overflow) }
        }
        /// `a`, which must be whole.
        RealToLong: real_to_long(a: f64) -> i64 {
            let long = real_truncate(a)?;
            if long as f64 == a { Ok(long) } else { Err(Fault::Fraction) }
        }
        /// The bits of the nearest `f32`.
        RealToSingle: real_to_single(a: f64) -> i32 {
            let single = a as f32;
            if single.is_finite() == a.is_finite() { Ok(single.to_bits() as i32) } else { Err(Fault::Overflow) }
        }
        /// The whole number that a text spells. `true` is 1 and `false` is 0.
        TextToLong: text_to_long(a: &[u32]) -> i64 {
            match text::bytes(a) {
                b"true" => Ok(1),
                b"false" => Ok(0),
                digits => decimal::parse_whole(digits),
            }
        }
        /// The number that a text spells. `true` is 1 and `false` is 0.
        TextToReal: text_to_real(a: &[u32]) -> f64 {
            match text::bytes(a) {
                b"true" => Ok(1.0),
                b"false" => Ok(0.0),
                digits => decimal::parse(digits).ok_or(Fault::NotANumber),
            }
        }
    }
}

/// Exact, by long division. `%` on `f64` would add 3 KB to every image that has the interpreter.
fn remainder(a: f64, b: f64) -> f64 {
    let (mut rest, size) = (a.abs(), b.abs());
    let mut chunk = size;
    while chunk * 2.0 <= rest {
        chunk *= 2.0;
    }
    while rest >= size {
        if rest >= chunk {
            rest -= chunk;
        }
        chunk *= 0.5;
    }
    rest.copysign(a)
}

#[cold]
fn wide_multiply(a: i32, b: i32) -> Option<i32> {
    a.checked_mul(b)
}

#[inline(always)]
fn finite(real: f64) -> Result<f64, Fault> {
    // By the exponent's bits, which needs no floating-point call.
    match (real.to_bits() >> 52) & 0x7ff {
        0x7ff => Err(Fault::Overflow),
        _ => Ok(real),
    }
}

#[inline(always)]
fn divisor(real: f64) -> Result<f64, Fault> {
    real_truth(real).then_some(real).ok_or(Fault::DivideByZero)
}

macro_rules! edits {
    ($($(#[$doc:meta])* $edit:ident: $name:ident($cell:ident, $a:ident: $at:ty) $body:block)*) => {
        $($(#[$doc])* #[inline(always)] pub fn $name($cell: &mut [u32], $a: $at) -> Result<(), Fault> $body)*

        /// An operation that changes a text. If it faults, the text stays as it was.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum TextEdit { $($(#[$doc])* $edit,)* }

        impl TextEdit {
            /// Every edit, in the order of their codes.
            pub const ALL: &[Self] = &[$(Self::$edit,)*];

            /// The edit's name and types, without the cell that it changes.
            pub const fn signature(self) -> OpSignature {
                match self {
                    $(Self::$edit => OpSignature {
                        name: stringify!($name),
                        operands: &[<$at as OperandType>::TYPE],
                        result: Type::Text,
                        can_fault: true,
                    },)*
                }
            }

            /// Carries the edit out.
            #[inline(always)]
            pub fn apply(self, cell: &mut [u32], operands: &impl Operands) -> Result<(), Fault> {
                match self {
                    $(Self::$edit => $name(cell, <$at>::read(operands, 0)?),)*
                }
            }
        }
    };
}

edits! {
    /// Replaces the text.
    Assign: assign(cell, a: &[u32]) { text::copy(cell, a) }
    /// Adds a text.
    PushText: push_text(cell, a: &[u32]) { text::push(cell, text::bytes(a)) }
    /// Adds a whole number.
    PushInt: push_int(cell, a: i32) { decimal::push_int(cell, a) }
    /// Adds a whole number of 64 bits.
    PushLong: push_long(cell, a: i64) { decimal::push_long(cell, a) }
    /// Adds a real, with six decimals.
    PushReal: push_real(cell, a: f64) { decimal::push_real(cell, a) }
    /// Adds the first item of a queue such as `1;2;3`.
    PushFirst: push_first(cell, a: &[u32]) { text::push(cell, split_queue(a, 0)) }
    /// Adds all of a queue but its first item.
    PushRest: push_rest(cell, a: &[u32]) { text::push(cell, split_queue(a, 1)) }
}

fn split_queue(queue: &[u32], part: usize) -> &[u8] {
    let mut parts = text::bytes(queue).splitn(2, |&byte| byte == b';');
    parts.nth(part).unwrap_or_default()
}
