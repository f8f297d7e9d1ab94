//! The ways in which work on a board goes wrong.
//!
//! An [`AttemptError`] ends one try. The session deals with it, and if trying again cannot help, the
//! caller gets an [`ItemError`], which says only whether the rest of the suite can go on.

use tickbench_wire::{LinkError, Refusal};

use super::Crash;
use crate::{Error, Exit};

/// Why a piece of work on the board did not finish.
#[derive(Debug)]
pub enum AttemptError {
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

impl AttemptError {
    /// The replies were sound, but not those that the request calls for.
    pub fn unexpected(what: &str) -> Self {
        Self::Rig(format!("the board did not send {what}"))
    }
}

impl From<Error> for AttemptError {
    fn from(error: Error) -> Self {
        Self::Stop(error)
    }
}

impl From<tickbench_rig::Error> for AttemptError {
    fn from(error: tickbench_rig::Error) -> Self {
        if error.is_usage() {
            Error::bad_input(error).into()
        } else {
            Self::Rig(format!("{:#}", anyhow::Error::new(error)))
        }
    }
}

impl From<LinkError> for AttemptError {
    fn from(error: LinkError) -> Self {
        match error {
            LinkError::Reset => Self::Crash(Crash::Reset),
            LinkError::Protocol(_) => Error::bad_input(error).into(),
            _ => Self::Rig(error.to_string()),
        }
    }
}

impl From<Refusal> for AttemptError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::DamagedRequest => Self::Rig(refusal.to_string()),
            _ => Self::Refused(refusal),
        }
    }
}

/// Why a piece of work has no result.
#[derive(Debug)]
pub enum ItemError {
    /// The firmware failed, in this way. Other work can go on.
    Failed(String),
    /// The work is too large for the board, or the board cannot do it. Other work can go on.
    Unfit(String),
    /// The run cannot go on.
    Stop(Error),
}

impl From<Error> for ItemError {
    fn from(error: Error) -> Self {
        Self::Stop(error)
    }
}

impl From<ItemError> for Error {
    fn from(item_error: ItemError) -> Self {
        match item_error {
            ItemError::Failed(message) => Self::new(Exit::Failed, message),
            ItemError::Unfit(message) => Self::bad_input(message),
            ItemError::Stop(error) => error,
        }
    }
}
