//! Why a board turns a request down.

use core::fmt;

use serde::{Deserialize, Serialize};

/// The cause of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Refusal {
    /// A frame from the host was damaged, lost or repeated.
    DamagedRequest,
    /// The board has too little memory.
    NoRoom {
        /// Bytes needed.
        needed: u32,
        /// Bytes that the agent has.
        available: u32,
    },
    /// A segment is incomplete, overfull, out of order or badly encoded.
    BadSegment,
    /// The table is not valid, or does not fit the firmware. For an update, a `Log` with the cause
    /// comes first.
    BadTable,
    /// No subject is selected, or the image has none of that number.
    NoSubject,
    /// The subject has no such leaf, script, entry, value or command.
    Unknown,
    /// A value has the wrong type or is out of range.
    BadValue,
    /// The subject cannot do that.
    Unsupported,
    /// The leaves took more answers than the tape holds.
    TapeOverrun,
    /// No counter advances on this chip.
    NoCounter,
    /// A tick outlasted the counter, so its count would be ambiguous.
    CounterOverflow,
    /// A tick wrote the lowest word of the stack, and may have gone past it.
    StackOverflow,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoRoom { needed, available } => {
                return write!(f, "it needs {needed} bytes of RAM and has {available}");
            }
            Self::DamagedRequest => "a frame was damaged on its way to the board",
            Self::BadSegment => "data arrived incomplete or out of order",
            Self::BadTable => "the table is not valid",
            Self::NoSubject => "the image has no such subject",
            Self::Unknown => "the firmware has nothing of that name",
            Self::BadValue => "the value has the wrong type or is out of range",
            Self::Unsupported => "the subject cannot do that",
            Self::TapeOverrun => "the tree called more leaves than it was given answers for",
            Self::NoCounter => "neither DWT CYCCNT nor SysTick advances on this chip",
            Self::StackOverflow => "stack overflow: a tick used all of the free stack",
            Self::CounterOverflow => "a tick took longer than the counter can tell",
        })
    }
}

impl core::error::Error for Refusal {}
