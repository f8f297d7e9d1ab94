//! What leaves and nodes answer.

/// What an action answers when it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
// A full word, or every caller on Thumb spends a cycle widening it.
#[repr(u32)]
pub enum Answer {
    /// The work is done.
    Success = Status::Success as u32,
    /// The work cannot be done.
    Failure = Status::Failure as u32,
    /// The work has started: call again, or halt it.
    Running = Status::Running as u32,
}

/// What a node or a whole tree answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
// The values are those of a cursor, so that an action's answer can be stored as it is.
#[repr(u32)]
pub enum Status {
    /// Never ticked, or halted since. A tick never answers this.
    #[default]
    Idle = 0,
    /// Finished well.
    Success = 1,
    /// Finished badly.
    Failure = 2,
    /// Not finished: tick again.
    Running = 5,
    /// Had nothing to do.
    Skipped = 3,
}

/// The values of a cursor, the slot in which a part of a tree keeps its state between ticks.
pub mod stored {
    use super::Status;

    /// Never ticked, or halted since.
    pub const IDLE: u16 = Status::Idle as u16;
    /// Last answered Success.
    pub const SUCCESS: u16 = Status::Success as u16;
    /// Last answered Failure.
    pub const FAILURE: u16 = Status::Failure as u16;
    /// Last answered Skipped, and is idle.
    pub const SKIPPED: u16 = Status::Skipped as u16;
    /// Last answered Skipped after it had started. BehaviorTree.CPP halts such a node as if it ran.
    pub const STARTED_THEN_SKIPPED: u16 = 4;
    /// This value and those above it mean Running, and say where.
    pub const FIRST_POINT: u16 = Status::Running as u16;

    /// The last answer that a cursor stands for.
    #[inline]
    pub const fn status(cursor: u16) -> Status {
        match cursor {
            IDLE => Status::Idle,
            SUCCESS => Status::Success,
            FAILURE => Status::Failure,
            SKIPPED | STARTED_THEN_SKIPPED => Status::Skipped,
            _ => Status::Running,
        }
    }
}

impl Answer {
    /// Failure if any of some answers is, else Running if any is, else Success, from their `|`.
    #[doc(hidden)]
    #[inline(always)]
    pub const fn gathered(bits: u32) -> Self {
        if bits == Self::Success as u32 {
            Self::Success
        } else if bits & Self::Failure as u32 != 0 {
            Self::Failure
        } else {
            Self::Running
        }
    }
}

impl From<Answer> for Status {
    #[inline(always)]
    fn from(answer: Answer) -> Self {
        match answer {
            Answer::Success => Self::Success,
            Answer::Failure => Self::Failure,
            Answer::Running => Self::Running,
        }
    }
}

impl From<bool> for Answer {
    #[inline(always)]
    fn from(succeeded: bool) -> Self {
        if succeeded {
            Self::Success
        } else {
            Self::Failure
        }
    }
}
