//! The ways in which work on a board goes wrong. Each has its own consequence.

use tickbench_wire::{LinkError, Refusal};

use super::Crash;
use crate::Error;

/// Why a piece of work on the board did not finish.
#[derive(Debug)]
pub enum Trouble {
    /// The probe, link or board failed. The work is tried again.
    Rig(String),
    /// The firmware failed. That fails the work, and is never tried again.
    Crash(Crash),
    /// The firmware answered, but not as it should have. That too fails the work.
    Wrong(String),
    /// The agent turned a request down.
    Refused(Refusal),
    /// The run cannot go on.
    Stop(Error),
}

impl Trouble {
    /// The replies were sound, but not those that the request calls for.
    pub fn unexpected(what: &str) -> Self {
        Self::Rig(format!("the board did not send {what}"))
    }
}

impl From<Error> for Trouble {
    fn from(error: Error) -> Self {
        Self::Stop(error)
    }
}

impl From<tickbench_rig::Error> for Trouble {
    fn from(error: tickbench_rig::Error) -> Self {
        if error.is_usage() {
            Error::bad_input(error).into()
        } else {
            Self::Rig(format!("{:#}", anyhow::Error::new(error)))
        }
    }
}

impl From<LinkError> for Trouble {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Reset => Self::Crash(Crash::Reset),
            LinkError::Protocol(_) => Error::bad_input(error).into(),
            _ => Self::Rig(error.to_string()),
        }
    }
}

impl From<Refusal> for Trouble {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::DamagedRequest => Self::Rig(refusal.to_string()),
            _ => Self::Refused(refusal),
        }
    }
}
