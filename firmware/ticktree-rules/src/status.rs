//! What leaves and nodes answer.

/// What an action answers when it is called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum Answer {
    /// The work is done.
    Success = Status::Success as u8,
    /// The work cannot be done.
    Failure = Status::Failure as u8,
    /// The work has started: call again, or halt it.
    Running = Status::Running as u8,
}

/// What a node or a whole tree answers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u8)]
pub enum Status {
    /// Never ticked, or halted since. A tick never answers this.
    #[default]
    Idle = 0,
    /// Finished well.
    Success = 1,
    /// Finished badly.
    Failure = 2,
    /// Not finished: tick again.
    Running = 3,
    /// Had nothing to do.
    Skipped = 4,
}

impl Status {
    /// The status that a stored value stands for. Larger values say where a running tree stopped.
    #[inline(always)]
    pub const fn from_stored(value: u16) -> Self {
        match value {
            0 => Self::Idle,
            1 => Self::Success,
            2 => Self::Failure,
            4 => Self::Skipped,
            _ => Self::Running,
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
