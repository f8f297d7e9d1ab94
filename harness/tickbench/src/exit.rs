//! Errors that carry an exit code.

use std::fmt;

pub use tickbench_reports::Verdict as Exit;

/// Why a command stopped early, and the code to exit with.
#[derive(Debug)]
pub struct Error {
    exit: Exit,
    message: String,
}

impl Error {
    /// An error that says `message`. Give the cause, then the next step.
    pub fn new(exit: Exit, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { exit, message }
    }

    /// An error in what the user typed or saved.
    pub fn bad_input(message: impl fmt::Display) -> Self {
        Self::new(Exit::BadInput, message)
    }

    /// The user pressed Ctrl-C.
    pub fn interrupted() -> Self {
        Self::new(Exit::Interrupted, "interrupted")
    }

    /// The code to exit with.
    pub fn exit(&self) -> Exit {
        self.exit
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

/// Gives another crate's error its exit code.
pub trait OrExit<T> {
    /// Keeps the error's message and its chain of causes.
    fn or_exit(self, exit: Exit) -> Result<T, Error>;
}

impl<T, E: Into<anyhow::Error>> OrExit<T> for Result<T, E> {
    fn or_exit(self, exit: Exit) -> Result<T, Error> {
        self.map_err(|cause| Error::new(exit, format_args!("{:#}", cause.into())))
    }
}
