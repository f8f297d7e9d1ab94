//! How a command ends: the exit codes, and errors that carry one.

use std::fmt;
use std::process::ExitCode;

/// The exit codes, from the least to the most important.
///
/// A run that ends in several ways exits with their `max`. A failed scenario and a broken budget
/// outrank a rig fault, so that a CI job which retries on 5 cannot hide them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    /// 0: everything that ran passed.
    Passed,
    /// 4: nothing ran, or everything was skipped.
    NothingRan,
    /// 5: the probe, link or board failed. It is safe to try again.
    RigFault,
    /// 3: a budget or the baseline was broken.
    GateBroken,
    /// 1: a scenario failed.
    Failed,
    /// 2: bad usage or input.
    BadInput,
    /// 101: the firmware did not build.
    BuildFailed,
    /// 130: interrupted.
    Interrupted,
}

impl Exit {
    /// The number that the process exits with.
    pub const fn code(self) -> u8 {
        match self {
            Self::Passed => 0,
            Self::Failed => 1,
            Self::BadInput => 2,
            Self::GateBroken => 3,
            Self::NothingRan => 4,
            Self::RigFault => 5,
            Self::BuildFailed => 101,
            Self::Interrupted => 130,
        }
    }
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        exit.code().into()
    }
}

/// Why a command stopped early, and the code to exit with.
#[derive(Debug)]
pub struct Error {
    exit: Exit,
    cause: anyhow::Error,
}

impl Error {
    /// An error that says `message`. Give the cause, then the next step.
    pub fn new(exit: Exit, message: impl fmt::Display) -> Self {
        let cause = anyhow::Error::msg(message.to_string());
        Self { exit, cause }
    }

    /// An error in what the user typed or saved.
    pub fn bad_input(message: impl fmt::Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    /// The code to exit with.
    pub fn exit(&self) -> Exit {
        self.exit
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.cause)
    }
}

/// Gives another crate's error its exit code.
pub trait OrExit<T> {
    /// Keeps the error's message and its chain of causes.
    fn or_exit(self, exit: Exit) -> Result<T, Error>;
}

impl<T, E: Into<anyhow::Error>> OrExit<T> for Result<T, E> {
    fn or_exit(self, exit: Exit) -> Result<T, Error> {
        self.map_err(|cause| Error {
            exit,
            cause: cause.into(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::Exit::*;

    #[test]
    fn a_retry_cannot_hide_a_failure() {
        assert_eq!(RigFault.max(GateBroken).code(), 3);
        assert_eq!(RigFault.max(Failed).code(), 1);
        assert_eq!(GateBroken.max(Failed).code(), 1);
        assert_eq!(NothingRan.max(RigFault).code(), 5);
        assert_eq!(Failed.max(Interrupted).code(), 130);
    }
}
