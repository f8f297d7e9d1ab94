//! Why there is no image.

use std::io;
use std::path::{Path, PathBuf};

use crate::WriteError;

/// Why an image could not be built or read.
#[derive(Debug, thiserror::Error)]
pub enum ImageError {
    /// The image does not fit the chip.
    #[error("the image needs {needed} bytes of {memory}, and the chip has {available}")]
    TooLarge {
        /// `flash` or `RAM`.
        memory: &'static str,
        /// Bytes needed.
        needed: u64,
        /// Bytes available.
        available: u64,
    },
    /// A file is no image that Tickbench can run.
    #[error("{}: {cause}", path.display())]
    NotAnImage {
        /// The file.
        path: PathBuf,
        /// What is wrong, and what to do.
        cause: String,
    },
    /// A file of ours could not be put in its place.
    #[error("{cause}; {remedy}")]
    Write {
        /// Which, and why.
        cause: WriteError,
        /// What to do.
        remedy: &'static str,
    },
    /// The board cannot be set up as asked.
    #[error(transparent)]
    Board(#[from] tickbench_rig::Error),
    /// The run was interrupted.
    #[error("the build was interrupted")]
    Interrupted,
    /// A tool failed.
    #[error("{step} failed:\n{output}")]
    Failed {
        /// What it was doing.
        step: String,
        /// What it printed.
        output: String,
    },
    /// A file or a program could not be used.
    #[error("{}: {cause}", path.display())]
    Io {
        /// Which.
        path: PathBuf,
        /// Why.
        cause: io::Error,
    },
}

impl ImageError {
    /// The exit code: 2 for bad input, 101 for firmware that did not build, 130 if interrupted.
    pub fn exit_code(&self) -> u8 {
        match self {
            Self::TooLarge { .. } | Self::NotAnImage { .. } | Self::Board(_) => 2,
            Self::Write {
                cause: WriteError::NotOurs(_),
                ..
            } => 2,
            Self::Interrupted => 130,
            Self::Failed { .. } | Self::Io { .. } | Self::Write { .. } => 101,
        }
    }
}

/// Names the file or program in an I/O error.
pub(crate) trait At<T> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, ImageError>;
}

impl<T, E: Into<io::Error>> At<T> for Result<T, E> {
    fn at(self, path: impl AsRef<Path>) -> Result<T, ImageError> {
        self.map_err(|cause| ImageError::Io {
            path: path.as_ref().to_owned(),
            cause: cause.into(),
        })
    }
}
