//! What can go wrong while a script runs.

use core::fmt;

use crate::ScriptId;

/// Why a script stopped, or why a value was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Fault {
    /// An entry was read, or assigned with `=`, before it had a value.
    Unset,
    /// A number does not fit its type.
    Overflow,
    /// The right side of `/` or `%` was zero.
    DivideByZero,
    /// A number with a fraction was used where a whole one is needed.
    Fraction,
    /// A text that does not spell a number was used as one.
    NotANumber,
    /// A text does not fit its entry.
    TooLong,
    /// The value given from outside is not of the entry's type, or is none of the few texts that
    /// a compiled entry can hold.
    WrongType,
    /// The entry named from outside does not exist, or holds nothing that can be set.
    NoSuchEntry,
    /// A table's script has an unknown operation, or reaches outside its memory.
    BadBytecode,
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Unset => "an entry was used before it had a value",
            Self::Overflow => "a number does not fit its type",
            Self::DivideByZero => "division by zero",
            Self::Fraction => "a fraction where a whole number is needed",
            Self::NotANumber => "a text that is not a number where a number is needed",
            Self::TooLong => "a text is too long for its entry",
            Self::WrongType => "the value is not of the entry's type",
            Self::NoSuchEntry => "no such entry",
            Self::BadBytecode => "the bytecode does not fit the tree",
        })
    }
}

impl core::error::Error for Fault {}

/// A fault, and where it happened.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Incident {
    /// What went wrong.
    pub fault: Fault,
    /// The first fault of another kind that came after it.
    pub later: Option<Fault>,
    script: u16,
}

impl Incident {
    /// A fault of this script.
    pub const fn new(fault: Fault, script: ScriptId) -> Self {
        Self {
            fault,
            later: None,
            script: script.0,
        }
    }

    /// Notes a fault in the place where a blackboard keeps its first.
    #[doc(hidden)]
    #[inline]
    pub fn record(first: &mut Option<Self>, fault: Fault, script: ScriptId) {
        match first {
            None => *first = Some(Self::new(fault, script)),
            Some(first) if first.later.is_none() && first.fault != fault => {
                first.later = Some(fault);
            }
            Some(_) => {}
        }
    }

    /// It as a table keeps it. Zero is `None`.
    pub(crate) fn to_word(incident: Option<Self>) -> u32 {
        let code = |fault: Option<Fault>| fault.map_or(0, |fault| fault as u32 + 1);
        incident.map_or(0, |it| {
            code(Some(it.fault)) | code(it.later) << 8 | u32::from(it.script) << 16
        })
    }

    pub(crate) fn from_word(word: u32) -> Option<Self> {
        use Fault::*;
        const ALL: [Fault; 9] = [
            Unset,
            Overflow,
            DivideByZero,
            Fraction,
            NotANumber,
            TooLong,
            WrongType,
            NoSuchEntry,
            BadBytecode,
        ];
        let fault = |code: u32| ALL.get(usize::from(code as u8).wrapping_sub(1)).copied();
        Some(Self {
            fault: fault(word)?,
            later: fault(word >> 8),
            script: (word >> 16) as u16,
        })
    }

    /// The script that stopped.
    pub const fn script(self) -> ScriptId {
        ScriptId(self.script)
    }
}

impl fmt::Display for Incident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "script {}: {}", self.script, self.fault)
    }
}
