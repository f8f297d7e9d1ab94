//! Why a board could not be chosen or reached. Each message ends with what to do.

/// The result of talking to a rig.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A mistake in the options, or a fault of the rig. [`Error::is_usage`] tells which.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No board has this name.
    #[error("there is no board `{name}`; use one of {}, or --chip for another Cortex-M", known.join(", "))]
    UnknownBoard {
        /// What was asked for.
        name: String,
        /// The names that exist.
        known: Vec<String>,
    },
    /// probe-rs's registry has no single chip of this name.
    #[error("probe-rs knows no single chip `{name}`; {}", if similar.is_empty() {
        "`probe-rs chip list` prints its names".to_owned()
    } else {
        format!("use a full name, such as {}", similar.join(", "))
    })]
    UnknownChip {
        /// What was asked for.
        name: String,
        /// Some names that start the same way.
        similar: Vec<String>,
    },
    /// Tickbench cannot make an image that this chip starts.
    #[error(
        "{chip} {reason}, so Tickbench makes no image for it; `tickbench boards` lists what it supports"
    )]
    UnsupportedChip {
        /// The chip.
        chip: String,
        /// What stands in the way.
        reason: &'static str,
    },
    /// The UART's divisor cannot make this rate.
    #[error("this board's UART cannot make {baud} baud from {clock_hz} Hz; try --baud 115200")]
    Baud {
        /// The rate asked for.
        baud: u32,
        /// The UART's clock.
        clock_hz: u32,
    },
    /// The options contradict each other or the board.
    #[error("{0}")]
    Options(String),
}

impl Error {
    /// Whether the user must change the command (exit 2). Anything else is a rig fault (exit 5),
    /// which is safe to retry.
    pub fn is_usage(&self) -> bool {
        true
    }
}
